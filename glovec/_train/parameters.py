"""A model's numbers, in blocks of padded rows; csrc/kernels/kernel.h describes a row."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from glovec import _core
from glovec._matrix.tiles import Layout
from glovec._runtime.resources import format_size
from glovec._runtime.storage import allocate
from glovec._types import Array

WORD, CONTEXT = 0, 1
FLOATS_PER_CACHE_LINE = 16
MODEL_SHARE = 0.85  # of the budget; the rest is for tiles
ROWS_AT_ONCE = 4096


def _round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


class RowShape(NamedTuple):
    dim: int
    squares_by_component: bool

    @property
    def width(self) -> int:
        return _round_up(self.dim, _core.ROW_MULTIPLE)

    @property
    def extras(self) -> int:
        return self.width * (2 if self.squares_by_component else 1)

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
            "vector_squares": by_component if self.squares_by_component else extra(_core.VECTOR_SQUARES),
            "bias_squares": extra(_core.BIAS_SQUARES),
        }


def check_model_fits(words: int, shape: RowShape, held: int, memory: int) -> int:
    """Returns the bytes that the parameters and the finished vectors take."""
    needed = 4 * words * (2 * shape.stride + shape.dim)
    if needed + held > memory * MODEL_SHARE:
        raise MemoryError(
            f"a model of {words:,} words at dim {shape.dim} needs a budget of "
            f"{format_size((needed + held) / MODEL_SHARE)}, but has {format_size(memory)}; lower dim or "
            "max_vocab, or raise min_count or memory"
        )
    return needed


def stretches(size: int, step: int = ROWS_AT_ONCE) -> Iterator[Array]:
    """The numbers below `size`, a few at a time, so that no model is held twice."""
    for start in range(0, size, step):
        yield np.arange(start, min(start + step, size))


class Parameters:
    """`blocks` is indexed by side (WORD or CONTEXT), block, row and column."""

    def __init__(self, layout: Layout, shape: RowShape) -> None:
        self.layout, self.shape = layout, shape
        _core.trim_heap()
        sizes = 2, layout.blocks, layout.rows, shape.stride
        self.blocks = allocate(math.prod(sizes), np.float32).reshape(sizes)
        if shape.squares_by_component:
            self.blocks[..., shape.width : shape.extras] = 1

    def randomize(self, seed: int, scale: float, threads: int) -> None:
        """Draws vectors and biases evenly from -scale / 2 to scale / 2, from NumPy's PCG64 stream."""
        generator, dim, starts = np.random.PCG64(seed), self.shape.dim, []
        in_block = self.layout.rows * (dim + 1)
        for drawn in range(0, 2 * self.layout.blocks * in_block, in_block):
            state = generator.state["state"]
            halves = (half for name in ("state", "inc") for half in divmod(state[name], 2**64)[::-1])
            starts.append([*halves, drawn % 2])
            generator.advance((drawn % 2 + in_block) // 2)  # each of its steps gives two floats
        bias = self.shape.extras + _core.BIAS
        _core.randomize(self.layout, self.blocks, dim, bias, np.array(starts, np.uint64), scale, threads)
        self.blocks[..., self.shape.extras + _core.BIAS_SQUARES] = 1

    def _place(self, side: int, part: str, words: Array | None) -> tuple[int, Array, Array, slice]:
        rows, blocks = np.divmod(np.arange(self.layout.words) if words is None else words, self.layout.blocks)
        return side, blocks, rows, self.shape.columns()[part]

    def get(self, side: int, part: str, words: Array | None = None) -> Array:
        """A copy, with a row for each of the word ids, by default all."""
        return self.blocks[self._place(side, part, words)]

    def set(self, side: int, part: str, values: Array, words: Array | None = None) -> None:
        self.blocks[self._place(side, part, words)] = values

    def summed_vectors(self, threads: int) -> Array:
        sums = np.empty((self.layout.words, self.shape.dim), np.float32)
        _core.add_sides(self.layout, self.blocks, threads, sums)
        return sums

    def are_finite(self, threads: int = 1) -> bool:
        return _core.are_finite(self.layout, self.blocks, threads)
