import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glovec import _core
from glovec._search.codes import Codes
from glovec._text.spelling import letters


@pytest.mark.parametrize(("count", "dim"), [(3, 1), (25_000, 100), (20, 3000)])
def test_cosines_of_coded_rows(rng, count, dim):
    rows = rng.normal(1, 1, (count, dim)).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    rows[1] = 0
    np.testing.assert_allclose(Codes.of(rows * 1e-9).cosines(rows[0], 3), rows @ rows[0], atol=4e-3)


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


@given(st.text("aé1-._'+# \n", max_size=30))
def test_compounds(text):
    word = "[aé1]+"
    runs = rf"{word}(?:[-._']{word})*(?:(?<!1)[+#]{{1,2}}(?![+#aé]))?"
    expected = [
        [re.sub(r"(?<!1)[-._']|[-._'](?!1)", "", run) for run in re.findall(runs, line) if not run.isalnum()]
        for line in text.split("\n")
    ]
    found = _core.compounds(f"{text}\n".encode(), letters()).split("\n")[:-1]
    assert list(map(str.split, found)) == [
        [run for run in runs if len(run.encode()) <= 40] for runs in expected
    ]


WORDS = st.lists(st.text("abя", min_size=1, max_size=3), max_size=12)


@given(WORDS, st.lists(WORDS, min_size=1, max_size=4), st.integers(1, 4))
def test_overlaps(query, documents, size):
    def grams_of(words):
        return ["".join(words)[start : start + size] for start in range(len("".join(words)) - size + 1)]

    def near(words, first, second):
        """How often one of the two follows the other within two words."""
        stems = [word[:2] for word in words]
        orders = (first[:2], second[:2]), (second[:2], first[:2])
        return sum(
            stem == b and a in stems[max(i - 2, 0) : i] for i, stem in enumerate(stems) for a, b in orders
        )

    lines = "".join(f"{'  '.join(words)}\n" for words in documents).encode()
    grams, pairs, lengths = _core.count_overlaps(" ".join(query).encode(), lines, len(documents), size, 2, 2)
    for row, words in enumerate(documents):
        expected = [grams_of(words).count(gram) for gram in dict.fromkeys(grams_of(query))]
        assert grams[row].tolist() == expected + [0] * (grams.shape[1] - len(expected))
        assert pairs[row].tolist() == [near(words, *pair) for pair in itertools.pairwise(query)]
        assert lengths[row] == len("".join(words))
