"""Floors on real text: the paragraphs of Python's own documentation.

Its wording changes a little with each release, so each floor lies well between what the index scores and what
it scores without the feature that the test names.
"""

import random
import re
from pydoc_data.topics import topics

import numpy as np
import pytest

from glovec import Index

SUBJECTS = ["class", "function", "object", "statement", "exception", "method", "string", "module", "value"]
STRANGERS = [
    "best pizza recipe",
    "how do I lose weight quickly",
    "cheap flights to Lisbon in March",
    "who won the football league",
    "is coffee bad for the heart",
    "helm",
]


@pytest.fixture(scope="module")
def paragraphs():
    every = (" ".join(part.split()) for name in sorted(topics) for part in re.split(r"\n\s*\n", topics[name]))
    return [text for text in dict.fromkeys(every) if text.count(" ") >= 19]


@pytest.fixture(scope="module")
def index(paragraphs):
    return Index.build(paragraphs)


@pytest.fixture(scope="module")
def asked(paragraphs):
    """For some rows, four of the paragraph's long words."""
    rng = random.Random(0)
    words = ((row, sorted(set(re.findall("[a-z]{6,}", text)))) for row, text in enumerate(paragraphs))
    return {row: rng.sample(long, 4) for row, long in words if len(long) >= 4 and not row % 4}


def test_typos_are_mended(index, asked):
    def share_found(change):
        found = index.search([" ".join(map(change, words)) for words in asked.values()], topn=3)
        return np.mean([row in [match.row for match in some] for row, some in zip(asked, found, strict=True)])

    clean, swapped = share_found(str), share_found(lambda word: word[0] + word[2] + word[1] + word[3:])
    assert clean > 0.9
    assert swapped > clean - 0.05


def test_subwords_bring_a_word_near_its_plural(index):
    vectors = index.model.vectors_
    singulars = [word for word in vectors.index_to_key if len(word) > 3 and f"{word}s" in vectors]
    assert np.mean([f"{word}s" in dict(vectors.most_similar(word)) for word in singulars]) > 0.7


def test_the_collections_own_subjects_keep_their_weight_beside_a_rare_word(index, paragraphs):
    """At SIF's usual `a` they would count for almost nothing."""
    pairs = [
        (subject, rare) for subject in SUBJECTS for rare in index.model.vectors_.index_to_key[300:900:12]
    ]
    cosines = index.model.transform([" ".join(pair) for pair in pairs]) @ index.vectors().T
    nearest = zip(pairs, np.argsort(-cosines)[:, :10], strict=True)
    assert (
        np.mean([[subject in paragraphs[row].lower() for row in rows] for (subject, _), rows in nearest])
        > 0.42
    )


def test_confidence_tells_its_own_queries_from_strangers(index, asked):
    own = index.search([" ".join(words) for words in asked.values()], topn=1, min_confidence=0.5)
    assert np.mean(list(map(bool, own))) > 0.9
    assert not any(index.search(STRANGERS, min_confidence=0.5))
    assert index.search("genrator")[0].confidence > index.search("helm")[0].confidence
