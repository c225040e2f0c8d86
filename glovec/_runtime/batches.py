"""Cuts a sequence of jobs into batches that fit a limit."""

from collections.abc import Iterator

import numpy as np

from glovec._types import Array


def batches(costs: Array, limit: float, multiple: int = 1, first: int = 0) -> Iterator[range]:
    """Consecutive ranges of indices from `first` on, each costing `limit` at most.

    A range has at least `multiple` jobs whatever they cost, and a multiple of that, so that no
    thread is left without one.
    """
    totals = np.append(0, np.cumsum(costs))
    start = 0
    while start < len(costs):
        stop = int(np.searchsorted(totals, totals[start] + limit, side="right")) - 1
        if stop < len(costs):
            stop = min(len(costs), start + max((stop - start) // multiple, 1) * multiple)
        yield range(first + start, first + stop)
        start = stop
