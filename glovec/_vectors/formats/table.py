"""Tables, as pandas, R and spreadsheets write them: a column of words, and columns of numbers."""

import collections
import itertools
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from glovec._errors import FormatError, shorten
from glovec._io.tables import Row, Table, count_titles, is_empty, read_table
from glovec._types import Array
from glovec._vectors.contents import Contents
from glovec._vectors.formats import text
from glovec._vectors.formats.fields import NUMBER, split_row
from glovec._vectors.formats.rows import VectorRows
from glovec._vectors.formats.source import SAMPLE_LINES, Source

LARGEST = float.fromhex("0x1.fffffefffffffp127")  # that rounds to a finite float32
BYTES = "latin-1"  # keeps each byte as it is, so that only the words are ever decoded
NUMBER_TEXT = re.compile(NUMBER.pattern.decode(), re.IGNORECASE | re.ASCII)
NAMES_OF_WORDS = ("word", "words", "token", "term", "key", "id")
NAME_OF_ROW_NUMBERS = re.compile(r"|unnamed: \d+(\.\d+)?|index")
NAME_OF_ATTRIBUTE = re.compile(r"n|(.*[ _])?(count|freq|frequency|rank|id|label|cluster|year)s?")
NAME_OF_TOTALS = re.compile(r"total|sum", re.IGNORECASE)
CELLS_AT_ONCE = 1 << 15
ROW_REMEDY = "mend or remove the row"


class VectorColumns(NamedTuple):
    word: int
    dimensions: list[int]
    width: int
    has_header: bool
    could_be_glove: bool
    first_rows: list[tuple[bytes, list[bytes]]]  # each a word and its numbers


