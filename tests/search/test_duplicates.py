import itertools
import json
import string
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from support import run

from glovec import Index
from glovec._search import duplicates
from glovec._search.duplicates import find_duplicate_groups, find_duplicates, tuning

TEXT = "I was charged twice for the same payment at the shop last week"
REPORT = "The export fails each night since the last update, and the log of the server ends with"


def pairs(texts, threshold=0.9, threads=2):
    batches = [texts[start : start + 7] for start in range(0, len(texts), 7)]
    return {(first, second): score for first, second, score in find_duplicates(batches, threshold, threads)}


def groups(texts, threshold=0.9, threads=2):
    return find_duplicate_groups([texts], threshold, threads)


def score(first, second):
    return pairs([first, second], 0.01).get((0, 1), 0)


def sentences(rng, count, length=10):
    words = ["".join(rng.choice(list(string.ascii_lowercase), 6)) for _ in range(300)]
    return [" ".join(some) for some in rng.choice(words, (count, length))]


def with_typo(rng, text):
    at = rng.integers(len(text))
    return text[:at] + rng.choice(list(string.ascii_lowercase)) + text[at + 1 :]


@pytest.fixture(params=["all pairs", "MinHash"])
def either_way(request, monkeypatch):
    if request.param == "MinHash":
        monkeypatch.setattr(tuning, "MOST_GRAMS_READ", 0)


