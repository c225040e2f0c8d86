"""Reads pairs of words or sentences with their scores, in the layouts in which they are published."""

import collections
import itertools
from typing import NamedTuple

from glovec._errors import bad_file, check_integer, shorten
from glovec._evaluation.tables import (
    Row,
    as_number,
    columns_named,
    is_number,
    is_numbered,
    item_columns,
    split_rows,
)
from glovec._io.opening import read_lines
from glovec._io.tables import BLANKS
from glovec._types import PathLike

STS_ITEMS, STS_SCORE = [5, 6], 4
MOST_TITLES = 10
MISSING_VALUES = ("nan", "inf", "na", "n/a", "null", "none")
# Patterns for a column's name, as `columns_named` takes them.
SURELY_A_SCORE = (
    r"(?:human|gold|mean|average|avg|sim|simlex\d*)+(?:rating|label)?|.*(?:score|similarity|relatedness)"
)
# Such as mean_rt, but neither a spread nor one rater's score.
PERHAPS_A_SCORE = r"(?!.*(?:sd|std|dev|var|\d)$).*(?:mean|average|avg|gold|score|similarity|relatedness).*"
A_SCORE_IF_ALONE = "rating|label|value"
HOW_TO_CHOOSE = "give its name, or its number from 1, as score_column= (--score-column)"


class Pairs(NamedTuple):
    lefts: list[str]
    rights: list[str]
    scores: list[float]
    unscored: int


class _Table(NamedTuple):
    path: PathLike
    names: list[str]  # empty without a header
    rows: list[Row]
    width: int  # of most rows
    texts: list[int]  # the columns that hold mostly text
    numeric: list[int]
    whole: list[int]  # those of them with whole numbers alone


def read_word_pairs(path: PathLike, encoding: str, score_column: str | int | None) -> Pairs:
    lines = ["" if line.startswith("#") else line for line in read_lines(path, encoding)]
    table = _table_of(path, split_rows(path, lines, [*"\t;,", BLANKS, *":|"], _first_row))
    items = _item_columns(table, "word")
    return _pairs(table, items, _score_column(table, items, score_column), "word")


def read_sentence_pairs(path: PathLike, encoding: str, score_column: str | int | None) -> Pairs:
    table = _table_of(path, split_rows(path, read_lines(path, encoding), "\t;,|", _first_row))
    has_sts_layout = table.width > max(STS_ITEMS) and table.numeric[-1:] == [STS_SCORE]
    if has_sts_layout and not item_columns(table.names, 2):
        score = STS_SCORE if score_column is None else _asked_column(table, STS_ITEMS, score_column)
        return _pairs(table, STS_ITEMS, score, "sentence", any_width=True)  # some lines add their sources
    items = _item_columns(table, "sentence")
    return _pairs(table, items, _score_column(table, items, score_column), "sentence")


def _first_row(rows: list[Row]) -> int | None:
    """A title stands alone in its row, or has a blank line or a header that names the pair below it."""
    start = 0
    for position, (row, below) in enumerate(itertools.pairwise(rows[:MOST_TITLES])):
        is_as_wide = len(row.fields) == len(below.fields)
        if item_columns(row.fields, 2) or (is_as_wide and _is_scored(row)):
            break
        stands_apart = below.line > row.line + 1 and not is_as_wide and row.width != below.width
        if len(row.fields) == 1 or stands_apart or item_columns(below.fields, 2):
            start = position + 1
    body = rows[start:]
    has_three_columns = 2 * sum(row.width > 2 for row in body) >= len(body)
    return start if has_three_columns and any(map(_is_scored, body)) else None


def _is_scored(row: Row) -> bool:
    return len(row.fields) > 2 and any(map(is_number, row.fields))


def _table_of(path: PathLike, rows: list[Row]) -> _Table:
    """Sees what each column holds, and whether the first row is a header."""
    if not rows:
        raise bad_file(path, "is empty; expected a pair and its score on each line")
    body = rows[1:] or rows
    width = collections.Counter(len(row.fields) for row in reversed(body)).most_common(1)[0][0]
    texts, numeric, whole = [], [], []
    for column in range(max(width, 3)):
        fields = [row.field(column) for row in body if row.field(column)]
        if 2 * sum(map(is_number, fields)) > len(fields):
            numeric.append(column)
            if all(map(str.isdigit, fields)):
                whole.append(column)
        elif fields:
            texts.append(column)
    if len(rows) > 1 and _is_header(rows[0], width, numeric):
        return _Table(path, rows[0].fields, body, width, texts, numeric, whole)
    return _Table(path, [], rows, width, texts, numeric, whole)


def _is_header(row: Row, width: int, numeric: list[int]) -> bool:
    """A header has a name over a column of numbers."""
    if is_numbered(row):
        return True
    over_numbers = [row.field(column) for column in numeric]
    if item_columns(row.fields, 2):
        return not over_numbers or any(field and not is_number(field) for field in over_numbers)
    if len(numeric) == width:  # the items are numbers too, and may be words in this row
        over_numbers = over_numbers[2:]
    return len(row.fields) == width and any(map(_is_name, over_numbers))


