import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glovec import _core
from glovec._search.codes import Codes
from glovec._search.terms import Terms

WORDS = st.text("abcéя𐐨", min_size=1, max_size=9)


@functools.cache
def naive_edits(a, b):
    if not a or not b:
        return len(a + b)
    ways = [naive_edits(a[1:], b) + 1, naive_edits(a, b[1:]) + 1, naive_edits(a[1:], b[1:]) + (a[0] != b[0])]
    if len(a) > 1 and a[:2] == b[1::-1]:
        ways.append(naive_edits(a[2:], b[2:]) + 1)
    return min(ways)


def terms_of(words):
    terms = Terms()
    terms.learn(words, 1)
    return terms


@given(st.lists(WORDS, unique=True, max_size=30), WORDS, st.integers(1, 2))
def test_near_terms(words, word, most):
    words = list(dict.fromkeys([*words, word[1::-1] + word[2:], word[1:] + "b"]))
    expected = [term for term, other in enumerate(words) if naive_edits(word, other) <= most]
    assert terms_of(words).near(word, most).tolist() == expected


@given(st.lists(WORDS, max_size=30), WORDS)
def test_forms(endings, word):
    words, expected = list(dict.fromkeys(word[: len(end) % 7] + end for end in endings)), {}
    for term, other in enumerate(words):
        shared = max(size for size in range(len(word) + 1) if other.startswith(word[:size]))
        longer = max(len(word), len(other))
        if shared >= max(3, longer - 5, longer / 2):
            expected[term] = shared / longer
    terms, shares = terms_of(words).forms(word, 0.5)
    assert dict(zip(terms.tolist(), shares.tolist(), strict=True)) == pytest.approx(expected)


def test_very_long_words_are_like_no_other():
    terms = terms_of(["a" * 70, "a" * 62])
    assert terms.near("a" * 69, 2).size == terms.forms("a" * 69, 0.5)[0].size == 0
    assert terms.near("a" * 61, 2).tolist() == terms.forms("a" * 61, 0.5)[0].tolist() == [1]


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
