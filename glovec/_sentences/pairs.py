"""Vectors for pairs of neighbouring words, which a distilled model adds to those of the words."""

from typing import NamedTuple, Self

import numpy as np

from glovec import _core
from glovec._io.forms import Form, Tensors
from glovec._sentences.components import Projection
from glovec._types import Array
from glovec._vectors.precision import matrix_tensors, read_matrix


class WordPairs(NamedTuple):
    """`words` has the ids of each pair's two words, sorted. The `weights` are already in the `vectors`."""

    words: Array
    vectors: Array
    weights: Array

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

    def tensors(self, dtype: str) -> Tensors:
        tensors = matrix_tensors("pair_vectors", self.vectors, dtype)
        return tensors | {"pair_words": self.words, "pair_weights": self.weights}

    @classmethod
    def read(cls, form: Form, size: int, dim: int, dtype: str) -> Self | None:
        if "pair_words" not in form:
            return None
        words = form.array("pair_words", np.int32, None, 2).copy()
        keys = words @ np.array([size, 1], np.int64)
        if np.any((words < 0) | (words >= size)) or np.any(np.diff(keys) <= 0):
            raise ValueError("its pairs of words are out of range or of order")
        vectors = read_matrix(form, "pair_vectors", dtype, len(words), dim)
        return cls(words, vectors, form.array("pair_weights", np.float32, len(words)).copy())
