"""The values of a source that is not a file: a data frame, a column, records, or any iterable."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any, NamedTuple

import numpy as np

from glovec._errors import shorten
from glovec._text.documents.columns import COST_OF_A_DOCUMENT, weight_of
from glovec._text.documents.options import Batch, File, Options
from glovec._text.documents.records import Records, column_batches, field_batches, names_to_load
from glovec._text.documents.values import LIST_METHODS, is_frame, python_values

SLICE_ROWS, SAMPLED_EVERY = 256, 16


class Frame(NamedTuple):
    """The wanted columns of a table in memory."""

    columns: list[Any]
    names: list[Any]
    has_cells: bool  # whether a number is a cell that was taken for one. An array of numbers is no text.


def frame_of(source: Any, options: Options) -> Frame | None:
    """None if the source is no table or column."""
    has_cells = not isinstance(source, np.ndarray) or source.dtype == object
    is_lazy = type(source).__name__ == "LazyFrame"  # Polars's
    if is_lazy:
        names = source.collect_schema().names()
    elif is_frame(source):
        names = list(source.column_names if hasattr(type(source), "column_names") else source.columns)
    elif isinstance(source, Mapping) and options.column is not None:
        names = list(source)
    elif isinstance(source, Mapping):
        remedy = "give its .values(), or name one of its columns with glovec.Documents(table, column=)"
        raise TypeError(f"a dict is no corpus; {remedy}")
    elif isinstance(source, np.ndarray) and source.ndim == 2:
        if source.shape[1] != 1 and options.column is None:
            return Frame([source], [0], has_cells)  # its rows are lists of tokens
        source, names = source.T, list(range(source.shape[1]))
    elif options.column is None and _is_column(source):
        return Frame([source], [0], has_cells)
    elif isinstance(source, Iterable) and not isinstance(source, bytes):
        return None
    else:
        kind = type(source).__name__
        raise TypeError(f"expected a path, a list of Paths or an iterable of documents, not {kind}")
    names = names_to_load(File("the table", options), names)
    if is_lazy:
        source = source.select(list(dict.fromkeys(names))).collect()
    return Frame([source[name] for name in names], names, has_cells)


def _is_column(source: Any) -> bool:
    can_be_sliced = isinstance(source, Sized) and hasattr(source, "__getitem__")
    return can_be_sliced and any(hasattr(source, method) for method in LIST_METHODS)


def batches_of(source: Iterable[Any], options: Options, size: int, count: int) -> Iterator[Batch]:
    """Values, at most about `count` at a time, or `size` bytes of them where they must be made."""
    table = File("the table", options)
    if isinstance(source, Frame):
        return column_batches(_slices(source.columns, size, count), source.names, table)
    if options.column is not None:
        records = map(_as_record, source)
        groups = iter(lambda: list(itertools.islice(records, SLICE_ROWS)), [])
        return field_batches(((range(len(group)), group) for group in groups), table)
    return _gathered(source, size, count)


def _gathered(source: Iterable[Any], size: int, count: int) -> Iterator[Batch]:
    values, weight = [], 0
    for value in source:
        # A document that is an iterator may depend on the source, as those of groupby do.
        if type(value) is not str and isinstance(value, Iterator):
            value = list(value)
        values.append(value)
        weight += weight_of(value)
        if weight >= size or len(values) >= count:
            yield Batch(values)
            values, weight = [], 0
    if values:
        yield Batch(values)


def _slices(columns: list[Any], size: int, most: int) -> Iterator[Records]:
    """A few rows at a time, since Arrow's strings are copied as they become Python's."""
    start, count = 0, min(most, SLICE_ROWS)
    while start < len(columns[0]):
        rows = slice(start, start + count)
        values = [python_values(getattr(column, "iloc", column)[rows]) for column in columns]
        sample = [value for column in values for value in column[::SAMPLED_EVERY]]
        weight = SAMPLED_EVERY * sum(map(weight_of, sample)) + COST_OF_A_DOCUMENT * count
        yield range(start, start + len(values[0])), values
        start += count
        count = max(1, min(most, 4 * count, count * size // weight))


def _as_record(row: Any) -> Any:
    """A copy, since a generator may fill one dict again and again."""
    if hasattr(row, "keys") and not is_frame(row):  # as a dict and a database's row have
        return dict(row)
    if hasattr(row, "_asdict"):
        return row._asdict()
    if isinstance(row, list | tuple):
        return dict(enumerate(row))
    raise TypeError(f"column= is for a path, a table or records such as dicts, but an item is {shorten(row)}")
