"""Turns what a table's cell or an iterable holds into a document: a str, or a list of tokens."""

import datetime
import itertools
import numbers
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from glovec._errors import bad_file
from glovec._io.limits import ALWAYS_ALLOWED_BYTES, DocumentLimit, check_unbroken
from glovec._text.documents.options import Batch, Cells, Options, listed

LIST_METHODS = ("to_pylist", "to_list", "tolist")
# These are slow to compile, and few sources need them.
FULL_STOP = r"""(?: \S+ | [^\WA-Z\d])\S*[.!?]["')]?$|\w[。！？]$"""  # but not that of "Acme Inc."
UNSPACED_CLAUSE = "[\u3001-\u9fff\uff0c]{8}|[\u0e00-\u0eff]{25}"
SURROGATE = "[\ud800-\udfff]"
NO_TOKEN = r"a token must be a str, not \1; of a row or record, name the text, as in column=1 or 'parts.text'"
SAMPLE_LISTS, SAMPLE_ITEMS, SAMPLE_CHARACTERS = 100, 20, 200


def is_frame(value: Any) -> bool:
    """A table of pandas, Polars or Arrow, or one like them."""
    has_names = hasattr(type(value), "column_names") or hasattr(type(value), "columns")
    return has_names and hasattr(type(value), "shape")


def is_missing(value: Any) -> bool:
    """None, NaN, or pandas's NA or NaT."""
    if isinstance(value, numbers.Real):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def python_values(values: Any) -> list[Any]:
    """The Python objects in an iterable, or in a column of NumPy, pandas, Polars or Arrow."""
    for method in LIST_METHODS:
        if hasattr(values, method):
            return getattr(values, method)()
    return list(values)


def as_tokens(document: Any) -> list[str]:
    """Integer ids become their decimal strings."""
    if not isinstance(document, list):
        if isinstance(document, bytes) or not isinstance(document, Iterable):
            raise TypeError(f"expected a str or a list of tokens, not {type(document).__name__}")
        document = python_values(document)
    if document and not isinstance(document[0], str) and all(map(_is_integer, document)):
        return list(map(str, document))
    return document


def _is_integer(token: Any) -> bool:
    return type(token) is int or (isinstance(token, numbers.Integral) and not isinstance(token, bool))


def as_document(value: Any, options: Options, is_cell: bool) -> str | list[str] | None:
    """None stands for a missing value. A table's cell may also hold a number, a date or bytes."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return as_tokens(value)
    if isinstance(value, Cells):
        parts = [as_document(cell, options, True) for cell in value]
        return _joined([part for part in parts if part is not None])
    if is_missing(value):
        return None
    if isinstance(value, Mapping) and not all(map(_is_count, value.values())):  # or it is a bag of words
        if len(value) == 1:
            return as_document(next(iter(value.values())), options, is_cell)
        raise TypeError(
            f"a document is a record with the fields {listed(value)}; name the field of text with "
            "glovec.Documents(records, column=)"
        )
    if is_frame(value):
        raise TypeError("a document is a whole table; join the tables, and give that to glovec.Documents")
    if is_cell and isinstance(value, numbers.Number | datetime.date | datetime.time):
        return str(value)
    if is_cell and isinstance(value, bytes):
        return value.decode(options.encoding, options.errors)
    return as_tokens(value)


def _joined(parts: list[Any]) -> str | list[str] | None:
    if parts and all(isinstance(part, list) for part in parts):
        return list(itertools.chain.from_iterable(parts))
    texts = (part if isinstance(part, str) else " ".join(part) for part in parts if part)
    return " ".join(texts) if parts else None


def _is_count(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not is_missing(value)


def as_id(value: Any) -> str | int | None:
    if is_missing(value):
        return None
    if isinstance(value, bytes):  # as Spark may store a string; a hash or a UUID is not text
        text = value.decode(errors="replace")
        return text if text.isprintable() and "\ufffd" not in text else value.hex()
    # pandas turns a column of integers into floats if one is missing.
    is_whole = _is_integer(value) or (isinstance(value, float) and value.is_integer())
    return int(value) if is_whole else str(value)


def as_documents(batch: Batch, options: Options, limit: DocumentLimit, *, are_cells: bool) -> list[Any]:
    """The batch's values as documents that are within the limits, or None for those that are missing."""
    documents = []
    for index, value in enumerate(batch.documents):
        try:
            document = as_document(value, options, are_cells)
            text = document if isinstance(document, str) else " ".join(document or ())
        except (TypeError, UnicodeError) as error:
            problem = re.sub(r"sequence item.*, (\w+) found", NO_TOKEN, str(error))
            if batch.name is None:
                raise TypeError(problem) from None
            raise bad_file(batch.place(index), f"does not hold text: {problem}") from None
        if len(text) > ALWAYS_ALLOWED_BYTES:
            check_unbroken(batch.described(index), text)
            if batch.name is not None:  # what the user holds already costs the budget nothing
                limit.check(batch.described(index), len(text))
        if document and not text.isascii() and re.search(SURROGATE, text):  # as where an emoji was cut in two
            if options.errors == "strict":
                remedy = "read past it with Documents(..., errors='replace') (--errors replace)"
                raise bad_file(batch.described(index), f"has half of a surrogate pair; {remedy}")
            document = _mended(document, options.errors)
        documents.append(document)
    return documents


def _mended(document: Any, errors: str) -> Any:
    if isinstance(document, list):
        return [_mended(token, errors) for token in document]
    return document.encode("utf-16", "surrogatepass").decode("utf-16", errors)


def are_lists_of_sentences(documents: list[Any]) -> bool | None:
    """Whether most of the first lists' text is in sentences, instead of tokens. None if there is no list."""
    lists = (document for document in documents if isinstance(document, list) and document)
    sample = {tuple(document[:SAMPLE_ITEMS]) for document in itertools.islice(lists, SAMPLE_LISTS)}
    if not sample:
        return None
    uses = Counter(item[-SAMPLE_CHARACTERS:] for items in sample for item in set(items))
    # A name may have three words, but then others have fewer.
    fewest_words = 3 if all(len(item.split()) >= 3 for item in uses) else 4
    in_sentences = 0
    for item, count in uses.items():
        words = item.split()
        is_title = 2 * sum(word[0].isupper() for word in words) >= len(words)
        is_clause = (len(words) >= fewest_words and not is_title) or re.search(UNSPACED_CLAUSE, item)
        # The name of a product can be as long as a clause, but it comes up in other lists too.
        if re.search(FULL_STOP, item) or (is_clause and count == 1):
            in_sentences += count * len(item)
    return in_sentences > sum(map(len, uses.elements())) / 2
