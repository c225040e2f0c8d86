"""Everything that training has reached, and its native file."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from glovec._io import native
from glovec._io.forms import Form, Parts, Pieces
from glovec._matrix.tiles import Layout
from glovec._text.vocabulary import Vocabulary, read_vocabulary, vocabulary_parts
from glovec._train.joining import Joining
from glovec._train.parameters import CONTEXT, WORD, Parameters, id_batches
from glovec._train.solvers import solver_of
from glovec._types import Array, PathLike
from glovec._vectors.contents import Contents, contents_parts, read_contents

SIDES = {"word": WORD, "context": CONTEXT}
INIT_PREFIX = "init_"


@dataclass
class State:
    """`settings` are those of GloVe's that change the result."""

    settings: dict[str, Any]
    vocabulary: Vocabulary
    parameters: Parameters
    counts_digest: str
    init: Contents | None
    hold_scale: float  # the solver's, when the run began
    losses: list[float] = field(default_factory=list)
    holds_by_evidence: bool = True  # a run that version 1 began holds all words alike, to its end
    # Version 2 blended every word with its spelling by one rule, and kept the vectors of untrained words.
    finishes_all_alike: bool = False
    joining: Joining = field(default_factory=Joining)

    def parts(self) -> Parts:
        settings, tensors = vocabulary_parts(self.vocabulary)
        settings |= {"glove": self.settings, "counts_digest": self.counts_digest}
        settings["hold_scale"] = self.hold_scale
        settings["holds_by_evidence"] = self.holds_by_evidence
        settings["finishes_all_alike"] = self.finishes_all_alike
        settings["joins_by_count"], settings["whitening"] = self.joining
        tensors["losses"] = np.array(self.losses, np.float64)
        for name, side, part, width in _tensors_of(self.parameters):
            tensors[name] = Pieces(np.float32, (len(self.vocabulary), width), self._pieces(side, part))
        if self.init is None:
            return settings, tensors
        init_settings, init_tensors = contents_parts(self.init, INIT_PREFIX)
        return settings | init_settings, tensors | init_tensors

    def _pieces(self, side: int, part: str) -> Iterator[Array]:
        for words in id_batches(len(self.vocabulary)):
            yield self.parameters.get(side, part, words)

    @classmethod
    def read(cls, form: Form, names: set[str]) -> Self:
        """`names` are those of the settings that a state must have."""
        vocabulary, settings = read_vocabulary(form), dict(form.settings["glove"])
        if settings.keys() != names:
            raise ValueError("its settings are not GloVe's")
        shape, size = solver_of(settings).shape, len(vocabulary)
        if form.shape("word_vectors") != (size, shape.dim):  # checked before allocating
            raise ValueError("its vectors do not fit its words and dim")
        parameters = Parameters(Layout.for_words(size), shape)
        for name, side, part, width in _tensors_of(parameters):
            values = form.array(name, np.float32, size, width)
            for words in id_batches(size):
                parameters.set(side, part, values[words], words)
        if not parameters.are_finite():
            raise ValueError("it holds nan or inf")
        whitening = float(form.settings["whitening"])
        if not 0 <= whitening <= 1:
            raise ValueError("its whitening is out of range")
        init = read_contents(form, INIT_PREFIX) if f"{INIT_PREFIX}words" in form else None
        losses = form.array("losses", np.float64, None).tolist()
        return cls(
            settings,
            vocabulary,
            parameters,
            form.settings["counts_digest"],
            init,
            float(form.settings["hold_scale"]),
            losses,
            holds_by_evidence=bool(form.settings["holds_by_evidence"]),
            finishes_all_alike=bool(form.settings["finishes_all_alike"]),
            joining=Joining(bool(form.settings["joins_by_count"]), whitening),
        )

    def save(self, path: PathLike, *, durable: bool = False) -> None:
        native.write_native(path, "glove", *self.parts(), durable=durable)

    @classmethod
    def load(cls, path: PathLike, names: set[str]) -> Self:
        with native.read_native(path, "glove", mmap=False) as file:
            return cls.read(file, names)


def _tensors_of(parameters: Parameters) -> Iterator[tuple[str, int, str, int]]:
    for name, side in SIDES.items():
        for part, columns in parameters.shape.columns().items():
            yield f"{name}_{part}", side, part, columns.stop - columns.start
