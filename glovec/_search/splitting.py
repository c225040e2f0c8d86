"""Splits text of any language into terms, with no dictionary.

A text's terms are its words and its compounds. A compound is a run of words with punctuation between
them, written as one: "Wi-Fi" gives "wifi" beside "wi" and "fi", and "2.1.4" and "C++" stay whole. A dotted
number inside a compound is a term as well, so "2.1.4" finds "v2.1.4" and "lib-2.1.4.tar".
"""

import re

import numpy as np

from glovec import _core
from glovec._text.spelling import compose_utf8, letters, normalize, words_in
from glovec._text.tokenizers import with_bigrams
from glovec._types import Array

DOTTED_NUMBER = re.compile(r"(?<![0-9])[0-9]++(?:\.[0-9]++)++")
COMPOUND_WITH_DOT = re.compile(r"(?<!\S)[^\s.]++\.\S++")


def _lines(texts: list[str]) -> bytes:
    return compose_utf8("\n".join([*map(with_bigrams, texts), ""]).encode())


def _compounds(lines: bytes) -> str:
    return COMPOUND_WITH_DOT.sub(_with_inner_numbers, normalize(_core.compounds(lines, letters())))


def _with_inner_numbers(compound: re.Match[str]) -> str:
    inner = [number for number in DOTTED_NUMBER.findall(compound[0]) if number != compound[0]]
    return " ".join([compound[0], *inner])


def numbered(texts: list[str], table: _core.WordTable, threads: int) -> tuple[Array, Array]:
    """For each occurrence of a term, its id in the table, which learns the new ones, and its text's place."""
    lines, found = _lines(texts), []
    for text, rule in ((lines, _core.WORDS), (_compounds(lines).encode(), _core.WHITESPACE)):
        ids = np.empty(len(text), np.int32)
        ids = ids[: table.tokenize(text, rule, letters(), _core.LEARN, threads, ids)]
        is_term = ids != _core.BREAK
        found.append((ids[is_term], np.cumsum(~is_term, dtype=np.int32)[is_term]))
    ids, places = map(np.concatenate, zip(*found, strict=True))
    return ids, places


def split(text: str) -> tuple[list[str], list[str]]:
    """The words of one text, and its compounds."""
    line = _lines([text])
    return words_in(line.decode()), _compounds(line).split()
