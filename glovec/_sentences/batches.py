"""Sentences as row numbers, and passes over many batches of them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from glovec import _core
from glovec._errors import warn
from glovec._runtime.storage import Shelf
from glovec._types import Array
from glovec._vectors.word_vectors import WordVectors, guess_rows

SPOOLED_BYTES = 1 << 20
LOW_COVERAGE, FEWEST_TOKENS_TO_JUDGE = 0.5, 10


class Batch(NamedTuple):
    """The rows of sentence i's tokens are ids[bounds[i] : bounds[i + 1]].

    Ids past the vocabulary number the `spelt_words`, whose `spelt_rows` come from subwords.
    """

    ids: Array
    bounds: Array
    missed: int = 0  # how many tokens have no vector
    spelt_words: Sequence[str] = ()
    spelt_rows: Array | None = None

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.bounds)

    @property
    def with_tokens(self) -> int:
        return int(np.count_nonzero(self.lengths))

    @property
    def coverage(self) -> float:
        return len(self.ids) / max(len(self.ids) + self.missed, 1)


class Coverage:
    """How many of one call's tokens have a vector."""

    def __init__(self) -> None:
        self._found = self._total = 0

    def count(self, batch: Batch) -> Batch:
        self._found += len(batch.ids)
        self._total += len(batch.ids) + batch.missed
        return batch

    def warn_if_low(self) -> None:
        if self._total >= FEWEST_TOKENS_TO_JUDGE and self._found < LOW_COVERAGE * self._total:
            warn(
                f"only {self._found / self._total:.0%} of the sentences' tokens have a vector; check the "
                "language and the tokenizer (one without spaces between words needs the tokenizer that "
                "the vectors were trained with, such as tokenizer='unicode' or tokenizer='jieba')"
            )


class Spool:
    """Batches kept for another pass. Unless `in_memory`, they go to a temporary file."""

    def __init__(self, batches: Iterable[Batch], vectors: WordVectors, threads: int, in_memory: bool) -> None:
        shelf = Shelf(math.inf if in_memory else SPOOLED_BYTES, None)
        self._vectors, self._threads = vectors, threads
        self._stored = [list(map(shelf.put, _arrays_of(batch))) for batch in batches]
        _core.trim_heap()
        self.size = sum(len(bounds) - 1 for _, bounds, _ in self._stored)

    def __iter__(self) -> Iterator[Batch]:
        for ids, bounds, packed in self._stored:
            words = _core.unpack(packed.read())
            rows = guess_rows(self._vectors, words, self._threads)[0] if words else None
            yield Batch(ids.read().copy(), bounds.read().copy(), 0, words, rows)


def _arrays_of(batch: Batch) -> tuple[Array, Array, Array]:
    """Spelt rows are built again, since they would take many times the room of the text."""
    packed = _core.pack(list(batch.spelt_words), False)[0]
    return batch.ids.copy(), batch.bounds, np.frombuffer(packed, np.uint8)
