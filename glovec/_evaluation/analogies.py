"""Reads analogies: four words on a line under headings, or a table of them."""

from pathlib import Path

from glovec._errors import bad_file, shorten
from glovec._evaluation.tables import Row, columns_named, is_numbered, item_columns, split_rows
from glovec._io.reading import read_lines
from glovec._io.tables import BLANKS
from glovec._types import PathLike

ANSWER = "target|answer|expected"
SECTION = "section|category|type|relation"


def read_analogies(path: PathLike, encoding: str) -> dict[str, list[list[str]]]:
    """Questions by section. Those that have none go under the file's name."""
    rows = split_rows(path, read_lines(path, encoding), [*",;\t", BLANKS], _fit)
    rows = [row for row in rows if not _is_mark(row, "#")]
    header = _header(rows[0]) if len(rows) > 1 else None
    columns, section_columns = header or ([0, 1, 2, 3], [])
    width = len(rows[0].fields) if header else 4
    sections: dict[str, list[list[str]]] = {}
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


def _fit(rows: list[Row]) -> int:
    return sum(
        len(row.fields) >= 4 for row in rows if row.fields and not row.fields[0].startswith((":", "#"))
    )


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
