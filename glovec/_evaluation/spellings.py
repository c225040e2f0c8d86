"""Finds the words of an evaluation set among the vectors."""

from collections.abc import Callable

import numpy as np

from glovec._errors import check_integer
from glovec._text.phrases import joined
from glovec._types import Array
from glovec._vectors.lookups import look_up
from glovec._vectors.word_vectors import WordVectors

Fold = Callable[[str], str]


class Spellings:
    """The first words of the vectors. Where several fit a spelling, the first one stands for it."""

    def __init__(self, vectors: WordVectors, restrict_vocab: int | None, case_insensitive: bool) -> None:
        if restrict_vocab is not None:
            check_integer("restrict_vocab", restrict_vocab, 1)
        self._vectors, self.words = vectors, vectors.index_to_key[:restrict_vocab]
        # Upper case comes last, since it makes one word of "maße" and "masse".
        self._folds: list[Fold] = [str.lower, str.upper] if case_insensitive else [str]
        self._indexes: dict[Fold, dict[str, int]] = {}

    def _first_rows(self, fold: Fold) -> dict[str, int]:
        if fold not in self._indexes:
            rows = reversed(range(len(self.words)))
            self._indexes[fold] = dict(zip(map(fold, reversed(self.words)), rows, strict=True))
        return self._indexes[fold]

    def rows(self, words: list[str], *, exact_first: bool = False) -> Array:
        """The row of each word, or -1. "new york" may have that of new_york."""
        folds = [str, *self._folds] if exact_first else self._folds

        def row_of(word: str) -> int:
            for fold in folds:
                first = self._first_rows(fold)
                if (row := first.get(fold(word), first.get(fold(joined(word.split()))))) is not None:
                    return row
            return -1

        return np.array(list(map(row_of, words)), np.intp)

    def vectors(self, words: list[str], rows: Array) -> tuple[Array, Array]:
        """The vectors in those rows, or else from subwords; and which words have one."""
        vectors, found = np.zeros((len(words), self._vectors.vector_size), np.float32), rows >= 0
        vectors[found] = self._vectors.vectors[rows[found]]
        if self._vectors.has_subwords:
            missing = np.flatnonzero(~found)
            vectors[missing], found[missing] = look_up(self._vectors, [words[i] for i in missing])
        return vectors, found
