"""Says why a document matches a query."""

from typing import TypedDict

import numpy as np

from glovec._search.ranking import Ranking
from glovec._search.splitting import split


class Explanation(TypedDict):
    score: float
    confidence: float
    matched: dict[str, list[str]]
    unmatched: list[str]
    respelt: dict[str, str]


def explanation(ranking: Ranking, row: int, text: str) -> Explanation:
    query, (scored,) = ranking.query, ranking.scored(np.array([row]))
    held = set().union(*split(text))
    found = {
        typed: list(dict.fromkeys(term for clause in word.clauses for term in clause.terms if term in held))
        for typed, word in query.words.items()
    }
    return Explanation(
        score=scored.score,
        confidence=scored.confidence,
        matched={typed: terms for typed, terms in found.items() if terms},
        unmatched=[typed for typed in dict.fromkeys(split(query.typed)[0]) if not found[typed]],
        respelt=query.respelt,
    )
