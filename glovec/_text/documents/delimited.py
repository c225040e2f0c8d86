"""A column of a CSV or TSV file, by the standard library's parser."""

import csv
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from glovec._errors import bad_file
from glovec._io.reading import plain_suffix
from glovec._text.documents.columns import Record, choose_columns, no_such_column, positions_of
from glovec._text.documents.listing import File
from glovec._text.documents.options import Column, Pass

SEPARATORS = "\t;,|"  # those that are rarer in prose come first
NO_SEPARATOR = "\x1f"  # a table of one column has none, so its commas are text
HEAD_LINES = 30


class Layout(NamedTuple):
    names: list[str]
    separator: str
    title_lines: int = 0


def first_rows(lines: list[str], separator: str, count: int = HEAD_LINES) -> list[list[str]]:
    """Forgiving, since `lines` may be cut short, or have another separator."""
    reader = csv.reader((line[:4000] for line in lines), delimiter=separator, skipinitialspace=True)
    return list(itertools.islice(filter(None, reader), count))


def even_layout(lines: list[str]) -> Layout | None:
    """That of the separator which gives the first rows one width."""
    for separator in SEPARATORS:
        rows = first_rows([line for line in lines if len(line) <= 4000], separator)
        if rows and len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows[:-1]):
            return Layout(rows[0], separator)
    return None


def _layouts_at(head: list[str], line: int) -> list[Layout]:
    """The ways to read one line as a header, widest first."""
    layouts = [Layout(row, one, line) for one in SEPARATORS for row in first_rows(head[line:], one, 1)]
    return sorted(layouts, key=lambda layout: -len(layout.names))


def _layout(head: list[str], file: File, column: Column) -> Layout:
    filled = [line for line, text in enumerate(head) if text.strip()]
    if isinstance(column, str):
        for line in filled:
            for layout in _layouts_at(head, line):
                if positions_of(column, layout.names):
                    return layout
        raise no_such_column(file, column, _layouts_at(head, filled[0])[0].names if filled else [])
    if not filled:
        raise no_such_column(file, column, [])
    if plain_suffix(file.path) in (".tsv", ".tab") and "\t" in head[filled[0]]:
        return Layout(head[filled[0]].split("\t"), "\t", filled[0])
    return (even_layout(head) or _layouts_at(head, filled[0])[0])._replace(title_lines=filled[0])


class _Lines:
    """Feeds the parser, and keeps the lines of the record that it is in."""

    def __init__(self, lines: Iterable[str], file: File, reading: Pass) -> None:
        self.rest, self.held, self._file, self._reading = iter(lines), list[str](), file, reading

    def __iter__(self) -> Iterator[str]:
        held, size, limit = self.held, 0, min(csv.field_size_limit(), self._reading.longest)
        for line in self.rest:
            size = len(line) + (size if held else 0)
            held.append(line)
            if size > limit:
                self._reading.check_length(self._file, size)
                # The limit is the whole process's, so it is raised only where a record needs that.
                csv.field_size_limit(max(csv.field_size_limit(), min(2 * size, 2**31 - 1)))
            yield line

    def rewind(self) -> None:
        self.rest, self.held = itertools.chain(self.held, self.rest), []


def _has_plain_quotes(row: list[str], lines: list[str], width: int) -> bool:
    """Whether quotes have joined cells, or lines that are each a whole row of a TSV file."""
    if len(row) != width:
        return '"' in lines[0]
    return len(lines) > 1 and all(line.count("\t") == width - 1 or line.isspace() for line in lines)


def _rows(lines: _Lines, layout: Layout, file: File, padded: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. Many TSV files quote nothing, which shows when a quote does not parse."""
    separator, width = layout.separator if len(layout.names) > 1 else NO_SEPARATOR, len(layout.names)
    line, quoting = layout.title_lines + 1, csv.QUOTE_MINIMAL
    while True:
        may_be_unquoted = separator == "\t" and quoting != csv.QUOTE_NONE
        dialect: dict[str, Any] = {"delimiter": separator, "quoting": quoting, "skipinitialspace": padded}
        try:
            for row in csv.reader(lines, strict=True, **dialect):
                if may_be_unquoted and _has_plain_quotes(row, lines.held, width):
                    raise csv.Error
                yield line, row
                line += len(lines.held)
                lines.held.clear()
            return
        except csv.Error as error:
            if not may_be_unquoted:
                problem = f"has a stray quote ({error}); put the cell in quotes, and double those inside it"
                raise bad_file(file, problem, line) from None
        lines.rewind()
        quoting = csv.QUOTE_NONE


def records(lines: Iterator[str], file: File, column: Column, reading: Pass) -> Iterator[Record]:
    """`lines` have their line ends. An empty cell is a missing value."""
    head = list(itertools.islice(lines, HEAD_LINES))
    layout = _layout(head, file, column)
    width, chosen = len(layout.names), choose_columns(file, layout.names, file.options)
    padded = file.options.header and f"{layout.separator} " in head[layout.title_lines]
    rows = _rows(
        _Lines(itertools.chain(head[layout.title_lines :], lines), file, reading), layout, file, padded
    )
    header = next(rows)[1] if file.options.header else None
    for line, row in rows:
        if len(row) != width or width == 1:
            if not row or (len(row) == 1 and row[0].isspace()):
                continue
            row = _fitted(row, width, file, line, reading)
        elif row == header:  # as where files were joined
            continue
        yield line, row[chosen[0]] or None, row[chosen[-1]]


def _fitted(row: list[str], width: int, file: File, line: int, reading: Pass) -> list[str]:
    remedy = "a cell that holds the separator or a line end must be in quotes"
    is_long = any(map(str.strip, row[width:]))
    problem = f"has {len(row)} cells where the first row has {width}; {remedy}"
    if is_long and file.options.header:
        raise bad_file(file, problem, line)
    if is_long or len(row) < width:
        reading.warn_once("uneven row", f"{file}, line {line}: is read as a row, though it {problem}")
    return row + [""] * (width - len(row))
