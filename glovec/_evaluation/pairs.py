"""Reads pairs of words or sentences with their scores, in the layouts in which they are published."""

import collections
import itertools
from typing import NamedTuple

from glovec._errors import FormatError, bad_file, check_integer, shorten
from glovec._evaluation.tables import Row, columns_named, is_number, is_numbered, item_columns, split_rows
from glovec._io.reading import read_lines
from glovec._io.tables import BLANKS
from glovec._types import PathLike

STS_ITEMS, STS_SCORE = [5, 6], 4
MOST_TITLES = 10
MISSING_VALUES = ("nan", "inf", "na", "n/a", "null", "none")
# The names of a score, from the surest to the least sure.
SCORE_NAMES = (
    "score",
    ".*(?:mean|average|avg|gold).*",
    r"(?:similarity|relatedness|sim|simlex\d*)(?:score)?",
    ".*(?:score|similarity|relatedness)",
    "rating|label|human|value",
)
HOW_TO_CHOOSE = "give its name or number as score_column= (--score-column)"


class Pairs(NamedTuple):
    lefts: list[str]
    rights: list[str]
    scores: list[float]
    unscored: int


def read_word_pairs(path: PathLike, encoding: str, score_column: str | int | None) -> Pairs:
    lines = ["" if line.startswith("#") else line for line in read_lines(path, encoding)]
    table = _PairTable(
        path, split_rows(path, lines, [*"\t,;", BLANKS, ":", "|"], _fit), "two words and a score"
    )
    items = table.items()
    return table.pairs(items, table.score(items, score_column))


def read_sentence_pairs(path: PathLike, encoding: str, score_column: str | int | None) -> Pairs:
    rows = split_rows(path, read_lines(path, encoding), "\t,;", _fit)
    table = _PairTable(path, rows, "two sentences and a score")
    if not table.is_sts_benchmark():
        items = table.items(only_two=True)
        return table.pairs(items, table.score(items, score_column))
    score = STS_SCORE if score_column is None else table.score(STS_ITEMS, score_column)
    return table.pairs(STS_ITEMS, score, any_width=True)  # some lines end with the sentences' sources


def _fit(rows: list[Row]) -> tuple[int, int]:
    wide = [row for row in rows if len(row.fields) > 2]
    return sum(any(map(_is_value, row.fields)) for row in wide), len(wide)


def _is_value(field: str) -> bool:
    return is_number(field.replace(",", "."))


def _is_name(field: str) -> bool:
    is_value = field.lower() in MISSING_VALUES or any(map(is_number, field.split()))
    return field[:1].isalpha() and not is_value


def _below_titles(rows: list[Row]) -> list[Row]:
    """A title stands alone in its row, or has a blank line or a header that names the pair below it."""
    start = 0
    for place, (row, below) in enumerate(itertools.pairwise(rows[:MOST_TITLES])):
        is_wide = len(row.fields) > 2
        if item_columns(row.fields, 2) or (
            is_wide and any(map(_is_value, row.fields)) and len(row.fields) == len(below.fields)
        ):
            break
        stands_apart = (
            below.number > row.number + 1
            and len(row.fields) != len(below.fields)
            and row.written != below.written
        )
        if len(row.fields) == 1 or stands_apart or item_columns(below.fields, 2):
            start = place + 1
    return rows[start:]


