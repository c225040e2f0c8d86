"""Scores the documents for a query: all of them by words and meaning, then the best few more closely."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from glovec import _core
from glovec._errors import FormatError
from glovec._runtime.ragged import bounds_of
from glovec._search import tuning
from glovec._search.collection import Collection
from glovec._search.encoders import Encoder
from glovec._search.inputs import checked_query
from glovec._search.ngrams import DOCUMENT_BYTES, ngram_scores
from glovec._search.queries import Clause, ParsedQuery, QueryParser
from glovec._search.segment import Segment
from glovec._search.snapshot import Snapshot
from glovec._search.strings import DAMAGED, Strings
from glovec._sentences.match import Match
from glovec._types import Array
from glovec._vectors.nearest import Best, unit

LEAST_SPREAD = 1e-4
# With less to read than this, a helper thread spends longer waiting for work than doing it.
BYTES_FOR_A_THREAD = 4 << 20


class Scored(NamedTuple):
    row: int
    score: float
    confidence: float


class Ranking:
    """The scores of all documents for one query. docs/search.md gives the method.

    `direction` is the query's embedding, of length 1 or all zeros. Rows outside the mask `allowed` score 0.
    """

    def __init__(
        self,
        collection: Collection,
        encoder: Encoder,
        query: ParsedQuery,
        direction: Array,
        allowed: Array | None,
        threads: int,
    ) -> None:
        self._collection, self.query, self._threads = collection, query, threads
        self._bm25_shares = self._bm25(query.clauses)
        self._highest_possible = float(bool(query.clauses))
        self._cosines: Array | None = None  # kept only if they count towards confidence
        cosine_unit = 0.0  # makes a cosine vary as much as BM25 does
        if len(collection) and direction.any():
            cosines = collection.by_row(lambda one: one.codes.cosines(direction, self._threads_for(one)))
            self._mean_cosine, spread = _mean_and_spread(cosines)
            cosine_unit = _mean_and_spread(self._bm25_shares)[1] / spread if query.clauses else 1
            # Never below 0, so that a document with one of the words is always a match.
            self._scores = np.maximum(cosines, 0, out=cosines)
            self._cosines = cosines.copy() if encoder.is_outside else None
            cosine_weight = encoder.weight(collection.mean_length) * cosine_unit
            self._scores *= np.float32(cosine_weight)
            self._scores += self._bm25_shares
            self._highest_possible += cosine_weight
        else:
            self._scores = self._bm25_shares.copy()
        if allowed is not None:
            self._scores *= allowed
        self._candidates = _best(self._scores, tuning.CANDIDATES)
        if len(self._candidates):
            self._rerank(self._candidates, cosine_unit)

    def matches(self, count: int, min_confidence: float) -> list[Match]:
        if min_confidence:
            rows = _best(self._scores * (self._confidences(slice(None)) >= min_confidence), count)
        elif count <= len(self._candidates):
            rows = self._ranked(self._candidates)[:count]
        else:
            rows = _best(self._scores, count)
        matches = []
        for row, score, confidence in self.scored(rows):
            id_, text = self._collection.document(row)
            matches.append(Match(row, score, text, id_, confidence))
        return matches

    def scored(self, rows: Array) -> list[Scored]:
        scores = np.minimum(self._scores[rows] / (self._highest_possible or 1), 1)
        return list(map(Scored, rows.tolist(), scores.tolist(), self._confidences(rows).tolist()))

    def _ranked(self, rows: Array) -> Array:
        return rows[np.lexsort((rows, -self._scores[rows]))]

    def _threads_for(self, segment: Segment) -> int:
        size = segment.codes.codes.nbytes + segment.postings.rows.nbytes // 16  # a query reads few postings
        return min(self._threads, 1 + size // BYTES_FOR_A_THREAD)

    def _add(self, shares: Array, weight: float, rows: Array) -> None:
        """`shares` are from 0 to 1."""
        self._scores[rows] += shares * np.float32(weight)
        self._highest_possible += weight

    def _bm25(self, clauses: list[Clause]) -> Array:
        """As a share of the most that the clauses could earn."""
        terms = Strings.of([term for clause in clauses for term in clause.terms])
        shares = np.array([share for clause in clauses for share in clause.shares], np.float32)
        weights = np.array([clause.weight for clause in clauses], np.float32)
        query = shares, bounds_of([len(clause.terms) for clause in clauses]), weights / weights.sum()
        base, slope = tuning.K1 * (1 - tuning.B), tuning.K1 * tuning.B / self._collection.mean_length

        def scores_in(segment: Segment) -> Array:
            postings, scores = segment.postings, np.empty(len(segment.texts), np.float32)
            found = postings.rows, postings.counts, *postings.extents(terms)
            try:
                _core.bm25(postings.lengths, base, slope, *found, *query, self._threads_for(segment), scores)
            except _core.BadData:
                raise FormatError(DAMAGED) from None
            return scores

        return self._collection.by_row(scores_in)

    def _rerank(self, rows: Array, cosine_unit: float) -> None:
        """Adds shared n-grams and feedback. That only raises scores, so the candidates stay ahead."""
        top = float(self._bm25_shares[rows].max())
        if top:
            places = map(self._collection.place_of, rows.tolist())
            texts = [segment.texts.start_of(slot, DOCUMENT_BYTES) for segment, slot in places]
            self._add(ngram_scores(self.query.mended, texts), tuning.GRAM_WEIGHT * top, rows)
        # Feedback favours what is like the leading documents. Among a handful, those show no subject.
        if cosine_unit and len(rows) > 2 * tuning.FEEDBACK_DOCUMENTS:
            vectors = self._collection.vectors(rows)
            leading = np.argsort(-self._scores[rows], kind="stable")[: tuning.FEEDBACK_DOCUMENTS]
            centre = unit(vectors[leading].sum(axis=0))
            # Not a matrix product, whose BLAS would leave threads spinning.
            cosines = np.einsum("ij,j->i", vectors, centre)
            self._add(np.maximum(cosines, 0), tuning.FEEDBACK_WEIGHT * cosine_unit, rows)

    def _confidences(self, rows: Array | slice) -> Array:
        evidence = self._bm25_shares[rows].astype(np.float64) * (self.query.evidence / tuning.HALF_CONFIDENCE)
        if self._cosines is not None:
            above_mean = np.maximum(self._cosines[rows] - self._mean_cosine, 0)
            closeness = above_mean / max(1 - self._mean_cosine, LEAST_SPREAD)
            evidence = np.maximum(evidence, closeness / tuning.HALF_CONFIDENCE_COSINE)
        odds = evidence**tuning.CONFIDENCE_POWER
        return odds / (1 + odds)


def rankings(
    snapshot: Snapshot, queries: list[Any], allowed: Array | None, typos: bool, threads: int
) -> Iterator[Ranking]:
    collection, encoder = snapshot.collection, snapshot.encoder
    parser = QueryParser(collection, encoder.knows, typos)
    parsed = [parser.parse(checked_query(query)) for query in queries]
    texts = [query.typed if encoder.is_outside else query.mended for query in parsed]
    for query, direction in zip(parsed, unit(encoder.encode_queries(texts)), strict=True):
        yield Ranking(collection, encoder, query, direction, allowed, threads)


def _mean_and_spread(scores: Array) -> tuple[float, float]:
    """The spread is the standard deviation. These two sums are several times as fast as NumPy's own."""
    mean = float(np.einsum("i->", scores)) / len(scores)
    mean_square = float(np.einsum("i,i->", scores, scores)) / len(scores)
    return mean, math.sqrt(max(mean_square - mean**2, LEAST_SPREAD**2))


def _best(scores: Array, count: int) -> Array:
    """The rows of the `count` highest scores above 0."""
    best = Best(1, count)
    best.offer(scores[None], 0)
    (rows,), (kept,) = best.ranked()
    return rows[kept > 0]
