"""Which of the vectors' words stand for raw text."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glovec import SIF, GloVe, WordVectors

TREEBANK = ". , wo won t does doesn n't 's s it u.s. u e e-mail mail based ca can should 've l' homme"


def mean_of(words, trained_with=None, **keywords):
    rows = np.random.default_rng(0).normal(size=(len(words), 9))
    return SIF(WordVectors(words, rows, tokenizer=trained_with), weighting="mean", components=0, **keywords)


def read(sif, text):
    """Also checks the short way for one sentence against a batch."""
    np.testing.assert_array_equal(sif.transform(text)[0], sif.transform([text, text])[1])
    return [word for word, _ in sif.explain(text)]


@pytest.mark.parametrize(
    ("known", "text", "words"),
    [
        ("we We in Paris Berlin", "We in Paris. (Berlin)/Paris", "We in Paris Berlin Paris"),
        ("Turkey turkey turkey.", "Turkey. TURKEY. turkey,", "Turkey turkey. turkey"),
        (TREEBANK, "won't doesn’t U.S., e-mail.", "wo n't does n't u.s. e-mail"),
        (TREEBANK, "“CAN'T” shouldn't've It’s", "ca n't should n't 've it 's"),
        (TREEBANK, "U.S.-based e\u2011mail's , l'homme", "u.s. based e-mail 's , l' homme"),
        ("won t n't", "won't", "won t"),
        ("it S s 's", "IT'S xyzzy’s", "it 's 's"),
        ("it it' 's", "it's it'", "it 's it'"),
        ("don't don t c c++ 3.5 3 5", "don’t c++, 3.5. ($3.5)", "don't c++ 3.5 3.5"),
        ("C c++ c# .net net", "C++, C++/C# C. (.NET)", "c++ c++ c# C .net"),
        ("U S u.s.", "U.S.", "u.s."),
        ("O'Brien o'brien", "O’Brien,", "O'Brien"),
        ("don’t", "Don't don’t.", "don’t don’t"),
        ("covid 19 -19", "covid-19 -19.", "covid 19 -19"),
        ("a b", "a\xa0b a,,,,,,,b,a,b,a,b,a,b", "a b a b a b a b a b"),
        ("❤ tea", "❤\ufe0f tea\u200f", "❤ tea"),
        ("soup 😍 !", "Soup😍 😍😍! (soup🤮soup)", "soup 😍 😍 😍 soup soup"),
        ("👍 👍🏽 👩 👩\u200d💻 i❤u", "👍🏽👍🏿👩\u200d💻👩 I❤U", "👍🏽 👍 👩\u200d💻 👩 i❤u"),
    ],
)
def test_auto_finds_the_longest_known_form(known, text, words):
    sif = mean_of(known.split())
    assert read(sif, text) == words.split()
    assert [word for word, _ in sif.explain(text.split(" "))] == words.split()


@pytest.mark.parametrize("tokenizer", ["auto", "words"])
@pytest.mark.parametrize(
    ("text", "word", "old_words"),
    [
        ("Caf\xe9.", "caf\xe9", "cafe\u0301"),
        ("Cafe\u0301", "caf\xe9", "cafe\u0301"),
        ("İzmir", "izmir", "i\u0307zmir"),
        ("می\u200cروم", "می\u200cروم", "می روم"),
        ("ශ්\u200dරී", "ශ්\u200dරී", "ශ් රී"),
        ("Co\xadoperate!", "cooperate", "co operate"),
        ("葛\U000e0100", "葛", "葛\U000e0100"),
    ],
)
def test_equal_words_are_found_in_new_and_in_released_vectors(text, word, old_words, tokenizer):
    """The `old_words` are what the first release's "words" made of such text."""
    for words in ([word], old_words.split()):
        assert read(mean_of(["x", *words], "words", tokenizer=tokenizer), f"x {text}") == ["x", *words]


def test_a_word_that_is_known_as_written_keeps_its_row():
    words = ["caf\xe9", "cafe\u0301", "don't", "don’t", "th\xe9"]
    assert read(mean_of(words), " ".join(words[:4]) + " the\u0301") == words
    assert read(mean_of(words, tokenizer="whitespace"), "the\u0301 th\xe9") == ["th\xe9"]


