"""Lists of words and their counts, as Vocabulary and WordVectors both hold them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from glovec._aliases import exported
from glovec._errors import shorten
from glovec._types import Array

SUGGESTION_CANDIDATES = 200_000


@exported
class UnknownWordError(KeyError):
    """Looks for near spellings only when it is shown, so that catching it stays cheap."""

    def __init__(self, word: object, words: list[str] | None = None) -> None:
        super().__init__(word)
        self._words = words or []

    def __str__(self) -> str:
        import difflib

        word = str(self.args[0])
        lower = word.lower()
        candidates = [
            other
            for other in self._words[:SUGGESTION_CANDIDATES]
            if abs(len(other) - len(word)) <= 2
            and (other[:1].lower() == lower[:1] or other[-2:] == lower[-2:])
        ]
        near = [other for other in candidates if other.lower() == lower]
        near += difflib.get_close_matches(lower[:100], candidates, cutoff=0.7)
        hint = ", ".join(map(shorten, list(dict.fromkeys(near))[:3]))
        return f"{shorten(word)} is not in the vocabulary" + (f"; did you mean {hint}?" if hint else "")

    def __reduce__(self) -> tuple[Any, ...]:
        return UnknownWordError, self.args


def as_words(words: Iterable[str]) -> list[str]:
    if isinstance(words, str):
        raise TypeError("words must be a list of str, not one str")
    listed = list(words)
    kinds = set(map(type, listed))
    for kind in kinds:
        if not issubclass(kind, str):
            raise TypeError(f"words must be str, not {kind.__name__}")
    return listed if kinds <= {str} else [str(word) for word in listed]


def repeated_rows(words: list[str]) -> list[int]:
    """Where a word stands that stood earlier too. Sorting hashes is faster and smaller than a set."""
    hashes = np.fromiter(map(hash, words), np.int64, len(words))
    ordered = np.sort(hashes)
    suspects = np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]])).tolist()
    first: dict[str, int] = {}
    return [row for row in suspects if first.setdefault(words[row], row) != row]


def check_distinct(words: list[str]) -> None:
    if repeats := repeated_rows(words):
        raise ValueError(f"the word {shorten(words[repeats[0]])} is given more than once")


def index_of(words: list[str]) -> dict[str, int]:
    return dict(zip(words, range(len(words)), strict=True))


def as_counts(counts: Any, words: list[str]) -> Array | None:
    """One count for each word, from a sequence or a mapping. A word that is not mapped has 0."""
    if counts is None:
        return None
    if isinstance(counts, Mapping):
        counts = [counts.get(word, 0) for word in words]
    array = np.asarray(counts)
    if array.shape != (len(words),):
        raise ValueError(f"expected {len(words):,} counts, one for each word, not shape {array.shape}")
    if array.dtype.kind not in "iuf" or not np.all((array >= 0) & (array < 2.0**63)) or np.any(array % 1):
        raise ValueError("counts must be whole numbers, 0 or more")
    return array.astype(np.int64)


def is_made_up(counts: Array) -> bool:
    """Whether they are V, V - 1, ..., 1, which gensim gives to a file that has no counts."""
    return bool(np.array_equal(counts, np.arange(len(counts), 0, -1)))
