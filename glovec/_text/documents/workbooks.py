"""The sheets of an Excel or OpenDocument workbook, by python-calamine."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from glovec._errors import bad_file, import_extra
from glovec._io.tables import SAMPLE_RECORDS, Dialect, Sample
from glovec._text.documents.columns import gathered, listed
from glovec._text.documents.delimited import entries, first_row, missing_column, warn_if_header_in_doubt
from glovec._text.documents.listing import File
from glovec._text.documents.options import Pass, Rows


def workbook_rows(stream: IO[bytes], file: File, reading: Pass) -> Iterator[Rows]:
    """Those of the sheet that was asked for, or else of each visible one that has the columns."""
    calamine, options = import_extra("python_calamine", "excel"), file.options
    stream.seek(0)
    with _parsing(file):
        book = calamine.CalamineWorkbook.from_filelike(stream)
    names = [one.name for one in book.sheets_metadata if one.visible == calamine.SheetVisibleEnum.Visible]
    if options.sheet is not None:
        if options.sheet not in book.sheet_names:
            raise bad_file(file, f"has no sheet {options.sheet!r}; it has {listed(book.sheet_names)}")
        names = [options.sheet]
    unfit = []
    for name in names:
        with _parsing(file):
            rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        sheet = File(f"{file.path}/{name}", options)
        records = _records(rows)
        head = list(itertools.islice(records, SAMPLE_RECORDS))
        sample = Sample(Dialect(), [(number, list(map(str, row))) for number, row in head])
        if first := first_row(sample, options):
            warn_if_header_in_doubt(sample, first, sheet, reading)
            below = itertools.chain(head[first[0] - 1 :], records)
            found = entries(below, first[1], sheet, reading)
            yield from gathered(found, sheet.path, options, reading.most, "row")
        else:
            unfit.append(missing_column(sample, sheet))
    if len(unfit) == len(names):
        raise unfit[0] if unfit else bad_file(file, "has no visible sheet; name one with sheet= (--sheet)")


def _records(rows: list[list[Any]]) -> Iterator[tuple[int, list[Any]]]:
    """An empty row has no cells, as a blank line of CSV has none."""
    for number, row in enumerate(rows, 1):
        yield number, list(map(_value, row)) if row.count("") < len(row) else []


def _value(cell: Any) -> Any:
    """A workbook keeps every number as a float. Dates and times become their text."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    return cell if isinstance(cell, str | int) else str(cell)


@contextmanager
def _parsing(file: File) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # Rust's panics are no Exceptions
        raise bad_file(file, f"cannot be read as a workbook ({error}); save it again, or as CSV") from None
