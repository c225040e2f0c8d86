"""Delimited text, such as CSV: the one reader of it, for documents, vector tables and evaluation sets.

The first records are parsed with each separator, and a reading that is valid and gives the rows one width
ranks first. The caller takes the best reading that has the columns which it needs.
"""

import csv
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from glovec._errors import bad_file
from glovec._io.limits import MAX_DOCUMENT_BYTES

SEPARATORS = "\t;,|"  # those that are rarer in prose come first
BLANKS = " \t"  # stands for any run of spaces and tabs
NO_SEPARATOR = "\x1f"  # a table of one column has none, so its commas are text
SAMPLE_LINES = 100

Record = tuple[int, list[str]]  # the line on which it starts, and its cells


class Sample(NamedTuple):
    """The first records that are not empty, as they read with one separator."""

    separator: str
    records: list[Record]
    rows: list[list[str]]  # their cells alone
    width: int  # that most rows have
    titles: int  # how many of the first rows are narrower
    evenness: float  # the share of rows with that width


class DelimitedText:
    """`lines` have their line ends, and can be read once."""

    def __init__(self, lines: Iterable[str], name: object, longest: float = MAX_DOCUMENT_BYTES) -> None:
        self._name, self._longest, self._rest = name, longest, iter(lines)
        self.head = list(itertools.islice(self._rest, SAMPLE_LINES))

    def samples(self, separators: Iterable[str] = SEPARATORS) -> list[Sample]:
        """One for each separator, the best first."""
        return sorted(map(self.sample, separators), key=lambda one: (one.width == 1, -one.evenness))

    def sample(self, separator: str) -> Sample:
        records: list[Record] = []
        try:
            parsed = self._parse(iter(self.head), separator, 0, 1, separator != " ")
            records.extend(record for record in parsed if any(map(str.strip, record[1])))
        except ValueError:
            pass  # the fault is reported if this reading is chosen
        rows = [cells for _, cells in records]
        counts = Counter(len(row) for row in rows if len(row) > 1)
        width = max(counts, key=lambda one: (counts[one], one), default=1)
        titles = next((place for place, row in enumerate(rows) if len(row) >= width), 0)
        return Sample(separator, records, rows, width, titles, counts[width] / (len(rows) or 1))

    def records(self, sample: Sample, first_line: int = 1, *, padded: bool = False) -> Iterator[Record]:
        """All from `first_line` on. If they are `padded`, spaces after a separator are dropped."""
        lines = itertools.chain(self.head[first_line - 1 :], self._rest)
        return self._parse(lines, sample.separator, sample.width, first_line, padded)

    def _parse(
        self, lines: Iterator[str], separator: str, width: int, line: int, padded: bool, quoted: bool = True
    ) -> Iterator[Record]:
        """Many TSV files quote nothing, which shows when a quote does not parse or joins whole rows."""
        may_be_unquoted, held = quoted and "\t" in separator, list[str]()

        def holding() -> Iterator[str]:
            size, limit = 0, min(csv.field_size_limit(), self._longest)
            for text in lines:
                held.append(text)
                if (size := len(text) + (size if len(held) > 1 else 0)) > self._longest:
                    raise csv.Error(f"the record is over {self._longest:,.0f} bytes")
                if size > limit:
                    csv.field_size_limit(max(csv.field_size_limit(), min(2 * size, 2**31 - 1)))
                yield text.replace("\t", " ").strip(" \r\n") + "\n" if separator == BLANKS else text

        dialect: dict[str, Any] = {"quoting": csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE, "strict": True}
        try:
            for cells in csv.reader(holding(), delimiter=separator[0], skipinitialspace=padded, **dialect):
                if may_be_unquoted and _has_plain_quotes(cells, held, separator[0], width or len(cells)):
                    raise csv.Error
                yield line, cells
                line += len(held)
                held.clear()
            return
        except csv.Error as error:
            if not may_be_unquoted:
                problem = f"has a stray quote ({error}); put the cell in quotes, and double those inside it"
                raise bad_file(self._name, problem, line) from None
        yield from self._parse(itertools.chain(held, lines), separator, width, line, padded, quoted=False)


def _has_plain_quotes(cells: list[str], lines: list[str], separator: str, width: int) -> bool:
    """Whether quotes have joined cells, or lines that are each a whole row."""
    if len(cells) != width:
        return '"' in lines[0]
    return len(lines) > 1 and all(line.count(separator) == width - 1 or line.isspace() for line in lines)
