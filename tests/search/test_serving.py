"""An index inside a service: threads, forks, copies and odd queries."""

import copy
import os
import pickle
import random
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from glovec import SIF, Index, WordVectors, _core


@pytest.fixture
def eager_switching():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def on_threads(*jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


def contents(index):
    return list(map(index.document, range(len(index))))


def test_two_threads_that_add_lose_nothing(eager_switching):
    index = Index.build(["first"])
    on_threads(*(lambda t=t: [index.add([f"w{t}x{n}"]) for n in range(60)] for t in range(2)))
    assert sorted(id for id, _ in contents(index)) == list(range(121))
    assert all(index.search([f"w{t}x{n}" for t in range(2) for n in range(60)]))


def test_saving_while_another_thread_adds(folder):
    """A document arrives as each function of the search returns, so that no race is left to chance."""
    index, adding = Index.build(["first"]), []

    def interrupt(frame, event, _):
        if event == "return" and "_search" in frame.f_code.co_filename:
            if not adding or not adding[-1].is_alive():
                adding.append(threading.Thread(target=index.add, args=([f"w{len(adding)}"],)))
                adding[-1].start()
            adding[-1].join(0.1)  # it may be waiting for a lock that the save holds

    sys.setprofile(interrupt)
    try:
        index.save("index")
    finally:
        sys.setprofile(None)
    adding[-1].join()
    saved = Index.load("index")
    assert contents(saved) == contents(index)[: len(saved)] and len(index) == 1 + len(adding)
    assert [saved.search(text)[0].row for _, text in contents(saved)] == list(range(len(saved)))


def test_four_threads_agree_with_a_dict(eager_switching, folder):
    """Each thread changes its own ids, so it knows what they hold. An id always has two equal rows."""
    index = Index.build(["shared"] * 2, ids=["start"] * 2)

    def check(seen, owner, own):
        by_id = {}
        for id, text in seen:
            by_id.setdefault(id, []).append(text)
        assert all(len(texts) == 2 and texts[0] == texts[1] for texts in by_id.values())
        assert {id: texts[0] for id, texts in by_id.items() if id.startswith(owner)} == own

    def work(seed):
        rng, owner, own = random.Random(seed), f"t{seed}:", {}
        for step in range(70):
            id, action = f"{owner}{rng.randrange(6)}", rng.choice(["add", "add", "remove", "search", "save"])
            if action == "add":
                own[id] = f"shared edition{seed}x{step}"
                index.add([own[id]] * 2, ids=[id] * 2, replace=True)
            elif action == "remove" and id in own:
                index.remove(id)
                assert index.search(own.pop(id).split()[1], typos=False) == []
            elif action == "save":
                index.save("index")
                check(contents(Index.load("index", mmap=False)), owner, own)
            check([(match.id, match.sentence) for match in index.search("shared", topn=100)], owner, own)
            assert index.get(id) == ([own[id]] * 2 if id in own else [])
        return own

    expected = {"start": "shared"}
    for own in on_threads(*(lambda seed=seed: work(seed) for seed in range(4))):
        expected |= own
    check(contents(index), "", expected)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_can_use_an_index_that_was_busy_at_the_fork(eager_switching, lines, vectors):
    index, done = Index.build(lines[:200], vectors), threading.Event()

    def keep_busy():
        while not done.is_set():
            index.add(lines[200:260]).search(["t1w1 c2", "zzzq"])

    def fork():
        try:
            for _ in range(15):
                if not (child := os.fork()):
                    signal.signal(signal.SIGALRM, signal.SIG_DFL)
                    signal.alarm(20)
                    try:
                        os._exit(index.add(["child"]).search("chlid")[0].sentence != "child")
                    finally:
                        os._exit(2)
                assert os.waitpid(child, 0)[1] == 0
        finally:
            done.set()

    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(keep_busy)
        fork()
        busy.result()


def test_a_query_on_a_small_index_starts_no_threads(lines, vectors, monkeypatch):
    index, asked = Index.build((lines * 7)[:10_000], vectors, threads=4), []
    for name in ("bm25", "dot_coded"):
        loop = getattr(_core, name)
        monkeypatch.setattr(_core, name, lambda *all, loop=loop: asked.append(all[-2]) or loop(*all))
    assert index.search("t1w1 c2") and asked == [1, 1]


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda index: pickle.loads(pickle.dumps(index))])
def test_copies_keep_the_tokenizer_of_the_vectors(clone):
    vectors = WordVectors(["cat", "kitten", "car"], [[4, 1], [4, 0], [0, 5]], tokenizer=str.split)
    index = Index.build(["car", "kitten"], SIF(vectors, components=0))
    twin = clone(index)
    assert twin.search("cat") == index.search("cat") != []
    assert (len(twin.add(["cat"])), len(index)) == (3, 2)


def test_an_unmapped_index_outlives_its_file(lines, folder):
    Index.build(lines[:300]).save("index")
    index = Index.load("index", mmap=False)
    expected = Index.build(lines[:300]).search(lines[0])
    Path("index").write_bytes(b"")
    assert index.search(lines[0]) == expected


def test_an_index_can_be_saved_over_its_own_file(folder):
    Index.build(["red", "green", "blue"]).save("index")
    Index.load("index").add(["pink"]).save("index")
    assert Index.load("index").search("pink")[0].row == 3


@pytest.mark.parametrize(
    ("queries", "message"),
    [
        ("red \ud83d", "surrogate pair at character 4"),
        (["red", "\ud83d"], "row 1.*surrogate"),
        ("a " * 50_001, "the most is 100,000"),
    ],
    ids=["half a pair", "half a pair in a list", "too long"],
)
def test_queries_that_are_refused(queries, message):
    with pytest.raises(ValueError, match=message):
        Index.build(["red"]).search(queries)


def test_a_document_with_half_a_surrogate_pair_is_named():
    with pytest.raises(ValueError, match=r"(row|document|item) 1.*surrogate"):
        Index.build(["red", "gr\ud83deen"])


def test_the_longest_queries_are_answered():
    index = Index.build(["red apple", "a"])
    assert index.search("red " + "a" + "\u0301\u0316" * 49_000)[0].row == 0
    assert index.search(" ".join(f"w{n}" for n in range(14_000)) + " apple")[0].row == 0
