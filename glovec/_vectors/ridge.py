"""The sparse ridge regression that csrc/vectors/ridge.h describes."""

from typing import NamedTuple

import numpy as np

from glovec import _core
from glovec._runtime.machine import kernel_name
from glovec._types import Array


class RidgeProblem(NamedTuple):
    ids: Array
    bounds: Array
    values: Array | None
    targets: Array
    scales: Array
    centre: Array
    ridges: Array

    def fit(self, rows: Array, order: Array, threads: int, first_column: int = 0) -> None:
        """Moves `rows`, which may be only some of the columns, from their start to the solution."""
        _core.fit_ridge(kernel_name(), *self, order, first_column, threads, rows)


def visiting_order(examples: Array, passes: int) -> Array:
    """In one fixed order the descent goes round in circles. RandomState's numbers never change."""
    random = np.random.RandomState(0)
    return np.concatenate([random.permutation(examples) for _ in range(passes)], dtype=np.int32)
