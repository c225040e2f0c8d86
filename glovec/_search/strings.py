"""Many strings in two arrays, so that a file's are read only when asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from glovec import _core
from glovec._io.forms import Form, Pieces, Tensors
from glovec._runtime.batches import batches
from glovec._types import Array

BYTES_AT_ONCE, BYTES_OF_A_STRING = 1 << 19, 64


def check_bounds(name: str, bounds: Array, length: int) -> Array:
    if not len(bounds) or bounds[0] or bounds[-1] != length or np.any(bounds[1:] <= bounds[:-1]):
        raise ValueError(f"{name} do not rise from 0 to {length}")
    return bounds


@dataclass(frozen=True)
class Strings:
    """String i is the UTF-8 in packed[bounds[i] : bounds[i + 1]], less the byte that ends it."""

    packed: Array
    bounds: Array

    @classmethod
    def of(cls, strings: list[str]) -> Self:
        packed, bounds = _core.pack(strings, False)
        return cls(np.frombuffer(packed, np.uint8), bounds)

    @classmethod
    def split(cls, packed: Array) -> Self:
        return cls(packed, np.append(0, np.flatnonzero(packed == _core.TOKEN_END) + 1))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(np.concatenate([part.packed for part in parts]), _joined_bounds(parts))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, row: int) -> str:
        return self.packed[self.bounds[row] : self.bounds[row + 1] - 1].tobytes().decode(errors="replace")

    def tolist(self) -> list[str]:
        return _core.unpack(self.packed)

    def groups(self) -> Iterator[list[str]]:
        for rows in batches(np.diff(self.bounds) + BYTES_OF_A_STRING, BYTES_AT_ONCE):
            yield _core.unpack(self.packed[self.bounds[rows.start] : self.bounds[rows.stop]])

    @classmethod
    def read(cls, form: Form, name: str, count: int) -> Self:
        packed, bounds = form.array(name, np.uint8, None), form.array(f"{name}_bounds", np.int64, count + 1)
        return cls(packed, check_bounds(f"{name}_bounds", bounds, len(packed)))


def _joined_bounds(parts: Sequence[Strings]) -> Array:
    return np.cumsum(np.concatenate([[0], *(np.diff(part.bounds) for part in parts)]), dtype=np.int64)


def string_tensors(name: str, parts: Sequence[Strings]) -> Tensors:
    bounds = _joined_bounds(parts)
    packed = Pieces(np.uint8, (int(bounds[-1]),), [part.packed for part in parts])
    return {name: packed, f"{name}_bounds": bounds}
