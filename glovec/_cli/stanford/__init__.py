"""Stanford's four programs, with their flags, defaults, streams and files."""
