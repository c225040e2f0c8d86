"""The limits on users' text, which are the same in every function and command."""

MAX_DOCUMENT_BYTES = 1 << 26  # of a document, a record, or text with no space or line end
MAX_QUERY_CHARACTERS = 100_000
