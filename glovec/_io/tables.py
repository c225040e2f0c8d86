"""Delimited text, such as CSV: the one reader of it, for documents, vector tables and evaluation sets."""

import importlib.util
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from glovec._errors import FormatError, bad_file
from glovec._io.limits import ALWAYS_ALLOWED_BYTES, DocumentLimit

DELIMITERS = "\t;,|"  # those that are rarer in prose come first
BLANKS = " \t"  # stands for any run of spaces and tabs
SAMPLE_ROWS, SAMPLE_CHARACTERS = 50, 1 << 18
MOST_TITLES_OF_A_COLUMN = 3
DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\s*')  # a first line that tells Excel the delimiter
BARE_QUOTE = re.compile(r'"(?<=[^\t"\\\r\n]")[^\t"\r\n]')  # which a program that quotes cells never writes
QUOTES_IN_DOUBT = (
    "starts either a quoted cell of several lines, or rows whose quotes are plain text; "
    "say which with quoted=True or False (--quoted, --no-quoted)"
)

Row = tuple[int, list[Any]]  # the line on which it starts, and its cells
HeaderFinder = Callable[[list[Row]], int | None]

# A second instance of the standard parser, since its limit on a cell is one for all who share it.
_spec: Any = importlib.util.find_spec("_csv")
_csv: Any = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(_csv)
_csv.field_size_limit(2**31 - 1)


class Table(NamedTuple):
    delimiter: str  # "" for a single column
    rivals: list[str]  # other delimiters that fit as well
    rows: Iterator[Row]  # from the header on. A blank line has no cells.
    titles: int  # how many rows stood above the header


class _Dialect(NamedTuple):
    """How to parse one file."""

    name: object
    limit: DocumentLimit | None
    remedy: str  # for a stray quote
    delimiter: str
    escape: str | None
    quoted: bool | None  # None until a row shows that quotes are plain text, as in many TSV files
    padded: bool = True  # whether spaces after a delimiter are left out
    widths: tuple[int, ...] = ()  # of the header and of the rows, once they are known


class _Fit(NamedTuple):
    """A table's first rows as one dialect reads them."""

    rank: tuple[float, ...]  # empty if they are no table
    dialect: _Dialect
    rows: list[Row]  # from the header on
    titles: int


def is_empty(cells: Sequence[Any]) -> bool:
    return not "".join(map(str, cells)).strip()


def count_titles(rows: list[Row]) -> int:
    """How many of the first rows hold one cell or a # comment, above a table that is wider."""
    for position, (_, cells) in enumerate(rows):
        if not is_empty(cells[1:]) and not str(cells[0]).startswith("# "):
            return position
    return 0


def positions_of(column: str | int, names: Sequence[Any]) -> list[int]:
    """The columns with exactly this name, or else at this position or with the name in another case."""
    if column in names:
        return [position for position, name in enumerate(names) if name == column]
    if not isinstance(column, str):
        return [column] if column < len(names) else []
    folded = column.strip().casefold()
    return [position for position, name in enumerate(names) if str(name).strip().casefold() == folded]


def split_columns(columns: Iterable[Any], names: Sequence[Any]) -> list[Any]:
    """The name "title,body" stands for two columns, unless one is called so."""
    parts: list[Any] = []
    for column in columns:
        is_several = isinstance(column, str) and "," in column and not positions_of(column, names)
        parts += map(str.strip, column.split(",")) if is_several else [column]
    return parts


def header_with(columns: list[Any], has_header: bool, rows: list[Row]) -> int | None:
    """The position of the fullest row that has these columns, with only titles and notes above it."""
    if not any(isinstance(column, str) for column in columns):
        candidates = [count_titles(rows) if has_header else 0]
    else:
        # The first cell does not count, since pandas leaves it empty in a header.
        filled = [len([cell for cell in cells[1:] if str(cell).strip()]) for _, cells in rows]
        fullest, lines = max(filled), dict(rows)
        candidates = []
        for position, (line, cells) in enumerate(rows):
            candidates.append(position)
            is_note = filled[position] < fullest or str(cells[0]).startswith("#") or line + 1 not in lines
            if not is_note:
                break
        candidates.sort(key=filled.__getitem__, reverse=True)
        if not fullest:  # in a single column, a title is as wide as the header
            candidates = [*reversed(candidates), *range(len(rows))[: MOST_TITLES_OF_A_COLUMN + 1]]
    for position in candidates:
        names = rows[position][1]
        if all(positions_of(column, names) for column in split_columns(columns, names)):
            return position
    return None


