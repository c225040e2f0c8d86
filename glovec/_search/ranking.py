"""Scores every document for a query, by its words and by its meaning, and joins the two."""

import math

import numpy as np

from glovec import _core
from glovec._errors import FormatError
from glovec._search.collection import DAMAGED, Collection
from glovec._search.queries import Clause
from glovec._types import Array

K1, B = 1.2, 0.75  # BM25's usual settings
MEANING_WEIGHT = 0.8  # against 1 for the words, once each score is divided by its spread
LEAST_SPREAD = 1e-4


def _bm25(collection: Collection, clauses: list[Clause], threads: int) -> Array:
    """As a share of the most that the clauses could earn, so from 0 to 1."""
    terms, shares, frequencies, weights = zip(*clauses, strict=True)
    held = np.minimum(frequencies, len(collection))
    most = np.log1p((len(collection) - held + 0.5) / (held + 0.5)) * weights
    bounds = np.cumsum([0, *map(len, terms)], dtype=np.int64)
    query = np.concatenate(shares), bounds, (most / most.sum()).astype(np.float32)
    base, slope = K1 * (1 - B), K1 * B * len(collection) / max(collection.tokens, 1)
    scores = np.empty(len(collection), np.float32)
    for segment, place in zip(collection.segments, collection.places, strict=True):
        postings = segment.postings
        found = postings.rows, postings.counts, *postings.extents(np.concatenate(terms))
        try:
            _core.bm25(postings.lengths, base, slope, *found, *query, threads, scores[place])
        except _core.BadData:
            raise FormatError(DAMAGED) from None
    return scores


def _cosines(collection: Collection, direction: Array, threads: int) -> Array:
    scores = np.empty(len(collection), np.float32)
    for segment, place in zip(collection.segments, collection.places, strict=True):
        segment.rows.cosines(direction, threads, scores[place])
    return scores


def _spread(scores: Array) -> float:
    """The standard deviation. These two sums are several times as fast as NumPy's own."""
    mean = float(np.einsum("i->", scores)) / len(scores)
    mean_square = float(np.einsum("i,i->", scores, scores)) / len(scores)
    return math.sqrt(max(mean_square - mean**2, LEAST_SPREAD**2))


def scores(collection: Collection, clauses: list[Clause], direction: Array, threads: int) -> Array:
    """`direction` is the query's row, of length 1 or all zeros."""
    if not clauses:
        return _cosines(collection, direction, threads)
    exact = _bm25(collection, clauses, threads)
    if not direction.any():
        return exact
    dense = _cosines(collection, direction, threads)
    odds = MEANING_WEIGHT * _spread(exact) / _spread(dense)
    np.maximum(dense, 0, out=dense)  # so that a document with one of the words is always a match
    dense *= odds
    exact += dense
    exact *= 1 / (1 + odds)
    return exact
