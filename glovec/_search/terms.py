"""Every distinct word of the documents, and the words that are spelt like a given one."""

import threading
from typing import Self

import numpy as np

from glovec import _core
from glovec._io.forms import Form, Tensors
from glovec._search.splitting import numbered
from glovec._search.strings import Strings
from glovec._text.similar_words import SimilarWords
from glovec._types import Array

ABSENT = 2**31 - 1


class Terms:
    """A term's id is its place in the order of arrival."""

    def __init__(self) -> None:
        self._table = _core.WordTable()
        self._lock = threading.Lock()  # the table moves as it grows
        self._listing: tuple[Strings, SimilarWords] | None = None

    def learn(self, texts: list[str], threads: int) -> tuple[Array, Array]:
        """For each token, its term and the place of its text."""
        with self._lock:
            return numbered(texts, self._table, threads)

    def _listed(self) -> tuple[Strings, SimilarWords]:
        with self._lock:
            if self._listing is None or len(self._listing[0]) < len(self):
                words = Strings.split(self._table.words(np.arange(len(self), dtype=np.int32)))
                self._listing = words, SimilarWords(words.packed, words.bounds)
            return self._listing

    def __getitem__(self, term: int) -> str:
        return self._listed()[0][term]

    def __len__(self) -> int:
        return len(self._table)

    def find(self, word: str) -> int:
        """A word that is not here gets ABSENT, which no document holds."""
        with self._lock:
            term = int(self._table.find(_core.pack([word], False)[0], 1)[0])
        return term if term >= 0 else ABSENT

    def near(self, word: str, edits: int, stray: float) -> tuple[Array, Array]:
        """The terms that `edits` slips or fewer turn into the word, and the likelihood of each."""
        return self._listed()[1].near(word, edits, stray)

    def forms(self, word: str, least_shared: float) -> tuple[Array, Array]:
        """The terms that differ from the word only in their ending, and how much of it each shares."""
        similar = self._listed()[1]
        terms, stems = similar.forms(word, int(least_shared * len(word)))
        shares = stems / np.maximum(similar.lengths[terms].astype(int), len(word))
        return terms[shares >= least_shared], shares[shares >= least_shared].astype(np.float32)

    def tensors(self) -> Tensors:
        return {"terms": self._listed()[0].packed}

    @classmethod
    def read(cls, form: Form) -> Self:
        terms, packed = cls(), form.array("terms", np.uint8, None)
        count = np.count_nonzero(packed == _core.TOKEN_END)
        terms._table.add(packed, np.zeros(count, np.int64))
        if len(terms) != count:
            raise ValueError("a term is listed twice")
        return terms
