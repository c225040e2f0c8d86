"""Splits the lines of an evaluation set into fields, and reads the names in its header."""

import math
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from glovec._io.tables import read_table
from glovec._types import PathLike

ITEM = "(?:word|w|term|token|concept|item|sentence|sent|s|text|question|q)"
ORDINALS = ("1|a|one", "2|b|two", "3|c|three", "4|d|four")


class Row(NamedTuple):
    """`fields` lacks the empty ones at the end, which `width` counts too."""

    line: int
    fields: list[str]
    width: int

    def field(self, column: int) -> str:
        return self.fields[column] if column < len(self.fields) else ""


def split_rows(
    path: PathLike,
    lines: Iterable[str],
    delimiters: Iterable[str],
    find_first_row: Callable[[list[Row]], int | None],
) -> list[Row]:
    """The rows that are not empty, from the header on.

    `find_first_row` sees the first rows as one delimiter cuts them. It returns the position of the first that
    is no title, or None to rule that delimiter out.
    """
    table = read_table(
        (line + "\n" for line in lines),
        path,
        delimiters=delimiters,
        find_header=lambda sample: find_first_row([_trimmed(*row) for row in sample]),
    )
    rows = [_trimmed(line, cells) for line, cells in table.rows]
    return [row for row in rows if row.fields]


def _trimmed(line: int, cells: list[str]) -> Row:
    fields = [cell.strip(" ") for cell in cells]
    while fields and not fields[-1].strip():
        fields.pop()
    return Row(line, fields, len(cells))


def as_number(field: str) -> float | None:
    """A comma that is not the delimiter stands for the decimal point."""
    try:
        number = float(field.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def is_number(field: str) -> bool:
    return as_number(field) is not None


def columns_named(names: list[str], pattern: str) -> list[int]:
    """The pattern is for a name in lower case, with nothing but its letters and digits."""
    return [i for i, name in enumerate(names) if re.fullmatch(pattern, re.sub(r"[\W_]", "", name.lower()))]


def item_columns(names: list[str], count: int) -> list[int] | None:
    """The columns with names such as "Word 1" and "Word 2", or "sentence_A" and "sentence_B"."""
    found = [columns_named(names, f"{ITEM}(?:{ordinal})") for ordinal in ORDINALS[:count]]
    return [columns[0] for columns in found] if all(len(columns) == 1 for columns in found) else None


def is_numbered(row: Row) -> bool:
    """Whether it is the header that pandas writes for columns without names."""
    names = row.fields if row.fields[0] else row.fields[1:]
    return len(names) > 2 and names == list(map(str, range(len(names))))