class _PairTable:
    """Columns go by the header's names, and otherwise by what they hold."""

    def __init__(self, path: PathLike, rows: list[Row], expected: str) -> None:
        if not (rows := _below_titles(rows)):
            raise bad_file(path, "is empty; expected a pair and its score on each line")
        self._path, self._expected = path, expected
        body = rows[1:] or rows
        self._width = collections.Counter(len(row.fields) for row in reversed(body)).most_common(1)[0][0]
        columns = [[field for row in body if (field := row.field(i))] for i in range(max(self._width, 3))]
        self._numeric = [i for i, one in enumerate(columns) if 2 * sum(map(_is_value, one)) > len(one)]
        self._texts = [i for i, one in enumerate(columns) if one and i not in self._numeric]
        self._whole = [i for i in self._numeric if all(map(str.isdigit, columns[i]))]
        has_header = len(rows) > 1 and (is_numbered(rows[0]) or self._is_header(rows[0]))
        self._names = rows[0].fields if has_header else []
        self._rows = rows[has_header:]
        self._named_items = item_columns(self._names, 2)

    def _is_header(self, row: Row) -> bool:
        over_numbers = [row.field(i) for i in self._numeric]
        if item_columns(row.fields, 2):
            return not over_numbers or not all(is_number(field) or not field for field in over_numbers)
        if len(self._numeric) == self._width:  # the items are numbers too, and may be words in this row
            over_numbers = over_numbers[2:]
        return len(row.fields) == self._width and any(map(_is_name, over_numbers))

    def is_sts_benchmark(self) -> bool:
        fits = self._width > max(STS_ITEMS) and self._numeric[-1:] == [STS_SCORE]
        return fits and not self._named_items

    def items(self, *, only_two: bool = False) -> list[int]:
        """The columns of the pair. Unless `only_two`, other text may follow, such as a part of speech."""
        texts = self._texts
        if self._names and len(texts) == 1 and not self._named_items:
            raise self._refusal(f"has only one column of text; expected {self._expected}")
        if self._named_items or len(texts) < 2:
            return self._named_items or [0, 1]
        if len(texts) > 2 and self._numeric and (only_two or (self._names and texts[:2] != [0, 1])):
            names = "sentence1 and sentence2" if only_two else "word1 and word2"
            raise self._refusal(f"has {len(texts)} columns of text; in a header, name the pair's {names}")
        return texts[:2]

    def score(self, items: list[int], asked: str | int | None) -> int:
        if asked is not None:
            return self._asked_column(items, asked)
        others = [i for i in range(len(self._names)) if i not in items]
        # A column of numbers before the pair is an index, unless it is the only one.
        numeric = [i for i in self._numeric if i not in items]
        numeric = [i for i in numeric if i > min(items) or i not in self._whole] or numeric
        for pattern in SCORE_NAMES:
            if named := [
                i for i in columns_named(self._names, pattern) if i in others and i not in self._texts
            ]:
                numeric = named
                break
        # Without names, the mean comes before the raters' own scores, which are often whole.
        if len(numeric) > 1 and (self._names or numeric[0] in self._whole):
            listed = ", ".join(shorten(self._names[i]) if i in others else str(i + 1) for i in numeric[:12])
            advice = HOW_TO_CHOOSE if self._names else f"write decimals with a point, or {HOW_TO_CHOOSE}"
            raise self._refusal(f"the score could be in any of the columns {listed}; {advice}")
        return numeric[0] if numeric else min(set(range(3)) - set(items))

    def _asked_column(self, items: list[int], asked: str | int) -> int:
        if not isinstance(asked, str):
            column = check_integer("score_column", asked, 1) - 1
        elif self._names.count(asked) == 1:
            column = self._names.index(asked)
        else:
            found = (
                f"its columns are {', '.join(map(shorten, self._names))}"
                if self._names
                else "it has no header"
            )
            raise self._refusal(f"has no single column {shorten(asked)}: {found}; {HOW_TO_CHOOSE}")
        if column in items:
            raise self._refusal(f"column {column + 1} holds one of the pair; for the score, {HOW_TO_CHOOSE}")
        return column

    def pairs(self, items: list[int], score: int, *, any_width: bool = False) -> Pairs:
        scored, unscored = [], 0
        for row in self._rows:
            if row.written <= max(*items, score) or not (any_width or self._has_its_width(row, items, score)):
                found = f"{len(row.fields)} fields in {shorten(' '.join(row.fields))}"
                problem = f"expected {self._expected}, set apart by tabs or commas, but found {found}"
                raise self._refusal(f"{problem}; mend or remove the line", row)
            left, right, value = map(row.field, (*items, score))
            if not (left or right or value):
                continue  # as where only the row's number is left
            if value and not is_number(value):
                raise self._refusal(f"the score {shorten(value)} is not a number; write it as in 7.5", row)
            if not left or not right:
                raise self._refusal("one of the pair is empty; mend or remove the line", row)
            if value:
                scored.append((left, right, float(value)))
            else:
                unscored += 1
        if not scored:
            raise self._refusal(f"column {score + 1} has no scores; for another column, {HOW_TO_CHOOSE}")
        lefts, rights, scores = map(list, zip(*scored, strict=True))
        return Pairs(lefts, rights, scores, unscored)

    def _has_its_width(self, row: Row, items: list[int], score: int) -> bool:
        """A longer row may have more raters. It may also have a stray separator, as in "7,5"."""
        used = max(*items, score) + 1
        width = max(len(self._names) or self._width, used)
        if len(row.fields) <= width:
            return True
        has_raters = min(self._width, width) > used or not row.field(score).isdigit()
        return has_raters and all(
            is_number(one) or one.lower() in ("", *MISSING_VALUES) for one in row.fields[used:]
        )

    def _refusal(self, problem: str, row: Row | None = None) -> FormatError:
        return bad_file(self._path, problem, row and row.number)
