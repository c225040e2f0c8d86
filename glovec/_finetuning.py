"""Starts from given vectors, and holds words near them as Mittens does (Dingwall and Potts 2018).

The objective gains hold / 2 times the squared distance of each shared word's w + c from its start.
"""

import numpy as np

from glovec._formats import Contents
from glovec._parameters import CONTEXT, WORD, Parameters, stretches
from glovec._solvers import Step
from glovec._types import Array
from glovec._vocabulary import Vocabulary


class Anchors:
    def __init__(self, init: Contents, vocabulary: Vocabulary) -> None:
        ids = np.array([vocabulary._ids.get(word, -1) for word in init.words], np.intp)
        self._init, self._vocabulary = init, vocabulary
        self._rows = np.flatnonzero(ids >= 0)
        self._words = ids[self._rows]

    def __len__(self) -> int:
        return len(self._words)

    def start(self, parameters: Parameters) -> None:
        """Gives each side half. The random part stays, with opposite signs, to tell them apart."""
        for some in stretches(len(self)):
            words, half = self._words[some], self._init.vectors[self._rows[some]] / 2
            noise = parameters.get(WORD, "vectors", words)
            parameters.set(WORD, "vectors", half + noise, words)
            parameters.set(CONTEXT, "vectors", half - noise, words)

    def pull(self, parameters: Parameters, step: Step, hold: float) -> None:
        """An epoch's step on the added term, at each row's own rate. It is implicit, and so cannot
        overshoot however large `hold` is."""
        for some in stretches(len(self)):
            words = self._words[some]
            vectors = [parameters.get(side, "vectors", words) for side in (WORD, CONTEXT)]
            pulls = [hold * _rates(parameters, side, words, step) for side in (WORD, CONTEXT)]
            left = (sum(vectors) - self._init.vectors[self._rows[some]]) / (1 + sum(pulls))
            for side in (WORD, CONTEXT):
                parameters.set(side, "vectors", vectors[side] - pulls[side] * left, words)

    def joined(self, trained: Array) -> Contents:
        """All the given words, in their order, and then the new ones."""
        is_new = np.ones(len(trained), bool)
        is_new[self._words] = False
        new = np.flatnonzero(is_new)
        vectors = np.concatenate((self._init.vectors, trained[new]))
        vectors[self._rows] = trained[self._words]
        counts = None
        # Counts from two corpora do not compare, so the corpus's are used only if they are whole.
        if self._vocabulary.counts is not None and len(self) == len(self._init.words):
            counts = self._vocabulary.counts[np.append(self._words, new)]
        return Contents(self._init.words + [self._vocabulary.words[i] for i in new], vectors, counts)


def _rates(parameters: Parameters, side: int, words: Array, step: Step) -> Array:
    squares = parameters.get(side, "vector_squares", words).astype(np.float64)
    if parameters.shape.solver == "fast":
        squares = 1 + step["damping"] * squares
    return step["rate"] * step["weight_scale"] / np.sqrt(squares)
