"""Starts from given vectors, and holds words near them as Mittens does (Dingwall and Potts 2018).

The objective gains a shared word's hold / 2 times the squared distance of its w + c from its start.
"""

import numpy as np

from glovec._text.vocabulary import Vocabulary
from glovec._text.word_lists import counts_or_zipf, index_of
from glovec._train.parameters import CONTEXT, WORD, Parameters, stretches
from glovec._train.solvers import Solver
from glovec._train.step import Step
from glovec._types import Array
from glovec._vectors.contents import Contents

FULL_EVIDENCE = 300  # occurrences, behind a given vector that is held with all of `hold`
# For vectors without counts, Zipf's law as it holds for the rare words of a vocabulary of some size.
LAST_COUNT, ZIPF_POWER, LEAST_VOCABULARY = 5, 1.5, 50_000


class Anchors:
    def __init__(self, init: Contents, vocabulary: Vocabulary) -> None:
        known = index_of(vocabulary.words)
        ids = np.array([known.get(word, -1) for word in init.words], np.intp)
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

    def evidence(self) -> Array:
        """For each shared word, from 0 to 1, how much text its given vector rests on."""
        size = len(self._init.words)
        last_count = LAST_COUNT * max(LEAST_VOCABULARY / size, 1) ** ZIPF_POWER
        seen = counts_or_zipf(self._init.counts, size, last_count, ZIPF_POWER)[self._rows]
        return np.minimum(seen / FULL_EVIDENCE, 1)

    def pull(self, parameters: Parameters, solver: Solver, step: Step, holds: Array) -> None:
        """A pass's step on the added term, at each row's own rate. It is implicit, and so cannot
        overshoot however large the `holds` are."""
        for some in stretches(len(self)):
            words = self._words[some]
            vectors = [parameters.get(side, "vectors", words) for side in (WORD, CONTEXT)]
            squares = [parameters.get(side, "vector_squares", words) for side in (WORD, CONTEXT)]
            pulls = [holds[some, None] * solver.row_rates(one.astype(np.float64), step) for one in squares]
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
        words = self._init.words + [self._vocabulary.words[i] for i in new]
        phrases = tuple(dict.fromkeys(self._init.phrases + self._vocabulary.phrases))
        return Contents(words, vectors, counts, self._vocabulary.tokenizer, phrases)
