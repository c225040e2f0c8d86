"""Works out which terms stand for each word of a query: its other forms, and what a typo meant."""

import functools
from typing import NamedTuple

import numpy as np

from glovec._search.collection import Collection
from glovec._search.meaning import Meaning
from glovec._search.splitting import split
from glovec._search.terms import Terms
from glovec._text.similar_words import STRAY_LIKELIHOOD
from glovec._types import Array

LETTERS_FOR_EDITS = (3, 8)  # that a word needs before it may hold one slip, and two
# A term in so few documents may be their own typo, if a term one slip away is this much more common.
RARE_FREQUENCY, COMMONER_BY, DOUBTED_WEIGHT = 2, 10, 0.5
LEAST_SHARED = 0.6  # of the letters of two forms of a word
EXACT_WEIGHT = 0.3  # of a word's weight goes to the word as it is written; the rest, to all its forms


class Clause(NamedTuple):
    """Terms that BM25 takes for one word. An occurrence of each counts as its share of one."""

    terms: Array
    shares: Array
    frequency: float  # the document frequencies of the terms, summed by their shares
    weight: float


class Query(NamedTuple):
    clauses: list[Clause]
    text: str  # with its typos mended


class Interpreter:
    """Turns a batch of queries into clauses, working on each distinct word once."""

    def __init__(self, terms: Terms, collection: Collection, meaning: Meaning) -> None:
        self._terms, self._collection, self._meaning = terms, collection, meaning
        self._word = functools.cache(self._interpret)

    def read(self, text: str) -> Query:
        words = split(text)
        clauses = [clause for word in words for clause in self._word(word)[0]]
        if mended := {word: meant for word in words if (meant := self._word(word)[1])}:
            text = " ".join(_mended(token, mended) for token in text.split())
        # A model's subwords would make a vector of any gibberish.
        return Query(clauses, text if clauses or self._meaning.knows(text) else "")

    def _interpret(self, word: str) -> tuple[list[Clause], str | None]:
        """The clauses that match a word and, if it is a typo, the word that was meant."""
        term = self._terms.find(word)
        frequency = int(self._collection.document_frequencies(term))
        if any(map(str.isdigit, word)):  # E4012 is no form or misspelling of E4013
            return [_exact(term, frequency, 1)] if frequency else [], None
        if (meant := self._meant(word, frequency)) is None:
            return self._clauses(word, term, 1), None
        if frequency:
            return self._clauses(word, term, 1) + self._clauses(
                self._terms[meant], meant, DOUBTED_WEIGHT
            ), None
        return self._clauses(self._terms[meant], meant, 1), self._terms[meant]

    def _meant(self, word: str, frequency: int) -> int | None:
        """The term that the word is probably a misspelling of."""
        most = sum(len(word) >= letters for letters in LETTERS_FOR_EDITS)
        if frequency > RARE_FREQUENCY or (not frequency and self._meaning.knows(word)):
            return None
        # One wrong letter in three makes another word.
        stray_odds = STRAY_LIKELIHOOD if len(word) > LETTERS_FOR_EDITS[0] else 0
        for edits in range(1, min(most, 1 if frequency else most) + 1):
            terms, likelihoods = self._terms.near(word, edits, stray_odds)
            chances = self._collection.document_frequencies(terms) * np.minimum(likelihoods, 1)
            if chances.max(initial=0) > COMMONER_BY * frequency:
                return int(terms[chances.argmax()])
        return None

    def _clauses(self, word: str, term: int, weight: float) -> list[Clause]:
        """Terms that differ from the word only in their ending match too, in place of a stemmer."""
        frequency = int(self._collection.document_frequencies(term))
        if frequency <= len(self._collection) / 2 + 1:  # a commoner word is not worth a second pass
            terms, shares = self._terms.forms(word, LEAST_SHARED)
            counts = self._collection.document_frequencies(terms)
            if counts.sum() > frequency:
                order, exact_weight = (-counts).argsort(kind="stable"), weight * EXACT_WEIGHT
                forms = Clause(terms[order], shares[order], float(shares @ counts), weight - exact_weight)
                return [forms, _exact(term, frequency, exact_weight)] if frequency else [forms]
        return [_exact(term, frequency, weight)] if frequency else []


def _mended(token: str, mended: dict[str, str]) -> str:
    words = split(token)
    return " ".join(map(mended.get, words, words)) if mended.keys() & words else token


def _exact(term: int, frequency: int, weight: float) -> Clause:
    return Clause(np.array([term], np.int32), np.ones(1, np.float32), frequency, weight)
