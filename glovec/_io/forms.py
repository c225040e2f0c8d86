"""A stored form: the settings and tensors that an object becomes, in a native file or in a pickle."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from glovec._runtime.storage import Stored
from glovec._types import Array


class Kind(NamedTuple):
    """Each earlier version is still read. A reader finds which one it has in `Form.version`."""

    version: int
    loader: str


KINDS = {
    "vocabulary": Kind(2, "glovec.Vocabulary.load"),
    "vectors": Kind(2, "glovec.load_vectors"),
    "cooccurrence": Kind(3, "glovec.Cooccurrence.load"),
    "glove": Kind(2, "glovec.GloVe.load"),
    "sif": Kind(3, "glovec.SIF.load"),
    "index": Kind(2, "glovec.Index.load"),
    "teacher": Kind(1, "the checkpoint= of glovec.distill"),
}


class Pieces(NamedTuple):
    """A tensor that is never in memory as a whole."""

    dtype: Any
    shape: tuple[int, ...]
    arrays: Iterable[Array]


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


def with_added_settings(saved: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Fills in the settings that are newer than a file, checkpoint or pickle.

    The default of a new setting keeps the old behaviour, so it is also what an old model had.
    """
    return {**defaults, **saved}


class Form(ABC):
    """What is missing or misshapen raises KeyError or ValueError."""

    version: int
    settings: dict[str, Any]

    @abstractmethod
    def __contains__(self, name: str) -> bool: ...

    @abstractmethod
    def shape(self, name: str) -> tuple[int, ...]: ...

    @abstractmethod
    def stored(self, name: str, dtype: Any, read_as: Any = None) -> Stored:
        """The tensor, flat and not yet read."""

    @abstractmethod
    def strings(self, name: str) -> list[str]: ...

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