def _is_name(field: str) -> bool:
    is_value = field.lower() in MISSING_VALUES or any(map(is_number, field.split()))
    return field[:1].isalpha() and not is_value


def _item_columns(table: _Table, item: str) -> list[int]:
    """The columns of the pair. After two words, other text may follow, such as a part of speech."""
    named, texts = item_columns(table.names, 2), table.texts
    if named:
        return named
    if table.names and len(texts) == 1:
        raise bad_file(table.path, f"has only one column of text; expected two {item}s and a score")
    starts_with_the_pair = item == "word" and (not table.names or texts[:2] == [0, 1])
    if len(texts) > 2 and table.numeric and not starts_with_the_pair:
        problem = f"has {len(texts)} columns of text; in a header, name the pair's {item}1 and {item}2"
        raise bad_file(table.path, problem)
    return texts[:2] if len(texts) >= 2 else [0, 1]


def _score_column(table: _Table, items: list[int], asked: str | int | None) -> int:
    if asked is not None:
        return _asked_column(table, items, asked)

    def named(pattern: str) -> list[int]:
        return [i for i in columns_named(table.names, pattern) if i not in items and i not in table.texts]

    candidates = named(f"{SURELY_A_SCORE}|{PERHAPS_A_SCORE}") or named(A_SCORE_IF_ALONE)
    if len(candidates) == 1 and candidates[0] in named(f"{SURELY_A_SCORE}|{A_SCORE_IF_ALONE}"):
        return candidates[0]

    numeric = [i for i in table.numeric if i not in items]
    # Whole numbers before the pair are row numbers, unless there are no others.
    numeric = [i for i in numeric if i > min(items) or i not in table.whole] or numeric
    if not numeric:
        return min({0, 1, 2} - set(items))
    # Without names, the mean comes before the raters' own scores, which are often whole.
    if len(numeric) == 1 or not (table.names or numeric[0] in table.whole):
        return numeric[0]
    listed = ", ".join(shorten(table.names[i]) if i < len(table.names) else str(i + 1) for i in numeric[:12])
    advice = HOW_TO_CHOOSE if table.names else f"write decimals with a point, or {HOW_TO_CHOOSE}"
    raise bad_file(table.path, f"the score could be in any of the columns {listed}; {advice}")


def _asked_column(table: _Table, items: list[int], asked: str | int) -> int:
    if not isinstance(asked, str):
        column = check_integer("score_column, which counts from 1,", asked, 1) - 1
    elif table.names.count(asked) == 1:
        column = table.names.index(asked)
    else:
        found = (
            f"its columns are {', '.join(map(shorten, table.names))}" if table.names else "it has no header"
        )
        raise bad_file(table.path, f"has no single column {shorten(asked)}: {found}; {HOW_TO_CHOOSE}")
    if column in items:
        raise bad_file(
            table.path, f"column {column + 1} holds one of the pair; for the score, {HOW_TO_CHOOSE}"
        )
    return column


def _pairs(table: _Table, items: list[int], score: int, item: str, *, any_width: bool = False) -> Pairs:
    lefts, rights, scores, unscored = [], [], [], 0
    used = max(*items, score) + 1
    for row in table.rows:
        if row.width < used or (not any_width and _has_stray_delimiter(table, row, used, score)):
            found = f"{len(row.fields)} fields in {shorten(' '.join(row.fields))}"
            problem = f"expected two {item}s and a score, set apart by tabs or commas, but found {found}"
            raise bad_file(table.path, f"{problem}; mend or remove the line", row.line)
        left, right, value = map(row.field, (*items, score))
        if not (left or right or value):
            continue  # as where only the row's number is left
        number = as_number(value)
        if value and number is None:
            problem = f"the score {shorten(value)} is not a number; write it as in 7.5"
            raise bad_file(table.path, problem, row.line)
        if not left or not right:
            raise bad_file(table.path, "one of the pair is empty; mend or remove the line", row.line)
        if number is None:
            unscored += 1
            continue
        lefts.append(left)
        rights.append(right)
        scores.append(number)
    if not scores:
        raise bad_file(table.path, f"column {score + 1} has no scores; for another column, {HOW_TO_CHOOSE}")
    return Pairs(lefts, rights, scores, unscored)


def _has_stray_delimiter(table: _Table, row: Row, used: int, score: int) -> bool:
    """A row that is longer than the others has one, unless the fields after those `used` are more raters'."""
    width = max(len(table.names) or table.width, used)
    if len(row.fields) <= width:
        return False
    lists_raters = min(table.width, width) > used
    if row.field(score).isdigit() and not lists_raters:  # as in 7,5
        return True
    return not all(is_number(field) or field.lower() in ("", *MISSING_VALUES) for field in row.fields[used:])
