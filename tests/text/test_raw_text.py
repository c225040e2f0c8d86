"""The "raw" tokenizer, and how None and "auto" choose one for a corpus."""

import collections
import gzip
import re
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker
from support import cells_of

from glovec import Cooccurrence, Documents, FormatError, Vocabulary
from glovec._text import inspection, segmenter_pool
from glovec._text.phrases import sentence_ends
from glovec._text.tokenizers import tokens_of

ENGLISH = ["The cat sat down, and the dog sat down too.", "The dog saw the cat."] * 9
CHINESE = ["北京的天气很好。", "我们喜欢北京。", "他们喜欢天气。"] * 9
TOKENISED = ["the cat sat down and the dog sat down too"] * 9
PIECES = [
    *"aZ9_ .!?。！)\"'…\n\xa0é\u0301\u200d\ufe0f😍🏽🇩北京ー",
    "St",
    "Dr.",
    "天气",
    "ข้าว",
    "sixteen ASCII bytes,",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


def built(corpus, tokenizer=None, **settings):
    vocabulary = Vocabulary.build(corpus, min_count=1, tokenizer=tokenizer, **settings)
    return vocabulary.tokenizer, dict(zip(vocabulary.words, vocabulary.counts.tolist(), strict=True))


@pytest.fixture
def no_icu(monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don't pay 3.5 for the Café.", "don t pay 3.5 for the café"),
        ("约1,650.25元, v2.1.4 .5 5. 1..2", "约 1,650.25 元 v2.1.4 5 5 1 2"),
        ("我们喜欢iPhone手机。OK", "我们 喜欢 iphone 手机 ok"),
        ("ฉันชอบกินข้าว, 북경 날씨가", "ฉัน ชอบ กิน ข้าว 북경 날씨가"),
        ("my card😍😡now ❤\ufe0f © → €", "my card 😍 😡 now ❤"),
        ("👍🏽👍 🇩🇪🇫🇷 👩\u200d❤\ufe0f\u200d👨", "👍🏽 👍 🇩🇪 🇫🇷 👩\u200d❤\u200d👨"),
        ("テレヒ\u3099を", "テレビ を"),
    ],
)
def test_the_rule(text, tokens):
    assert tokens_of(text, "raw") == tokens.split()
    assert built([text], "raw")[1] == collections.Counter(tokens.split())


def test_a_long_line_without_spaces():
    assert built(["北京的天气。" * 10_000], "raw")[1] == dict.fromkeys(["北京", "的", "天气"], 10_000)


@given(TEXTS)
def test_a_corpus_is_cut_as_one_text_is(text):
    assert built([text + " a"], "raw")[1] == collections.Counter(tokens_of(text + " a", "raw"))


@given(st.text("aZ19., \t-", max_size=80))
def test_ascii_is_cut_as_a_regular_expression_cuts_it(text):
    assert tokens_of(text, "raw") == re.findall(r"(?:[a-z0-9]|(?<=\d)[.,](?=\d))+", text.lower())


@given(TEXTS)
def test_the_core_and_the_regular_expression_find_the_same_sentence_ends(text):
    assert sentence_ends.mark_ends(text) == re.sub(sentence_ends.END, f"\\g<0> {sentence_ends.MARK} ", text)


