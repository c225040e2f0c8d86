"""A SIF's fitted state, and its native file."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from glovec import _core
from glovec._io import native
from glovec._io.forms import Form, Parts, Tensors, with_added_settings
from glovec._runtime.machine import kernel_name
from glovec._sentences.components import Moments, Projection
from glovec._sentences.reading import Batch, Reader
from glovec._text.tokenizers import name_of
from glovec._types import Array, PathLike
from glovec._vectors.contents import contents_parts
from glovec._vectors.word_vectors import WordVectors, contents_of


def _average(table: Array, weights: Array | None, batch: Batch, threads: int, means: Array) -> Array:
    """The table may have more columns than the `means`."""
    _core.average(kernel_name(), table, weights, batch.ids, batch.bounds, threads, means)
    return means


def add_moments(
    moments: Moments, vectors: Array, weights: Array, batches: Iterable[Batch], threads: int
) -> Moments:
    narrow = weights.astype(np.float32)
    for batch in batches:
        means = _average(
            vectors, narrow, batch, threads, np.empty((batch.size, vectors.shape[1]), np.float32)
        )
        moments = moments.plus(means, batch.with_tokens)
    if not np.isfinite(moments.gram).all():
        raise ValueError("the vectors hold nan or inf")
    return moments


@dataclass
class Model:
    """`settings` are those of SIF's that it was fitted with, less the vectors and counts."""

    settings: dict[str, Any]
    vectors: WordVectors
    shares: Array
    source: str
    weights: Array
    moments: Moments
    projection: Projection

    @functools.cached_property
    def reader(self) -> Reader:
        return Reader(self.vectors, self.settings["tokenizer"])

    @functools.cached_property
    def _folded(self) -> tuple[Array, Array | None]:
        vectors = self.vectors.vectors
        if not len(self.projection.components) and not len(self.projection.whitening):
            return vectors, self.weights.astype(np.float32)
        return self.projection.fold(vectors, self.weights), None

    def embed(self, batch: Batch, threads: int, out: Array | None = None) -> Array:
        if out is None:
            out = np.empty((batch.size, self.vectors.vector_size), np.float32)
        return _average(*self._folded, batch, threads, out)

    def parts(self) -> Parts:
        """All but the vectors."""
        own = self.settings | {"tokenizer": name_of(self.settings["tokenizer"])}
        settings = {"sif": own, "frequency_source": self.source, "sentences": self.moments.count}
        tensors: Tensors = {
            "frequencies": self.shares,
            "weights": self.weights,
            "total": self.moments.total,
            "gram": self.moments.gram,
        }
        return settings, tensors | self.projection._asdict()

    def save(self, path: PathLike) -> None:
        (settings, tensors), (own, more) = contents_parts(contents_of(self.vectors)), self.parts()
        native.write_native(path, "sif", settings | own, tensors | more)

    @classmethod
    def read(cls, form: Form, vectors: WordVectors, defaults: dict[str, Any]) -> Self:
        settings = form.settings
        size, dim = vectors.vectors.shape

        def array(name: str, *shape: int | None) -> Array:
            values = form.array(name, np.float64, *shape).copy()
            if not np.isfinite(values).all():
                raise ValueError(f"{name} holds nan or inf")
            return values

        components, whitening = array("components", None, dim), array("whitening", None, dim)
        if len(whitening) not in (0, dim):
            raise ValueError("whitening is not square")
        return cls(
            with_added_settings(settings["sif"], defaults),
            vectors,
            array("frequencies", size),
            str(settings["frequency_source"]),
            array("weights", size),
            Moments(int(settings["sentences"]), array("total", dim), array("gram", dim, dim)),
            Projection(components, array("shares", len(components)), array("centre", dim), whitening),
        )
