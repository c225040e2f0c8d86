"""Segmenters in processes of their own give the tokens that they give here."""

import subprocess
import sys
from pathlib import Path

import jieba
import numpy as np
import pytest
from support import python

from glovec import SIF, GloVe, Vocabulary, WordVectors, load_vectors
from glovec._runtime import machine
from glovec._text import segmenter_pool, segmenters, tokenizers

SAYINGS = ["北京的天气很好。", "我们喜欢 ＧＬＯＶＥ 向量！", "", "Don’t 他们喜欢\n天气", ["已经", "分好 了"]]
DOCUMENTS = [SAYINGS[i] for i in np.random.default_rng(0).choice(5, 300, p=[0.3, 0.3, 0.1, 0.28, 0.02])]


@pytest.fixture
def started(monkeypatch):
    """The processes that were started."""
    processes, start = [], subprocess.Popen.__init__

    def noted(process, *arguments, **keywords):
        start(process, *arguments, **keywords)
        processes.append(process)

    monkeypatch.setattr(subprocess.Popen, "__init__", noted)
    monkeypatch.setattr(segmenter_pool, "BATCH_SIZE", 100)
    monkeypatch.setattr(machine, "_threads_work", True)  # or a core without threads would start none
    return processes


@pytest.fixture
def undo_changes():
    """Gives jieba its own dictionary again, when it is called or the test ends."""
    pytest.importorskip("distributed")
    from glovec._cluster.segmenters import jieba_state, set_jieba_state

    jieba.initialize()
    undo = set_jieba_state(jieba_state())
    yield undo
    undo()


def test_a_saved_file_holds_the_words_that_were_added_to_jieba(folder, undo_changes):
    text = "我想用花呗分期买北京的手机"
    jieba.add_word("花呗分期")
    jieba.del_word("北京")
    tokens = jieba.lcut(text)
    assert "花呗分期" in tokens and "北京" not in tokens
    GloVe(dim=4, min_count=1, tokenizer="jieba").fit([text]).vectors_.save("vectors.safetensors")
    undo_changes()
    assert jieba.lcut(text) != tokens
    sif = SIF(load_vectors("vectors.safetensors"), components=0).fit([text])
    assert [word for word, _ in sif.explain(text)] == tokens


def check_tokens(name):
    segment = tokenizers.segmenter_of(name)
    packed = b"".join(segmenter_pool.segment_all(DOCUMENTS, name, 2))
    found = [[token.decode() for token in one.split(b"\xff")[:-1]] for one in packed.split(b"\xfe")[:-1]]
    assert found == [segment(one) if isinstance(one, str) else one for one in DOCUMENTS]
    return found


@pytest.mark.parametrize("name", ["unicode", "jieba"])
def test_processes_do_the_work_with_the_users_dictionary(monkeypatch, started, undo_changes, name):
    cut_here = []
    original = segmenter_pool._cut_here
    monkeypatch.setattr(segmenter_pool, "_cut_here", lambda *a: cut_here.append(a[1][0]) or original(*a))
    jieba.add_word("天气很好", 10**6)
    assert any("天气很好" in tokens for tokens in check_tokens(name)) == (name == "jieba")
    assert sum(isinstance(first, str) for first in cut_here) == 1  # the probe
    assert len(started) == 2 and all(process.returncode is not None for process in started)


@pytest.mark.parametrize(
    "program",
    [
        "raise SystemExit",
        "import os, pickle, sys; os.write(1, pickle.dumps(b'other')); sys.stdin.buffer.read()",
    ],
)
def test_a_process_that_fails_or_cuts_otherwise_changes_nothing(folder, monkeypatch, started, program):
    Path("program.py").write_text(program)
    monkeypatch.setattr(segmenters, "__file__", "program.py")
    check_tokens("unicode")
    assert started


def test_none_starts_for_little_text_a_small_budget_or_a_frozen_program(monkeypatch, started):
    Vocabulary.build(SAYINGS, min_count=1, tokenizer="unicode", threads=2)
    Vocabulary.build(DOCUMENTS, tokenizer="unicode", threads=2, memory="50MB")
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    check_tokens("unicode")
    assert not started


def test_an_error_in_the_corpus_ends_them(started):
    def corpus():
        yield from DOCUMENTS * 20
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Vocabulary.build(corpus(), tokenizer="unicode", threads=2)
    assert started and all(process.returncode is not None for process in started)


def test_sentences_too(started):
    vectors = WordVectors(
        ["北京", "天气", "喜欢", "的", "很好", "他们", "我们"], np.eye(7), tokenizer="unicode"
    )
    texts = [one for one in DOCUMENTS if isinstance(one, str)]
    alone, shared = (SIF(vectors, components=0, threads=threads).transform(texts) for threads in (1, 2))
    np.testing.assert_array_equal(shared, alone)
    assert started and alone.any()


def test_a_thread_that_outlives_the_main_one_can_use_the_processes():
    shown = python(
        """if True:
        import threading
        from glovec._text import segmenter_pool
        segmenter_pool.BATCH_SIZE = 10
        def cut():
            threading.main_thread().join()
            print(b"".join(segmenter_pool.segment_all(["ice and steam"] * 50, "unicode", 2)).count(b"ice"))
        threading.Thread(target=cut).start()
        """
    )
    assert shown.split() == ["50"]
