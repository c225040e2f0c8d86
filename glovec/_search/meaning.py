"""The dense half of an index: a row for each text, from word vectors that are given or trained here."""

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from glovec._io.forms import Form, Parts
from glovec._runtime.resources import Resources
from glovec._search.postings import Postings
from glovec._search.splitting import spaced
from glovec._search.strings import Strings
from glovec._sentences.fitted import Model
from glovec._sentences.sif import SIF, model_of, read_sif
from glovec._train.glove import GloVe
from glovec._types import Array, Tokenizer
from glovec._vectors.word_vectors import contents_of, vectors_of

FEWEST_PAIRS = 5000  # of neighbouring words; less text than this teaches nothing
FEWEST_FOR_COMPONENT = 20  # documents; the direction that a handful share is what they are about
MOST_WORDS = 200_000
TOKENS_FOR_EACH_COUNT = 2_000_000  # min_count goes from 2 to 5 as the text grows
SMOOTHING = 0.03  # SIF's `a`. At its usual 0.001, a narrow collection's own subject would weigh nothing.


class _Texts:
    """The stored texts, as often as training and fitting want them."""

    def __init__(self, parts: list[Strings], prepare: Callable[[str], str] = str) -> None:
        self._parts, self._prepare = parts, prepare

    def __len__(self) -> int:
        return sum(map(len, self._parts))

    def __iter__(self) -> Iterator[str]:
        for part in self._parts:
            yield from map(self._prepare, part.tolist())


@dataclass(frozen=True)
class Meaning:
    """Vectors that were `trained` here know the text as `spaced` gives it."""

    model: Model | None
    trained: bool

    @classmethod
    def learn(
        cls, given: Any, texts: list[Strings], postings: list[Postings], seed: int, resources: Resources
    ) -> Self:
        components = int(sum(np.count_nonzero(part.lengths) for part in postings) >= FEWEST_FOR_COMPONENT)
        if given is not None:
            return cls(_fitted(given, _Texts(texts), components, resources), False)
        if (min_count := _min_count(postings)) is None:
            return cls(None, True)
        corpus, (threads, memory, temp_dir) = _Texts(texts, spaced), resources.asked
        trainer = GloVe(
            objective="contrastive",
            subwords=True,
            tokenizer="words",
            min_count=min_count,
            max_vocab=MOST_WORDS,
            seed=seed,
            threads=threads,
            memory=memory,
            temp_dir=temp_dir,
            progress=resources.progress,
        )
        # The n-grams have improved the words' rows. Words without a row are left to their spelling.
        vectors = vectors_of(contents_of(trainer.fit(corpus).vectors_)._replace(subwords=None))
        sif = SIF(vectors, a=SMOOTHING, components=components, tokenizer="words", threads=threads)
        return cls(model_of(sif.fit(corpus)), True)

    @property
    def dim(self) -> int:
        return 0 if self.model is None else self.model.vectors.vector_size

    @property
    def tokenizer(self) -> Tokenizer | None:
        return None if self.model is None else self.model.settings["tokenizer"]

    def knows(self, text: str) -> bool:
        """Whether given vectors have one of its words. Trained ones have only the documents' words."""
        return self.model is not None and not self.trained and self.model.knows(text)

    def rows(self, texts: list[str], threads: int) -> Array:
        if self.model is None:
            return np.zeros((len(texts), 0), np.float32)
        return self.model.encode(list(map(spaced, texts)) if self.trained else texts, threads)

    def parts(self) -> Parts:
        settings, tensors = ({}, {}) if self.model is None else self.model.whole_parts()
        return settings | {"trained": self.trained}, tensors

    @classmethod
    def read(cls, form: Form, tokenizer: Tokenizer | None) -> Self:
        model = model_of(read_sif(form, tokenizer, SIF)) if "sif" in form.settings else None
        return cls(model, bool(form.settings["trained"]))


def _fitted(given: Any, texts: _Texts, components: int, resources: Resources) -> Model:
    if isinstance(given, GloVe) and given.__sklearn_is_fitted__():
        given = given.vectors_
    if not isinstance(given, SIF):
        given = SIF(given, components=components, threads=resources.threads)
    return model_of(given if given.__sklearn_is_fitted__() else copy.copy(given).fit(texts))


def _min_count(postings: Iterable[Postings]) -> int | None:
    """None if there is too little to train on."""
    terms, counts, documents = [], [], 0
    for part in postings:
        terms.append(part.terms)
        counts.append(np.add.reduceat(part.counts, part.bounds[:-1], dtype=np.int64))
        documents += int(np.count_nonzero(part.lengths))
    totals = np.bincount(np.concatenate(terms), np.concatenate(counts))
    min_count = int(np.clip(totals.sum() / TOKENS_FOR_EACH_COUNT, 2, 5))
    kept = totals[totals >= min_count]
    is_language = len(kept) > 1 and kept.sum() >= totals.sum() / 2  # and not mostly identifiers
    return min_count if is_language and kept.sum() - documents >= FEWEST_PAIRS else None
