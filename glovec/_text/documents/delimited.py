"""A column of a CSV or TSV file."""

from collections.abc import Iterator

from glovec._errors import bad_file
from glovec._io.tables import NO_SEPARATOR, DelimitedText, Sample
from glovec._text.documents.columns import Entry, choose_columns, no_such_column, positions_of
from glovec._text.documents.listing import File
from glovec._text.documents.options import Column, Pass


def _find_header(table: DelimitedText, file: File, column: Column) -> tuple[Sample, int, list[str]]:
    """The reading to use, and the line and cells of the table's first row."""
    samples = table.samples()
    for sample in samples:
        records = sample.records[: sample.titles + 1][::-1] if isinstance(column, str) else sample.records[:1]
        for line, names in records:
            if len(names) > 1 and positions_of(column, names):
                return sample, line, names
    single = table.sample(NO_SEPARATOR)
    for line, names in single.records[:1]:
        if positions_of(column, names):
            return single, line, names
    raise no_such_column(file, column, samples[0].rows[samples[0].titles] if samples[0].rows else [])


def entries(lines: Iterator[str], file: File, column: Column, reading: Pass) -> Iterator[Entry]:
    """`lines` have their line ends. An empty cell is a missing value."""
    table = DelimitedText(lines, file, reading.longest)
    sample, first_line, names = _find_header(table, file, column)
    width, chosen = len(names), choose_columns(file, names, file.options)
    padded = file.options.header and f"{sample.separator} " in table.head[first_line - 1]
    records = table.records(sample, first_line, padded=padded)
    header = next(records)[1] if file.options.header else None
    for line, row in records:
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
