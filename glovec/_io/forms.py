"""A stored form: the settings and tensors that an object becomes, in a native file or in a pickle."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from glovec._runtime.storage import InMemory, Stored
from glovec._types import Array


class Kind(NamedTuple):
    """`_upgrades` brings each earlier version up to this one. `loader` is how users open the kind."""

    version: int
    loader: str


KINDS = {
    "vocabulary": Kind(3, "glovec.Vocabulary.load"),
    "vectors": Kind(3, "glovec.load_vectors"),
    "cooccurrence": Kind(4, "glovec.Cooccurrence.load"),
    "glove": Kind(4, "glovec.GloVe.load"),
    "sif": Kind(4, "glovec.SIF.load"),
    "index": Kind(3, "glovec.Index.load"),
    "teacher": Kind(1, "the checkpoint= of glovec.distill"),
}


class Pieces(NamedTuple):
    """A tensor that is never in memory as a whole."""

    dtype: Any
    shape: tuple[int, ...]
    arrays: Iterable[Array]

    def joined(self) -> Array:
        whole, filled = np.empty(math.prod(self.shape), self.dtype), 0
        for array in self.arrays:
            flat = np.ascontiguousarray(array).reshape(-1).view(self.dtype)
            whole[filled : filled + len(flat)] = flat
            filled += len(flat)
        return whole.reshape(self.shape)


Tensors = dict[str, Array | Pieces | list[str]]
Parts = tuple[dict[str, Any], Tensors]  # settings for JSON, and tensors


def word_tensors(words: list[str], counts: Array | None, prefix: str = "") -> Tensors:
    tensors: Tensors = {f"{prefix}words": words}
    return tensors if counts is None else tensors | {f"{prefix}counts": counts}


def version_problem(kind: str, version: object) -> str | None:
    newest = KINDS[kind].version
    if str(version) in map(str, range(1, newest + 1)):
        return None
    return f"has format version {version!r}, but this glovec reads up to {newest}; upgrade glovec"


def in_memory(tensors: Tensors) -> dict[str, Any]:
    return {name: one.joined() if isinstance(one, Pieces) else one for name, one in tensors.items()}


class Form:
    """A stored form to read. What is missing or misshapen raises KeyError or ValueError.

    `objects` are what a pickle holds beside the settings and tensors. A file has none.
    """

    def __init__(
        self, version: int, settings: dict[str, Any], tensors: Tensors, objects: dict[str, Any]
    ) -> None:
        self.version, self.settings, self.objects = version, settings, objects
        self._tensors = in_memory(tensors)

    def bring_up_to_date(self, kind: str) -> None:
        if self.version < KINDS[kind].version:
            from glovec._upgrades import upgrade

            upgrade(kind, self)

    def put(self, tensors: Tensors) -> None:
        """Adds or replaces tensors, in memory only."""
        self._tensors |= in_memory(tensors)

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def shape(self, name: str) -> tuple[int, ...]:
        return tuple(self._tensors[name].shape)

    def stored(self, name: str, dtype: Any, read_as: Any = None) -> Stored:
        """The tensor, flat and not yet read."""
        return InMemory(np.ascontiguousarray(self._tensors[name], dtype).reshape(-1).view(read_as or dtype))

    def strings(self, name: str) -> list[str]:
        return list(self._tensors[name])

    def array(self, name: str, dtype: Any, *shape: int | None) -> Array:
        """It may be read-only and memory-mapped. None in `shape` stands for any length."""
        found = self.shape(name)
        if len(found) != len(shape) or any(n not in (None, m) for n, m in zip(shape, found, strict=True)):
            raise ValueError(f"{name} has shape {list(found)}")
        array = self.stored(name, dtype).read().reshape(found)
        return array if array.flags.aligned else array.copy()

    def words(self, prefix: str = "") -> tuple[list[str], Array | None]:
        words, name = self.strings(f"{prefix}words"), f"{prefix}counts"
        return words, self.array(name, "int64", len(words)).copy() if name in self else None
