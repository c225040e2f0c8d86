"""Reads analogies: four words on a line under headings, a table of them, or the pairs of BATS."""

import itertools
import os
from pathlib import Path

from glovec._errors import bad_file, shorten
from glovec._evaluation.tables import Row, columns_named, is_numbered, item_columns, split_rows
from glovec._io.reading import read_lines
from glovec._io.tables import BLANKS
from glovec._text.documents.listing import files_at
from glovec._text.documents.options import Options
from glovec._types import PathLike

ANSWER = "target|answer|expected"
SECTION = "section|category|type|relation"
MOST_PAIRS = 1000

Sections = dict[str, list[list[str]]]


def read_analogies(path: PathLike, encoding: str) -> Sections:
    """Questions by section: three words, and each right answer. Those with none go under the file's name."""
    if not os.path.isdir(path):
        return _read_file(path, encoding)
    sections: Sections = {}
    for file in files_at(path, Options(pattern="*.txt")):
        for name, questions in _read_file(file.path, encoding).items():
            sections.setdefault(name, []).extend(questions)
    return sections


def _read_file(path: PathLike, encoding: str) -> Sections:
    rows = split_rows(path, read_lines(path, encoding), [*",;\t", BLANKS], _fit)
    rows = [row for row in rows if not _is_mark(row, "#")]
    if len(rows) > 1 and all(len(row.fields) == 2 and not _is_mark(row, ":") for row in rows):
        return {Path(path).stem: _from_pairs(path, rows)}
    header = _header(rows[0]) if len(rows) > 1 else None
    columns, section_columns = header or ([0, 1, 2, 3], [])
    width = len(rows[0].fields) if header else 4
    sections: Sections = {}
    name = Path(path).stem
    for row in rows[bool(header) :]:
        words = [row.field(column) for column in columns]
        if _is_mark(row, ":"):
            name = " ".join(row.fields).lstrip(": ")
        elif len(row.fields) <= width and all(words):
            section = row.field(section_columns[0]).lstrip(": ") if section_columns else ""
            sections.setdefault(section or name, []).append(words)
        else:
            problem = f"expected four words, or ': section', not {shorten(' '.join(row.fields))}"
            raise bad_file(path, f"{problem}; a wider table needs the names word1 to word4", row.number)
    if not sections:
        raise bad_file(path, "has no questions; expected four words on each line")
    return sections


def _from_pairs(path: PathLike, rows: list[Row]) -> list[list[str]]:
    """BATS lists pairs such as "child children/kids", and each two of them make a question."""
    if len(rows) > MOST_PAIRS:
        raise bad_file(path, f"has over {MOST_PAIRS} pairs, and each two would make a question; split it")
    pairs = [[row.fields[0], *(list(filter(None, row.fields[1].split("/"))) or ["/"])] for row in rows]
    return [first[:2] + second for first, second in itertools.permutations(pairs, 2)]


def _fit(rows: list[Row]) -> tuple[int, int]:
    widths = [len(row.fields) for row in rows if not row.fields[0].startswith((":", "#"))]
    return sum(width >= 4 for width in widths), widths.count(2)


def _is_mark(row: Row, sign: str) -> bool:
    """Whether a sign starts a heading or a comment, and not a word such as ":-)" or "#tag"."""
    first = row.fields[0]
    return first.startswith(sign) and (len(row.fields) != 4 or first.split()[0] == sign)


def _header(row: Row) -> tuple[list[int], list[int]] | None:
    """The columns of the four words, and those that name a section."""
    names = row.fields
    if is_numbered(row) and names[-1] == "3":
        return list(range(len(names)))[-4:], []
    given, answers = item_columns(names, 3), columns_named(names, ANSWER)
    columns = item_columns(names, 4) or (given and answers and given + answers[:1])
    if not columns or not names[columns[0]].lower().startswith("word"):  # "s1 s2 s3 s4" may be a question
        return None
    return columns, columns_named(names, SECTION)
