"""Pickles hold the stored form of the native files, and so name no private class."""

import math
from typing import Any

import numpy as np

from glovec._aliases import upgraded
from glovec._errors import FormatError
from glovec._io.forms import KINDS, Form, Parts, Pieces, version_problem
from glovec._runtime.storage import InMemory, Stored
from glovec._types import Array


def state_of(kind: str, parts: Parts | None, **objects: Any) -> dict[str, Any]:
    """What `__getstate__` returns. The `objects` are pickled whole, so no private class may be one."""
    settings, tensors = parts or ({}, {})
    whole = {name: _joined(one) if isinstance(one, Pieces) else one for name, one in tensors.items()}
    return {"version": KINDS[kind].version, "settings": settings, "tensors": whole, "objects": objects}


def _joined(pieces: Pieces) -> Array:
    whole, filled = np.empty(math.prod(pieces.shape), pieces.dtype), 0
    for array in pieces.arrays:
        flat = np.ascontiguousarray(array).reshape(-1).view(pieces.dtype)
        whole[filled : filled + len(flat)] = flat
        filled += len(flat)
    return whole.reshape(pieces.shape)


class Pickled(Form):
    """The stored form in the state that `__setstate__` is given, whichever release pickled it."""

    def __init__(self, kind: str, state: dict[str, Any]) -> None:
        if state.keys() != {"version", "settings", "tensors", "objects"}:
            state = upgraded(kind, state)
        if problem := version_problem(kind, state["version"]):
            raise FormatError(f"this pickle {problem}")
        self.version, self.settings, self._tensors = state["version"], state["settings"], state["tensors"]
        self.objects: dict[str, Any] = state["objects"]

    @property
    def is_empty(self) -> bool:
        """Whether it has no tensors, like the pickle of an estimator that was not fitted."""
        return not self._tensors

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def shape(self, name: str) -> tuple[int, ...]:
        return tuple(self._tensors[name].shape)

    def stored(self, name: str, dtype: Any, read_as: Any = None) -> Stored:
        return InMemory(np.ascontiguousarray(self._tensors[name], dtype).reshape(-1).view(read_as or dtype))

    def strings(self, name: str) -> list[str]:
        return list(self._tensors[name])