def read(source: Source) -> Contents:
    columns = find_columns(source)
    if columns is None:
        raise source.error("is not a table with one column of words, and numbers in the others")
    dim = source.check_dim(len(columns.dimensions), 1)
    lines = (line for block in text.blocks_of_lines(source) for line in block.splitlines(keepends=True))
    records = (row for row in _split(lines, source).rows if not is_empty(row[1]))
    if columns.has_header:
        next(records)

    rows = VectorRows(source.name, dim, 0, source.request)
    while some := list(itertools.islice(records, rows.wanted(CELLS_AT_ONCE // dim + 1))):
        rows.room(len(some))[:] = [_vector(source, columns, line, cells) for line, cells in some]
        labels = [cells[columns.word].encode(BYTES) for _, cells in some]
        rows.add(source.decode(labels, [line for line, _ in some]))
    contents = rows.finish()
    if _ends_in_totals(contents):
        raise source.error("ends in a row of totals, which is no word's vector; remove that row")
    return contents


def find_columns(source: Source) -> VectorColumns | None:
    """What the columns of the first rows hold, or None if they are no table of vectors."""
    lines = source.whole_head().splitlines(keepends=True)
    table = _split(lines, source)
    sample: list[Row] = []
    with suppress(FormatError):  # the head may end inside quotes, and GloVe text may have a stray one
        sample.extend(itertools.islice((row for row in table.rows if not is_empty(row[1])), SAMPLE_LINES))
    if not sample:
        return None

    # The top row may be a header, so the rows below it tell what each column holds.
    top, *below = [cells for _, cells in sample]
    width = collections.Counter(map(len, below or [top])).most_common(1)[0][0]
    body = [cells for cells in below or [top] if len(cells) == width]
    if len(top) == width - 1 and len(set(map(_is_number, top))) == 1:
        top = ["", *top]  # R gives the column of words no name at all
    names = [name.strip().lower() for name in top] if len(top) == width else [""] * width
    filled = [column for column in range(width) if names[column] or any(row[column].strip() for row in body)]
    numeric = [column for column in filled if 2 * sum(_is_number(row[column]) for row in body) > len(body)]
    texts = [column for column in filled if column not in numeric]
    has_header = bool(below) and _is_header(names, body[0], filled, numeric)
    if below and not has_header and len(top) == width:
        body = [top, *body]

    # The words are in the column that is named so, or in the only one of text, or else they are ids.
    named = [column for column in texts or numeric if has_header and names[column] in NAMES_OF_WORDS]
    if len(filled) < 2 or (len(texts) > 1 and len(named) != 1):
        return None
    word = (named or texts or numeric)[0]

    dimensions = [column for column in numeric if column != word]
    if has_header:
        dimensions = _named_dimensions(source, names, body[0], dimensions)
    if not dimensions or not any(row[word] for row in body):
        return None
    if not has_header and dimensions[0] < word < dimensions[-1]:
        row_numbers = dimensions.pop(0)
        if dimensions[0] < word or not all(row[row_numbers].strip().isdigit() for row in body):
            problem = "has numbers on both sides of its words, and no header to say which are dimensions"
            raise source.error(f"{problem}; add one, such as word,d0,d1", 1)

    first_lines = [lines[line - 1] for line, _ in sample]
    could_be_glove = not has_header and _could_be_glove(first_lines, table.delimiter, width)
    first_rows = []
    for row in body:
        numbers = [_with_point(row[column]).encode() for column in dimensions if _is_number(row[column])]
        first_rows.append((row[word].encode(BYTES), numbers))
    return VectorColumns(word, dimensions, width, has_header, could_be_glove, first_rows)


def _split(lines: Iterable[bytes], source: Source) -> Table:
    decoded = (line.decode(BYTES) for line in lines)
    return read_table(decoded, source.name, delimiters="\t;, ", find_header=_first_row)


def _first_row(rows: list[Row]) -> int | None:
    """The position of the first row under any titles, or None if this delimiter leaves too few numbers."""

    def has_numbers(cells: list[str]) -> bool:
        return sum(map(_is_number, cells)) >= min(2, sum(map(bool, cells)) / 2)

    if not any(has_numbers(cells) for _, cells in rows[-2:]):
        return None
    titles = count_titles(rows)
    if any(_is_number(cell) for _, cells in rows[:titles] for cell in cells[1:]):
        return 0  # what looked like a comment is the vector of a word such as "# of"
    return titles


def _with_point(cell: str) -> str:
    """A comma that is not the delimiter stands for the decimal point."""
    return cell.replace(",", ".").strip(" \t")


def _is_number(cell: str) -> bool:
    return bool(NUMBER_TEXT.fullmatch(_with_point(cell)))


def _is_header(names: list[str], row: list[str], filled: list[int], numeric: list[int]) -> bool:
    """A header has names over the numbers, or else counts the columns from 0 or 1, as that of pandas does."""
    numbered = [names[column] for column in numeric if _is_number(names[column])]
    if not numbered:
        return any(names[column] for column in numeric)
    values = sorted(float(_with_point(name)) for name in numbered)
    if values not in (list(range(len(values))), list(range(1, len(values) + 1))):
        return False
    other_names = [names[column] for column in filled if not _is_number(names[column])]
    if "" in other_names:  # a vector would have its word there
        return True
    # A short first vector may count by chance, and so may a long one among other whole numbers.
    is_named = not other_names or any(name in NAMES_OF_WORDS for name in other_names)
    has_fractions_below = not all(row[column].strip(" -").isdigit() for column in numeric)
    return (is_named or len(numbered) > 3) and all(map(str.isdigit, numbered)) and has_fractions_below


def _named_dimensions(source: Source, names: list[str], row: list[str], columns: list[int]) -> list[int]:
    """Leaves out the row numbers of pandas, and refuses a column such as `freq` beside x and y."""
    whole = {column for column in columns if row[column].isdigit()}
    row_numbers = {column for column in whole if NAME_OF_ROW_NUMBERS.fullmatch(names[column])}
    columns = [column for column in columns if column not in row_numbers]
    # Names are of one style if they differ only in a number, or are single letters.
    styles = {column: re.sub("^[a-z]$", "x", NUMBER_TEXT.sub("0", names[column])) for column in columns}
    style_counts = collections.Counter(styles.values())
    for column in columns:
        is_unlike_the_others = style_counts[styles[column]] == 1 < max(style_counts.values())
        is_attribute = len(columns) > 1 and column in whole and NAME_OF_ATTRIBUTE.fullmatch(names[column])
        if is_unlike_the_others or is_attribute:
            problem = f"the column {shorten(names[column].encode(BYTES))} does not seem to be a dimension"
            raise source.error(f"{problem}; remove it, or name it like the others", 1)
    if len(style_counts) == 1:  # they may be sorted as text: d0, d1, d10, d2
        columns.sort(key=lambda column: list(map(int, re.findall(r"\d{1,9}", names[column]))))
    return columns


def _could_be_glove(lines: list[bytes], delimiter: str, width: int) -> bool:
    """Tabs and spaces make GloVe text, unless all the words are in quotes."""
    if delimiter in ("\t", " "):
        return not all(re.match(rb'".+"[ \t]', line) for line in lines)
    return width == 2 and bool(split_row(lines[0], 1)[1])  # as for the word "," in ", 0.5"


def _ends_in_totals(contents: Contents) -> bool:
    """Only the first sum is checked, since a spreadsheet adds in a header of 0, 1, 2 too."""
    if len(contents.words) < 3 or not NAME_OF_TOTALS.search(contents.words[-1]):
        return False
    first_sum = contents.vectors[:-1, 0].sum(dtype=np.float64)
    return bool(np.isclose(contents.vectors[-1, 0], first_sum, rtol=1e-3, atol=1e-3))


def _vector(source: Source, columns: VectorColumns, line: int, cells: list[str]) -> Array:
    if len(cells) != columns.width:
        raise source.error(f"has {len(cells):,} cells, which do not fit the other rows; {ROW_REMEDY}", line)
    cells = list(map(cells.__getitem__, columns.dimensions))
    for written in cells, map(_with_point, cells):  # most tables need no converting
        with suppress(ValueError):
            numbers = np.array(list(map(float, written)))
            if (np.abs(numbers) <= LARGEST).all():
                return numbers
    bad = next(cell for cell in cells if not (_is_number(cell) and abs(float(_with_point(cell))) <= LARGEST))
    raise source.error(f"{shorten(bad.encode(BYTES))} is not a finite float32; {ROW_REMEDY}", line)
