"""Gathers the rows of a file as they are read: the limit, the filter, and repeated words."""

from typing import NamedTuple

import numpy as np

from glovec import _core
from glovec._errors import shorten, warn
from glovec._types import Array, Tokenizer

MAX_WORD_BYTES = _core.MAX_TOKEN_BYTES
MAX_DIM = 100_000


class Contents(NamedTuple):
    words: list[str]
    vectors: Array
    counts: Array | None = None
    tokenizer: Tokenizer | None = None


class Request(NamedTuple):
    limit: int | None
    words: frozenset[str] | None
    encoding: str
    errors: str


class Rows:
    def __init__(self, name: str, dim: int, expected: int, request: Request) -> None:
        """`expected` is a guess. Room that is never written to takes no memory."""
        self._name, self._wanted = name, request.words
        self._limit = float("inf") if request.limit is None else request.limit
        if request.words is not None:
            expected = 0
        self._matrix = np.empty((int(min(expected, self._limit)), dim), np.float32)
        self._words: list[str] = []
        self._seen: set[str] = set()
        self._repeats: list[str] = []
        self.read = 0

    def wanted(self, most: int) -> int:
        """How many more rows to read, up to `most`."""
        if self._wanted is not None and len(self._words) == len(self._wanted):
            return 0
        return int(min(most, self._limit - self.read))

    def room(self, count: int) -> Array:
        """Where to put the next rows. Drop it before asking again."""
        filled = len(self._words)
        if filled + count > len(self._matrix):
            self._resize(filled + count + filled // 8)
        return self._matrix[filled : filled + count]

    def _resize(self, rows: int) -> None:
        # In place, so that the matrix is never held twice.
        self._matrix.resize((rows, self._matrix.shape[1]), refcheck=False)

    def add(self, words: list[str]) -> None:
        """Takes the rows that were put in `room`."""
        self.read += len(words)
        filled = len(self._words)
        if self._wanted is None and self._seen.isdisjoint(words):
            self._seen.update(words)
            if len(self._seen) == filled + len(words):
                self._words += words
                return
            self._seen.difference_update(words)
        kept = []
        for row, word in enumerate(words, filled):
            if word in self._seen:
                self._repeats.append(word)
            elif self._wanted is None or word in self._wanted:
                self._seen.add(word)
                self._words.append(word)
                kept.append(row)
        self._matrix[filled : len(self._words)] = self._matrix[kept]

    def finish(self) -> Contents:
        if self._repeats:
            warn(
                f"{self._name}: {len(self._repeats):,} rows repeat an earlier word, such as "
                f"{shorten(self._repeats[0])}; the first vector of each word is kept"
            )
        self._resize(len(self._words))
        return Contents(self._words, self._matrix)