@given(st.lists(st.text("aAn't.’+- \xad\u200c\u0301İȺ\n", max_size=30), min_size=1))
def test_any_text_reads_alike_alone_and_among_others(texts):
    reader = SPELLING._model.word_finder
    batch = reader.read(texts * 100, 2)
    words = [*SPELLING.vectors.index_to_key, *batch.spelt_words]
    for place, text in enumerate(texts, batch.size - len(texts)):
        ids = batch.ids[batch.bounds[place] : batch.bounds[place + 1]]
        assert [words[id] for id in ids] == [word for word, _ in SPELLING.explain(text)]


SPELLING = mean_of(["a", "aa", "aaa", "ana", "an", "n't", "a.", "a+", "'t", "ii", "iii"])
SPELLING.vectors = SPELLING.vectors.with_subwords()


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize("weighting", ["sif", "tfidf"])
def test_subwords_answer_for_unknown_words(folder, vectors, lines, weighting, whiten):
    vectors = vectors.with_subwords()
    tokens = [[*line.split()[:5], f"t{i % 4}w1x{i % 7}"] for i, line in enumerate(lines[:200])]
    tokens[0] = tokens[0] * 60  # longer than one float32 sum
    sif = SIF(vectors, weighting=weighting, whiten=whiten)
    rows = sif.fit_transform(" ".join(sentence) + " ζζζ." for sentence in tokens)
    weights = dict(zip(vectors, sif.weights_, strict=True))
    greatest = max(weights.values())
    means = np.array(
        [np.mean([weights.get(t, greatest) * vectors[t] for t in one], axis=0) for one in tokens]
    )
    top = np.linalg.svd(means, full_matrices=False)[2][0]
    assert abs(sif.components_[0] @ top) == pytest.approx(1)
    if whiten:
        np.testing.assert_allclose(rows.mean(axis=0), 0, atol=1e-3)
    else:
        np.testing.assert_allclose(rows, means - np.outer(means @ top, top), atol=1e-5)
    assert sif.explain("ζζζ (t1w1x1)") == [("t1w1x1", greatest)]
    sif.save("sif.safetensors")
    for model in (SIF.load("sif.safetensors"), pickle.loads(pickle.dumps(sif))):
        np.testing.assert_allclose(model.transform([tokens[3], " ".join(tokens[4])]), rows[3:5], atol=1e-6)
        np.testing.assert_allclose(model.transform(" ".join(tokens[5])), rows[5:6], atol=1e-6)


@pytest.mark.parametrize("subwords", [False, True])
def test_phrases_are_found_in_raw_text(subwords):
    corpus = ["we like hong kong and new york city", "the new king likes a long song in york"] * 5
    phrases = ["hong kong", "new york", "new york city"]
    words = [
        *{word for line in corpus for word in line.split()} - {"kong"},
        *(p.replace(" ", "_") for p in phrases),
    ]
    sif = mean_of(sorted(words))
    sif.vectors = WordVectors(sorted(words), sif.vectors.vectors, phrases=phrases)
    if subwords:
        sif.vectors = sif.vectors.with_subwords()
    assert read(sif, "Hong Kong, New York City; new York.") == ["hong_kong", "new_york_city", "new_york"]
    assert read(sif, "new ζζζ york kong") == ["new", "york", "kong"][: 2 + subwords]
    np.testing.assert_array_equal(sif.transform(["new", ["york"]]), sif.vectors[["new", "york"]])


def test_learnt_phrases_reach_sentences(lines):
    corpus = [f"{line} Hong Kong {line}" if i % 99 == 0 else line for i, line in enumerate(lines)]
    sif = SIF(GloVe(dim=4, epochs=1, tokenizer="words", phrases=True)).fit(corpus)
    assert read(sif, "c0 (Hong Kong)") == ["c0", "hong_kong"]


@pytest.mark.parametrize("tokenizer", ["auto", "words", "whitespace", "unicode"])
def test_half_a_surrogate_pair_is_named(tokenizer):
    sif = mean_of(["a"], tokenizer=tokenizer)
    for sentences, row in (("a \ud83d", 0), (["a", "a \ud83d"], 1), (["a", ["\ud83d"]], 1)):
        with pytest.raises(ValueError, match=f"row {row}.*half of a surrogate pair"):
            sif.transform(sentences)
