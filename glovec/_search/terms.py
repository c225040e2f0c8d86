"""Every distinct word of the documents, and the words that are spelt like a given one."""

import functools
import threading
from typing import Self

import numpy as np

from glovec import _core
from glovec._io.forms import Form, Tensors
from glovec._search.splitting import numbered
from glovec._search.strings import Strings
from glovec._types import Array

LONGEST_ENDING = 5


class Terms:
    """A term's id is its place in the order of arrival."""

    def __init__(self) -> None:
        self._table = _core.Table()
        self._lock = threading.Lock()  # the table moves as it grows

    def learn(self, texts: list[str], threads: int) -> tuple[Array, Array]:
        """For each token, its term and the place of its text."""
        with self._lock:
            known = len(self._table)
            tokens = numbered(texts, self._table, threads)
            if len(self._table) > known:
                vars(self).pop("_listed", None)
        return tokens

    @functools.cached_property
    def _listed(self) -> tuple[Strings, _core.Spellings]:
        with self._lock:
            words = Strings.split(self._table.words(np.arange(len(self._table), dtype=np.int32)))
        return words, _core.Spellings(words.packed, words.bounds)

    def __getitem__(self, term: int) -> str:
        return self._listed[0][term]

    def find(self, word: str) -> int:
        """Negative for a word that is not here."""
        with self._lock:
            return int(self._table.find(_core.pack([word], False)[0], 1)[0])

    def near(self, word: str, edits: int) -> Array:
        """The terms that `edits` slips or fewer turn into the word."""
        return self._listed[1].near(word.encode(), edits)

    def forms(self, word: str, least_shared: float) -> tuple[Array, Array]:
        """The terms that differ from the word only in their ending, and how much of it each shares."""
        return self._listed[1].forms(word.encode(), LONGEST_ENDING, least_shared)

    def tensors(self) -> Tensors:
        return {"terms": self._listed[0].packed}

    @classmethod
    def read(cls, form: Form) -> Self:
        terms, packed = cls(), form.array("terms", np.uint8, None)
        count = np.count_nonzero(packed == _core.TOKEN_END)
        terms._table.add(packed, np.zeros(count, np.int64))
        if len(terms._table) != count:
            raise ValueError("a term is listed twice")
        return terms