def read_table(
    lines: Iterable[str],
    name: object,
    *,
    delimiters: Iterable[str] = DELIMITERS,
    quoted: bool | None = None,
    escape: str | None = None,
    find_header: HeaderFinder = count_titles,
    limit: DocumentLimit | None = None,
    remedy: str = "put the cell in quotes, and double those inside it",
) -> Table:
    """Takes the delimiter that gives the most rows the width of the header. `lines` have their line ends.

    `find_header` is given the first rows that are not empty, as one delimiter cuts them. It returns the
    position of the table's first row, or None if that is not there. `remedy` is for a stray quote.
    """
    lines = iter(lines)
    head, size = [], 0
    for text in lines:
        head.append(text)
        size += len(text)
        if size > SAMPLE_CHARACTERS and len(head) > 1:
            break
    if head and head[0].startswith("```"):  # a table that was copied with its Markdown fence
        head, lines = list(map(_without_fence, head)), map(_without_fence, lines)
    declaration = DECLARATION.fullmatch(head[0]) if head else None
    if declaration:
        head[0], delimiters = "\n", declaration[1]

    head_text = "".join(head)
    fits = []
    for delimiter in [*delimiters, ""]:
        has_quotes = quoted
        if quoted is None and "\t" not in delimiter:
            has_quotes = True
        elif quoted is None and BARE_QUOTE.search(head_text):
            has_quotes = False
        if delimiter in head_text or delimiter == BLANKS:
            fits.append(_fit(head, _Dialect(name, limit, remedy, delimiter, escape, has_quotes), find_header))
    best = max(fits, key=lambda fit: fit.rank)
    if not best.rows:  # the file is empty, or its first row has a fault, which the parser will name
        return Table("", [], _parse(itertools.chain(head, lines), best.dialect), 0)

    first_line = best.rows[0][0]
    rows = _parse(itertools.chain(head[first_line - 1 :], lines), best.dialect, first_line)
    # Python's csv module can leave a blank line after each row on Windows.
    lines_between = [head[line - 2] for line, _ in best.rows[1:]]
    if len(lines_between) > 1 and is_empty(lines_between):
        rows = (row for row in rows if row[1])
    rivals = [fit.dialect.delimiter for fit in fits if fit.rank == best.rank and fit is not best]
    return Table(best.dialect.delimiter, rivals, rows, best.titles)


def _without_fence(line: str) -> str:
    return "\n" if line.startswith("```") else line


def _fit(head: list[str], dialect: _Dialect, find_header: HeaderFinder) -> _Fit:
    """Reads the first rows, ranks that reading, and adds to the dialect what the rows show."""
    delimiter = dialect.delimiter
    sample: list[Row] = []
    with suppress(FormatError):  # a wrong delimiter makes stray quotes, and so does the end of the head
        filled = (row for row in _parse(iter(head), dialect._replace(limit=None)) if not is_empty(row[1]))
        sample.extend(itertools.islice(filled, SAMPLE_ROWS))
    found = find_header(sample) if sample else None
    titles = count_titles(sample) if found is None else found
    if not sample or (delimiter and len(sample[titles][1]) == 1):
        return _Fit((), dialect, [], 0)

    (first_line, names), *body = sample[titles:]
    widths = [len(cells) for _, cells in body]
    width = len(names) + 1 if set(widths) == {len(names) + 1} else len(names)  # R leaves a name out
    if not delimiter:
        evenness = 0.501  # so a delimiter must fit most rows
    elif body:
        evenness = widths.count(width) / len(body)
    else:
        evenness = 0 if titles else 1
    # A tab is never there by chance. A wrong delimiter leaves in the cells the quotes that were meant to go.
    quotes = sum("".join(cells).count('"') for _, cells in sample)
    rank = (found is not None, evenness, delimiter == "\t", -quotes, len(sample))

    header = head[first_line - 1]
    is_padded = 0 < header.count(delimiter) == header.count(f"{delimiter} ")
    dialect = dialect._replace(padded=is_padded or delimiter == BLANKS, widths=(len(names), width))
    return _Fit(rank, dialect, sample[titles:], titles)


def _parse(lines: Iterator[str], dialect: _Dialect, line: int = 1) -> Iterator[Row]:
    """Where quotes are in doubt, it starts again without them at the first row that they spoil."""
    if dialect.delimiter == BLANKS:
        lines = (text.replace("\t", " ").strip(" \r\n") + "\n" for text in lines)
    limit, may_be_unquoted = dialect.limit, dialect.quoted is None
    held: list[str] = []  # the lines of the row that is being parsed

    def holding() -> Iterator[str]:
        size = 0
        for text in lines:
            size = len(text) + (size if held else 0)
            held.append(text)
            if size > ALWAYS_ALLOWED_BYTES and limit and not limit.allows(size):
                if may_be_unquoted and len(held) > 1:
                    return
                raise limit.refusal(f"{dialect.name}, line {line}")
            yield text

    parser = _csv.reader(
        holding(),
        delimiter=dialect.delimiter[:1] or "\x1f",  # a control character that text does not have
        quoting=_csv.QUOTE_NONE if dialect.quoted is False else _csv.QUOTE_MINIMAL,
        escapechar=dialect.escape,
        skipinitialspace=dialect.padded,
        strict=True,
    )
    try:
        for cells in parser:
            if may_be_unquoted and dialect.widths and '"' in held[0]:
                if len(cells) not in dialect.widths:
                    break
                # Each line of this row would be a whole row if its quotes were text.
                if len(held) > 1 and {text.count("\t") for text in held if text.strip()} == {len(cells) - 1}:
                    raise bad_file(dialect.name, QUOTES_IN_DOUBT, line)
            yield line, cells
            line += len(held)
            held.clear()
        else:
            return
    except _csv.Error as error:
        if not may_be_unquoted:
            raise bad_file(dialect.name, f"has a stray quote ({error}); {dialect.remedy}", line) from None
    yield from _parse(itertools.chain(held, lines), dialect._replace(quoted=False), line)
