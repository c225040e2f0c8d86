"""Finds the columns or fields that were asked for, and gathers a table's entries into Rows."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from glovec._errors import bad_file, shorten
from glovec._text.documents.options import Column, Options, Rows

MOST_NAMES_SHOWN = 12
COST_OF_A_ROW = 64  # beside its text, in bytes
RECORDS_TO_FIND_A_FIELD = 10_000
ABSENT = object()

Entry = tuple[int, Any, Any]  # its line, its text and its id


class Cells(tuple[Any, ...]):
    """The values of several columns, which are joined into one document."""


def listed(names: Iterable[Any]) -> str:
    shown = [shorten(name) for name in names]
    return ", ".join(shown[:MOST_NAMES_SHOWN]) + (" and more" if len(shown) > MOST_NAMES_SHOWN else "")


def positions_of(column: Column, names: Sequence[Any]) -> list[int]:
    """The columns with exactly this name, or else at this position or with the name in another case."""
    if exact := [i for i, name in enumerate(names) if name == column]:
        return exact
    if not isinstance(column, str):
        return [column] if column < len(names) else []
    folded = column.strip().casefold()
    return [i for i, name in enumerate(names) if str(name).strip().casefold() == folded]


def wanted_columns(options: Options, names: Sequence[Any]) -> list[Column]:
    """Those of the text, and then that of the ids. "title,body" is two, unless one has that name."""
    wanted: list[Column] = []
    for column in options.columns:
        is_several = isinstance(column, str) and "," in column and not positions_of(column, names)
        wanted += map(str.strip, str(column).split(",")) if is_several else [column]
    return wanted if options.id_column is None else [*wanted, options.id_column]


def no_such_column(source: object, column: Column, names: Iterable[Any], advice: str = "") -> ValueError:
    return bad_file(source, f"has no column {column!r}; it has {listed(names) or 'none'}{advice}")


def choose_columns(source: object, names: Sequence[Any], options: Options) -> list[int]:
    """The positions of `wanted_columns`."""
    if options.column is None:
        if len(names) == 1:
            return [0]
        raise bad_file(
            source,
            f"has the columns {listed(names)}; name the column of text with "
            "glovec.Documents(..., column=) (--column)",
        )
    chosen = []
    for column in wanted_columns(options, names):
        if not (found := positions_of(column, names)):
            raise no_such_column(source, column, names)
        if len(found) > 1:
            raise bad_file(source, f"has {len(found)} columns named {column!r}; rename all but one")
        chosen += found
    return chosen


def nested_columns(names: Sequence[Any], options: Options) -> Options | None:
    """If a column such as "post.text" reaches into a table's cells, options that choose those cells."""
    wanted = wanted_columns(options, names)
    outer = [one if positions_of(one, names) else _outer_name(one, names) for one in wanted]
    return None if outer == wanted else Options(column=outer)


def _outer_name(column: Column, names: Sequence[Any]) -> Column:
    starts = itertools.accumulate(str(column).split(".")[:-1], "{}.{}".format)
    return next((start for start in starts if positions_of(start, names)), column)


def field_of(record: Any, column: Column) -> Any:
    """A field's value, or ABSENT. A dot leads into a nested record, or with a number into a list."""
    if not isinstance(record, Mapping):
        return ABSENT
    if column in record:
        return record[column]
    if found := positions_of(column, names := list(record)):
        return record[names[found[0]]]
    if (outer := _outer_name(column, names)) == column:
        return ABSENT
    inner = field_of(record, outer)
    if isinstance(inner, list):
        inner = {str(place): value for place, value in enumerate(inner)}
    return field_of(inner, str(column)[len(str(outer)) + 1 :])


def fields(
    numbered: Iterable[tuple[int, Any]], source: object, options: Options, *, check: bool = True
) -> Iterator[Entry]:
    """The text and id of each mapping. A record may lack a field, but with `check` an early one has it."""
    rest = iter(numbered)
    if not (first := list(itertools.islice(rest, 1))):
        return
    wanted = wanted_columns(options, list(first[0][1]))
    texts, id_column = wanted[: len(wanted) - (options.id_column is not None)], options.id_column
    unseen, names = wanted if check else [], dict[Any, None]()

    def value(record: Any, column: Column | None) -> Any:
        found = None if column is None else record[column] if column in record else field_of(record, column)
        return None if found is ABSENT else found

    for part in itertools.chain(first, itertools.islice(rest, RECORDS_TO_FIND_A_FIELD - 1)), rest:
        for number, record in part:
            if unseen:
                names |= dict.fromkeys(_field_names(record))
                unseen = [column for column in unseen if field_of(record, column) is ABSENT]
            text = value(record, texts[0]) if len(texts) == 1 else Cells(value(record, one) for one in texts)
            yield number, text, value(record, id_column)
        if unseen and names:
            raise no_such_column(source, unseen[0], names)


def _field_names(record: Mapping[Any, Any]) -> Iterator[Any]:
    for name, value in record.items():
        yield from (f"{name}.{inner}" for inner in value) if isinstance(value, Mapping) else [name]


def column_rows(
    batches: Iterable[list[list[Any]]],
    name: str,
    options: Options,
    outer: Options | None,
    most: int,
    first: int = 1,
) -> Iterator[Rows]:
    """Each batch has some values of each chosen column. `outer` is from `nested_columns`."""
    if outer is not None:
        records = (
            dict(zip(outer.columns, row, strict=True)) for one in batches for row in zip(*one, strict=True)
        )
        yield from gathered(fields(enumerate(records, first), name, options), name, options, most, "row")
        return
    for columns in batches:
        ids = None if options.id_column is None else columns.pop()
        texts = columns[0] if len(columns) == 1 else list(map(Cells, zip(*columns, strict=True)))
        yield Rows(texts, ids, name, range(first, first := first + len(texts)), "row")


def gathered(
    entries: Iterable[Entry], name: str, options: Options, most: int, counted: str = "line"
) -> Iterator[Rows]:
    def rows() -> Rows:
        lines, texts, ids = zip(*waiting, strict=True)
        return Rows(list(texts), None if options.id_column is None else list(ids), name, lines, counted)

    waiting, size = [], 0
    for entry in entries:
        waiting.append(entry)
        size += COST_OF_A_ROW + weight_of(entry[1])
        if size >= most:
            yield rows()
            waiting, size = [], 0
    if waiting:
        yield rows()


def weight_of(value: Any) -> int:
    """About how many bytes a document takes."""
    if isinstance(value, str):
        return len(value)
    if isinstance(value, Cells):
        return sum(map(weight_of, value))
    return 16 * len(value) if isinstance(value, list | tuple) else 0
