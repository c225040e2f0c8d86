"""Reads evaluation sets in the layouts in which they are published."""

import csv
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from glovec._errors import bad_file, shorten
from glovec._io.reading import read_lines
from glovec._types import PathLike

STS_SCORE_COLUMN = 4
MISSING_VALUES = ("nan", "inf", "na", "n/a", "null", "none")
Row = tuple[int, list[str]]  # the line's number, and its fields


class Pair(NamedTuple):
    left: str
    right: str
    score: float


def read_analogies(path: PathLike, encoding: str) -> dict[str, list[list[str]]]:
    """Questions by section. Those before any heading go under the file's name."""
    sections: dict[str, list[list[str]]] = {}
    name = Path(path).stem
    for number, line in enumerate(read_lines(path, encoding), 1):
        words = re.findall(r"[^ \t]+", line)
        if words and words[0].startswith(":") and (len(words) != 4 or words[0] == ":"):
            name = line.strip().lstrip(": \t")
        elif len(words) == 4 and words[0] != "#":
            sections.setdefault(name, []).append(words)
        elif words and not words[0].startswith("#"):
            problem = f"expected four words set apart by spaces, or ': section', not {shorten(line)}"
            raise bad_file(path, problem, number)
    if not sections:
        raise bad_file(path, "has no questions; expected four words on each line")
    return sections


def read_word_pairs(path: PathLike, encoding: str) -> list[Pair]:
    """Two words, and then a score: the first number after them."""
    rows = _read_rows(path, encoding, "\t,; ", comments=True)
    last = rows[-1][1]
    column = next((i for i in range(2, len(last)) if _is_number(last[i])), 2)
    if (
        column == 2
        and len(last) > 3
        and last[2].isdigit()
        and last[3].isdigit()
        and not _is_header(rows[0][1], column)
    ):
        problem = "has several whole numbers after the words; write decimals with a point, or add a header"
        raise bad_file(path, problem, rows[-1][0])
    return _pairs(path, rows, (0, 1, column), len(last), "two words and a score")


def read_sentence_pairs(path: PathLike, encoding: str) -> list[Pair]:
    rows = _read_rows(path, encoding, "\t,;", comments=False)
    names, last = [name.lower() for name in rows[0][1]], rows[-1][1]
    if {"sentence1", "sentence2", "score"} <= set(names):
        columns = names.index("sentence1"), names.index("sentence2"), names.index("score")
        return _pairs(path, rows, columns, len(names), "the header's columns")
    if len(last) > STS_SCORE_COLUMN + 2 and _is_number(last[STS_SCORE_COLUMN]):
        # The STS Benchmark; some of its lines end with the sentences' sources.
        return _pairs(path, rows, (5, 6, STS_SCORE_COLUMN), None, "the STS Benchmark's seven columns")
    score_is_first = _is_number(last[0]) and not all(_is_number(fields[-1]) for _, fields in rows[1:] or rows)
    return _pairs(path, rows, (1, 2, 0) if score_is_first else (0, 1, 2), 3, "two sentences and a score")


def _is_number(field: str) -> bool:
    try:
        return math.isfinite(float(field))
    except ValueError:
        return False


def _is_header(fields: list[str], score_column: int) -> bool:
    name = fields[score_column] if score_column < len(fields) else ""
    is_value = name.lower() in MISSING_VALUES or any(map(_is_number, name.split()))
    return name[:1].isalpha() and not is_value


def _read_rows(path: PathLike, encoding: str, separators: str, *, comments: bool) -> list[Row]:
    lines = ["" if comments and line.startswith("#") else line for line in read_lines(path, encoding)]
    sample = [line for line in lines if line.strip()][-50:]

    def fit(separator: str) -> tuple[int, int]:
        wide = [fields for _, fields in _split(sample, separator) if len(fields) > 2]
        return sum(any(_is_number(field.replace(",", ".")) for field in fields) for fields in wide), len(wide)

    try:
        rows = [row for row in _split(lines, max(separators, key=fit)) if any(row[1])]
    except csv.Error as error:
        raise bad_file(path, f"is not valid CSV ({error}); look for an unclosed quote") from None
    if not rows:
        raise bad_file(path, "is empty; expected a pair and its score on each line")
    return rows


def _split(lines: list[str], separator: str) -> Iterator[Row]:
    # Tab-separated sets are not quoted, and have quotes that are never closed.
    quoting: Any = csv.QUOTE_NONE if separator in "\t " else csv.QUOTE_MINIMAL
    reader = csv.reader(
        (line.strip(" ") + "\n" for line in lines),
        delimiter=separator,
        quoting=quoting,
        skipinitialspace=True,
    )
    for fields in reader:
        while fields and not fields[-1].strip():
            fields.pop()
        yield reader.line_num, [_unquoted(field.strip(" ")) for field in fields]


def _unquoted(field: str) -> str:
    return field[1:-1].replace('""', '"') if re.fullmatch('"([^"]|"")+"', field) else field


def _pairs(
    path: PathLike, rows: list[Row], columns: tuple[int, int, int], width: int | None, expected: str
) -> list[Pair]:
    left, right, score = columns
    pairs = []
    has_header = len(rows) > 1 and width in (None, len(rows[0][1])) and _is_header(rows[0][1], score)
    for number, fields in rows[has_header:]:
        if len(fields) <= max(columns) or width not in (None, len(fields)):
            problem = f"expected {expected}, set apart by tabs or commas, but found {len(fields)} fields"
            problem += f" in {shorten(' '.join(fields))}"
            raise bad_file(path, f"{problem}; mend or remove the line", number)
        if not _is_number(fields[score]):
            raise bad_file(
                path, f"the score {shorten(fields[score])} is not a number; write it as in 7.5", number
            )
        if not fields[left] or not fields[right]:
            raise bad_file(path, "one of the pair is empty; mend or remove the line", number)
        pairs.append(Pair(fields[left], fields[right], float(fields[score])))
    return pairs