def naive_grams(text):
    """Each letter's gram, which doubles while two other letters have the same."""
    text, grams = f" {text} ", Counter()
    places = range(len(text))
    for size in (3, 6, 12, 24):
        found = {at: text[max(at - size // 2, 0) : at - size // 2 + size] for at in places}
        places = [at for at, gram in found.items() if list(found.values()).count(gram) > 2]
        grams.update(gram for at, gram in found.items() if at not in places)
    return grams


def test_scores_agree_with_a_naive_version(rng):
    texts = sentences(rng, 40, 8)
    texts += [with_typo(rng, text) for text in texts[:9]] + [f"{text} {text[:6]}" for text in texts[9:18]]
    grams = list(map(naive_grams, texts))
    everywhere = sum(grams, Counter())

    def weight(some):
        shares = [everywhere[gram] / (len(texts) + tuning.PRIOR_TEXTS) for gram in some.elements()]
        return -np.log(np.maximum(shares, tuning.RARE_SHARE)).sum()

    totals, expected = list(map(weight, grams)), {}
    for i, j in itertools.combinations(range(len(texts)), 2):
        if (value := (2 * weight(grams[i] & grams[j]) / (totals[i] + totals[j])) ** (2 / 3)) >= 0.7:
            expected[i, j] = value
    found = Index.build(texts).duplicates(0.7)
    assert found == sorted(found, key=lambda pair: (-pair[2], pair[:2]))
    assert len(found) == 18
    assert {(i, j): value for i, j, value in found} == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("with_vectors", [False, True])
def test_copies_are_found_without_known_words(lines, vectors, with_vectors):
    documents = [TEXT, "", "Where is my refund?", "?", TEXT.replace("payment", "paymnet"), f"{TEXT}!", " "]
    built = Index.build(lines[:30], vectors).add(documents) if with_vectors else Index.build(documents)
    first = len(built) - len(documents)
    found = [(i - first, j - first) for i, j, _ in built.duplicates() if i >= first]
    assert found == [(0, 5), (0, 4), (4, 5)]
    assert built.duplicates(1) == [(first, first + 5, 1.0)]
    assert built.duplicate_groups() == [[first, first + 4, first + 5]]
    assert built.duplicate_groups(1) == [[first, first + 5]]


@pytest.mark.parametrize(
    "reworded",
    [
        "Last week I was charged twice for the same payment at the shop",
        "I was charged twice for the same payment at a shop last week",
        "I got charged twice for the same payment at the shop last week",
        "Hi, I was charged twice for the same payment at the shop last week.",
    ],
)
def test_rewording_is_forgiven(reworded):
    assert 0.9 <= score(TEXT, reworded) < 1


@pytest.mark.parametrize(
    "endings",
    [
        ("error E4012", "error E4013"),
        ("error E-4012", "error F-4012"),
        ("error", "error E4012"),
        ("balance -50", "balance +50"),
        ("balance -50", "balance 50"),
        ("balance -$50", "balance $50"),
        ("$50", "€50"),
        ("1.5", "15"),
        (".5", "5"),
        ("version 2.1.4", "version 4.1.2"),
        ("from 5 to 10", "from 10 to 5"),
        ("was 😍", "was 🤮"),
        ("was :)", "was :("),
        ("C++", "C#"),
        ("a < b", "a > b"),
        ("余额50元", "余额-50元"),
        ("رقم ٤٠١٢", "رقم ٤٠١٣"),
    ],
)
def test_numbers_codes_and_symbols_keep_texts_apart(endings):
    assert 0.7 < score(*(f"{REPORT} {ending}" for ending in endings)) <= 0.8


@pytest.mark.parametrize(
    "texts",
    [
        ("👍", "👍"),
        ("❤️", "❤!"),
        ("???", " ???"),
        ("ＡＢＣ ｶﾒﾗ", "ABC カメラ"),
        ("oﬃce", "office"),
        ("café", "cafe\u0301"),
        ("今天天气很好，我们去公园", "今天天气很好我们去公园"),
        ("e-mail", "email"),
        ("the XR-200.", "The XR200"),
        ("pages 10-20", "pages 10\u201320"),
        ("don't", "don`t"),
        ("one\r\ntwo\0", "one two"),
    ],
)
def test_equal_spellings_score_one(texts):
    assert score(*texts) == 1


def test_texts_without_words_must_be_the_same():
    assert groups(["👍", "👎", "???", "!!!", "", " ", "👎"], 0.5) == [[1, 6]]
    assert (groups([""]), pairs(["", ""]), groups([])) == ([], {}, [])


@pytest.mark.parametrize("signatures", [1, 20])
def test_boilerplate_counts_for_little(rng, signatures):
    bodies, endings = sentences(rng, 300, 5), sentences(rng, signatures, 60)
    bodies += [bodies[0], with_typo(rng, bodies[20])]
    tickets = [
        f"Dear team, {body}. {endings[row % 300 % signatures]}" for row, body in enumerate(bodies[:301])
    ]
    tickets.append(f"Dear team, {bodies[301]}. {endings[0]}")
    assert groups(tickets) == groups(bodies) == [[0, 300], [20, 301]]


def test_a_text_with_many_near_copies_is_not_taken_for_boilerplate(rng, either_way):
    texts = [TEXT, *(with_typo(rng, TEXT) for _ in range(300))]
    (group,) = groups(texts + sentences(rng, 50))
    assert group[0] == 0 and len(group) > 295 and group[-1] <= 300


@pytest.mark.parametrize(("count", "length"), [(500, 100), (6, 20_000)])
def test_a_small_alphabet_makes_no_pairs(rng, count, length):
    reads = ["".join(read) for read in rng.choice(list("ACGT"), (count, length))]
    assert list(pairs([*reads, f"{reads[3][:50]}N{reads[3][51:]}"], 0.7)) == [(3, count)]


def test_many_copies_are_one_group_and_are_not_scored(monkeypatch):
    monkeypatch.setattr(duplicates, "gram_sets", None)
    assert groups(["Thanks, that worked!", "thanks that worked"] * 2500) == [list(range(5000))]


def test_a_chain_does_not_join_unlike_texts(rng, either_way):
    words = " ".join(sentences(rng, 1, 90)).split()
    texts = [" ".join(words[start : start + 30]) for start in range(60)]
    found, scores = groups(texts), pairs(texts, 0.5)
    assert len(found) > 2 and sum(map(len, found)) > 50
    assert all(scores[first, row] >= 0.9**4 for first, *others in found for row in others)


@pytest.mark.parametrize("threshold", [0.7, 0.9])
def test_minhash_finds_what_scoring_all_pairs_does(rng, monkeypatch, threshold):
    texts = [f"{text} {number % 3}" for number, text in enumerate(sentences(rng, 400))]
    texts += [with_typo(rng, with_typo(rng, text)) for text in texts]
    every = pairs(texts, threshold)
    monkeypatch.setattr(tuning, "MOST_GRAMS_READ", 0)
    found = pairs(texts, threshold)
    assert found.items() <= every.items() and len(found) >= 0.99 * len(every) > 250
    assert (pairs(texts, threshold, 1), groups(texts, threshold, 1)) == (found, groups(texts, threshold, 5))


@pytest.mark.parametrize("template", ["{}", f"{REPORT} {{}}"])
def test_work_and_memory_are_far_from_a_square(rng, monkeypatch, template):
    texts, scored, matching = list(map(template.format, sentences(rng, 4000, 5))), [], duplicates._matching
    monkeypatch.setattr(
        duplicates, "_matching", lambda *given: scored.append(len(given[1])) or matching(*given)
    )
    tracemalloc.start()
    try:
        assert groups(texts) == []
        assert tracemalloc.get_traced_memory()[1] < 3 * 4000**2  # a square of float32 takes 4 bytes a pair
    finally:
        tracemalloc.stop()
    assert sum(scored) < 4000**2 / 200


def test_more_pairs_than_memory_holds_are_refused(monkeypatch):
    monkeypatch.setattr(duplicates, "available_memory", lambda: 100_000)
    for texts in (["the same"] * 100, [TEXT, TEXT[:-1]] * 20):
        with pytest.raises(ValueError, match=r"duplicate_groups.*raise threshold"):
            Index.build(texts).duplicates()


def test_the_command_lists_groups(folder):
    Index.build(["a\tb", "other", "A b", "👍", "👍"], ids=["x", "y", "z\n", 7, 8]).save("index")
    shown = run("duplicates", "index", "--groups").stdout.decode().splitlines()
    assert shown == ["1\tkeep\tx\ta\\tb", "1\tcopy\tz\\n\tA b", "2\tkeep\t7\t👍", "2\tcopy\t8\t👍"]
    first, _ = map(json.loads, run("duplicates", "index", "--groups", "--json").stdout.splitlines())
    assert first == {"rows": [0, 2], "ids": ["x", "z\n"], "sentences": ["a\tb", "A b"]}
    assert b"at most 1" in run("duplicates", "index", "--groups", "--threshold", 2, status=1).stderr
