"""Multi-word terms as a vocabulary or vectors hold them, and their stored form."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from glovec import _core
from glovec._errors import check_number, shorten
from glovec._io.forms import Form, Tensors
from glovec._text.word_lists import as_words

JOINT = "_"
joined = JOINT.join
MAX_WORDS = _core.GRAM_WORDS
DEFAULT_THRESHOLD = 0.45

Phrases = tuple[tuple[str, ...], ...]  # each is its words; the vocabulary has them joined


class PhraseChoice(NamedTuple):
    """The `given` phrases are joined, and so are those that reach `threshold`, unless it is None."""

    threshold: float | None = None
    given: Phrases = ()


NO_PHRASES = PhraseChoice()


def threshold_of(phrases: object, threshold: float) -> float | None:
    """The threshold if phrases are to be learnt, and else None. Raises for a bad setting."""
    if not isinstance(phrases, bool | np.bool_):
        raise TypeError(f"phrases must be True or False, not {type(phrases).__name__}")
    if check_number("phrase_threshold", threshold) > 1:
        raise ValueError(f"phrase_threshold is a normalised PMI, which is at most 1, not {threshold}")
    return threshold if phrases else None


def as_phrases(phrases: Iterable[str | Iterable[str]], words: list[str]) -> Phrases:
    """Checks a user's phrases: each is its words, or a str with spaces between them."""
    if isinstance(phrases, str) or not isinstance(phrases, Iterable):
        raise TypeError(f"phrases must be a list such as ['new york'], not {type(phrases).__name__}")
    listed = [tuple(one.split() if isinstance(one, str) else one) for one in phrases]
    as_words(itertools.chain.from_iterable(listed))
    known = set(words) if listed else set()
    for phrase in listed:
        if not 2 <= len(phrase) <= MAX_WORDS or "" in phrase:
            raise ValueError(f"a phrase has 2 to {MAX_WORDS} words, unlike {shorten(' '.join(phrase))}")
        if joined(phrase) not in known:
            raise ValueError(f"the phrase {shorten(joined(phrase))} is not among the words; add it to them")
    return tuple(dict.fromkeys(listed))


def phrases_in(words: Iterable[str]) -> Phrases:
    """Takes each word such as `new_york` for a phrase, since a text file keeps nothing else of them."""
    split = (tuple(word.split(JOINT)) for word in words if JOINT in word)
    return tuple(phrase for phrase in split if len(phrase) <= MAX_WORDS and all(phrase))


def phrase_tensors(phrases: Phrases, prefix: str = "") -> Tensors:
    if not phrases:
        return {}
    return {
        f"{prefix}phrase_words": list(itertools.chain.from_iterable(phrases)),
        f"{prefix}phrase_lengths": np.array([len(phrase) for phrase in phrases], np.int64),
    }


def read_phrases(form: Form, words: list[str], prefix: str = "") -> Phrases:
    if f"{prefix}phrase_lengths" not in form:
        return ()
    parts = form.strings(f"{prefix}phrase_words")
    bounds = [0, *itertools.accumulate(form.array(f"{prefix}phrase_lengths", np.int64, None).tolist())]
    if bounds[-1] != len(parts):
        raise ValueError("the phrases' lengths do not fit their words")
    return as_phrases((parts[start:stop] for start, stop in itertools.pairwise(bounds)), words)
