"""The SIF estimator."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Sized
from typing import Any, Self

import numpy as np

from glovec._aliases import exported
from glovec._errors import check_choice, check_integer, check_number
from glovec._estimator import Estimator, defaults_of
from glovec._io import native
from glovec._io.pickles import Pickled, state_of
from glovec._runtime.machine import resolve_threads
from glovec._sentences.components import USIF_COMPONENTS, Moments, Projection
from glovec._sentences.fitted import Model, add_moments
from glovec._sentences.match import Match as Match  # old pickles look for it here
from glovec._sentences.reading import NAMES, Batch, Reader, Spool, in_groups, warn_if_file_name
from glovec._sentences.weights import LEARNED_WEIGHTINGS, WEIGHTINGS, frequencies, word_weights
from glovec._text import tokenizers
from glovec._types import Array, Document, PathLike, Tokenizer
from glovec._vectors.contents import read_contents
from glovec._vectors.loading import CountsLike, counts_by_word, load_vectors
from glovec._vectors.nearest import Best, cosines, inverse_norms, unit
from glovec._vectors.word_vectors import WordVectors, vectors_of

Sentences = str | os.PathLike[str] | Iterable[Document]
SENTENCES_AT_ONCE = 4096
FITTED_SETTINGS = ("weighting", "a", "components", "whiten", "tokenizer")


@exported
class SIF(Estimator):
    """Sentence vectors: weighted means of word vectors, less the directions that all share.

    Sentences are strings or lists of tokens, in any iterable. A bare `str` is one sentence, and a
    `Path` is a file with one on each line. docs/sentences.md explains the settings.

    >>> vectors = WordVectors(["the", "cat", "dog"], [[1, 1], [0, 4], [2, 0]])
    >>> SIF(vectors, weighting="mean", components=0).transform(["The cat.", "Dog!"]).tolist()
    [[0.5, 2.5], [2.0, 0.0]]
    """

    _fitted: Model | None = None
    _stateless: tuple[list[Any], Model] | None = None

    def __init__(
        self,
        vectors: WordVectors | PathLike,
        *,
        weighting: str = "sif",
        a: float = 1e-3,
        components: int = 1,
        whiten: bool = False,
        counts: CountsLike | None = None,
        tokenizer: Tokenizer = "auto",
        encoding: str = "utf-8-sig",
        threads: int | None = None,
    ) -> None:
        self.vectors = vectors
        self.weighting = weighting
        self.a = a
        self.components = components
        self.whiten = whiten
        self.counts = counts
        self.tokenizer = tokenizer
        self.encoding = encoding
        self.threads = threads

    def fit(self, sentences: Sentences, y: Any = None) -> Self:
        """Learns the components, in memory that does not grow with the number of sentences."""
        warn_if_file_name(sentences)
        model = self._blank()
        batches: Iterable[Batch] = self._read(model.reader, sentences)
        self._learn(model, Spool(batches, sentences) if self.weighting in LEARNED_WEIGHTINGS else batches)
        return self

    def partial_fit(self, sentences: Sentences, y: Any = None) -> Self:
        """Adds sentences to those fitted. The first call fixes the weights."""
        if self._fitted is None:
            return self.fit(sentences)
        self._extend(self._fitted, self._read(self._fitted.reader, sentences))
        return self

    def transform(self, sentences: Sentences) -> Array:
        """A float32 row for each sentence: zeros for one with no known token."""
        model = self._model
        # Large batches keep threads from waiting on the same fresh page of the result.
        size = len(sentences) if isinstance(sentences, Sized) and not isinstance(sentences, str) else None
        return self._stack(model, self._read(model.reader, sentences, 8 * SENTENCES_AT_ONCE), size)

    def fit_transform(self, sentences: Sentences, y: Any = None) -> Array:
        spool = self._fit_and_keep(sentences)
        return self._stack(self._model, spool, spool.size)

    def similarity(self, left: Sentences, right: Sentences) -> Any:
        """The cosine of each pair of sentences: a float for two strings, otherwise an array."""
        first, second = self.transform(left), self.transform(right)
        if len(first) != len(second) and not isinstance(left, str) and not isinstance(right, str):
            raise ValueError(f"cannot pair {len(first):,} sentences with {len(second):,}")
        scores = cosines(first, second)
        return float(scores[0]) if isinstance(left, str) and isinstance(right, str) else scores

    def search(self, queries: Sentences, sentences: Sentences, topn: int = 10) -> Any:
        """The nearest `sentences` as a list of Match, best first; for many queries, a list of those.

        The sentences are read once, as a stream.
        """
        warn_if_file_name(sentences)
        model, threads = self._model, resolve_threads(self.threads)
        units, topn = unit(self.transform(queries)), check_integer("topn", topn, 1)
        best, done = Best(len(units), 0), 0
        texts: dict[int, Any] = {}
        for group in in_groups(sentences, self.encoding, SENTENCES_AT_ONCE):
            rows = model.embed(model.reader.read(group, threads), threads)
            best.widen(min(topn, done + len(group)))
            best.search(units, rows, inverse_norms(rows), done)
            kept = np.unique(best.rows).tolist()
            texts = {row: texts[row] if row < done else group[row - done] for row in kept}
            done += len(group)
        model.reader.warn_of_low_coverage()
        found = [[Match(row, score, texts[row]) for row, score in one] for one in best.as_lists()]
        return found[0] if isinstance(queries, str) else found

    def explain(self, sentence: Document) -> list[tuple[str, float]]:
        """The words that stand for the sentence's tokens, in order, each with its weight."""
        model = self._model
        ids = model.reader.read([sentence], 1).ids.tolist()
        return [(model.vectors.index_to_key[row], float(model.weights[row])) for row in ids]

    @property
    def components_(self) -> Array:
        """The directions that are removed, as rows of length 1."""
        return self._model.projection.components.copy()

    @property
    def weights_(self) -> Array:
        """The weight of each word, in the order of the vectors."""
        return self._model.weights.copy()

    @property
    def frequency_source_(self) -> str:
        """Where word frequencies came from: "counts", "vectors" or "rank"."""
        return self._model.source

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array([f"sif{i}" for i in range(self._model.vectors.vector_size)], object)

    def save(self, path: PathLike) -> None:
        """Writes one native file that holds the vectors too."""
        self._model.save(path)

    @classmethod
    def load(cls, path: PathLike, *, tokenizer: Tokenizer | None = None) -> Self:
        """`tokenizer` replaces the saved one; a file cannot hold a callable."""
        with native.read_native(path, "sif") as file:
            model = Model.read(file, vectors_of(read_contents(file)), _fitted_defaults())
            sif = cls(model.vectors, **{name: model.settings[name] for name in FITTED_SETTINGS})
            sif._check_numbers(model.vectors.vector_size)
        if tokenizer is not None:
            tokenizers.check_tokenizer(tokenizer, NAMES)
            sif.tokenizer = model.settings["tokenizer"] = tokenizer
        if model.source == "counts":
            # So that fitting it again uses the same frequencies.
            sif.counts = dict(zip(model.vectors.index_to_key, model.shares.tolist(), strict=True))
        sif._fitted = model
        return sif

    def __getstate__(self) -> dict[str, Any]:
        attributes, model = self._attributes("_fitted", "_stateless"), self._fitted
        if model is None:
            return state_of("sif", None, attributes=attributes)
        objects = {"vectors": model.vectors, "tokenizer": model.settings["tokenizer"]}
        return state_of("sif", model.parts(), attributes=attributes, **objects)

    def __setstate__(self, state: dict[str, Any]) -> None:
        form = Pickled("sif", state)
        self._restore(form.objects["attributes"])
        if not form.is_empty:
            self._fitted = Model.read(form, form.objects["vectors"], _fitted_defaults())
            self._fitted.settings["tokenizer"] = form.objects["tokenizer"]

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None or not (
            self.components or self.whiten or self.weighting in LEARNED_WEIGHTINGS
        )

    @property
    def _model(self) -> Model:
        """With nothing to learn, no fit is needed."""
        if self._fitted is not None:
            return self._fitted
        if not self.__sklearn_is_fitted__():
            raise self._not_fitted()
        params = list(self.get_params().values())
        if self._stateless is None or any(
            a is not b for a, b in zip(params, self._stateless[0], strict=True)
        ):
            model = self._blank()
            model.weights = word_weights(self.weighting, self.a, model.shares, ())
            self._stateless = params, model
        return self._stateless[1]

    def _check_numbers(self, dim: int) -> None:
        check_choice("weighting", self.weighting, WEIGHTINGS)
        check_number("a", self.a)
        check_integer("components", self.components, 0, dim - (self.weighting != "usif"))

    def _blank(self) -> Model:
        vectors: Any = self.vectors
        if isinstance(vectors, str | os.PathLike):
            vectors = load_vectors(vectors)
        elif hasattr(vectors, "expandos"):
            vectors = WordVectors.from_gensim(vectors)
        if not isinstance(vectors, WordVectors) or not len(vectors):
            raise TypeError(
                f"vectors must be WordVectors with a word or more, or a path, not {vectors!r:.60}"
            )
        self._check_numbers(vectors.vector_size)
        tokenizers.check_tokenizer(self.tokenizer, NAMES)
        shares, source = frequencies(vectors, None if self.counts is None else counts_by_word(self.counts))
        settings = {name: getattr(self, name) for name in FITTED_SETTINGS}
        moments = Moments.empty(vectors.vector_size)
        identity = Projection.learn(moments, 0, in_proportion=False, whiten=False)
        return Model(settings, vectors, shares, source, np.ones(len(shares)), moments, identity)

    def _read(self, reader: Reader, sentences: Sentences, size: int | None = None) -> Iterator[Batch]:
        threads = resolve_threads(self.threads)
        for group in in_groups(sentences, self.encoding, size or SENTENCES_AT_ONCE):
            yield reader.read(group, threads)
        reader.warn_of_low_coverage()

    def _fit_and_keep(self, sentences: Sentences) -> Spool:
        warn_if_file_name(sentences)
        model = self._blank()
        spool = Spool(self._read(model.reader, sentences), sentences)
        self._learn(model, spool)
        return spool

    def _learn(self, blank: Model, batches: Iterable[Batch]) -> None:
        blank.weights = word_weights(self.weighting, self.a, blank.shares, batches)
        self._extend(blank, batches)

    def _extend(self, model: Model, batches: Iterable[Batch]) -> None:
        moments = add_moments(
            model.moments, model.vectors.vectors, model.weights, batches, resolve_threads(self.threads)
        )
        count, is_usif = model.settings["components"], model.settings["weighting"] == "usif"
        if is_usif and count == 1:
            count = min(USIF_COMPONENTS, model.vectors.vector_size)
        projection = Projection.learn(moments, count, is_usif, model.settings["whiten"])
        extended = dataclasses.replace(model, moments=moments, projection=projection)
        extended.reader = model.reader
        self._fitted = extended

    def _stack(self, model: Model, batches: Iterable[Batch], size: int | None) -> Array:
        threads, dim = resolve_threads(self.threads), model.vectors.vector_size
        if size is None:
            return np.concatenate(
                [np.empty((0, dim), np.float32), *(model.embed(batch, threads) for batch in batches)]
            )
        rows, done = np.empty((size, dim), np.float32), 0
        for batch in batches:
            model.embed(batch, threads, rows[done : done + batch.size])
            done += batch.size
        return rows[:done]


def _fitted_defaults() -> dict[str, Any]:
    return {name: defaults_of(SIF)[name] for name in FITTED_SETTINGS}


def model_of(sif: SIF) -> Model:
    return sif._model


def embed_stream(sif: SIF, sentences: Sentences) -> tuple[tuple[int, int], Iterator[Array]]:
    """The shape of the sentences' vectors, and their rows a batch at a time. Fits `sif` if need be."""
    if sif.__sklearn_is_fitted__():
        spool = Spool(sif._read(sif._model.reader, sentences), sentences)
    else:
        spool = sif._fit_and_keep(sentences)
    model, threads = sif._model, resolve_threads(sif.threads)
    return (spool.size, model.vectors.vector_size), (model.embed(batch, threads) for batch in spool)
