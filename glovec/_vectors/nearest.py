"""Cosines, and the nearest rows of a matrix to many queries."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from glovec._types import Array

QUERIES_AT_ONCE = 1024
SCORES_AT_ONCE = 1 << 21
LAST_ROW, NO_KEY = (1 << 32) - 1, np.int64(-(1 << 63))


def inverse_norms(rows: Array) -> Array:
    """0 for a row of zeros, so that its cosine with anything is 0."""
    squares = np.einsum("...i,...i->...", rows, rows).astype(np.float64)
    if not np.all((squares < 1e37) & ((squares > 1e-30) | (squares == 0))):
        squares = np.einsum("...i,...i->...", rows, rows, dtype=np.float64)
    if not np.isfinite(squares).all():
        raise ValueError("the vectors hold nan or inf")
    inverses = np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=squares > 1e-76)
    return inverses.astype(np.float32)


def unit(rows: Array) -> Array:
    return rows * inverse_norms(rows)[..., None]


def cosines(left: Array, right: Array) -> Array:
    """Between each row and the one at its place."""
    return np.einsum("...i,...i->...", unit(left), unit(right))


def _as_keys(scores: Array, rows: Array) -> Array:
    """Integers that sort as the scores do, and among equal scores put the earlier row higher."""
    bits = (scores + np.float32(0)).view(np.int32).astype(np.int64)  # adding 0 turns -0 into 0
    return _flipped_if_negative(bits) << 32 | (LAST_ROW - rows)


def _scores_in(keys: Array) -> Array:
    scores = _flipped_if_negative(keys >> 32).astype(np.int32).view(np.float32)
    return np.where(keys == NO_KEY, np.float32(-np.inf), scores)


def _flipped_if_negative(bits: Array) -> Array:
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


class _Candidates:
    """For a group of queries. They are thinned only when they have doubled, so the cost is linear."""

    def __init__(self, queries: int) -> None:
        self._keys, self._width = [np.empty((queries, 0), np.int64)], 0
        self._floors = np.full(queries, -np.inf, np.float32)

    def offer(self, scores: Array, first_row: int, count: int) -> None:
        floors, highest = self._floors, scores.max(axis=1)
        if not self._width and scores.shape[1] > count:
            last = highest if count == 1 else np.partition(scores, -count, axis=1)[:, -count]
            floors = self._floors = np.nextafter(last, np.float32(-np.inf))
        improved = np.flatnonzero(highest > floors)
        if len(improved) < len(scores):
            scores = scores[improved]
        owners, columns = np.divmod(np.flatnonzero(scores > floors[improved, None]), scores.shape[1])
        sizes = np.bincount(owners, minlength=len(improved))
        places = np.arange(len(owners)) - (np.cumsum(sizes) - sizes)[owners]
        keys = np.full((len(floors), sizes.max(initial=0)), NO_KEY)
        keys[improved[owners], places] = _as_keys(scores[owners, columns], columns + first_row)
        self._keys.append(keys)
        self._width += keys.shape[1]
        if self._width >= 2 * count:
            self.thinned(count)

    def thinned(self, count: int) -> Array:
        """The best `count` keys of each query at most, in no order."""
        keys = np.concatenate(self._keys, axis=1)
        if keys.shape[1] > count:
            keys.partition(-count, axis=1)
            keys = keys[:, -count:].copy()
            self._floors = _scores_in(keys[:, 0])
        self._keys, self._width = [keys], keys.shape[1]
        return keys


class Best:
    """For each query, the `count` highest scores so far and their rows. Offer the rows in order."""

    def __init__(self, queries: int, count: int) -> None:
        self._queries, self._count, self._offered = queries, count, 0
        self._groups: dict[int, _Candidates] = {}

    def offer(self, scores: Array, first_row: int, first_query: int = 0) -> None:
        if self._count and scores.size:
            group = self._groups.setdefault(first_query, _Candidates(len(scores)))
            group.offer(scores.astype(np.float32, copy=False), first_row, self._count)
            self._offered = max(self._offered, first_row + scores.shape[1])

    def _sorted_keys(self) -> Array:
        keys = np.full((self._queries, min(self._count, self._offered)), NO_KEY)
        for first, group in self._groups.items():
            kept = group.thinned(self._count)
            keys[first : first + len(kept), : kept.shape[1]] = kept
        keys.sort(axis=1)
        return keys[:, ::-1]

    @property
    def scores(self) -> Array:
        """In falling order, and then -inf. There are no more columns than rows were offered."""
        return _scores_in(self._sorted_keys())

    @property
    def rows(self) -> Array:
        """The row of each of the `scores`, or -1."""
        keys = self._sorted_keys()
        return np.where(keys == NO_KEY, -1, LAST_ROW - (keys & LAST_ROW))

    def search(
        self, queries: Array, matrix: Array, scales: Array, first_row: int = 0, skipped: Array | None = None
    ) -> None:
        """Offers the rows of `matrix` times `scales`, but not the (query, row) pairs `skipped`."""
        step = SCORES_AT_ONCE // max(min(len(queries), QUERIES_AT_ONCE), 1)
        scale_rows = len(queries) > matrix.shape[1]  # whichever is less work
        for start in range(0, len(matrix), step):
            block, block_scales = matrix[start : start + step], scales[start : start + step]
            if scale_rows:
                block = block * block_scales[:, None]
            if skipped is not None:
                here = skipped[(skipped[:, 1] >= start) & (skipped[:, 1] < start + step)]
            for first in range(0, len(queries), QUERIES_AT_ONCE):
                scores = queries[first : first + QUERIES_AT_ONCE] @ block.T
                if not scale_rows:
                    scores *= block_scales
                if skipped is not None:
                    pairs = here[(here[:, 0] >= first) & (here[:, 0] < first + len(scores))]
                    scores[pairs[:, 0] - first, pairs[:, 1] - start] = -np.inf
                self.offer(scores, first_row + start, first)

    def as_lists(self, names: Sequence[str] | None = None) -> list[list[tuple[Any, float]]]:
        """Each query's rows, or the `names` of those rows, with their scores."""
        found = []
        for rows, scores in zip(self.rows, self.scores, strict=True):
            kept = rows[rows >= 0].tolist()
            labels = kept if names is None else map(names.__getitem__, kept)
            found.append(list(zip(labels, scores.tolist(), strict=False)))
        return found
