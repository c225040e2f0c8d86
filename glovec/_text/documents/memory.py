"""The values of a source that is not a file: a data frame, a column, records, or any iterable."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any, NamedTuple

import numpy as np

from glovec._errors import shorten
from glovec._text.documents.columns import (
    COST_OF_A_ROW,
    choose_columns,
    column_rows,
    fields,
    gathered,
    nested_columns,
    weight_of,
)
from glovec._text.documents.options import Options, Pass, Rows
from glovec._text.documents.values import LIST_METHODS, as_list, is_frame

SLICE_ROWS = 256


class Once:
    """Wraps an iterator, so that a second pass is an error instead of finding it empty."""

    def __init__(self, iterator: Iterator[Any]) -> None:
        self._unread = [iterator]

    def __iter__(self) -> Iterator[Any]:
        if not self._unread:
            raise ValueError("the source is an iterator, which has been read already; give a list or a path")
        return self._unread.pop()


class Frame(NamedTuple):
    """The chosen columns of a table in memory. `outer` is from `nested_columns`."""

    columns: list[Any]
    outer: Options | None = None


def frame_of(source: Any, options: Options) -> Frame | None:
    """None if the source is no table or column."""
    if is_lazy := type(source).__name__ == "LazyFrame":  # Polars's
        names = source.collect_schema().names()
    elif is_frame(source):
        names = list(source.column_names if hasattr(type(source), "column_names") else source.columns)
    elif isinstance(source, Mapping) and options.column is not None:
        names = list(source)
    elif isinstance(source, np.ndarray) and source.ndim == 2:
        if source.shape[1] != 1 and options.column is None:
            return Frame([source])  # its rows are lists of tokens
        source, names = source.T, list(range(source.shape[1]))
    else:
        is_column = hasattr(source, "__getitem__") and any(hasattr(source, one) for one in LIST_METHODS)
        return Frame([source]) if is_column and options.column is None and isinstance(source, Sized) else None
    outer = nested_columns(names, options)
    chosen = [names[position] for position in choose_columns("the table", names, outer or options)]
    if is_lazy:
        source = source.select(list(dict.fromkeys(chosen))).collect()
    return Frame([source[name] for name in chosen], outer)


def _slices(columns: list[Any], reading: Pass) -> Iterator[list[list[Any]]]:
    """A few rows at a time, since Arrow's strings are copied as they become Python's."""
    start, count = 0, min(reading.rows, SLICE_ROWS)
    while start < len(columns[0]):
        values = [as_list(getattr(one, "iloc", one)[start : start + count]) for one in columns]
        size = sum(16 * sum(map(weight_of, one[::16])) + COST_OF_A_ROW * len(one) for one in values)
        yield values
        start, count = start + count, max(1, min(reading.rows, 4 * count, count * reading.most // size))


def rows_of(source: Iterable[Any], options: Options, reading: Pass) -> Iterator[Rows]:
    if isinstance(source, Frame):
        for rows in column_rows(
            _slices(source.columns, reading), "the table", options, source.outer, reading.most
        ):
            yield Rows(rows.documents, rows.ids)
    elif options.column is not None:
        records = fields(enumerate(map(_as_record, source)), "the list of records", options)
        for rows in gathered(records, "", options, reading.most):
            yield Rows(rows.documents, rows.ids)
    elif isinstance(source, list | tuple):
        for start in range(0, len(source), reading.rows):
            some = source[start : start + reading.rows]
            yield Rows(some if type(some) is list else list(some))
    else:
        rest = iter(source)
        while taken := _take(itertools.islice(rest, reading.rows), reading.most):
            yield Rows(taken)


def _take(values: Iterator[Any], most: int) -> list[Any]:
    taken, size = [], 0
    for value in values:
        if isinstance(value, Iterator):  # which may depend on the source, as those of groupby do
            value = list(value)
        taken.append(value)
        if (size := size + weight_of(value)) >= most:
            break
    return taken


def _as_record(row: Any) -> Any:
    if isinstance(row, Mapping):
        return row
    if hasattr(row, "keys") and not is_frame(row):  # as a database's row has
        return dict(row)
    if hasattr(row, "_asdict"):
        return row._asdict()
    if isinstance(row, list | tuple):
        return dict(enumerate(row))
    raise TypeError(f"column= is for a path, a table or records such as dicts, but an item is {shorten(row)}")
