"""Cosines, and the nearest rows of a matrix to many queries."""

import numpy as np

from glovec._types import Array

QUERIES_AT_ONCE = 1024
SCORES_AT_ONCE = 1 << 21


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


class Best:
    """For each query, the highest scores so far, in falling order, and their rows."""

    def __init__(self, queries: int, count: int) -> None:
        self.scores = np.full((queries, count), -np.inf, np.float32)
        self.rows = np.full((queries, count), -1, np.int64)

    def widen(self, count: int) -> None:
        more = ((0, 0), (0, count - self.scores.shape[1]))
        self.scores = np.pad(self.scores, more, constant_values=-np.inf)
        self.rows = np.pad(self.rows, more, constant_values=-1)

    def offer(self, scores: Array, first_row: int, first_query: int = 0) -> None:
        count = self.scores.shape[1]
        floor = self.scores[first_query : first_query + len(scores), -1]
        if first_row == 0 and scores.shape[1] > count:
            last = scores.max(axis=1) if count == 1 else np.partition(scores, -count, axis=1)[:, -count]
            floor = np.nextafter(last, np.float32(-np.inf))
        improved = np.flatnonzero(scores.max(axis=1) > floor)
        scores = scores[improved]
        owners, columns = np.divmod(np.flatnonzero(scores > floor[improved, None]), scores.shape[1])
        improved += first_query
        all_scores = np.append(self.scores[improved], scores[owners, columns])
        all_rows = np.append(self.rows[improved], columns + first_row)
        owners = np.append(np.repeat(np.arange(len(improved)), count), owners)
        order = np.lexsort((-all_scores, owners))
        kept = order[np.searchsorted(owners[order], np.arange(len(improved)))[:, None] + np.arange(count)]
        self.scores[improved], self.rows[improved] = all_scores[kept], all_rows[kept]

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

    def as_lists(self) -> list[list[tuple[int, float]]]:
        return [
            [(row, score) for row, score in zip(rows, scores, strict=True) if row >= 0]
            for rows, scores in zip(self.rows.tolist(), self.scores.tolist(), strict=True)
        ]
