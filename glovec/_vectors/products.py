"""Matrix products that, unlike a BLAS library's, have the same bits on any number of threads."""

import numpy as np

from glovec import _core
from glovec._runtime.machine import kernel_name
from glovec._types import Array

ROWS_IN_CACHE = 512


def product(left: Array, right: Array, threads: int) -> Array:
    left, right = np.ascontiguousarray(left, np.float32), np.ascontiguousarray(right, np.float32)
    return _core.multiply(kernel_name(), left, right, threads)


def cross_products(left: Array, right: Array, threads: int) -> Array:
    """The transpose of `left` times `right`, for tall matrices. The stretches are added up in float64."""
    total = np.zeros((left.shape[1], right.shape[1]))
    for start in range(0, len(left), ROWS_IN_CACHE):
        total += product(left[start : start + ROWS_IN_CACHE].T, right[start : start + ROWS_IN_CACHE], threads)
    return total
