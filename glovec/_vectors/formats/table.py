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
from glovec._vectors.formats.writers import NUMBERS_AT_ONCE

LARGEST = float.fromhex("0x1.fffffefffffffp127")  # that rounds to a finite float32
BYTES = "latin-1"  # keeps each byte as it is, so that only the words are ever decoded
NUMBER_TEXT = re.compile(NUMBER.pattern.decode(), re.IGNORECASE | re.ASCII)
NAMES_OF_WORDS = ("word", "words", "token", "term", "key", "id")
NAME_OF_ROW_NUMBERS = re.compile(r"|unnamed: \d+(\.\d+)?|index")
NAME_OF_NO_DIMENSION = re.compile(r"n|(.*[ _])?(count|freq|frequency|rank|id|label|cluster|year)s?")
NAME_OF_TOTALS = re.compile(r"total|sum", re.IGNORECASE)
ROW_REMEDY = "mend or remove the row"


class VectorColumns(NamedTuple):
    has_header: bool
    could_be_glove: bool
    width: int
    word: int  # its column
    numbers: list[int]
    blanks: list[int]  # columns with nothing in them
    first_rows: list[tuple[bytes, list[bytes]]]  # each a word and its numbers


def find_columns(source: Source) -> VectorColumns | None:
    """What the columns of the first rows hold, or None if they are no table of vectors."""
    lines = source.whole_head().splitlines(keepends=True)
    table = _split(lines, source)
    sample: list[Row] = []
    with suppress(FormatError):  # the head may end inside quotes, and GloVe text may have a stray one
        sample.extend(itertools.islice((row for row in table.rows if not is_empty(row[1])), SAMPLE_LINES))
    if not sample:
        return None
    top, *below = [cells for _, cells in sample]
    width = _commonest_width(below or [top])
    body = [cells for cells in below or [top] if len(cells) == width]
    if len(top) == width - 1 and len(set(map(_is_number, top))) == 1:
        top = ["", *top]  # R gives the column of words no name at all
    names = [name.strip().lower() for name in top] if len(top) == width else [""] * width

    filled = [column for column in range(width) if names[column] or any(row[column].strip() for row in body)]
    numeric = [column for column in filled if 2 * sum(_is_number(row[column]) for row in body) > len(body)]
    texts = [column for column in filled if column not in numeric]
    has_header = bool(below) and _is_header(names, body[0], filled, numeric)
    named = [column for column in texts or numeric if has_header and names[column] in NAMES_OF_WORDS]
    if len(filled) < 2 or (len(texts) > 1 and len(named) != 1):  # beside named words, other text is notes
        return None
    word = (named or texts or numeric)[0]
    numbers = [column for column in numeric if column != word]
    if has_header:
        numbers = _named_dimensions(source, names, body[0], numbers)
    elif len(top) == width and below:
        body = [top, *body]
    if not numbers or not any(row[word] for row in body):
        return None
    if not has_header and numbers[0] < word < numbers[-1]:
        numbers = _without_row_numbers(source, body, numbers, word)

    first_lines = [lines[line - 1] for line, _ in sample]
    could_be_glove = not has_header and _could_be_glove(first_lines, table.delimiter, width)
    first_rows = [
        (row[word].encode(BYTES), [_with_point(row[c]).encode() for c in numbers if _is_number(row[c])])
        for row in body
    ]
    blanks = sorted(set(range(width)).difference(filled))
    return VectorColumns(has_header, could_be_glove, width, word, numbers, blanks, first_rows)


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
        return 0  # "# of" is a word too
    return titles


def _commonest_width(rows: list[list[str]]) -> int:
    return collections.Counter(map(len, rows)).most_common(1)[0][0]


def _with_point(cell: str) -> str:
    """A comma that is not the delimiter stands for the decimal point."""
    return cell.replace(",", ".").strip(" \t")


def _is_number(cell: str) -> bool:
    return bool(NUMBER_TEXT.fullmatch(_with_point(cell)))


def _is_header(names: list[str], row: list[str], filled: list[int], numeric: list[int]) -> bool:
    """Its names are not numbers, or else they count the columns, as those of pandas do."""
    numbered = [names[column] for column in numeric if _is_number(names[column])]
    if not numbered:
        return any(names[column] for column in numeric)
    if not _count_up(numbered):
        return False
    others = [names[column] for column in filled if not _is_number(names[column])]
    if "" in others:
        return True
    # Or it is a first vector that happens to count, and is written as the next one is.
    row_is_whole = all(row[column].strip(" -").isdigit() for column in numeric)
    stands_out = all(map(str.isdigit, numbered)) and not row_is_whole
    return stands_out and (len(numbered) > 3 or not others or any(name in NAMES_OF_WORDS for name in others))


