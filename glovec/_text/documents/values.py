"""Turns what a table's cell or an iterable holds into a document: a str, or a list of tokens."""

import numbers
from collections.abc import Iterable, Mapping
from typing import Any

from glovec._errors import bad_file
from glovec._text.documents.columns import listed
from glovec._text.documents.mistakes import check_documents
from glovec._text.documents.options import Options, Pass, Rows

LIST_METHODS = ("to_pylist", "to_list", "tolist")


def is_frame(value: Any) -> bool:
    """A table of pandas, Polars or Arrow, or one like them."""
    has_names = hasattr(type(value), "column_names") or hasattr(type(value), "columns")
    return has_names and hasattr(type(value), "shape")


def is_missing(value: Any) -> bool:
    """None, NaN, or pandas's NA or NaT."""
    if isinstance(value, numbers.Real):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def as_list(values: Any) -> list[Any]:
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
        document = as_list(document)
    if document and not isinstance(document[0], str) and all(map(_is_integer, document)):
        return list(map(str, document))
    return document


def _is_integer(token: Any) -> bool:
    return type(token) is int or (isinstance(token, numbers.Integral) and not isinstance(token, bool))


def as_document(value: Any, options: Options) -> str | list[str] | None:
    """None stands for a missing value."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return as_tokens(value)
    if is_missing(value):
        return None
    if isinstance(value, Mapping) and not all(map(_is_count, value.values())):  # or it is a bag of words
        if len(value) == 1:
            return as_document(next(iter(value.values())), options)
        raise TypeError(
            f"a document is a record with the fields {listed(value)}; name the one field of text with "
            "glovec.Documents(records, column=)"
        )
    if is_frame(value):
        raise TypeError("a document is a whole table; join the tables, and give that to glovec.Documents")
    if options.column is not None and isinstance(value, numbers.Number):  # as a spreadsheet keeps "42"
        return str(value)
    if options.column is not None and isinstance(value, bytes):
        return value.decode(options.encoding, options.errors)
    return as_tokens(value)


def _is_count(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not is_missing(value)


def as_id(value: Any) -> str | int | None:
    if is_missing(value):
        return None
    # pandas turns a column of integers into floats if one is missing.
    is_whole = _is_integer(value) or (isinstance(value, float) and value.is_integer())
    return int(value) if is_whole else str(value)


class Converter:
    """Makes documents of the values that one pass meets, and counts those that are missing."""

    def __init__(self, options: Options, reading: Pass) -> None:
        self._options, self._reading = options, reading
        self._rows, self._missing, self._first_missing = 0, 0, ""

    def documents(self, rows: Rows, types: set[type]) -> Rows:
        if not types <= {str}:
            rows = rows._replace(documents=self._converted(rows))
        if self._reading.is_first("documents"):
            check_documents(rows, self._options, self._reading)
        self._rows += len(rows.documents)
        return rows

    def _converted(self, rows: Rows) -> list[Any]:
        documents: list[Any] = []
        try:
            for value in rows.documents:
                if (document := as_document(value, self._options)) is None:
                    if not self._missing:
                        self._first_missing = (
                            rows.place(len(documents)) or f"row {self._rows + len(documents)}"
                        )
                    self._missing += 1
                elif rows.name is not None and not isinstance(document, str):
                    "".join(document)  # raises for a token that is no str, while its place is known
                documents.append("" if document is None else document)
        except (TypeError, UnicodeError) as error:
            if rows.name is None:
                raise
            raise bad_file(rows.place(len(documents)), f"does not hold text: {error}") from None
        return documents

    def warn_of_missing(self) -> None:
        if self._missing:
            self._reading.warn_once(
                "missing",
                f"the text is missing (None, NaN or an empty cell) in {self._missing:,} of {self._rows:,} "
                f"rows, first at {self._first_missing}; each is read as an empty document, and keeps its row",
            )
