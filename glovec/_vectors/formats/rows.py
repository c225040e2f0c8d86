"""Gathers the rows of a file as they are read: the limit, the filter, and missing or repeated words."""

import re

import numpy as np

from glovec._errors import shorten, warn
from glovec._text.word_lists import repeated_rows
from glovec._types import Array
from glovec._vectors.contents import Contents
from glovec._vectors.formats import Request
from glovec._vectors.formats.writers import NUMBERS_AT_ONCE

# Zeros are the real vector of <pad>, and a model's token ids rely on its row being there.
SPECIAL_TOKEN = re.compile(r"<.+>|\[.+\]|_*PAD(DING)?_*|_*UNK_*")


class VectorRows:
    def __init__(self, name: str, dim: int, expected: int, request: Request) -> None:
        """`expected` is a guess at the number of rows. Room that is never written to takes no memory."""
        self._name, self._wanted = name, request.words
        self._limit = float("inf") if request.limit is None else request.limit
        if request.words is not None:
            expected = 0
        self._matrix = np.empty((int(min(expected, self._limit)), dim), np.float32)
        self._words: list[str] = []
        self._missing = set(request.words or ())
        self.read = 0

    def wanted(self, most: int) -> int:
        """How many more rows to read, up to `most`."""
        if self._wanted is not None and not self._missing:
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
        if self._wanted is None:
            self._words += words
            return
        filled = len(self._words)
        kept = [row for row, word in enumerate(words) if word in self._wanted]
        self._matrix[filled : filled + len(kept)] = self._matrix[filled:][kept]
        self._words += [words[row] for row in kept]
        self._missing.difference_update(words)

    def finish(self, *, keeps_zeros: bool = False) -> Contents:
        missing = [] if keeps_zeros else self._rows_of_missing_words()
        if missing:
            self._remove(missing)
        repeats = repeated_rows(self._words)
        if repeats:
            warn(
                f"{self._name}: {len(repeats):,} rows repeat an earlier word, such as "
                f"{shorten(self._words[repeats[0]])}; the first vector of each word is kept"
            )
            self._remove(repeats)
        self._resize(len(self._words))
        return Contents(self._words, self._matrix)

    def _rows_of_missing_words(self) -> list[int]:
        """HistWords, for one, gives zeros to the words that were too rare."""
        suspects = np.flatnonzero(self._matrix[: len(self._words), 0] == 0).tolist()
        zeros = (row for row in suspects if not self._matrix[row].any())
        return [row for row in zeros if not SPECIAL_TOKEN.fullmatch(self._words[row])]

    def _remove(self, unwanted: list[int]) -> None:
        rows = np.delete(np.arange(len(self._words)), unwanted)
        step = NUMBERS_AT_ONCE // self._matrix.shape[1] + 1
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            self._matrix[start : start + len(some)] = self._matrix[some]
        self._words = [self._words[row] for row in rows]
