"""Finds a column by its name, and gathers a table's records into Rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from glovec._errors import bad_file, shorten
from glovec._text.documents.options import Column, Options, Rows

MOST_NAMES_SHOWN = 12
COST_OF_A_ROW = 64  # beside its text, in bytes

Entry = tuple[int, Any, Any]  # its line, its text and its id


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


def no_such_column(source: object, column: Column, names: Iterable[Any]) -> ValueError:
    return bad_file(source, f"has no column {column!r}; it has {listed(names) or 'none'}")


def choose_columns(source: object, names: Sequence[Any], options: Options) -> list[int]:
    """The position of the text, and then of the ids if they are asked for."""
    if options.column is None:
        if len(names) == 1:
            return [0]
        raise bad_file(
            source,
            f"has the columns {listed(names)}; name the one column of text with "
            "glovec.Documents(..., column=) (--column)",
        )
    chosen = []
    for column in (options.column, options.id_column):
        if column is None:
            continue
        if not (found := positions_of(column, names)):
            raise no_such_column(source, column, names)
        if len(found) > 1:
            raise bad_file(source, f"has {len(found)} columns named {column!r}; rename all but one")
        chosen += found
    return chosen


def gathered(records: Iterable[Entry], name: str, options: Options, most: int) -> Iterator[Rows]:
    def rows() -> Rows:
        lines, texts, ids = zip(*waiting, strict=True)
        return Rows(list(texts), None if options.id_column is None else list(ids), name, lines)

    waiting, size = [], 0
    for record in records:
        waiting.append(record)
        size += COST_OF_A_ROW + weight_of(record[1])
        if size >= most:
            yield rows()
            waiting, size = [], 0
    if waiting:
        yield rows()


def weight_of(value: Any) -> int:
    """About how many bytes a document takes."""
    if isinstance(value, str):
        return len(value)
    return 16 * len(value) if isinstance(value, list | tuple) else 0
