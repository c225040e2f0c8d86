"""All that it takes to embed sentences, whether SIF fitted it or a teacher taught it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from glovec import _core
from glovec._errors import warn
from glovec._io.forms import Form, Parts
from glovec._runtime.lazy import lazy
from glovec._runtime.machine import kernel_name
from glovec._sentences.batches import Batch
from glovec._sentences.components import Projection
from glovec._sentences.pairs import WordPairs
from glovec._sentences.word_finder import WordFinder, WordRules, has_pieces
from glovec._types import Array, Tokenizer
from glovec._vectors.contents import contents_parts
from glovec._vectors.word_vectors import WordVectors, contents_of

LOW_COVERAGE = 0.5
FEWEST_TOKENS_TO_JUDGE = 10


@dataclass
class Model(ABC):
    """An embedding is the projected mean of the words' weighted vectors, and of the `pairs` of neighbours.

    A subclass adds what its estimator learned from, and the stored form.
    """

    unit_length: ClassVar[bool] = False  # whether embeddings are scaled to length 1

    vectors: WordVectors
    tokenizer: Tokenizer
    weights: Array
    projection: Projection
    pairs: WordPairs | None = field(default=None, kw_only=True)
    rules: WordRules = field(default_factory=WordRules, kw_only=True)

    @abstractmethod
    def parts(self, dtype: str = "float32") -> Parts:
        """The stored form, less the vectors and the `rules`."""

    @classmethod
    @abstractmethod
    def read(cls, form: Form, vectors: WordVectors) -> Self:
        """The model that gave these `parts`."""

    def parts_without_vectors(self, dtype: str = "float32") -> Parts:
        settings, tensors = self.parts(dtype)
        return settings | {"word_rules": self.rules._asdict()}, tensors

    @classmethod
    def restored(cls, form: Form, vectors: WordVectors, tokenizer: Tokenizer | None) -> Self:
        """The model that gave `parts_without_vectors`. A `tokenizer` replaces the stored one."""
        model = cls.read(form, vectors)
        model.rules = WordRules(**form.settings["word_rules"])
        if tokenizer is not None:
            model.tokenizer = tokenizer
        return model

    def whole_parts(self, dtype: str = "float32") -> Parts:
        vector_settings, vector_tensors = contents_parts(contents_of(self.vectors), dtype=dtype)
        settings, tensors = self.parts_without_vectors(dtype)
        return vector_settings | settings, vector_tensors | tensors

    @lazy
    def word_finder(self) -> WordFinder:
        return WordFinder(self.vectors, self.tokenizer, self.rules)

    @lazy
    def spelt_weight(self) -> float:
        """A word that is built from its spelling weighs as much as the rarest known one."""
        return float(self.weights.max())

    @lazy
    def _table(self) -> tuple[Array, Array | None]:
        """The rows that the core averages, and their weights unless those are folded into the rows."""
        if self.pairs is not None:
            return self.pairs.folded(self.vectors.vectors, self.weights, self.projection), None
        if self.projection.is_identity:
            return self.vectors.vectors, self.weights.astype(np.float32)
        return self.projection.fold(self.vectors.vectors, self.weights), None

    @lazy
    def _pair_finder(self) -> _core.PairFinder | None:
        return None if self.pairs is None else self.pairs.finder(len(self.vectors))

    @lazy
    def _embedder(self) -> _core.Embedder | None:
        return self.word_finder.embedder(*self._table, self._pair_finder, self.unit_length)

    def batches(self, groups: Iterable[list[Any]], threads: int) -> Iterator[Batch]:
        """Finds the words of each group of sentences. At the end, it warns if most were unknown."""
        known = tokens = 0
        for group in groups:
            batch = self.word_finder.read(group, threads)
            # A static model has few whole words, and is made to build the others from their pieces.
            known += len(batch.ids) if has_pieces(self.vectors) else int(batch.known.sum())
            tokens += batch.tokens
            yield batch
        if tokens >= FEWEST_TOKENS_TO_JUDGE and known < LOW_COVERAGE * tokens:
            warn(
                f"only {known / tokens:.0%} of the sentences' tokens are in the vocabulary, so their "
                "embeddings say little; check their language, and the tokenizer"
            )

    def embed(self, batch: Batch, threads: int, out: Array | None = None) -> Array:
        if out is None:
            out = np.empty((batch.size, self.vectors.vector_size), np.float32)
        spelt_rows = None if batch.spelt_rows is None else self._folded_spelt(batch.spelt_rows)
        ids = batch.ids
        if self._pair_finder is not None:
            ids = self._pair_finder.mark(ids, batch.bounds, threads)
        table, weights = self._table
        _core.average(
            kernel_name(), table, weights, ids, batch.bounds, threads, out, spelt_rows, self.unit_length
        )
        return out

    def embed_one(self, text: str) -> Array | None:
        """What `embed` gives for one short, plain text, many times sooner. None for any other text."""
        return None if self._embedder is None else self._embedder.embed(text, self._spell)

    def _spell(self, words: list[str]) -> tuple[Array, Array]:
        rows, is_spelt = self.word_finder.speller.spell(words, 1)
        return self._folded_spelt(rows), is_spelt

    def _folded_spelt(self, rows: Array) -> Array:
        """The vectors of spelt words, weighted and projected as the table's rows are."""
        if self.projection.is_identity:
            return rows * np.float32(self.spelt_weight)
        folded = np.empty_like(rows)
        self.projection.apply_weighted(rows, np.full(len(rows), self.spelt_weight, np.float32), folded)
        return folded

    def embed_all(self, batches: Iterable[Batch], threads: int, expected: int | None) -> Array:
        """One matrix for all the batches. If the number of sentences is as `expected`, it is never copied."""
        embeddings = np.empty((expected or 0, self.vectors.vector_size), np.float32)
        filled = 0
        overflow: list[Array] = []
        for batch in batches:
            if overflow or filled + batch.size > len(embeddings):
                overflow.append(self.embed(batch, threads))
            else:
                self.embed(batch, threads, embeddings[filled : filled + batch.size])
                filled += batch.size
        return np.concatenate([embeddings[:filled], *overflow]) if overflow else embeddings[:filled]

    def encode(self, texts: list[str], threads: int) -> Array:
        return self.embed(self.word_finder.read(texts, threads), threads)

    def knows(self, text: str) -> bool:
        """Whether a word of the text is in the vocabulary."""
        return bool(np.any(self.word_finder.read([text], 1).ids < len(self.vectors)))
