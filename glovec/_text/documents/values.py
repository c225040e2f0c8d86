"""Turns what a table's cell or an iterable holds into a document: a str, or a list of tokens."""

import datetime
import itertools
import numbers
import re
from collections.abc import Iterable, Mapping
from typing import Any

from glovec._errors import bad_file
from glovec._io.limits import ALWAYS_ALLOWED_BYTES, check_unbroken
from glovec._text.documents.columns import Cells, listed
from glovec._text.documents.mistakes import check_documents
from glovec._text.documents.options import Options, Pass, Rows

LIST_METHODS = ("to_pylist", "to_list", "tolist")
SURROGATE = re.compile("[\ud800-\udfff]")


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


def as_document(value: Any, options: Options, is_cell: bool) -> str | list[str] | None:
    """None stands for a missing value. A table's cell may also hold a number, a date or bytes."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return as_tokens(value)
    if isinstance(value, Cells):
        return _joined([part for cell in value if (part := as_document(cell, options, True)) is not None])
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
    if is_cell and isinstance(
        value, numbers.Number | datetime.date | datetime.time
    ):  # as a spreadsheet keeps "42"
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


def _text_of_tokens(tokens: list[str]) -> str:
    try:
        return "".join(tokens)
    except TypeError:
        other = next(token for token in tokens if not isinstance(token, str))
        raise TypeError(f"a token must be a str, not {type(other).__name__}") from None


class Converter:
    """Makes documents of the values that one pass meets, checks them, and counts those that are missing."""

    def __init__(self, options: Options, reading: Pass, *, has_cells: bool) -> None:
        self._options, self._reading, self._has_cells = options, reading, has_cells
        self._rows, self._missing, self._first_missing = 0, 0, ""

    def documents(self, rows: Rows, are_plain: bool) -> Rows:
        if not are_plain:
            rows = rows._replace(documents=self._converted(rows))
        if self._reading.is_first("documents"):
            check_documents(rows, self._options, self._reading)
        self._rows += len(rows.documents)
        return rows

    def _place(self, rows: Rows, index: int) -> str:
        return rows.described(index) or f"row {self._rows + index}"

    def _converted(self, rows: Rows) -> list[Any]:
        documents: list[Any] = []
        try:
            for index, value in enumerate(rows.documents):
                if (document := as_document(value, self._options, self._has_cells)) is None:
                    self._first_missing = self._first_missing or self._place(rows, index)
                    self._missing += 1
                    document = ""
                text = document if isinstance(document, str) else _text_of_tokens(document)
                if not text.isascii() or len(text) > ALWAYS_ALLOWED_BYTES:
                    document = self._checked(document, rows, index)
                documents.append(document)
        except (TypeError, UnicodeError) as error:
            if rows.name is None:
                raise
            raise bad_file(rows.place(len(documents)), f"does not hold text: {error}") from None
        return documents

    def _checked(self, document: Any, rows: Rows, index: int) -> Any:
        """Within the limits, and without half a surrogate pair, as where a text was cut inside an emoji."""
        text = document if isinstance(document, str) else " ".join(document)
        if len(text) > ALWAYS_ALLOWED_BYTES:
            check_unbroken(self._place(rows, index), text)
            if rows.name is not None:  # what the user holds already costs the budget nothing
                self._reading.limit.check(self._place(rows, index), len(text))
        if text.isascii() or not SURROGATE.search(text):
            return document
        if (errors := self._options.errors) == "strict":
            remedy = "read past it with Documents(..., errors='replace') (--errors replace)"
            raise bad_file(self._place(rows, index), f"has half of a surrogate pair; {remedy}")

        def mended(text: str) -> str:
            return text.encode("utf-16", "surrogatepass").decode("utf-16", errors)

        return mended(document) if isinstance(document, str) else list(map(mended, document))

    def warn_of_missing(self) -> None:
        if self._missing:
            self._reading.warn_once(
                "missing",
                f"the text is missing (None, NaN or an empty cell) in {self._missing:,} of {self._rows:,} "
                f"rows, first at {self._first_missing}; each is read as an empty document, and keeps its row",
            )
