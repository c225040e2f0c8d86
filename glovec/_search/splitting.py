"""Splits text of any language into terms, with no dictionary."""

import operator
import re

import numpy as np

from glovec import _core
from glovec._text.spelling import Level, compose_utf8, letters, normalize, words_in
from glovec._types import Array

# Thai, Lao, Myanmar, Khmer, kana, ideographs and Hangul: scripts in which spaces do not end each word.
UNSPACED = re.compile(
    "[\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u309f\u30a1-\u30fa"
    "\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af]+"
)


def _characters_and_pairs(run: re.Match[str]) -> str:
    text = run[0]
    terms = [""] * (2 * len(text) + 1)
    terms[1::2], terms[2:-1:2] = text, map(operator.add, text, text[1:])
    return " ".join(terms)


def spaced(text: str) -> str:
    """The text on one line, ready for the "words" tokenizer.

    Where words are not marked, each character and each pair of neighbours stands for one.
    """
    if not text.isascii():
        text = UNSPACED.sub(_characters_and_pairs, normalize(text, Level.COMPATIBLE))
    return text.replace("\n", " ").replace("\r", " ")


def numbered(texts: list[str], table: _core.WordTable, threads: int) -> tuple[Array, Array]:
    """For each token, its id in the table, which learns the new ones, and the place of its text."""
    lines = compose_utf8("\n".join([*map(spaced, texts), ""]).encode())
    ids = np.empty(len(lines), np.int32)
    ids = ids[: table.tokenize(lines, _core.WORDS, letters(), True, threads, ids)]
    is_token = ids != _core.BREAK
    return ids[is_token], np.cumsum(~is_token, dtype=np.int32)[is_token]


def split(text: str) -> list[str]:
    return words_in(spaced(text))
