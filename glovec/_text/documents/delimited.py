"""The columns of a CSV or TSV file, or of any rows under a header."""

import operator
from collections.abc import Iterator
from typing import Any

from glovec._errors import bad_file
from glovec._io.reading import plain_suffix
from glovec._io.tables import NO_SEPARATOR, DelimitedText, Record, Sample, is_empty
from glovec._text.documents.columns import (
    Cells,
    Entry,
    choose_columns,
    no_such_column,
    positions_of,
    wanted_columns,
)
from glovec._text.documents.listing import File
from glovec._text.documents.options import Options, Pass

MOST_TITLES_OF_A_COLUMN = 3
NAME_THE_SEPARATOR = "name the separator with separator= (--separator)"
NAME_THE_ESCAPE = "if a backslash marks it, give escape='\\\\' (--escape '\\')"
QUOTE_REMEDY = (
    f"put the cell in quotes, and double those inside it; or {NAME_THE_ESCAPE}; or if quotes are plain "
    "text, quoted=False (--no-quoted)"
)


def csv_entries(lines: Iterator[str], file: File, reading: Pass) -> Iterator[Entry]:
    """`lines` have their line ends."""
    options = file.options
    table = DelimitedText(
        lines, file, reading.limit, quoted=options.quoted, escape=options.escape or None, remedy=QUOTE_REMEDY
    )
    sample, (first_line, names) = _choose_reading(table, file, reading)

    def in_doubt(line: int) -> None:
        reading.warn_once(
            "quotes",
            f"{file}, line {line}: starts either a quoted cell of several lines, or rows whose quotes are "
            "plain text; say which with quoted=True or False (--quoted, --no-quoted)",
        )

    records = table.records(sample.dialect, len(names), first_line, in_doubt)
    if sample.is_double_spaced():
        records = (record for record in records if record[1])
    return entries(records, names, file, reading)


def _choose_reading(table: DelimitedText, file: File, reading: Pass) -> tuple[Sample, Record]:
    """The best reading that has the columns, and its first row: the header, if there is one."""
    options, given = file.options, file.options.separator
    if given is not None:
        samples = [table.sample(given or NO_SEPARATOR)]
    else:
        samples = table.samples()
        if plain_suffix(file.path) in (".tsv", ".tab"):
            samples.sort(key=lambda one: one.dialect.separator != "\t")
    found = [(one, first) for one in samples if (first := first_row(one, options)) and len(first[1]) > 1]
    if not found or not _has_even_rows(*found[0], options):
        single = table.sample(NO_SEPARATOR)
        if (first := first_row(single, options)) and (single.is_valid or not found):
            found = [(single, first)]
    if not found:
        raise missing_column(samples[0], file, f"; if that is several, {NAME_THE_SEPARATOR}")
    sample, first = found[0]
    if not _has_names(options):
        _warn_of_other_separators(found, samples[0], file, reading)
    warn_if_header_in_doubt(sample, first, file, reading)
    return sample, first


def _has_even_rows(sample: Sample, first: Record, options: Options) -> bool:
    """Whether most rows have the width of the first. A first line with the names needs no such proof."""
    if first == sample.records[0] and _has_names(options):
        return True
    widths = [len(row) for line, row in sample.records if line > first[0]]
    return 2 * widths.count(len(first[1])) > len(widths) or sample.records == [first]


def _has_names(options: Options) -> bool:
    return any(isinstance(column, str) for column in [*options.columns, options.id_column])


def first_row(sample: Sample, options: Options) -> Record | None:
    """The row at which the table starts, below any titles, if it has the columns that were asked for."""
    if _has_names(options):
        candidates = sample.top()[::-1]
        if sample.width == 1:  # where a title is as wide as the header
            candidates += sample.records[: MOST_TITLES_OF_A_COLUMN + 1]
    else:
        titles = sample.titles() if options.header else 0
        if titles and len(sample.rows[0]) == 1 and wanted_columns(options, []) == [0]:
            titles = 0  # it may be the header of a table's only column
        candidates = sample.records[titles : titles + 1]
    for line, names in candidates:
        if all(positions_of(column, names) for column in wanted_columns(options, names)):
            return line, names
    return None