@pytest.mark.parametrize(
    ("texts", "by_default", "by_auto"),
    [
        (ENGLISH, "raw", "raw"),
        (["how do i top up?", "my card is lost"], "raw", "raw"),
        (["my card😍", "my card is lost"], "raw", "raw"),
        (["मुझे चाय पसंद है। तुम्हें क्या पसंद है?"], "raw", "raw"),
        (TOKENISED, "whitespace", "raw"),
        (["Mr. Smith , of Acme Inc. , said : no ."] * 9, "whitespace", "raw"),
        (["mr. smith of acme inc. left the u.s. in N"] * 9, "whitespace", "raw"),
        (["Paris London New_York", "SKU-1 SKU-2 3.5 a:b"], "whitespace", "raw"),
        (["北京 的 天气 很 好 。", "中华人民共和国 的 首都 是 北京"] * 9, "whitespace", "words"),
        (CHINESE, "raw", "raw"),
        (["我爱你", "下雨了"], "raw", "raw"),
        (["ฉันชอบกินข้าวผัด"] * 9, "raw", "raw"),
        (TOKENISED * 20 + CHINESE * 20, "raw", "raw"),
        (TOKENISED * 20 + CHINESE[:1], "whitespace", "raw"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_choice_is_alike_from_any_source_and_budget(folder, texts, by_default, by_auto, newline):
    paths = [Path("a.txt"), Path("b.txt")]
    for path, some in zip(paths, (texts[:2], texts[2:]), strict=True):
        path.write_text("\n".join(some), "utf-8", newline=newline)
    assert inspection.auto_tokenizer(texts) == by_auto
    for asked, chosen, memory in ((None, by_default, None), ("auto", by_auto, 200_000)):
        table = Documents([{"text": text} for text in texts], column="text")
        for corpus in (texts, iter(texts), paths, iter(paths), table):
            assert built(corpus, asked, memory=memory) == built(texts, chosen)


def test_lists_of_tokens_are_never_cut():
    lists = [["Well,", "Sir.", "北京的天气很好"]]
    assert built(lists) == ("whitespace", dict.fromkeys(lists[0], 1))
    assert built(lists, "auto")[1] == built(lists, "raw")[1] == dict.fromkeys(lists[0], 1)


@pytest.mark.parametrize("threads", [1, 2])
def test_chinese_long_after_the_start_is_segmented(folder, monkeypatch, threads):
    monkeypatch.setattr(segmenter_pool, "BATCH_SIZE", 5000)
    texts = TOKENISED * 800 + CHINESE * 200
    Path("corpus.txt").write_text("\n".join(texts), "utf-8")
    expected = collections.Counter(" ".join(TOKENISED * 800).split())
    expected.update(word for text in CHINESE for word in list(WordBreaker(text[:-1], "root")) * 200)
    Path("corpus.txt.gz").write_bytes(gzip.compress(Path("corpus.txt").read_bytes()))
    for corpus in (texts, "corpus.txt", "corpus.txt.gz"):
        assert built(corpus, threads=threads) == ("raw", expected)
    assert built(iter(texts), "auto", threads=threads) == ("raw", expected)
    with pytest.raises(ValueError, match=r"\d\d% of the corpus has no spaces.*tokenizer='raw'"):
        built(iter(texts))  # which can be neither sampled all through nor read again


def test_a_users_own_choice_is_obeyed_unless_it_cannot_be_meant():
    assert built(ENGLISH, "whitespace")[1]["down,"] == built(CHINESE, "whitespace")[1][CHINESE[0]] == 9
    with pytest.raises(ValueError, match="tokenizer='raw'"):
        built(CHINESE, "words")


def test_only_a_corpus_that_needs_icu_is_refused_without_it(no_icu):
    assert built([*ENGLISH, "I love 中华人民共和国."])[1]["中华人民共和国"] == 1
    assert built(["北京 的 天气"] * 50, "auto")[1]["北京"] == 50
    for corpus, tokenizer in ((CHINESE, None), (CHINESE, "raw"), (iter(ENGLISH * 300 + CHINESE * 99), None)):
        with pytest.raises(ModuleNotFoundError, match=r"no spaces between.*'icu' extra"):
            built(corpus, tokenizer)


def test_sampling_leaves_faults_to_the_pass_that_knows_their_line(folder):
    Path("corpus.txt").write_bytes(b"a b c\n" * 999 + b"caf\xe9\n")
    with pytest.raises(FormatError, match=r"corpus.txt, line 1000:"):
        built("corpus.txt")


@pytest.mark.parametrize("tokenizer", [None, "whitespace"])
def test_a_vocabulary_from_vocab_txt_counts_as_the_one_that_was_saved(folder, tokenizer):
    texts = [f"{text} 3.5" for text in ENGLISH]
    vocabulary = Vocabulary.build(texts, tokenizer=tokenizer)
    vocabulary.save("vocab.txt")
    counts = Cooccurrence.count(texts, Vocabulary.load("vocab.txt"))
    assert cells_of(counts) == cells_of(Cooccurrence.count(texts, vocabulary))
    assert counts.vocabulary.tokenizer == (tokenizer or "raw")
