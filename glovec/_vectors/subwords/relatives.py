"""Draws an unknown word towards known words: those with its stem, and those one typo away."""

import numpy as np

from glovec import _core
from glovec._types import Array
from glovec._vectors.contents import Contents, estimated_counts
from glovec._vectors.nearest import inverse_norms, unit
from glovec._vectors.subwords.keys import Ragged, bounds_of, folded, keys_of, mean_rows, slices_of

ROW_BITS = 18
MOST_RELATIVES = 1 << ROW_BITS  # the first words, which alone are searched
MOST_MATCHES = 64  # for one key, so that a vocabulary of serial numbers costs no more than another
SHORTEST_MEANT = 3
# A wrong or extra character is one of many, so each such spelling is rarer than a gap or a swap.
LIKELIHOODS = {_core.SLIPS_OF_ORDER: 1.0, _core.SLIPS_OF_CHARACTER: 0.1}
TYPO_PULL, STEM_PULL = 0.8, 2.0  # beside 1 for the n-grams
STEM_SHARPNESS, STEM_DOUBT = 3, 0.3


class _Finder:
    """The words that have a key. With a word's row in its keys' low bits, one plain sort orders both."""

    def __init__(self, words: list[str], kind: int, fewest_keys: int = 0) -> None:
        parts = [np.empty(0, np.uint64)]
        for some in slices_of(words):
            keys = keys_of(words[some], kind)
            entries = keys.values << ROW_BITS | (keys.owners + some.start).astype(np.uint64)
            parts.append(entries[keys.sizes[keys.owners] >= fewest_keys])
        self._entries = np.concatenate(parts)
        self._entries.sort()

    def find(self, keys: Array) -> tuple[Array, Array]:
        """For each match, in order: the place of the key, and the row of the word."""
        least, row_mask = keys << ROW_BITS, (1 << ROW_BITS) - 1
        starts = np.searchsorted(self._entries, least)
        sizes = np.minimum(np.searchsorted(self._entries, least | row_mask, "right") - starts, MOST_MATCHES)
        matched = np.repeat(np.arange(len(keys)), sizes)
        entries = self._entries[np.arange(len(matched)) + (starts - bounds_of(sizes)[:-1])[matched]]
        return matched, (entries & row_mask).astype(np.intp)


class Relatives:
    def __init__(self, contents: Contents) -> None:
        words, self._vectors = folded(contents.words[:MOST_RELATIVES]), contents.vectors
        self._counts = estimated_counts(contents)[:MOST_RELATIVES]
        self._lengths = _lengths_of(words)
        self._patterns = _Finder(words, _core.PATTERNS, SHORTEST_MEANT + 1)
        self._stems = _Finder(words, _core.PREFIXES)

    def refine(self, words: list[str], guesses: Array) -> Array:
        """`guesses` come from the `folded` words' n-grams. They keep their lengths, so zeros stay zeros."""
        family = self._family(words)
        family /= np.linalg.norm(family, axis=1, keepdims=True) + np.float32(STEM_DOUBT)
        mixed = unit(unit(guesses) + STEM_PULL * family) + TYPO_PULL * unit(self._meant(words))
        return unit(mixed) * np.linalg.norm(guesses, axis=1, keepdims=True)

    def _family(self, words: list[str]) -> Array:
        """A word counts for more, the more of both words their common stem covers."""
        stems, lengths = keys_of(words, _core.PREFIXES), _lengths_of(words)
        matched, rows = self._stems.find(stems.values)
        owners = stems.owners[matched]
        common = lengths[owners] - (matched - stems.bounds[owners])
        coverage = common**2 / (lengths[owners] * self._lengths[rows])
        return self._sums(len(words), owners, rows, coverage**STEM_SHARPNESS * self._counts[rows] ** 0.25)

    def _meant(self, words: list[str]) -> Array:
        total = np.zeros((len(words), self._vectors.shape[1]), np.float32)
        for kind, likelihood in LIKELIHOODS.items():
            slips = keys_of(words, kind)
            matched, rows = self._patterns.find(slips.values)
            total += self._sums(
                len(words), slips.owners[matched], rows, likelihood * self._counts[rows] ** 0.5
            )
        return total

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


def _lengths_of(words: list[str]) -> Array:
    return np.fromiter(map(len, words), np.int64, len(words))
