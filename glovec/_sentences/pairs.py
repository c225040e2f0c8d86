"""Rows for pairs of neighbouring words, which a distilled SIF adds to those of the words."""

from typing import NamedTuple, Self

import numpy as np

from glovec import _core
from glovec._io.forms import Form, Tensors
from glovec._sentences.components import Projection
from glovec._types import Array


class WordPairs(NamedTuple):
    """`words` has the rows of each pair's two words, and is sorted. The `vectors` are already weighted."""

    words: Array
    vectors: Array

    def finder(self, size: int) -> _core.PairFinder:
        """For a vocabulary of this size."""
        starts = np.searchsorted(self.words[:, 0], np.arange(size + 1)).astype(np.int64)
        return _core.PairFinder(starts, np.ascontiguousarray(self.words[:, 1]))

    def folded(self, vectors: Array, weights: Array, projection: Projection) -> Array:
        """The words' folded table, and then each pair's row plus its second word's.

        That row stands in for the word's, so a token still costs one row.
        """
        (size, dim), seconds = vectors.shape, self.words[:, 1]
        table = projection.fold(vectors, weights, len(seconds))
        weighted = vectors[seconds] * weights[seconds, None].astype(np.float32)
        table[size:, :dim] = projection.apply(weighted + self.vectors)
        return table

    def tensors(self) -> Tensors:
        return {"pair_words": self.words, "pair_vectors": self.vectors}

    @classmethod
    def read(cls, form: Form, size: int, dim: int) -> Self | None:
        if "pair_words" not in form:
            return None
        words = form.array("pair_words", np.int32, None, 2).copy()
        if np.any(words.view(np.uint32) >= size) or np.any(
            np.diff(words @ np.array([size, 1], np.int64)) <= 0
        ):
            raise ValueError("its pairs of words are out of range or of order")
        return cls(words, form.array("pair_vectors", np.float32, len(words), dim))
