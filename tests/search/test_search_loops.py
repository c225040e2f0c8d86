import numpy as np
import pytest

from glovec import _core
from glovec._search.codes import Codes


@pytest.mark.parametrize(("count", "dim"), [(3, 1), (25_000, 100), (20, 3000)])
def test_cosines_of_coded_rows(rng, count, dim):
    rows = rng.normal(1, 1, (count, dim)).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    rows[1] = 0
    cosines = np.empty(count, np.float32)
    Codes.of(rows * 1e-9).cosines(rows[0], 3, cosines)
    np.testing.assert_allclose(cosines, rows @ rows[0], atol=4e-3)


@pytest.mark.parametrize("threads", [1, 3])
def test_bm25_pools_the_terms_of_a_word(rng, threads):
    table = rng.poisson([[1], [0.1], [0.001], [0], [0.5]], (5, 40_000))
    terms, rows = np.nonzero(table)
    edges, lengths = np.searchsorted(terms, np.arange(6)), rng.integers(1, 30, 40_000).astype(np.float32)
    shares, weights, scores = np.float32([1, 0.7, 0.6, 0.9, 1]), np.float32([2, 3]), np.empty_like(lengths)
    postings = rows.astype(np.int32), table[terms, rows].astype(np.uint8), edges[:-1], edges[1:]
    _core.bm25(lengths, 0.3, 0.1, *postings, shares, np.int64([0, 4, 5]), weights, threads, scores)
    counts = np.array([shares[:4] @ table[:4], table[4]])
    np.testing.assert_allclose(scores, weights @ (counts / (counts + 0.3 + 0.1 * lengths)), rtol=1e-5)
