"""The inverted index: for each term, the documents that hold it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from glovec import _core
from glovec._errors import FormatError
from glovec._io.forms import Form, Tensors
from glovec._runtime.ragged import bounds_of
from glovec._search.splitting import numbered
from glovec._search.strings import DAMAGED, Strings, check_bounds
from glovec._search.terms import Terms
from glovec._types import Array

HIGHEST_COUNT = 255  # BM25 has long stopped rising there


@dataclass(frozen=True)
class Postings:
    """Term i occurs in the documents rows[bounds[i] : bounds[i + 1]], which rise, `counts` times."""

    terms: Terms
    bounds: Array
    rows: Array
    counts: Array
    occurrences: Array  # of each term: the sum of its counts
    lengths: Array  # of each document, in terms

    @classmethod
    def of(cls, batches: Iterable[list[str]], threads: int) -> Self:
        """From one or more batches of texts."""
        return cls.joined([cls._of_batch(texts, threads) for texts in batches])

    @classmethod
    def _of_batch(cls, texts: list[str], threads: int) -> Self:
        table = _core.WordTable()
        ids, rows = numbered(texts, table, threads)
        keys = ids.astype(np.int64) << 32 | rows
        keys.sort()
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        counts = np.minimum(np.diff(firsts, append=len(keys)), HIGHEST_COUNT).astype(np.uint8)
        keys, lengths = keys[firsts], np.bincount(rows, minlength=len(texts)).astype(np.float32)
        frequencies = np.bincount(keys >> 32)
        return cls._counted(Terms.of_table(table), frequencies, keys.astype(np.int32), counts, lengths)

    @classmethod
    def _counted(cls, terms: Terms, frequencies: Array, rows: Array, counts: Array, lengths: Array) -> Self:
        bounds = bounds_of(frequencies)
        return cls(terms, bounds, rows, counts, np.add.reduceat(counts, bounds[:-1], dtype=np.int64), lengths)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The rows of each part follow those of the one before."""
        if len(parts) == 1:
            return parts[0]
        every = Terms.joined([part.terms for part in parts])
        ids, terms = every.numbers, Terms.of_table(every.table)
        bounds = bounds_of(np.bincount(ids, np.concatenate([np.diff(part.bounds) for part in parts])))
        occurrences = np.bincount(ids, np.concatenate([part.occurrences for part in parts])).astype(np.int64)
        rows, counts = np.empty(bounds[-1], np.int32), np.empty(bounds[-1], np.uint8)
        ends, first_row = bounds[:-1].copy(), 0
        for part in parts:
            own, ids = np.split(ids, [len(part.terms)])
            sizes = np.diff(part.bounds)
            targets = np.repeat(ends[own] - part.bounds[:-1], sizes)
            targets += np.arange(len(targets))
            rows[targets], counts[targets] = part.rows + first_row, part.counts
            ends[own] += sizes
            first_row += len(part.lengths)
        return cls(terms, bounds, rows, counts, occurrences, np.concatenate([part.lengths for part in parts]))

    def kept(self, mask: Array) -> Self:
        """Only the documents that the mask marks, and only their terms."""
        stays, new_rows = mask[self.rows], np.cumsum(mask, dtype=np.int32) - 1
        frequencies = np.add.reduceat(stays, self.bounds[:-1], dtype=np.int64)
        terms, rows = self.terms.kept(frequencies > 0), new_rows[self.rows[stays]]
        return self._counted(
            terms, frequencies[frequencies > 0], rows, self.counts[stays], self.lengths[mask]
        )

    def extents(self, terms: Strings) -> tuple[Array, Array]:
        """Where the postings of each of these terms start and stop."""
        if len(self.terms.table) != len(self.terms):
            raise FormatError(DAMAGED)
        ids = self.terms.find(terms)
        return self.bounds[np.maximum(ids, 0)], self.bounds[ids + 1]

    def tensors(self) -> Tensors:
        arrays = {f"posting_{name}": array for name, array in vars(self).items() if name != "terms"}
        return {"terms": self.terms.packed} | arrays

    @classmethod
    def read(cls, form: Form, count: int) -> Self:
        terms = Terms.split(form.array("terms", np.uint8, None))
        rows = form.array("posting_rows", np.int32, None)
        counts = form.array("posting_counts", np.uint8, len(rows))
        occurrences = form.array("posting_occurrences", np.int64, len(terms))
        bounds = form.array("posting_bounds", np.int64, len(terms) + 1)
        check_bounds("posting_bounds", bounds, len(rows))
        lengths = form.array("posting_lengths", np.float32, count)
        if not np.all(np.isfinite(lengths) & (lengths >= 0)):
            raise ValueError("posting_lengths are not counts")
        return cls(terms, bounds, rows, counts, occurrences, lengths)