def missing_column(sample: Sample, file: File, advice: str = "") -> ValueError:
    names = sample.rows[sample.titles()] if sample.rows else []
    wanted = wanted_columns(file.options, names)
    missing = next((column for column in wanted if not positions_of(column, names)), wanted[0])
    return no_such_column(file, missing, names, advice if len(names) == 1 else "")


def _warn_of_other_separators(
    found: list[tuple[Sample, Record]], best: Sample, file: File, reading: Pass
) -> None:
    """Names show which separator is meant, but positions fit any. A tab is never there by chance."""
    sample, separator = found[0][0], found[0][0].dialect.separator
    if separator != NO_SEPARATOR:
        taken = f"with the separator {separator!r}"
        others = [one for one, _ in found[1:] if one.rank == sample.rank and separator != "\t"]
    else:
        is_even = best.width > 1 and len(best.rows) > 2 and {*map(len, best.rows[1:])} == {best.width}
        taken, others = "as one column", [best] if is_even and file.options.separator is None else []
    if others:
        problem = f"is read {taken}, but {others[0].dialect.separator!r} fits too"
        reading.warn_once("separator", f"{file} {problem}; {NAME_THE_SEPARATOR}")


def warn_if_header_in_doubt(sample: Sample, first: Record, file: File, reading: Pass) -> None:
    line, names = first
    if _has_names(file.options):
        is_in_doubt, remedy = first not in sample.top(), "remove the lines above it"
    else:
        has_gaps = file.options.header and not all(map(str.strip, names[1:-1]))
        is_in_doubt, remedy = first != sample.records[0] or has_gaps, "name the column"
    if is_in_doubt:
        reading.warn_once("header", f"{file}, line {line}: is taken for the header; to be sure, {remedy}")


def entries(records: Iterator[Record], names: list[str], file: File, reading: Pass) -> Iterator[Entry]:
    """`records` start at the table's first row. Empty rows keep their place, unless they end the table."""
    options, width = file.options, len(names)
    chosen = choose_columns(file, names, options)
    id_position = chosen.pop() if options.id_column is not None else 0
    first, pick = chosen[0], operator.itemgetter(*chosen) if len(chosen) > 1 else None
    header = next(records)[1] if options.header else None
    empty: list[int] = []
    for line, row in records:
        if len(row) != width or row[first] == "" or width == 1:
            is_blank_line = not row or (len(row) == 1 and str(row[0]).isspace())
            if is_blank_line or (width > 1 and is_empty([str(cell) for cell in row])):
                if not is_blank_line or (width == 1 and not row):  # as Polars writes a lone null
                    empty.append(line)
                continue
            row = _fitted(row, width, file, line, reading)
        elif row == header:  # as where files were joined
            continue
        if empty:
            yield from ((one, None, "") for one in empty)
            empty = []
        text: Any = row[first] if pick is None else Cells(None if cell == "" else cell for cell in pick(row))
        yield line, None if text == "" else text, row[id_position]


def _fitted(row: list[str], width: int, file: File, line: int, reading: Pass) -> list[str]:
    is_long = not is_empty(row[width:])
    if is_long or len(row) < width:
        problem = (
            f"has {len(row)} cells where the first row has {width}; a cell that holds the separator or a "
            f"line end must be in quotes; or {NAME_THE_ESCAPE}; or {NAME_THE_SEPARATOR}"
        )
        if is_long and file.options.header:
            raise bad_file(file, problem, line)
        reading.warn_once("uneven row", f"{file}, line {line}: is read as a row, though it {problem}")
    return row + [""] * (width - len(row))
