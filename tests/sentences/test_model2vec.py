from pathlib import Path

import numpy as np
import pytest
from model2vec import StaticModel

from glovec import SIF, WordVectors

PLAIN = "the we live in paris new york city won t it s u e mail caf\xe9 izmir οδος 3 5 c"
TEXTS = [
    "We live in Paris.",
    "the (New York) city, New  York City; the xyzzy",
    "It’s the U.S., won't it? E-mail: c++ , 3.5.",
    "The cafe\u0301 in İzmir, ΟΔΟΣ li\xadve",
    "the live " * 400 + "paris " * 400,
    "In the new. York City is new! York",
    "We 😍😍 live👍🏽 in🤮 Paris",
    "xyzzy",
    "",
]


def exported(sif):
    sif.export_model2vec(Path("out", "model"))
    return StaticModel.from_pretrained(Path("out", "model"))


@pytest.mark.parametrize("tokenizer", ["auto", "words", "whitespace"])
@pytest.mark.parametrize(
    ("more", "phrases"),
    [
        ("", []),
        ("We Paris New City 😍 👍 👍🏽", []),
        ("wo n't 's u.s. e-mail c++ 3.5 , . [UNK]", []),
        ("won't it's n't", []),
        ("new_york new_york_city", ["new york", "new york city"]),
    ],
)
@pytest.mark.filterwarnings("ignore:only .* tokens have a vector")
def test_model2vec_reads_text_as_we_do(folder, rng, more, phrases, tokenizer):
    words = [*PLAIN.split(), *more.split()]
    vectors = WordVectors(words, rng.normal(size=(len(words), 8)), phrases=phrases)
    sif = SIF(vectors, a=0.1, components=0, tokenizer=tokenizer)
    np.testing.assert_allclose(exported(sif).encode(TEXTS), sif.transform(TEXTS), atol=1e-5)


@pytest.mark.parametrize("settings", [{}, {"weighting": "usif"}, {"weighting": "tfidf", "whiten": True}])
def test_what_was_fitted_carries_over(folder, vectors, lines, settings):
    sif = SIF(vectors, **settings).fit(lines)
    np.testing.assert_allclose(exported(sif).encode(lines[:50]), sif.transform(lines[:50]), atol=1e-4)


@pytest.mark.parametrize("trained_with", ["jieba", "unicode", str.split])
def test_segmenters_are_refused(folder, trained_with):
    sif = SIF(WordVectors(["a"], [[1, 2]], tokenizer=trained_with), components=0)
    with pytest.raises(ValueError, match="tokenizer='whitespace'"):
        sif.export_model2vec("model")
    assert not Path("model").exists()
