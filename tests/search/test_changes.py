"""Removing, replacing and filtering by id."""

import pickle
import random
from pathlib import Path

import numpy as np
import pytest

from glovec import SIF, GlovecWarning, Index

QUERIES = ["t1w1 t1w2", "c3 t4w7 t4w0", "stoln card", "refund"]


@pytest.fixture
def index():
    return Index.build(["red apple", "green apple", "red pear", "plum"], ids=["a", 7, "a", "7"])


def found(index, query, **options):
    return [(match.id, match.sentence) for match in index.search(query, **options)]


def test_rows_may_share_an_id(index):
    assert [index.get(id) for id in ("a", 7, "7", 7.0, "b")] == [
        ["red apple", "red pear"], ["green apple"], ["plum"], ["green apple"], []
    ]  # fmt: skip
    index.remove("a")
    assert [index.document(row) for row in range(len(index))] == [
        (7, "green apple"),
        ("7", "plum"),
    ]
    assert index.search("red") == index.search("paer") == []


def test_an_id_that_is_there_warns_or_is_replaced(index):
    with pytest.warns(GlovecWarning, match="already has the id 7.*replace=True"):
        index.add(["new apple"], ids=[7])
    assert index.get(7) == ["green apple", "new apple"]
    index.add(["one", "two"], ids=[7, 7], replace=True)
    assert (index.get(7), found(index, "apple")) == (["one", "two"], [("a", "red apple")])


def test_removing_an_absent_id_warns(index):
    index.remove([7])
    with pytest.warns(GlovecWarning, match="lacks 2 of the ids to remove, the first being 7"):
        index.remove([7, "b", "7"])
    assert len(index) == 2


def test_default_ids_stay_when_rows_move(folder):
    Index.build(["zero", "one", "two"]).remove([0, 2]).save("index")
    index = Index.load("index").add(["three"])
    assert [(m.row, m.id) for (m,) in index.search(["one", "three"])] == [(0, 1), (1, 3)]


@pytest.mark.parametrize("among", [[7], 7, {7, "b"}, np.array([7]), iter([7.0])])
def test_among(index, among):
    assert found(index, "red apple", among=among) == [(7, "green apple")]


def test_among_reaches_past_the_best_matches(lines):
    index = Index.build(lines[:400])
    last = index.search("c0 c1", topn=400)[-3:]
    assert {match.id for match in index.search("c0 c1", among=[match.id for match in last])} == {
        m.id for m in last
    }
    assert index.search("c0 c1", among=[]) == []


def test_an_index_can_be_emptied_and_filled_again(lines, folder):
    Index.build(lines[:300]).remove(range(300)).save("index")
    index = Index.load("index")
    assert (len(index), index.search("c1"), index.duplicates(), index.vectors().shape) == (
        0,
        [],
        [],
        (0, 100),
    )
    assert found(index.add(["c1 c2"]), "c1") == [(300, "c1 c2")]


def test_a_removed_text_is_not_in_the_file_or_the_pickle(lines, folder):
    index = Index.build(
        [*lines[:300], "Mr Quixley owes Quixley's bank; ask Quixley"], ids=[*range(300), "case-17"]
    )
    assert "quixley" in index.model.vectors_
    index.remove("case-17").save("index")
    for stored in (Path("index").read_bytes(), pickle.dumps(index)):
        assert b"uixley" not in stored and b"case-17" not in stored
    assert Index.load("index").search(QUERIES) == index.search(QUERIES)


def test_any_changes_give_the_index_that_building_afresh_does(lines, vectors, folder):
    sif, rng = SIF(vectors).fit(lines), random.Random(0)
    pool = [*lines[:200], "My card was stolen.", "cards, refunds", "Where is my refund?", "", "Wi-Fi café"]
    documents = [(rng.randrange(60), text) for text in rng.sample(pool, 120)]
    index = Index.build([text for _, text in documents], sif, ids=[id for id, _ in documents])
    for step in range(40):
        new = [(rng.randrange(80), rng.choice(pool)) for _ in range(rng.choice([1, 2, 9]))]
        if step % 3:
            index.add([text for _, text in new], ids=[id for id, _ in new], replace=True)
            documents = [one for one in documents if one[0] not in dict(new)] + new
        else:
            gone = dict(rng.sample(documents, len(new)))
            index.remove(gone)
            documents = [one for one in documents if one[0] not in gone]
        if step % 16 == 15:
            index.save("index")
            index = Index.load("index")
        fresh = Index.build([text for _, text in documents], sif, ids=[id for id, _ in documents])
        assert list(map(index.document, range(len(index)))) == documents
        assert index.search(QUERIES) == fresh.search(QUERIES)
        np.testing.assert_array_equal(index.vectors(), fresh.vectors())


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda index: index.add("Login fails"),
            FileNotFoundError,
            "a str is a path, so put a single text in a list",
        ),
        (lambda index: index.add("x" * 5000), FileNotFoundError, "a str is a path"),
        (lambda index: index.add(["text"], replace=True), ValueError, "give ids="),
        (lambda index: index.search("red", among=np.array([True, False])), TypeError, "not a mask"),
        (lambda index: index.search("red", min_confidence=30), ValueError, "at most 1"),
        (lambda index: index.explain("red", 4), ValueError, "from 0 to 3"),
        (lambda index: index.vectors(), ValueError, "too little text"),
    ],
)
def test_mistakes_change_nothing(index, call, error, message):
    with pytest.raises(error, match=message):
        call(index)
    assert len(index) == 4
