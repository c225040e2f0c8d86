"""From the rows of a table to its documents: finds the header and the columns, and takes their cells."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from glovec._errors import bad_file, warn
from glovec._io.opening import line_blocks
from glovec._io.tables import DELIMITERS, Row, header_with, is_empty, positions_of, read_table, split_columns
from glovec._text.documents.options import Batch, Entry, File, Options, Request, listed

COST_OF_A_DOCUMENT = 64  # beside its text, in bytes
NAME_THE_SEPARATOR = "name the delimiter with separator= (--separator), which is '' for a single column"
NAME_THE_ESCAPE = "if a backslash marks it, give escape='\\\\' (--escape '\\')"
QUOTE_REMEDY = (
    f"put the cell in quotes, and double those inside it; or {NAME_THE_ESCAPE}; or if quotes are plain "
    "text, quoted=False (--no-quoted)"
)
UNEVEN_REMEDY = (
    "a cell that holds the delimiter or a line end must be in quotes; "
    f"or {NAME_THE_ESCAPE}; or {NAME_THE_SEPARATOR}"
)
CUT_ROW = (
    "may be a note, or part of a row that a line break cut; remove it, or put that cell in quotes; "
    "or if it is a whole row that lacks its last cells, give quoted=True (--quoted)"
)


def wanted_columns(options: Options) -> list[Any]:
    """The names or positions of the columns of text, and then that of the ids."""
    given = options.column if isinstance(options.column, list | tuple) else [options.column]
    return [column for column in [*given, options.id_column] if column is not None]


def choose_columns(wanted: list[Any], names: Sequence[Any], source: object) -> list[int]:
    """The positions of the wanted columns among a table's. A single column needs no name."""
    if not wanted and len(names) != 1:
        remedy = "name the column of text with glovec.Documents(..., column=) (--column)"
        raise bad_file(source, f"has the columns {listed(names)}; {remedy}")
    chosen = []
    for column in split_columns(wanted, names):
        found = positions_of(column, names)
        if not found:
            raise no_such_column(column, names, source)
        if len(found) > 1:
            raise bad_file(source, f"has {len(found)} columns named {column!r}; rename all but one")
        chosen += found
    return chosen or [0]


def no_such_column(column: str | int, names: Sequence[Any], source: object) -> ValueError:
    advice = f"; if that is several, {NAME_THE_SEPARATOR}" if len(names) == 1 else ""
    return bad_file(source, f"has no column {column!r}; it has {listed(names) or 'none'}{advice}")


def csv_batches(blocks: Iterator[bytes], file: File, request: Request) -> Iterator[Batch]:
    options = file.options
    delimiters = DELIMITERS if options.separator is None else options.separator
    if options.escape and options.escape in f" {delimiters}":
        raise ValueError(f"escape must be no space or delimiter, not {options.escape!r}")
    wanted = wanted_columns(options)
    lines = line_blocks(blocks, file.path, request.limit, with_ends=True)
    table = read_table(
        itertools.chain.from_iterable(lines),
        file.path,
        delimiters=delimiters,
        quoted=options.quoted,
        escape=options.escape or None,
        find_header=functools.partial(header_with, wanted, options.header),
        limit=request.limit,
        remedy=QUOTE_REMEDY,
    )
    # Names show which delimiter is meant, but positions fit any. A title may be a single column's header.
    if options.separator is None and not any(isinstance(column, str) for column in wanted):
        rivals = [""] if table.titles and wanted == [0] else table.rivals
        if rivals:
            problem = f"fits the delimiters {table.delimiter!r} and {rivals[0]!r} alike"
            raise bad_file(file, f"{problem}; {NAME_THE_SEPARATOR}")
    # With no header to say how wide the table is, more tabs are more cells. Other delimiters may be text.
    entries = table_entries(table.rows, file, may_grow=table.delimiter == "\t" and not options.header)
    return batched(entries, file, request.size)


