"""Reads analogies: four words on a line under headings, a table of them, or the pairs of BATS."""

import bisect
import itertools
import os
import re
from pathlib import Path

from glovec._errors import bad_file, shorten
from glovec._evaluation.tables import Row, columns_named, is_numbered, item_columns, split_rows
from glovec._io.opening import read_lines
from glovec._io.tables import BLANKS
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
    for file in sorted(Path(path).rglob("[!.]*.txt")):
        for name, questions in _read_file(file, encoding).items():
            sections.setdefault(name, []).extend(questions)
    if not sections:
        raise bad_file(path, "has no .txt file of questions")
    return sections


def _read_file(path: PathLike, encoding: str) -> Sections:
    lines = list(read_lines(path, encoding))
    headings = {0: Path(path).stem}  # by their line
    for number, line in enumerate(lines, 1):
        if _starts_with_sign(line, ":"):
            headings[number] = line.lstrip('": \t').rstrip('",; \t')
        if number in headings or _starts_with_sign(line, "#"):
            lines[number - 1] = ""
    rows = split_rows(path, lines, [*"\t;,|", BLANKS], _first_row)
    if len(headings) == 1 and len(rows) > 1 and all(len(row.fields) == 2 for row in rows):
        return {headings[0]: _from_pairs(path, rows)}

    header = _header(rows[0]) if rows else None
    columns, section_columns = header or ([0, 1, 2, 3], [])
    width = len(rows[0].fields) if header else 4
    sections: Sections = {}
    heading_lines = list(headings)
    for row in rows[1:] if header else rows:
        words = [row.field(column) for column in columns]
        if len(row.fields) > width or not all(words):
            problem = f"expected four words, or ': section', not {shorten(' '.join(row.fields))}"
            raise bad_file(path, f"{problem}; a wider table needs the names word1 to word4", row.line)
        heading = headings[heading_lines[bisect.bisect(heading_lines, row.line) - 1]]
        section = row.field(section_columns[0]).lstrip(": ") if section_columns else ""
        sections.setdefault(section or heading, []).append(words)
    if not sections:
        raise bad_file(path, "has no questions; expected four words on each line")
    return sections


def _from_pairs(path: PathLike, rows: list[Row]) -> list[list[str]]:
    """BATS lists pairs such as "child children/kids", and each two of them make a question."""
    if len(rows) > MOST_PAIRS:
        raise bad_file(path, f"has over {MOST_PAIRS} pairs, and each two would make a question; split it")
    pairs = []
    for row in rows:
        word, answers = row.fields
        if not word:
            raise bad_file(path, "one of the pair is empty; mend or remove the line", row.line)
        pairs.append([word, *(re.findall("[^/]+", answers) or [answers])])
    return [first[:2] + second for first, second in itertools.permutations(pairs, 2)]


def _starts_with_sign(line: str, sign: str) -> bool:
    """Whether the sign starts a heading or a comment, and not a word such as ":-)" or "#tag"."""
    words = re.findall(r'[^\s,;"]+', line)
    return bool(words) and words[0].startswith(sign) and (len(words) != 4 or words[0] == sign)


def _first_row(rows: list[Row]) -> int | None:
    """Rows have four fields or more, or BATS's two. A title has one, above a header or a blank line."""
    widths = [len(row.fields) for row in rows]
    if 2 * sum(width >= 4 or width == 2 for width in widths) < len(rows):
        return None
    start = next(position for position, width in enumerate(widths) if width > 1)
    follows_blank_line = rows[start].line > rows[start - 1].line + 1
    return start if follows_blank_line or _header(rows[start]) else 0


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
