"""Finds a word's typos and its other forms in a list of words, with no knowledge of any language."""

from typing import Self

import numpy as np

from glovec import _core
from glovec._types import Array, Buffer

ALL = 2**31 - 1

# Judge a change to these by benchmarks/misspellings.py and benchmarks/search_quality.py.
LONGEST_ENDING = 5  # the last characters in which two forms of a word may differ
STRAY_LIKELIHOOD = 0.1  # of a wrong or extra character, which is one of many; a gap or a swap has 1


class SimilarWords:
    """A word's id is its place in the list. Nothing changes after it is built, so threads may share it."""

    def __init__(self, packed: Buffer, bounds: Array, most_compared: int = ALL) -> None:
        """Of the words that start or end alike, only the first `most_compared` can be found."""
        self._list = _core.WordList(packed, bounds, most_compared)
        self.lengths = self._list.lengths  # of each word, in characters

    @classmethod
    def of(cls, words: list[str], most_compared: int = ALL) -> Self:
        encoded = _encoded(words)
        bounds = np.cumsum([0, *map(len, encoded)], dtype=np.int64) + np.arange(len(words) + 1)
        return cls(b" ".join([*encoded, b""]), bounds, most_compared)

    def near(self, word: str, edits: int = 1, stray: float = STRAY_LIKELIHOOD) -> tuple[Array, Array]:
        """The words that so many edits or fewer turn into `word`, and how likely each is to be typed so."""
        return self._list.near(_encoded([word]), edits, stray)[:2]

    def forms(
        self, word: str, shortest_stem: int, longest_ending: int = LONGEST_ENDING, most: int = ALL
    ) -> tuple[Array, Array]:
        """The words that differ from `word` at most in their ending, and the characters that each shares.

        Of the words that share one stem with it, only the first `most` are found.
        """
        return self._list.forms(_encoded([word]), shortest_stem, longest_ending, most)[:2]

    def near_each(self, words: list[str]) -> tuple[Array, Array, list[int]]:
        """What `near` finds for each of the words, joined, and how many it finds for each."""
        return self._list.near(_encoded(words), 1, STRAY_LIKELIHOOD)

    def forms_of_each(
        self, words: list[str], shortest_stem: int, most: int
    ) -> tuple[Array, Array, list[int]]:
        """What `forms` finds for each of the words, joined, and how many it finds for each."""
        return self._list.forms(_encoded(words), shortest_stem, LONGEST_ENDING, most)


def _encoded(words: list[str]) -> list[bytes]:
    return [word.encode(errors="surrogatepass") for word in words]
