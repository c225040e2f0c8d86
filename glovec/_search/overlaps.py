"""What a query shares with a few documents beyond single words: runs of characters, and pairs of words."""

import numpy as np

from glovec import _core
from glovec._search import tuning
from glovec._search.queries import ParsedQuery
from glovec._search.segment import Segment
from glovec._text.spelling import Level, normalize, words_in
from glovec._types import Array

# Only the start of a longer text is compared, which bounds the time.
QUERY_CHARACTERS, DOCUMENT_BYTES = 1000, 20_000


def overlaps(query: ParsedQuery, places: list[tuple[Segment, int]]) -> tuple[Array, Array]:
    """Each document's scores, from 0 to 1, for its spelling and for the nearness of the query's words."""
    words = words_in(query.mended[:QUERY_CHARACTERS], Level.COMPATIBLE)
    texts = (segment.texts.start_of(slot, DOCUMENT_BYTES).replace("\n", " ") for segment, slot in places)
    lines = normalize("\n".join([*texts, ""]), Level.COMPATIBLE, words_only=True).encode()
    sizes = tuning.GRAM_SIZE, tuning.NEAR_LETTERS, tuning.NEAR_WINDOW
    grams, pairs, lengths = _core.count_overlaps(" ".join(words).encode(), lines, len(places), *sizes)
    weights = {part: word.weight for word in query.words.values() for part in word.spelling.split()}
    return _spelling(grams, lengths), _nearness(pairs, lengths, np.array([weights.get(w, 0) for w in words]))


def _spelling(counts: Array, lengths: Array) -> Array:
    """TF-IDF, as a share of the highest. An n-gram's rarity is taken among these documents alone."""
    frequencies = np.count_nonzero(counts, axis=0)
    idf = np.log1p((tuning.CANDIDATES - frequencies + 0.5) / (frequencies + 0.5))
    scores = np.einsum("ij,j->i", np.log(np.maximum(counts, 1 / np.e, dtype=np.float32)) + 1, idf) / np.sqrt(
        lengths + 1
    )
    return scores / max(scores.max(), 1e-6)


def _nearness(counts: Array, lengths: Array, word_weights: Array) -> Array:
    """BM25 of the query's neighbouring pairs, each with the weight of its commoner word."""
    halves = tuning.K1 * (1 - tuning.B + tuning.B * lengths / max(lengths.mean(), 1))
    weights = np.minimum(word_weights[:-1], word_weights[1:]) / max(word_weights.sum(), 1e-6)
    return np.einsum("ij,j->i", counts / (counts + halves[:, None]), weights)
