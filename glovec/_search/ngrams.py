"""Compares a query with a few documents by their character n-grams.

Spaces and punctuation are left out. So the n-grams reward words that stand together as in the query, and
match a code or a name however it is divided.
"""

import numpy as np

from glovec import _core
from glovec._search import tuning
from glovec._text.spelling import Level, normalize
from glovec._types import Array

# Only the start of a longer text is compared, which bounds the time.
QUERY_CHARACTERS, DOCUMENT_BYTES = 2000, 20_000


def ngram_scores(query: str, texts: list[str]) -> Array:
    """TF-IDF, as a share of the highest. An n-gram's rarity is taken among these texts alone."""
    query = query[:QUERY_CHARACTERS]
    # One by one, since those in ASCII then cost little.
    lines = (normalize(text, Level.COMPATIBLE, words_only=True) for text in [query, *texts])
    plain = "\n".join(line.replace("\n", " ") for line in lines).encode()
    counts, lengths = _core.count_query_ngrams(plain, tuning.GRAM_SIZE, len(texts), len(query))
    is_held = counts > 0
    frequencies = is_held.sum(axis=0)
    idf = np.log1p((tuning.CANDIDATES - frequencies + 0.5) / (frequencies + 0.5)) + tuning.LEAST_GRAM_IDF
    damped = np.log(np.maximum(counts, 1), dtype=np.float32) + is_held
    scores = np.einsum("ij,j->i", damped, idf) / (lengths + 1) ** tuning.GRAM_LENGTH_POWER
    return scores / (scores.max() or 1)
