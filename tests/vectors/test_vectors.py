"""WordVectors, and the evaluations, beside gensim."""

import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors

from glovec import WordVectors, load_vectors
from glovec._vectors import nearest


@pytest.fixture
def theirs(vectors):
    return vectors.to_gensim()


def assert_same(found, expected):
    assert [word for word, _ in found] == [word for word, _ in expected]
    assert [score for _, score in found] == pytest.approx([score for _, score in expected], abs=1e-5)


@pytest.mark.parametrize("packing", ["", ".gz", ".bz2"])
@pytest.mark.parametrize("suffix", [".txt", ".vec", ".bin"])
def test_files_pass_both_ways(folder, rng, suffix, packing):
    words = ["the", "中文", "\xa0", "a\u3000b", "\x85", "1", "<unk>"]
    ours = WordVectors(words, rng.normal(size=(7, 5)) * 10.0 ** rng.integers(-9, 9, (7, 5)))
    name, binary, header = f"v{suffix}{packing}", suffix == ".bin", suffix != ".txt"
    ours.save(name)
    theirs = KeyedVectors.load_word2vec_format(name, binary=binary, no_header=not header)
    theirs.save_word2vec_format(name, binary=binary, write_header=header)
    for other in (theirs, load_vectors(name)):
        assert other.index_to_key == words
        np.testing.assert_array_equal(other.vectors, ours.vectors)
    assert WordVectors.from_gensim(theirs).counts is None


@pytest.mark.parametrize(
    "query",
    [
        {"positive": "c3"},
        {"positive": ["t1w1", "t2w1"], "negative": ["t1w5"], "topn": 25},
        {"positive": [("t1w1", 2.0), "c0"], "negative": "c1", "restrict_vocab": 40},
        {"negative": ["t1w1"]},
        {"positive": [np.arange(20, dtype=np.float32), "c0"]},
        {"positive": 3, "topn": 0},
    ],
)
def test_most_similar(vectors, theirs, query, monkeypatch):
    monkeypatch.setattr(nearest, "SCORES_AT_ONCE", 100)
    assert_same(vectors.most_similar(**query), theirs.most_similar(**query))


def test_other_queries(vectors, theirs):
    left, right = ["t1w1", "t1w2", "absent"], ["t2w1", "c0"]
    assert vectors.similarity("c0", "c1") == pytest.approx(theirs.similarity("c0", "c1"), abs=1e-6)
    assert vectors.n_similarity(left, right) == pytest.approx(theirs.n_similarity(left, right), abs=1e-6)
    assert vectors.doesnt_match([*left, "t5w1"]) == theirs.doesnt_match([*left, "t5w1"]) == "t5w1"
    assert_same(vectors.similar_by_vector(vectors["c0"]), theirs.similar_by_vector(theirs["c0"]))
    np.testing.assert_allclose(
        vectors.most_similar("c0", topn=None), theirs.most_similar("c0", topn=None), atol=1e-6
    )
    np.testing.assert_allclose(
        vectors.get_vector("c0", norm=True), theirs.get_vector("c0", norm=True), atol=1e-6
    )
    np.testing.assert_array_equal(vectors[right], theirs[right])
    assert len(vectors.most_similar("c0", topn=10**9)) == len(vectors) - 1


def test_many_queries(vectors, theirs, monkeypatch):
    monkeypatch.setattr(nearest, "SCORES_AT_ONCE", 2000)
    monkeypatch.setattr(nearest, "QUERIES_AT_ONCE", 16)
    words = vectors.index_to_key[:50]
    for word, found in zip(words, vectors.most_similar_batch(words, topn=4), strict=True):
        assert_same(found, theirs.most_similar(word, topn=4))


def test_as_a_container(vectors, theirs):
    for copy in (pickle.loads(pickle.dumps(vectors)), WordVectors.from_gensim(theirs)):
        assert list(copy) == vectors.index_to_key and copy.key_to_index == theirs.key_to_index
        assert copy.counts.tolist() == vectors.counts.tolist()
        with pytest.raises(ValueError, match="read-only"):
            copy["c0"][0] = 1
    assert "c0" in vectors and "C0" not in vectors
    assert f"{len(vectors)} words x 20" in repr(vectors)


def test_an_unknown_word_gets_suggestions():
    vectors = WordVectors(["king", "queen", "paris"], np.eye(3))
    for typed, meant in (("quean", "queen"), ("PARIS", "paris")):
        with pytest.raises(KeyError, match=f"did you mean '{meant}'"):
            vectors.most_similar(typed)


def test_zero_and_huge_vectors():
    vectors = WordVectors(["zero", "huge", "tiny"], [[0, 0], [3e30, 0], [1e-20, 1e-20]])
    assert vectors.similarity("zero", "huge") == vectors.n_similarity(["zero"], ["tiny"]) == 0
    assert_same(vectors.most_similar("huge"), [("tiny", 0.5**0.5), ("zero", 0)])
    assert_same(vectors.most_similar("zero"), [("huge", 0), ("tiny", 0)])


@pytest.mark.parametrize(
    ("words", "matrix", "message"),
    [(["a", "a"], np.eye(2), "more than once"), (["a"], np.eye(2), "shape"), (["a"], [[np.nan]], "nan")],
)
def test_bad_arguments(words, matrix, message):
    with pytest.raises(ValueError, match=message):
        WordVectors(words, matrix)
