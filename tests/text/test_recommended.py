"""GloVe.recommended, its tokenizer "auto", and the warnings that lead to it."""

import sys
from pathlib import Path

import numpy as np
import pytest
from support import run

from glovec import SIF, Documents, GloVe, GlovecWarning, Vocabulary, load_vectors
from glovec._text import inspection, tokenizers

ENGLISH = ["The cat sat down, and the dog sat down too.", "The dog saw the cat."] * 9
CHINESE = ["北京的天气很好。", "我们喜欢北京。", "他们喜欢天气。"] * 9


@pytest.fixture
def any_size(monkeypatch):
    monkeypatch.setattr(inspection, "FEWEST_TOKENS", 0)


def built(corpus, tokenizer="auto", **settings):
    vocabulary = Vocabulary.build(corpus, min_count=1, tokenizer=tokenizer, **settings)
    return vocabulary.tokenizer, vocabulary.words, vocabulary.counts.tolist()


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (ENGLISH, "words"),
        ([*ENGLISH, CHINESE[0]], "words"),
        (["북경 날씨가 좋습니다"] * 9, "words"),
        (["北京 的 天气 很 好 。"] * 9, "words"),
        (CHINESE, "unicode"),
        (ENGLISH + CHINESE, "unicode"),
        (["ฉันชอบกินข้าวผัด"] * 9, "unicode"),
        (ENGLISH * 20 + CHINESE * 50, "unicode"),
    ],
)
def test_auto_chooses_alike_from_any_source_and_budget(folder, texts, expected):
    paths = [Path("a.txt"), Path("b.txt")]
    for path, some in zip(paths, (texts[:2], texts[2:]), strict=True):
        path.write_text("\n".join(some), "utf-8")
    assert inspection.auto_tokenizer(texts) == expected
    for memory in (None, 200_000):
        table = Documents([{"text": text} for text in texts], column="text")
        for corpus in (texts, iter(texts), paths, iter(paths), table):
            assert built(corpus, memory=memory) == built(texts, expected)


def test_unspaced_text_after_the_start_is_warned_of():
    with pytest.warns(GlovecWarning, match="of the corpus has no spaces"):
        assert built(iter(ENGLISH * 200 + CHINESE * 200))[0] == "words"


def test_only_unspaced_text_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    tokenizers.named_segmenter.cache_clear()
    assert built(ENGLISH)[0] == "words"
    with pytest.raises(ModuleNotFoundError, match=r"no spaces between.*'icu' extra"):
        built(CHINESE)


@pytest.mark.parametrize(("texts", "name"), [(ENGLISH, "words"), (CHINESE, "unicode")])
@pytest.mark.parametrize("source", [Path, lambda name: iter(Path(name).read_text("utf-8").split("\n"))])
def test_the_choice_is_recorded_and_resumed(folder, any_size, texts, name, source):
    Path("corpus.txt").write_text("\n".join(texts), "utf-8")
    model = GloVe.recommended(dim=4, epochs=2)
    model.fit(source("corpus.txt"), checkpoint="run", callback=lambda *_: True)
    model.fit(source("corpus.txt"), checkpoint="run")
    assert (model.tokenizer, model.vectors_.tokenizer) == ("auto", name)
    assert GloVe.load("run").vectors_.tokenizer == name
    plain = GloVe(dim=4, epochs=2, objective="contrastive", subwords=True, tokenizer=name).fit(texts)
    np.testing.assert_array_equal(model.vectors_.vectors, plain.vectors_.vectors)
    if name == "words":
        SIF(model.vectors_, components=0).export_model2vec("exported")


def test_the_flag_on_a_pipe_with_overrides(folder, any_size):
    text = "\n".join(CHINESE).encode()
    run("train", "-", "-o", "v.safetensors", "--recommended", "--no-subwords", "--dim", "4", stdin=text)
    vectors, expected = load_vectors("v.safetensors"), GloVe.recommended(dim=4, subwords=False).fit(CHINESE)
    assert (vectors.tokenizer, vectors.has_subwords) == ("unicode", False)
    np.testing.assert_array_equal(vectors.vectors, expected.vectors_.vectors)


def test_raw_prose_is_pointed_to_it():
    with pytest.warns(GlovecWarning, match=r"GloVe\.recommended\(\) \(--recommended\)"):
        built(ENGLISH, "whitespace")


def test_a_small_corpus_is_warned_of(folder):
    with pytest.warns(GlovecWarning, match="too small to trust: it has 135 tokens"):
        vectors = GloVe.recommended(dim=4).fit(ENGLISH).vectors_
    GloVe.recommended(dim=4).fit(ENGLISH, init=vectors)
    GloVe.recommended(dim=4, epochs=1).fit(ENGLISH * 800)
    for flag in ("--recommended", "--tokenizer=words"):
        told = run("train", "-", "-o", "v.txt", flag, stdin="\n".join(ENGLISH).encode()).stderr
        assert told.count(b"too small to trust") == 1