def _count_up(cells: list[str]) -> bool:
    """Whether they are 0, 1, 2 and so on, or the same from 1, in any order."""
    values = [float(_with_point(cell)) for cell in cells if _is_number(cell)]
    return sorted(values) in (list(range(len(cells))), list(range(1, len(cells) + 1)))


def _named_dimensions(source: Source, names: list[str], row: list[str], columns: list[int]) -> list[int]:
    """Leaves out the row numbers of pandas, and refuses a column such as `freq` beside x and y."""
    columns = [c for c in columns if not (NAME_OF_ROW_NUMBERS.fullmatch(names[c]) and row[c].isdigit())]
    # Names are alike if they differ only in a number, or are single letters.
    patterns = {c: re.sub("^[a-z]$", "x", NUMBER_TEXT.sub("0", names[c])) for c in columns}
    sizes = collections.Counter(patterns.values())
    for column in columns:
        is_unlike_the_others = sizes[patterns[column]] == 1 < max(sizes.values())
        is_known = (
            len(columns) > 1 and NAME_OF_NO_DIMENSION.fullmatch(names[column]) and row[column].isdigit()
        )
        if is_unlike_the_others or is_known:
            problem = f"the column {shorten(names[column].encode(BYTES))} does not seem to be a dimension"
            raise source.error(f"{problem}; remove it, or name it like the others", 1)
    ordinals = {column: re.findall(r"\d{1,9}", names[column]) for column in columns}
    if len(sizes) == 1:  # as in d0, d1, d10, d2
        columns.sort(key=lambda column: list(map(int, ordinals[column])))
    return columns


def _without_row_numbers(source: Source, body: list[list[str]], numbers: list[int], word: int) -> list[int]:
    if numbers[1] < word or not all(row[numbers[0]].strip().isdigit() for row in body):
        problem = "has numbers on both sides of its words, and no header to say which are dimensions"
        raise source.error(f"{problem}; add one, such as word,d0,d1", 1)
    return numbers[1:]


def _could_be_glove(lines: list[bytes], delimiter: str, width: int) -> bool:
    """Blanks are GloVe's delimiter, unless all the words are in quotes. And ", 0.5" is one of its rows."""
    if delimiter in ("\t", " "):
        return not all(re.match(rb'".+"[ \t]', line) for line in lines)
    return width == 2 and bool(split_row(lines[0], 1)[1])


def read(source: Source) -> Contents:
    columns = find_columns(source)
    if columns is None:
        raise source.error("is not a table with one column of words, and numbers in the others")
    dim = source.check_dim(len(columns.numbers), 1)
    lines = (line for block in text.line_blocks(source) for line in block.splitlines(keepends=True))
    records = (row for row in _split(lines, source).rows if not is_empty(row[1]))
    if columns.has_header:
        next(records)
    rows, rows_at_once = VectorRows(source.name, dim, 0, source.request), NUMBERS_AT_ONCE // 8 // dim + 1
    while some := list(itertools.islice(records, rows.wanted(rows_at_once))):
        rows.room(len(some))[:] = [_vector(source, columns, line, cells) for line, cells in some]
        labels = [cells[columns.word].encode(BYTES) for _, cells in some]
        rows.add(source.decode(labels, [line for line, _ in some]))
    contents = rows.finish()
    if _ends_in_totals(contents):
        raise source.error("ends in a row of totals, which is no word's vector; remove that row")
    return contents


def _ends_in_totals(contents: Contents) -> bool:
    """As a spreadsheet adds it: named "Total" or the like, with the sum of each column."""
    if len(contents.words) < 3 or not NAME_OF_TOTALS.search(contents.words[-1]):
        return False
    sums = contents.vectors[:-1].sum(axis=0, dtype=np.float64)
    return bool(np.allclose(contents.vectors[-1], sums, rtol=1e-3, atol=1e-3))


def _vector(source: Source, columns: VectorColumns, line: int, cells: list[str]) -> Array:
    if len(cells) != columns.width or any(cells[column].strip() for column in columns.blanks):
        raise source.error(f"has {len(cells):,} cells, which do not fit the other rows; {ROW_REMEDY}", line)
    cells = list(map(cells.__getitem__, columns.numbers))
    for written in cells, map(_with_point, cells):  # most tables need no converting
        with suppress(ValueError):
            numbers = np.array(list(map(float, written)))
            if (np.abs(numbers) <= LARGEST).all():
                return numbers
    bad = next(cell for cell in cells if not (_is_number(cell) and abs(float(_with_point(cell))) <= LARGEST))
    raise source.error(f"{shorten(bad.encode(BYTES))} is not a finite float32; {ROW_REMEDY}", line)
