import itertools
import tracemalloc

import numpy as np
import pytest

from glovec import SIF, Index
from glovec._search import duplicates, index


def triples(text):
    return {f" {text} "[start : start + 3] for start in range(len(text))}


def test_pairs_agree_with_comparing_each_two(lines, vectors, monkeypatch):
    monkeypatch.setattr(duplicates, "BLOCK_ROWS", 16)
    monkeypatch.setattr(duplicates, "PAIRS_AT_ONCE", 5)
    documents = [*lines[:40], *(line.rpartition(" ")[0] + " c1" for line in lines[:40:3]), lines[7].upper()]
    sif, expected = SIF(vectors).fit(lines), {}
    for (i, a), (j, b) in itertools.combinations(enumerate(map(str.lower, documents)), 2):
        overlap = len(triples(a) & triples(b)) / np.sqrt(len(triples(a)) * len(triples(b)))
        expected[i, j] = (sif.similarity(a, b) + overlap) / 2
    pairs = Index.build(documents, sif).duplicates(0.8)
    found = {(i, j): score for i, j, score in pairs}
    assert pairs == sorted(pairs, key=lambda pair: (-pair[2], pair[:2]))
    assert len(found) == len(pairs) > 12
    assert found[7, len(documents) - 1] == 1
    assert found == pytest.approx({pair: expected[pair] for pair in found}, abs=0.05)
    assert {pair for pair, score in expected.items() if score > 0.85} <= set(found)


@pytest.mark.parametrize("with_vectors", [False, True])
def test_copies_are_found_without_known_words(lines, vectors, with_vectors):
    text = "I was charged twice for the same payment at the shop last week"
    documents = [text, "", "Where is my refund?", "?", text.replace("payment", "paymnet"), f"{text}!", ""]
    built = Index.build(lines[:30], vectors).add(documents) if with_vectors else Index.build(documents)
    first = len(built) - len(documents)
    assert [(i - first, j - first) for i, j, _ in built.duplicates() if i >= first] == [
        (0, 5),
        (0, 4),
        (4, 5),
    ]
    assert built.duplicates(1) == [(first, first + 5, 1.0)]


def test_memory_is_far_from_a_square(rng):
    built = Index.build([f"{number:x}" for number in rng.integers(1 << 62, size=8000)])
    tracemalloc.start()
    try:
        assert built.duplicates() == []
        assert tracemalloc.get_traced_memory()[1] < 8000**2
    finally:
        tracemalloc.stop()


def test_more_pairs_than_memory_holds_are_refused(monkeypatch):
    monkeypatch.setattr(index, "available_memory", lambda: 100_000)
    with pytest.raises(ValueError, match="raise threshold"):
        Index.build(["the same"] * 100).duplicates()
