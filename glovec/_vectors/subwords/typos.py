"""Draws an unknown word towards the known words that are one slip of typing away."""

import numpy as np

from glovec import _core
from glovec._types import Array
from glovec._vectors.contents import Contents, estimated_counts
from glovec._vectors.nearest import unit
from glovec._vectors.subwords.keys import Ragged, bounds_of, keys_of, slices_of

MOST_MEANT = 200_000  # the first words, which alone are taken for what a typist meant
ROW_BITS, ROW_MASK = np.uint64(18), np.uint64((1 << 18) - 1)
SHORTEST_MEANT = 3
# A wrong or extra character is one of many, so each such spelling is rarer than a gap or a swap.
LIKELIHOODS = {_core.SLIPS_OF_ORDER: 1.0, _core.SLIPS_OF_CHARACTER: 0.1}
TRUST = 0.5


class Typos:
    def __init__(self, contents: Contents) -> None:
        words = contents.words[:MOST_MEANT]
        self._vectors, self._priors = contents.vectors, np.sqrt(estimated_counts(contents)[:MOST_MEANT])
        keys, rows = [np.empty(0, np.uint64)], [np.empty(0, np.int32)]
        for some in slices_of(words):
            patterns = keys_of(words[some], _core.PATTERNS)
            long_enough = patterns.sizes[patterns.owners] > SHORTEST_MEANT
            keys.append(patterns.values[long_enough])
            rows.append(patterns.owners[long_enough] + some.start)
        # With the row in a key's low bits, one plain sort orders both.
        self._entries = np.concatenate(keys) << ROW_BITS | np.concatenate(rows).astype(np.uint64)
        self._entries.sort()

    def _meant(self, words: list[str], kind: int) -> tuple[Array, Array]:
        """Pairs of a word's place in `words` and a row that it may stand for."""
        slips = keys_of(words, kind)
        least = slips.values << ROW_BITS
        starts = np.searchsorted(self._entries, least)
        sizes = np.searchsorted(self._entries, least | ROW_MASK, "right") - starts
        matches = Ragged(starts, bounds_of(sizes))
        places = np.arange(matches.bounds[-1]) + np.repeat(starts - matches.bounds[:-1], sizes)
        return np.repeat(slips.owners, sizes), (self._entries[places] & ROW_MASK).astype(np.intp)

    def mend(self, words: list[str], guesses: Array) -> Array:
        """`guesses` come from the words' n-grams. They keep their lengths."""
        meant = np.zeros_like(guesses)
        for kind, likelihood in LIKELIHOODS.items():
            owners, rows = self._meant(words, kind)
            np.add.at(meant, owners, unit(self._vectors[rows]) * (likelihood * self._priors[rows, None]))
        mixed = unit((1 - TRUST) * unit(guesses) + TRUST * unit(meant))
        return mixed * np.linalg.norm(guesses, axis=1, keepdims=True)
