"""The model that SIF fits, and its stored form."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from glovec._io.forms import Form, Parts, Tensors
from glovec._sentences.batches import Batch
from glovec._sentences.components import Moments, Projection, finite_array
from glovec._sentences.embedding import Model
from glovec._sentences.weights import automatic_a, frequencies, word_weights
from glovec._sentences.word_finder import has_pieces
from glovec._text.tokenizers import name_of
from glovec._types import Array, Tokenizer
from glovec._vectors.word_vectors import WordVectors, contents_of, vectors_of

USIF_COMPONENTS = 5
# A component that is found among n sentences holds about 1/n of each one's own meaning. Removing it moves
# their cosines by about as much, which from here on is at most 0.05.
FEWEST_FOR_COMPONENT = 20


class Settings(NamedTuple):
    """Those of SIF's that say how to weigh words and what to remove."""

    weighting: str
    a: float | Literal["auto"]
    components: int | Literal["auto"]
    whiten: bool

    def a_for(self, vectors: WordVectors, frequencies: Array, frequency_source: str) -> float | None:
        """None where no `a` applies."""
        if self.weighting != "sif":
            return None
        if self.a != "auto":
            return float(self.a)
        # A static model has its weights in its vectors already, and its order is not that of frequency.
        return None if frequency_source == "rank" and has_pieces(vectors) else automatic_a(frequencies)

    def components_for(self, moments: Moments) -> int:
        """How many components these sentences are to lose."""
        dim = len(moments.total)
        if self.components != "auto":
            count = self.components
        else:
            has_enough = moments.count >= FEWEST_FOR_COMPONENT
            count = int(dim > 1 and has_enough and moments.rank >= min(FEWEST_FOR_COMPONENT, dim))
        return min(USIF_COMPONENTS, dim) if self.weighting == "usif" and count == 1 else count


@dataclass
class FittedModel(Model):
    """It keeps the `moments` of the fitted sentences, so that more can be added."""

    settings: Settings
    a: float | None  # the one in use
    frequencies: Array
    frequency_source: str
    moments: Moments

    @classmethod
    def blank(
        cls,
        vectors: WordVectors,
        tokenizer: Tokenizer,
        settings: Settings,
        counts: Mapping[str, float] | None,
    ) -> Self:
        """A model of no sentences. Its weights are final, unless the weighting learns them from sentences."""
        dim = vectors.vector_size
        shares, source = frequencies(vectors, counts)
        a = settings.a_for(vectors, shares, source)
        return cls(
            vectors=vectors,
            tokenizer=tokenizer,
            weights=word_weights(settings.weighting, a, shares, ()),
            projection=Projection.identity(dim),
            settings=settings,
            a=a,
            frequencies=shares,
            frequency_source=source,
            moments=Moments.empty(dim),
        )

    def fitted(self, batches: Iterable[Batch], threads: int) -> Self:
        """A blank model, fitted on its first sentences. A learned weighting passes over them twice."""
        self.weights = word_weights(self.settings.weighting, self.a, self.frequencies, batches)
        return self.extended(batches, threads)

    def extended(self, batches: Iterable[Batch], threads: int) -> Self:
        """A model that is fitted on these sentences too. It leaves out a step that they are too few for."""
        dim, moments = self.vectors.vector_size, self.moments
        unprojected = replace(self, projection=Projection.identity(dim))
        for batch in batches:
            moments = moments.plus(unprojected.embed(batch, threads), batch.with_tokens)
        if not np.isfinite(moments.gram).all():
            raise ValueError("the vectors hold nan or inf")
        count = self.settings.components_for(moments)
        projection = Projection.learn(
            moments,
            count if _can_remove(count, moments) else 0,
            in_proportion=self.settings.weighting == "usif",
            whiten=self.settings.whiten and _can_whiten(moments),
        )
        model = replace(self, moments=moments, projection=projection)
        model.word_finder = self.word_finder
        return model

    def shortage(self) -> str | None:
        """Says which of the settings needs more sentences than were fitted, if any does."""
        count, dim = self.settings.components_for(self.moments), self.vectors.vector_size
        found = f"sentences with a known word, and there are {self.moments.count:,}"
        if not _can_remove(count, self.moments):
            return f"components={self.settings.components} needs at least {count + 2} {found}"
        if self.settings.whiten and not _can_whiten(self.moments):
            return f"whiten=True needs more than {dim:,} {found}"
        return None

    def with_words(self, kept: Array) -> Self:
        """The model with only the words that the mask `kept` marks."""
        old = contents_of(self.vectors)
        words = list(itertools.compress(old.words, kept))
        counts = None if old.counts is None else old.counts[kept]
        vectors = vectors_of(old._replace(words=words, vectors=old.vectors[kept], counts=counts))
        return replace(self, vectors=vectors, frequencies=self.frequencies[kept], weights=self.weights[kept])

    def parts(self, dtype: str = "float32") -> Parts:
        settings = {
            "class": "SIF",
            "sif": self.settings._asdict() | {"tokenizer": name_of(self.tokenizer)},
            "a": self.a,
            "frequency_source": self.frequency_source,
            "sentences": self.moments.count,
        }
        tensors: Tensors = {
            "frequencies": self.frequencies,
            "weights": self.weights,
            "total": self.moments.total,
            "gram": self.moments.gram,
        }
        return settings, tensors | self.projection._asdict()

    @classmethod
    def read(cls, form: Form, vectors: WordVectors) -> Self:
        size, dim = vectors.vectors.shape
        own = form.settings["sif"]
        total, gram = finite_array(form, "total", dim), finite_array(form, "gram", dim, dim)
        return cls(
            vectors=vectors,
            tokenizer=own["tokenizer"],
            weights=finite_array(form, "weights", size),
            projection=Projection.read(form, dim),
            settings=Settings._make(own[name] for name in Settings._fields),
            a=None if form.settings["a"] is None else float(form.settings["a"]),
            frequencies=finite_array(form, "frequencies", size),
            frequency_source=str(form.settings["frequency_source"]),
            moments=Moments(int(form.settings["sentences"]), total, gram),
        )


def _can_remove(components: int, moments: Moments) -> bool:
    """Two directions must be left, or every cosine would be 1 or -1."""
    return components == 0 or moments.count >= components + 2


def _can_whiten(moments: Moments) -> bool:
    return moments.count > len(moments.total)
