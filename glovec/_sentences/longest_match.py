"""Finds the words of Chinese, Japanese or Thai with no segmenter, from the vocabulary alone."""

import re
import unicodedata

from glovec._runtime.lazy import lazy
from glovec._text.segmenters import UNSPACED_RUN
from glovec._text.tokenizers import TOKEN
from glovec._vectors.word_vectors import WordVectors

LONGEST_WORD = 24  # characters; vectors from unsegmented text hold whole clauses


class LongestMatch:
    """Forward maximum matching: from the left, each word is the longest one that the vectors know."""

    def __init__(self, vectors: WordVectors) -> None:
        self._vectors = vectors

    @lazy
    def _words(self) -> set[str]:
        return {word for word in self._vectors if not word.isascii() and re.search(UNSPACED_RUN, word)}

    @lazy
    def _longest(self) -> dict[str, int]:
        """For two characters, the length of the longest word that starts with them."""
        short_enough = (word for word in self._words if len(word) <= LONGEST_WORD)
        return {word[:2]: len(word) for word in sorted(short_enough, key=len)}

    def with_spaces(self, text: str) -> str:
        """The text with spaces between those words. What is between spaces already, and is known, stays."""
        return re.sub(TOKEN, self._spaced_token, text)

    def _spaced_token(self, token: re.Match[str]) -> str:
        return token[0] if token[0] in self._words else re.sub(UNSPACED_RUN, self._spaced_run, token[0])

    def _spaced_run(self, match: re.Match[str]) -> str:
        """Characters in a row that start no known word stay together, as one unknown word."""
        run, parts, start = match[0], [" "], 0
        while start < len(run):
            word = self._word_at(run, start)
            parts.append(f" {word} " if word else run[start])
            start += len(word) or 1
        return "".join(parts) + " "

    def _word_at(self, run: str, start: int) -> str:
        """Empty if no word starts here. None ends before a combining mark, such as a Thai vowel."""
        longest = min(self._longest.get(run[start : start + 2], 1), len(run) - start)
        for stop in range(start + longest, start, -1):
            word = run[start:stop]
            if word in self._words and (stop == len(run) or unicodedata.category(run[stop]) != "Mn"):
                return word
        return ""
