"""Lists of differing lengths in one array, and slices that cover a long sequence."""

from collections.abc import Iterator, Sized
from typing import NamedTuple

import numpy as np

from glovec._types import Array

SLICE_LENGTH = 1 << 13


class Ragged(NamedTuple):
    """List i is values[bounds[i] : bounds[i + 1]]."""

    values: Array
    bounds: Array

    @property
    def sizes(self) -> Array:
        return self.bounds[1:] - self.bounds[:-1]


def bounds_of(sizes: Array | list[int]) -> Array:
    """Where each of the lists with these sizes starts, and where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=bounds[1:])
    return bounds


def slices_of(items: Sized, length: int = SLICE_LENGTH) -> Iterator[slice]:
    """Slices that cover the items, so that work on many needs temporary arrays for only a few."""
    for start in range(0, len(items), length):
        yield slice(start, min(start + length, len(items)))
