"""The inverted index: for each term, the documents that hold it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from glovec._io.forms import Form, Tensors
from glovec._search.strings import check_bounds
from glovec._types import Array

HIGHEST_COUNT = 255  # BM25 has long stopped rising there


def _starts_of_runs(ordered: Array) -> Array:
    """Where each run of equal values starts, followed by the length of the array."""
    changes = np.ones(len(ordered) + 1, bool)
    changes[1:-1] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(changes)


@dataclass(frozen=True)
class Postings:
    """terms[i] occurs in rows[bounds[i] : bounds[i + 1]], `counts` times. Terms and their rows rise."""

    terms: Array
    bounds: Array
    rows: Array
    counts: Array
    lengths: Array  # of each document, in tokens

    @classmethod
    def of(cls, ids: Array, rows: Array, size: int) -> Self:
        """From the term and the row of each token of `size` documents."""
        keys = ids.astype(np.int64) << 32 | rows
        keys.sort()
        runs = _starts_of_runs(keys)
        counts = np.minimum(np.diff(runs), HIGHEST_COUNT).astype(np.uint8)
        keys = keys[runs[:-1]]
        terms = (keys >> 32).astype(np.int32)
        bounds = _starts_of_runs(terms)
        lengths = np.bincount(rows, minlength=size).astype(np.float32)
        return cls(terms[bounds[:-1]], bounds, keys.astype(np.int32), counts, lengths)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The rows of each part follow those of the one before."""
        if len(parts) == 1:
            return parts[0]
        terms, places = np.unique(np.concatenate([part.terms for part in parts]), return_inverse=True)
        sizes = np.bincount(places, np.concatenate([np.diff(part.bounds) for part in parts]))
        bounds = np.append(0, np.cumsum(sizes.astype(np.int64)))
        rows, counts = np.empty(bounds[-1], np.int32), np.empty(bounds[-1], np.uint8)
        ends, first_row = bounds[:-1].copy(), 0
        for part in parts:
            own, places, sizes = places[: len(part.terms)], places[len(part.terms) :], np.diff(part.bounds)
            targets = np.repeat(ends[own] - part.bounds[:-1], sizes)
            targets += np.arange(len(targets))
            rows[targets], counts[targets] = part.rows + first_row, part.counts
            ends[own] += sizes
            first_row += len(part.lengths)
        return cls(terms, bounds, rows, counts, np.concatenate([part.lengths for part in parts]))

    def extents(self, terms: Array) -> tuple[Array, Array]:
        """Where the postings of each of these terms start and stop."""
        return self.bounds[self.terms.searchsorted(terms)], self.bounds[
            self.terms.searchsorted(terms, "right")
        ]

    def tensors(self) -> Tensors:
        return {f"posting_{name}": array for name, array in vars(self).items()}

    @classmethod
    def read(cls, form: Form, term_count: int) -> Self:
        terms, rows = form.array("posting_terms", np.int32, None), form.array("posting_rows", np.int32, None)
        bounds = form.array("posting_bounds", np.int64, len(terms) + 1)
        lengths = form.array("posting_lengths", np.float32, None)
        if np.any(np.diff(terms.astype(np.int64), prepend=-1, append=term_count) <= 0):
            raise ValueError("posting_terms are out of order or range")
        if not np.all(np.isfinite(lengths) & (lengths >= 0)):
            raise ValueError("posting_lengths are not counts")
        counts = form.array("posting_counts", np.uint8, len(rows))
        return cls(terms, check_bounds("posting_bounds", bounds, len(rows)), rows, counts, lengths)
