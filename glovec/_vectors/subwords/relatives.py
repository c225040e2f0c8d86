"""Draws an unknown word towards known words: its other forms, and those one typo away."""

from functools import partial

import numpy as np

from glovec._text.similar_words import LONGEST_ENDING, SimilarWords
from glovec._types import Array
from glovec._vectors.contents import Contents, estimated_counts
from glovec._vectors.nearest import inverse_norms, unit
from glovec._vectors.subwords import constants
from glovec._vectors.subwords.keys import Ragged, bounds_of, mean_rows, ngram_spellings, slices_of


class Relatives:
    def __init__(self, contents: Contents) -> None:
        self._vectors, self._counts = contents.vectors, estimated_counts(contents)[: constants.MOST_RELATIVES]
        words = ngram_spellings(contents.words[: constants.MOST_RELATIVES])
        self._known = SimilarWords.of(words, constants.MOST_COMPARED)

    def refine(self, words: list[str], guesses: Array) -> Array:
        """Improves the `guesses` that the words' n-grams gave. Lengths are kept, so zeros stay zeros."""
        family = self._family(words)
        family /= np.linalg.norm(family, axis=1, keepdims=True) + np.float32(constants.STEM_DOUBT)
        mixed = unit(unit(guesses) + constants.STEM_PULL * family)
        mixed += constants.TYPO_PULL * unit(self._corrections(words))
        return unit(mixed) * np.linalg.norm(guesses, axis=1, keepdims=True)

    def _family(self, words: list[str]) -> Array:
        """Each stem that two words share counts for more, the more of both it covers."""
        find = partial(self._known.forms, shortest_stem=constants.SHORTEST_STEM, most=constants.MOST_FORMS)
        owners, rows, longest = _flattened(list(map(find, words)))
        own, other = np.array(list(map(len, words)))[owners], self._known.lengths[rows]
        stems = longest - np.arange(LONGEST_ENDING + 1)[:, None]
        is_stem = stems >= np.maximum(np.maximum(own, other) - LONGEST_ENDING, constants.SHORTEST_STEM)
        coverage = ((is_stem * stems**2 / np.maximum(own * other, 1)) ** constants.STEM_SHARPNESS).sum(axis=0)
        return self._sums(len(words), owners, rows, coverage * self._counts[rows] ** 0.25)

    def _corrections(self, words: list[str]) -> Array:
        owners, rows, likelihoods = _flattened(list(map(self._known.near, words)))
        likelihoods *= self._known.lengths[rows] >= constants.SHORTEST_CORRECTION
        return self._sums(len(words), owners, rows, likelihoods * self._counts[rows] ** 0.5)

    def _sums(self, count: int, owners: Array, rows: Array, weights: Array) -> Array:
        """For each owner, the weighted sum of its rows' unit vectors. The owners are sorted."""
        sums = np.zeros((count, self._vectors.shape[1]), np.float32)
        for some in slices_of(rows):
            vectors = self._vectors[rows[some]]
            vectors *= (weights[some] * inverse_norms(vectors)).astype(np.float32)[:, None]
            present, sizes = np.unique(owners[some], return_counts=True)
            groups = Ragged(np.arange(len(vectors), dtype=np.int32), bounds_of(sizes))
            sums[present] += mean_rows(vectors, groups, 1) * sizes[:, None].astype(np.float32)
        return sums


def _flattened(matches: list[tuple[Array, Array]]) -> tuple[Array, Array, Array]:
    """For each match of each word: the word's place, the match's row, and its value."""
    rows, values = zip(*matches, strict=True)
    return np.repeat(np.arange(len(rows)), list(map(len, rows))), np.concatenate(rows), np.concatenate(values)
