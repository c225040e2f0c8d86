"""Splits the lines of an evaluation set into fields, and reads the names in its header."""

import csv
import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from glovec._errors import bad_file
from glovec._types import PathLike

SAMPLE_LINES = 100
ITEM = "(?:word|w|term|token|concept|item|sentence|sent|s|text|question|q)"
ORDINALS = ("1|a|one", "2|b|two", "3|c|three", "4|d|four")


class Row(NamedTuple):
    """`fields` lacks the empty ones at the end, which `written` counts too."""

    number: int
    fields: list[str]
    written: int

    def field(self, column: int) -> str:
        return self.fields[column] if column < len(self.fields) else ""


def split_rows(
    path: PathLike, lines: list[str], separators: str, fit: Callable[[list[Row]], Any]
) -> list[Row]:
    """The rows that are not empty, by the first separator with the highest `fit` on some of them."""
    filled = [line for line in lines if line.strip()]
    sample = filled[:SAMPLE_LINES] + filled[SAMPLE_LINES:][-SAMPLE_LINES:]
    try:
        separator = max(separators, key=lambda one: fit(list(_split(sample, one))))
        return [row for row in _split(lines, separator) if row.fields]
    except csv.Error as error:
        raise bad_file(path, f"is not valid CSV ({error}); look for an unclosed quote") from None


def _split(lines: list[str], separator: str) -> Iterator[Row]:
    # Tab-separated sets are not quoted, and have quotes that are never closed.
    quoting: Any = csv.QUOTE_NONE if separator in "\t " else csv.QUOTE_MINIMAL
    if separator == " ":
        lines = [line.replace("\t", " ") for line in lines]
    reader = csv.reader(
        (line.strip(" ") + "\n" for line in lines),
        delimiter=separator,
        quoting=quoting,
        skipinitialspace=True,
    )
    for written in reader:
        fields = [_unquoted(field.strip(" ")) for field in written]
        if separator == ";":  # as spreadsheets save it where numbers have a decimal comma
            fields = [re.sub(r"^(-?\d+),(\d+)$", r"\1.\2", field) for field in fields]
        while fields and not fields[-1].strip():
            fields.pop()
        yield Row(reader.line_num, fields, len(written))


def _unquoted(field: str) -> str:
    return field[1:-1].replace('""', '"') if re.fullmatch('"([^"]|"")+"', field) else field


def is_number(field: str) -> bool:
    try:
        return math.isfinite(float(field))
    except ValueError:
        return False


def columns_named(names: list[str], pattern: str) -> list[int]:
    """The pattern is for a name in lower case, with nothing but its letters and digits."""
    return [i for i, name in enumerate(names) if re.fullmatch(pattern, re.sub(r"[\W_]", "", name.lower()))]


def item_columns(names: list[str], count: int) -> list[int] | None:
    """The columns with names such as "Word 1" and "Word 2", or "sentence_A" and "sentence_B"."""
    found = [columns_named(names, f"{ITEM}(?:{ordinal})") for ordinal in ORDINALS[:count]]
    return [columns[0] for columns in found] if all(len(columns) == 1 for columns in found) else None


def is_numbered(row: Row) -> bool:
    """Whether it is the header that pandas writes for columns without names."""
    names = row.fields[not row.fields[0] :]
    return len(names) > 2 and names == list(map(str, range(len(names))))