def table_entries(rows: Iterator[Row], file: File, *, may_grow: bool = False) -> Iterator[Entry]:
    """The documents of a CSV file or a sheet. `rows` start at the header, if there is one."""
    options = file.options
    wanted = wanted_columns(options)
    first_line, names = next(rows, (0, []))
    if not names:
        return
    positions = choose_columns(wanted, names, file)
    id_position = 0 if options.id_column is None else positions.pop()
    position, width, is_joined = positions[0], len(names), len(positions) > 1
    if not options.header:
        rows = itertools.chain([(first_line, names)], rows)
    elif not isinstance(wanted[0], str) and "" in names[1:-1]:
        raise bad_file(file, "has gaps, so the header may be the row below it; name the column", first_line)

    # An empty row keeps its place, and a doubtful one is refused, only if the table goes on below it.
    empty_rows: list[Entry] = []
    doubtful_line, has_warned, above = 0, False, names
    for line, cells in rows:
        is_usual = len(cells) == width > 1 and cells[position] != ""
        if is_usual and cells == names and options.header:  # as where files were joined
            doubtful_line = 0
            continue
        if not is_usual:
            if _is_blank_line(cells, width):
                continue
            if not options.quoted and _may_be_cut(cells, above, width, positions):
                doubtful_line = doubtful_line or line
            is_note = len(cells) == 1 and 0 not in positions  # as under an exported table
            if is_note or not cells or (width > 1 and is_empty(cells)):
                empty_rows.append((line, None, ""))
                continue
        if doubtful_line:
            raise bad_file(file, CUT_ROW, doubtful_line)

        above = cells
        if len(cells) != width:
            uneven = f"has {len(cells)} cells where the first row has {width}; {UNEVEN_REMEDY}"
            if not may_grow and not is_empty(cells[width:]):
                raise bad_file(file, uneven, line)
            if len(cells) < width and not has_warned:
                warn(f"{file}, line {line}: is filled up with empty cells; it {uneven}")
                has_warned = True
            cells = cells + [""] * (width - len(cells))
        if empty_rows:
            yield from empty_rows
            empty_rows = []
        text = cells[position]
        if is_joined:
            text = " ".join([str(cells[one]) for one in positions if cells[one] != ""])
        yield line, None if text == "" else text, cells[id_position]


def _is_blank_line(cells: list[Any], width: int) -> bool:
    """In a single column, a line with nothing at all on it is a missing value, as Polars writes one."""
    return str(cells[0]).isspace() if len(cells) == 1 else not cells and width > 1


def _may_be_cut(cells: list[Any], above: list[Any], width: int, positions: list[int]) -> bool:
    """Whether a short row is a lone cell that is no id, or has words where the row it completes has an id."""
    if len(cells) >= width or is_empty(cells):
        return False
    if len(cells) == 1:
        return 0 in positions or not cells[0].strip().isdecimal()
    completes = len(above) + len(cells) - 1 == width
    return completes and positions[0] > 0 and len(cells[0].split()) > len(above[0].split()) == 1


def batched(entries: Iterator[Entry], file: File, size: int, counted: str = "line") -> Iterator[Batch]:
    """Gathers entries until they take about `size` bytes."""
    has_ids = file.options.id_column is not None
    while True:
        numbers, texts, ids, weight = [], [], [], 0
        for number, text, id_ in entries:
            numbers.append(number)
            texts.append(text)
            ids.append(id_)
            weight += COST_OF_A_DOCUMENT + (len(text) if type(text) is str else weight_of(text))
            if weight >= size:
                break
        if not texts:
            return
        yield Batch(texts, ids if has_ids else None, file.path, numbers, counted)


def weight_of(value: Any) -> int:
    """About how many bytes a document takes."""
    if isinstance(value, str):
        return len(value)
    return 16 * len(value) if isinstance(value, list | tuple) else 0
