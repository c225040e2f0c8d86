"""WordVectors, and the evaluations, beside gensim."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

import glovec
from glovec import FormatError, WordVectors, _nearest, load_vectors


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
    monkeypatch.setattr(_nearest, "SCORES_AT_ONCE", 100)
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
    monkeypatch.setattr(_nearest, "SCORES_AT_ONCE", 2000)
    monkeypatch.setattr(_nearest, "QUERIES_AT_ONCE", 16)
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


@pytest.mark.parametrize("keywords", [{}, {"restrict_vocab": 90}, {"case_insensitive": False}])
def test_analogies(folder, rng, keywords):
    words = [f"{kind}{form}" for kind in "abcdefghij" for form in range(10)]
    matrix = (
        rng.normal(size=(10, 1, 12)) + rng.normal(size=(10, 12)) + rng.normal(0, 0.4, (10, 10, 12))
    ).reshape(100, 12)
    vectors = WordVectors(
        words + [word.upper() for word in words[:20]], np.vstack([matrix, matrix[:20] + 0.1])
    )
    lines = [
        f": part {n}" if n % 100 == 0 else f"{a}{i} {a}{j} {b}{i} {b}{j}"
        for n in range(300)
        for (a, b), (i, j) in [
            (rng.choice(list("Abcdefghijk"), 2, replace=False), rng.choice(10, 2, replace=False))
        ]
    ]
    Path("questions.txt").write_text("\n".join(lines))
    score, sections = vectors.to_gensim().evaluate_word_analogies("questions.txt", **keywords)
    result = glovec.evaluate_analogies(vectors, "questions.txt", **keywords)
    assert 0.3 < result.accuracy == score < 1 and result.total == 297 > result.answered
    assert [(name, s.correct, s.answered - s.correct) for name, s in result.sections.items()] == [
        (s["section"], len(s["correct"]), len(s["incorrect"])) for s in sections[:-1]
    ]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{}\t{}\t{}"),
        ("# a comment\n", "{} {}  {}"),
        ("\ufeffWord 1,Word 2,Human (mean)\r\n", "{},{},{}\r"),
        ("a;b;c\n", '"{}";"{}";{}'),
        ("word1\tword2\tPOS\tSimLex999\tconc\n", "{}\t{}\tN\t{}\t4.5"),
    ],
)
def test_word_pairs(folder, vectors, theirs, rng, header, row):
    words = [*vectors.index_to_key[:30], "C1", "absent"]
    pairs = [(*rng.choice(words, 2, replace=False), rng.integers(20) / 2) for _ in range(80)]
    Path("plain.txt").write_text("".join("{}\t{}\t{}\n".format(*pair) for pair in pairs))
    Path("saved.txt").write_text(header + "\n".join(row.format(*pair) for pair in pairs), "utf-8")
    pearson, spearman, missing = theirs.evaluate_word_pairs("plain.txt")
    result = glovec.evaluate_word_pairs(vectors, "saved.txt")
    assert (result.pearson, result.spearman, result.coverage) == pytest.approx(
        (pearson[0], spearman[0], 1 - missing / 100), abs=1e-4
    )


@pytest.mark.parametrize(
    ("evaluate", "content"),
    [
        (glovec.evaluate_analogies, "a b c d\na b c\n"),
        (glovec.evaluate_word_pairs, "a\tb\t1\na\tb\t7,5\na\tb\t2\n"),
    ],
)
def test_a_bad_line_is_named(folder, vectors, evaluate, content):
    Path("set.txt").write_text(content)
    with pytest.raises(FormatError, match="line 2"):
        evaluate(vectors, "set.txt")


@pytest.mark.parametrize("first", ["a\tb\tabout 1.5", "a\tb\tc\t1.5", "a\tb\tn/a", "\tb\t1.5"])
def test_a_bad_first_line_is_not_taken_for_a_header(folder, vectors, first):
    Path("set.txt").write_text(f"{first}\nc0\tc1\t2.5\n")
    with pytest.raises(FormatError, match="line 1"):
        glovec.evaluate_word_pairs(vectors, "set.txt")
