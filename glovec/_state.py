"""Everything that training has reached, and its native file."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from glovec import _native
from glovec._formats import Contents, native_contents, native_parts
from glovec._parameters import CONTEXT, WORD, Parameters, stretches
from glovec._solvers import Solver
from glovec._tiles import Layout
from glovec._types import Array, PathLike
from glovec._vocabulary import Vocabulary, native_vocabulary, vocabulary_parts

SIDES = {"word": WORD, "context": CONTEXT}
INIT_PREFIX = "init_"


def solver_of(settings: dict[str, Any]) -> Solver:
    names = ("solver", "dim", "epochs", "x_max", "alpha", "learning_rate", "seed")
    return Solver(*(settings[name] for name in names))


@dataclass
class State:
    """`settings` are those of GloVe's that change the result."""

    settings: dict[str, Any]
    vocabulary: Vocabulary
    parameters: Parameters
    counts_digest: str
    init: Contents | None
    losses: list[float] = field(default_factory=list)

    def save(self, path: PathLike, *, durable: bool = False) -> None:
        settings, tensors = vocabulary_parts(self.vocabulary)
        settings |= {"glove": self.settings, "counts_digest": self.counts_digest}
        tensors["losses"] = np.array(self.losses, np.float64)
        for name, side, part, width in _tensors_of(self.parameters):
            tensors[name] = _native.Pieces(
                np.float32, (len(self.vocabulary), width), self._pieces(side, part)
            )
        if self.init is not None:
            init_settings, init_tensors = native_parts(self.init, INIT_PREFIX)
            settings, tensors = settings | init_settings, tensors | init_tensors
        _native.write_native(path, "glove", settings, tensors, durable=durable)

    def _pieces(self, side: int, part: str) -> Iterator[Array]:
        for words in stretches(len(self.vocabulary)):
            yield self.parameters.get(side, part, words)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        with _native.read_native(path, "glove") as file:
            vocabulary, settings = native_vocabulary(file), file.settings
            shape, size = solver_of(settings["glove"]).shape, len(vocabulary)
            file.array("word_vectors", np.float32, size, shape.dim)  # checked before allocating
            parameters = Parameters(Layout.for_words(size), shape)
            for name, side, part, width in _tensors_of(parameters):
                for words in stretches(size):
                    parameters.set(side, part, file.array(name, np.float32, size, width)[words], words)
            if not parameters.are_finite():
                raise ValueError("it holds nan or inf")
            init = None
            if f"{INIT_PREFIX}words" in file:
                # Windows cannot replace a checkpoint while any of it is mapped.
                mapped = native_contents(file, INIT_PREFIX)
                init = mapped._replace(vectors=mapped.vectors.copy())
            losses = file.array("losses", np.float64, None).tolist()
            return cls(
                dict(settings["glove"]), vocabulary, parameters, settings["counts_digest"], init, losses
            )


def _tensors_of(parameters: Parameters) -> Iterator[tuple[str, int, str, int]]:
    for name, side in SIDES.items():
        for part, columns in parameters.shape.columns().items():
            yield f"{name}_{part}", side, part, columns.stop - columns.start
