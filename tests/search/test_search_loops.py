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


LINES = st.text("abя ", max_size=25)


@given(LINES, st.lists(LINES, min_size=1, max_size=4), st.integers(1, 4))
def test_counts_of_a_querys_ngrams(query, documents, size):
    def grams_of(line):
        letters = line.replace(" ", "")
        return [letters[start : start + size] for start in range(len(letters) - size + 1)]

    counts, lengths = _core.count_query_ngrams(
        "\n".join([query, *documents]).encode(), size, len(documents), 25
    )
    for row, line in enumerate(documents):
        expected = [grams_of(line).count(gram) for gram in dict.fromkeys(grams_of(query))]
        assert counts[row].tolist() == expected + [0] * (25 - len(expected))
        assert lengths[row] == len(line.replace(" ", ""))
