"""A model's numbers, in blocks of padded rows; csrc/kernel.h describes a row."""

from typing import NamedTuple

import numpy as np

from glovec import _core
from glovec._storage import allocate
from glovec._tiles import Layout
from glovec._types import Array

WORD, CONTEXT = 0, 1
FLOATS_PER_CACHE_LINE = 16


def _round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


class RowShape(NamedTuple):
    dim: int
    solver: str

    @property
    def width(self) -> int:
        return _round_up(self.dim, _core.LANES)

    @property
    def extras(self) -> int:
        return self.width * (2 if self.solver == "reference" else 1)

    @property
    def stride(self) -> int:
        return _round_up(self.extras + _core.EXTRAS, FLOATS_PER_CACHE_LINE)

    def columns(self) -> dict[str, slice]:
        """Where each part of the training state lies in a row."""

        def extra(offset: int) -> slice:
            return slice(self.extras + offset, self.extras + offset + 1)

        by_component = slice(self.width, self.width + self.dim)
        return {
            "vectors": slice(0, self.dim),
            "biases": extra(_core.BIAS),
            "vector_squares": by_component if self.solver == "reference" else extra(_core.VECTOR_SQUARES),
            "bias_squares": extra(_core.BIAS_SQUARES),
        }


def bytes_needed(layout: Layout, shape: RowShape) -> int:
    return 2 * layout.blocks * layout.rows * shape.stride * 4


class Parameters:
    """`blocks` is indexed by side (WORD or CONTEXT), block, row and column."""

    def __init__(self, layout: Layout, shape: RowShape) -> None:
        self.layout, self.shape = layout, shape
        self.blocks = allocate(bytes_needed(layout, shape) // 4, np.float32).reshape(
            2, layout.blocks, layout.rows, shape.stride
        )
        if shape.solver == "reference":
            self.blocks[..., shape.width : shape.extras] = 1
        self.blocks[..., shape.extras + _core.BIAS_SQUARES] = 1

    def randomize(self, seed: int, scale: float) -> None:
        """Draws vectors and biases evenly from -scale / 2 to scale / 2."""
        generator = np.random.Generator(np.random.PCG64(seed))
        dim = self.shape.dim
        for block in self.blocks.reshape(-1, self.layout.rows, self.shape.stride):
            draws = generator.random((len(block), dim + 1), np.float32)
            draws -= np.float32(0.5)
            draws *= np.float32(scale)
            block[:, :dim] = draws[:, :dim]
            block[:, self.shape.extras + _core.BIAS] = draws[:, dim]

    def _by_word(self, side: int, part: str) -> Array:
        """A view indexed by row, block and column, which is the order of the words."""
        return self.blocks[side, ..., self.shape.columns()[part]].transpose(1, 0, 2)

    def get(self, side: int, part: str) -> Array:
        """A copy, with a row for each word."""
        view = self._by_word(side, part)
        return view.copy().reshape(-1, view.shape[2])[: self.layout.words]

    def set(self, side: int, part: str, values: Array) -> None:
        for block in range(self.layout.blocks):
            rows = values[block :: self.layout.blocks]
            self._by_word(side, part)[: len(rows), block] = rows

    def summed_vectors(self) -> Array:
        summed = np.add(self._by_word(WORD, "vectors"), self._by_word(CONTEXT, "vectors"), order="C")
        return summed.reshape(-1, self.shape.dim)[: self.layout.words]  # type: ignore[no-any-return]

    def are_finite(self) -> bool:
        return all(np.isfinite(block).all() for side in self.blocks for block in side)
