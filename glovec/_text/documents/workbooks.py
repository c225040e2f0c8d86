"""The sheets of an Excel or OpenDocument workbook, by python-calamine."""

import itertools
import os
import re
from collections.abc import Iterator
from typing import IO, Any

from glovec._errors import FormatError, bad_file, import_extra
from glovec._io.archives import Member
from glovec._io.opening import read_blocks
from glovec._io.tables import SAMPLE_ROWS, Row, count_titles, header_with, is_empty
from glovec._text.documents.columns import batched, choose_columns, table_entries, wanted_columns
from glovec._text.documents.formats import skip
from glovec._text.documents.options import Batch, File, Request, listed

FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')
BYTES_OF_A_CELL = 40  # calamine and Python keep each one up to the last row and column, though it is empty


def workbook_batches(
    stream: IO[bytes], members: list[Member], file: File, request: Request
) -> Iterator[Batch]:
    """Those of the sheet that was asked for, or else of each visible one that has the columns."""
    options = file.options
    if options.column is None:
        skip(file, request, "a spreadsheet", "name its column of text with column= (--column)")
    if options.column is None or file.start:  # a cluster's first stretch of the file stands for all of it
        return
    size = max(stream.seek(0, os.SEEK_END), sum(member.size for member in members))
    request.limit.check_decoded(file, "a workbook", size, "save it as CSV")
    for member in members:
        if member.name.startswith("xl/worksheets/"):
            _check_extent(member, file, request)

    wanted = wanted_columns(options)
    was_read, first_names = False, list[Any]()
    for name, grid in _sheets(stream, file):
        head = [row for row in _rows(grid[:SAMPLE_ROWS]) if not is_empty(row[1])]
        if not head:
            continue
        first_names = first_names or head[count_titles(head)][1]
        header = header_with(wanted, options.header, head)
        if header is not None:
            was_read = True
            sheet = File(f"{file.path}/{name}", options)
            rows = itertools.islice(_rows(grid), head[header][0] - 1, None)
            yield from batched(table_entries(rows, sheet), sheet, request.size, "row")
        grid.clear()  # before the next one is loaded
    if not was_read:
        choose_columns(wanted, first_names, file)  # whose error says what the first sheet has


def _sheets(stream: IO[bytes], file: File) -> Iterator[tuple[str, list[list[Any]]]]:
    """The name and the cells of each."""
    calamine = import_extra("python_calamine", "excel")
    wanted = file.options.sheet
    stream.seek(0)
    try:
        book = calamine.CalamineWorkbook.from_filelike(stream)
        if wanted is not None and wanted not in book.sheet_names:
            raise bad_file(file, f"has no sheet {wanted!r}; it has {listed(book.sheet_names)}")
        for sheet in book.sheets_metadata:
            is_visible = sheet.visible == calamine.SheetVisibleEnum.Visible
            if sheet.name == wanted or (wanted is None and is_visible):
                yield sheet.name, book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
    except (FormatError, MemoryError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # Rust's panics are no Exceptions
        raise bad_file(file, f"cannot be read as a workbook ({error}); save it again, or as CSV") from None


def _check_extent(sheet: Member, file: File, request: Request) -> None:
    """A small file with one stray cell far away would take a great deal of memory."""
    last_column, last_row = b"  A", 1
    with sheet.open() as xml:
        for cells in filter(None, map(FILLED_CELL.findall, read_blocks(xml))):
            last_column = max(last_column, *(letters.rjust(3) for letters, _ in cells))  # so Z is before AA
            last_row = max(last_row, int(cells[-1][1]))
    width, last_column = 0, last_column.strip()
    for letter in last_column:
        width = 26 * width + letter - ord("A") + 1
    what = f"a sheet that reaches to column {last_column.decode()} and row {last_row:,}, and"
    remedy = "delete any stray cells there, or save the table as CSV"
    request.limit.check_decoded(file, what, BYTES_OF_A_CELL * width * last_row, remedy)


def _rows(grid: list[list[Any]]) -> Iterator[Row]:
    """An empty row has no cells, as a blank line of CSV has none."""
    for number, cells in enumerate(grid, 1):
        is_filled = cells.count("") < len(cells)
        yield number, list(map(_value, cells)) if is_filled else []


def _value(cell: Any) -> Any:
    """A workbook keeps every number as a float. Dates and times become their text."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    return cell if isinstance(cell, str | int) else str(cell)
