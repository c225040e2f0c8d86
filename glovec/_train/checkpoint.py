"""A run's two files: its state, rewritten after each epoch, and its counts, written once."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from glovec._errors import FormatError, bad_file
from glovec._io import native
from glovec._io.forms import with_added_settings
from glovec._io.writing import remove_leftovers
from glovec._matrix.matrix import Matrix
from glovec._runtime.resources import Resources
from glovec._text.corpus import Corpus
from glovec._train.state import State
from glovec._types import PathLike
from glovec._vectors.contents import Contents

COUNTING_SETTINGS = ("window", "min_count", "max_vocab", "tokenizer", "encoding")


class Checkpoint:
    def __init__(
        self, path: PathLike, settings: dict[str, Any], defaults: dict[str, Any], init: Contents | None
    ) -> None:
        """Refuses at once what can be refused without the corpus."""
        native.check_path(path)
        self._path, self._counts_path = path, f"{os.fspath(path)}.counts"
        self._settings, self._defaults = settings, defaults
        self.state = State.load(path, defaults) if os.path.exists(path) else None
        if self.state is not None:
            _compare(path, self.state.settings, settings)
            if not _same_vectors(self.state.init, init):
                raise _refusal(path, "other init= vectors")
            self.state.init = init  # so that they are not held twice
        for name in (path, self._counts_path):
            remove_leftovers(name)

    def counts(self, corpus: Corpus, count: Callable[[], Matrix], resources: Resources) -> Matrix:
        """The saved counts of this corpus, or else those that `count` makes."""
        settings = {name: self._settings[name] for name in COUNTING_SETTINGS}
        if os.path.exists(self._counts_path):
            counts = Matrix.load(self._counts_path, resources.threads)
            _compare(self._counts_path, with_added_settings(counts.origin, self._defaults), settings)
            if counts.origin.get("corpus") != corpus.fingerprint(resources):
                raise _refusal(self._counts_path, "another corpus")
            return counts
        counts = count()
        self.check(counts, resources)
        counts.origin = settings | {"corpus": corpus.fingerprint(resources)}
        counts.save(self._counts_path, durable=True)
        return counts

    def check(self, counts: Matrix, resources: Resources) -> None:
        digest = counts.survey(resources.threads).digest()
        if self.state is not None and (
            self.state.counts_digest != digest or self.state.vocabulary.words != counts.vocabulary.words
        ):
            raise _refusal(self._path, "another corpus, or other counts")

    def save(self, state: State) -> None:
        state.save(self._path, durable=True)


def _refusal(path: PathLike, difference: str) -> FormatError:
    return bad_file(
        path, f"this checkpoint was made with {difference}; repeat that call, or choose another path"
    )


def _compare(path: PathLike, saved: dict[str, Any], asked: dict[str, Any]) -> None:
    differences = [
        f"{name}={saved.get(name)!r}, not {value!r}"
        for name, value in asked.items()
        if saved.get(name) != value
    ]
    if differences:
        raise _refusal(path, " and ".join(differences))


def _same_vectors(saved: Contents | None, given: Contents | None) -> bool:
    if saved is None or given is None:
        return saved is given
    return saved.words == given.words and np.array_equal(saved.vectors, given.vectors)
