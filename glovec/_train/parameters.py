"""A model's numbers, in blocks of padded rows; csrc/kernels/kernel.h describes a row."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from glovec import _core
from glovec._matrix.tiles import Layout
from glovec._runtime.resources import format_size
from glovec._runtime.storage import allocate
from glovec._runtime.threads import in_threads
from glovec._types import Array

WORD, CONTEXT = 0, 1
FLOATS_PER_CACHE_LINE = 16
MODEL_SHARE = 0.85  # of the budget; the rest is for tiles
ROWS_AT_ONCE = 4096
BYTES_PER_THREAD = 1 << 22  # a smaller share of the model would not repay starting one

Result = TypeVar("Result")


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


def id_batches(size: int) -> Iterator[Array]:
    """The ids below `size`, a few at a time, so that no model is held twice."""
    for start in range(0, size, ROWS_AT_ONCE):
        yield np.arange(start, min(start + ROWS_AT_ONCE, size))


class Parameters:
    """`blocks` is indexed by side (WORD or CONTEXT), block, row and column."""

    def __init__(self, layout: Layout, shape: RowShape) -> None:
        self.layout, self.shape = layout, shape
        _core.trim_heap()
        sizes = 2, layout.blocks, layout.rows, shape.stride
        self.blocks = allocate(math.prod(sizes), np.float32).reshape(sizes)
        if shape.squares_by_component:
            self.blocks[..., shape.width : shape.extras] = 1

    def _each_block(self, function: Callable[[int, Array], Result], threads: int) -> list[Result]:
        blocks = self.blocks.reshape(-1, self.layout.rows, self.shape.stride)
        threads = min(threads, 1 + blocks.nbytes // BYTES_PER_THREAD)
        return in_threads(lambda number: function(number, blocks[number]), len(blocks), threads)

    def randomize(self, seed: int, scale: float, threads: int = 1) -> None:
        """Draws vectors and biases evenly from -scale / 2 to scale / 2, as one stream of NumPy's."""
        dim, extras = self.shape.dim, self.shape.extras
        size = self.layout.rows * (dim + 1)

        def draw(number: int, block: Array) -> None:
            steps, skipped = divmod(number * size, 2)  # each step of the generator gives two floats
            generator = np.random.Generator(np.random.PCG64(seed).advance(steps))
            drawn = generator.random(skipped + size, np.float32)[skipped:].reshape(-1, dim + 1)
            drawn -= 0.5
            drawn *= scale
            block[:, :dim], block[:, extras + _core.BIAS] = drawn[:, :dim], drawn[:, dim]
            block[:, extras + _core.BIAS_SQUARES] = 1

        self._each_block(draw, threads)

    def _place(self, side: int, part: str, words: Array | None) -> tuple[int, Array, Array, slice]:
        rows, blocks = np.divmod(np.arange(self.layout.words) if words is None else words, self.layout.blocks)
        return side, blocks, rows, self.shape.columns()[part]

    def get(self, side: int, part: str, words: Array | None = None) -> Array:
        """A copy, with a row for each of the word ids, by default all."""
        return self.blocks[self._place(side, part, words)]

    def set(self, side: int, part: str, values: Array, words: Array | None = None) -> None:
        self.blocks[self._place(side, part, words)] = values

    def side_by_side(self, words: slice) -> Array:
        """A copy of w and c, in one row for each of these word ids."""
        start, stop = words.start, words.stop
        blocks, dim = self.layout.blocks, self.shape.dim
        first_row, skipped = divmod(start, blocks)
        rows = self.blocks[:, :, first_row : -(-stop // blocks), :dim]
        by_word = rows.transpose(2, 1, 0, 3).reshape(-1, 2 * dim)
        return by_word[skipped : skipped + stop - start]

    def summed_vectors(self, threads: int = 1) -> Array:
        words, contexts = self.blocks[..., : self.shape.dim].swapaxes(1, 2)
        sums = allocate(words.size, np.float32).reshape(words.shape)
        threads = min(threads, 1 + self.blocks.nbytes // BYTES_PER_THREAD)
        in_threads(lambda row: np.add(words[row], contexts[row], out=sums[row]), len(sums), threads)
        return sums.reshape(-1, self.shape.dim)[: self.layout.words]

    def are_trained(self) -> Array:
        """For each word, whether a step has moved it on either side. One without a cell never moves."""
        is_trained = np.zeros(self.layout.words, bool)
        start = 1 if self.shape.squares_by_component else 0
        for side in (WORD, CONTEXT):
            is_trained |= self.get(side, "bias_squares").ravel() != 1
            # The square of a small gradient is lost beside 1, so the others get a second look.
            others = np.flatnonzero(~is_trained)
            is_trained[others] = (self.get(side, "vector_squares", others) != start).any(axis=1)
        return is_trained

    def are_finite(self, threads: int = 1) -> bool:
        return all(self._each_block(lambda _, block: np.isfinite(block).all(), threads))
