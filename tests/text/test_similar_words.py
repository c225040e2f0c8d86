import functools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glovec._text.similar_words import SimilarWords

WORDS = st.text("abcéя𐐨", max_size=9)


@functools.cache
def naive_edits(a, b):
    if not a or not b:
        return len(a + b)
    ways = [naive_edits(a[1:], b) + 1, naive_edits(a, b[1:]) + 1, naive_edits(a[1:], b[1:]) + (a[0] != b[0])]
    if len(a) > 1 and a[:2] == b[1::-1]:
        ways.append(naive_edits(a[2:], b[2:]) + 1)
    return min(ways)


def as_dict(found):
    assert len(set(found[0].tolist())) == len(found[0])
    return dict(zip(*(part.tolist() for part in found), strict=True))


@given(st.lists(WORDS, max_size=30), WORDS, st.integers(0, 2))
def test_near_words(words, word, most):
    for i in range(len(word) + 1):
        words += [
            word[:i] + new + word[i + n :] for new in ("", "b", word[i : i + 2][::-1]) for n in range(3)
        ]
    expected = {id for id, other in enumerate(words) if naive_edits(word, other) <= most}
    assert as_dict(SimilarWords.of(words).near(word, most)).keys() == expected


def test_a_stray_letter_is_less_likely_than_a_gap_or_a_swap():
    words = {"ablet": 1, "abel": 1, "abble": 2, "axle": 0.1, "ale": 0.1, "able": 1.4}
    assert as_dict(SimilarWords.of(list(words)).near("able")) == pytest.approx(
        dict(enumerate(words.values()))
    )


@given(st.lists(WORDS, max_size=30), WORDS, st.integers(3, 5))
def test_forms(endings, word, shortest):
    words, expected = [word, *(word[: len(end) % 7] + end for end in endings)], {}
    for id, other in enumerate(words):
        shared = max(size for size in range(len(word) + 1) if other.startswith(word[:size]))
        if other == word or shared >= max(shortest, len(word) - 5, len(other) - 5):
            expected[id] = shared
    assert as_dict(SimilarWords.of(words).forms(word, shortest)) == expected


def test_a_crowded_stem_hides_no_closer_form():
    similar = SimilarWords.of([*(f"part{n}" for n in range(100)), "parted"])
    assert as_dict(similar.forms("partee", 4, most=2)) == {0: 4, 1: 4, 100: 5}


def test_only_the_first_of_a_crowd_are_compared():
    similar = SimilarWords.of([f"serial{n}" for n in range(10)], most_compared=3)
    assert similar.near("serialx")[0].tolist() == similar.forms("serialx", 3)[0].tolist() == [0, 1, 2]


def test_very_long_words_are_like_no_other():
    similar = SimilarWords.of(["a" * 70, "a" * 62])
    for size, expected in ((69, []), (62, [1]), (61, [1])):
        for ids, _ in (similar.near("a" * size), similar.near("a" * size, 2), similar.forms("a" * size, 3)):
            assert ids.tolist() == expected
