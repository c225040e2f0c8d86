"""Lists of words and their counts, as Vocabulary and WordVectors both hold them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from glovec._errors import shorten
from glovec._public import exported
from glovec._text.similar_words import SimilarWords
from glovec._text.spelling import normalize, words_in
from glovec._types import Array

SUGGESTION_CANDIDATES = 200_000
LETTERS_PER_EDIT, MOST_EDITS, MOST_HINTS = 3, 3, 3
UNNATURAL_RUN = 10  # the highest real counts never fall by exactly one so often


@exported
class UnknownWordError(KeyError):
    """A word has no vector. It is a KeyError whose message suggests near spellings.

    `WordVectors.with_subwords` gives most unknown words a vector.

    Parameters
    ----------
    word : str or int
        The key that was asked for, which is also `args[0]`.
    words : list of str, optional
        The vocabulary. It is searched only when the message is shown, so catching the error is cheap.

    Examples
    --------
    >>> print(UnknownWordError("quean", ["king", "queen"]))
    'quean' is not in the vocabulary; did you mean 'queen'?
    """

    def __init__(self, word: object, words: list[str] | None = None) -> None:
        super().__init__(word)
        self._words = words or []

    def __str__(self) -> str:
        word = str(self.args[0])
        known = SimilarWords.of(list(map(normalize, self._words[:SUGGESTION_CANDIDATES])))
        hints: list[str] = []
        for edits in range(min(len(word) // LETTERS_PER_EDIT, MOST_EDITS) + 1):
            places, _ = known.near(normalize(word), edits)
            hints += [self._words[place] for place in sorted(places)]
        hints += _words_containing(word, self._words)
        hint = ", ".join(map(shorten, list(dict.fromkeys(hints))[:MOST_HINTS]))
        return f"{shorten(word)} is not in the vocabulary" + (f"; did you mean {hint}?" if hint else "")

    def __reduce__(self) -> tuple[Any, ...]:
        return UnknownWordError, self.args


def _words_containing(word: str, words: list[str]) -> list[str]:
    """The words that are `word` with something around it, as /c/en/kettle is, shortest first."""
    parts = words_in(word)
    if not parts:
        return []
    longest, wanted = max(parts, key=len), f" {' '.join(parts)} "
    suspects = (other for other in words if longest in other.lower())
    return sorted((other for other in suspects if wanted in f" {' '.join(words_in(other))} "), key=len)


def is_word_type(kind: type) -> bool:
    """An integer, such as an item's id, stands for its digits."""
    return issubclass(kind, str | int | np.integer) and kind is not bool


def as_words(words: Iterable[str | int]) -> list[str]:
    if isinstance(words, str):
        raise TypeError("words must be a list of str, not one str")
    listed: list[Any] = list(words)
    kinds = set(map(type, listed))
    for kind in kinds:
        if not is_word_type(kind):
            raise TypeError(f"words must be str or int, not {kind.__name__}")
    return listed if kinds <= {str} else [str(word) for word in listed]


def repeated_rows(words: list[str]) -> list[int]:
    """Where a word stands that stood earlier too. Sorting hashes is faster and smaller than a set."""
    hashes = np.fromiter(map(hash, words), np.int64, len(words))
    ordered = np.sort(hashes)
    repeated_hashes = ordered[1:][ordered[1:] == ordered[:-1]]
    suspects = np.flatnonzero(np.isin(hashes, repeated_hashes)).tolist()
    first: dict[str, int] = {}
    return [row for row in suspects if first.setdefault(words[row], row) != row]


def check_distinct(words: list[str]) -> None:
    repeats = repeated_rows(words)
    if repeats:
        raise ValueError(f"the word {shorten(words[repeats[0]])} is given more than once")


def index_of(words: list[str]) -> dict[str, int]:
    return dict(zip(words, range(len(words)), strict=True))


def by_word(counts: Any) -> Any:
    """A pandas Series that is indexed by words as a mapping, and anything else as it is."""
    labels = list(counts.index) if hasattr(counts, "iloc") and counts.ndim == 1 else []
    words = [label for label in labels if isinstance(label, str)]
    check_distinct(words)
    return dict(zip(labels, counts.tolist(), strict=True)) if words else counts


def as_counts(counts: Any, words: list[str]) -> Array | None:
    """One count for each word, from a sequence or a mapping. A word that is not mapped has 0."""
    if counts is None:
        return None
    counts = by_word(counts)
    if isinstance(counts, Mapping):
        spelt = {str(word): count for word, count in counts.items()}
        counts = [spelt.get(word, 0) for word in words]
    array = np.asarray(counts)
    if array.shape != (len(words),):
        raise ValueError(f"expected {len(words):,} counts, one for each word, not shape {array.shape}")
    if array.dtype.kind not in "iuf" or not np.all((array >= 0) & (array < 2.0**63)) or np.any(array % 1):
        raise ValueError("counts must be whole numbers, 0 or more")
    return array.astype(np.int64)


def counts_or_zipf(counts: Array | None, size: int, last_count: float, power: float = 1) -> Array:
    """Each of `size` words' count. Where none is known, it follows Zipf's law down to `last_count`."""
    by_rank: Array = last_count * (size / np.arange(1, size + 1)) ** power
    return by_rank if counts is None or is_made_up(counts) else np.where(counts > 0, counts, by_rank)


def is_made_up(counts: Array) -> bool:
    """Whether they are V, V - 1, ..., which gensim gives to a file that has no counts.

    Words that were added since follow those, and repeats in the file end them before 1.
    """
    if not len(counts):
        return True
    if counts[0] > len(counts):
        return False
    follows = (counts > 0) & (counts == counts[0] - np.arange(len(counts)))
    run = len(counts) if follows.all() else int(follows.argmin())
    are_all_in_the_run = run >= min(len(counts), 2) and not counts[run:].any()
    return run >= UNNATURAL_RUN or are_all_in_the_run
