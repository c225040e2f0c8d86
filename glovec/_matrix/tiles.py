"""The co-occurrence matrix as strips of tiles; csrc/matrix/tiles.h describes the layout."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np

from glovec import _core
from glovec._runtime.batches import batches
from glovec._runtime.storage import InMemory, Stored, allocate
from glovec._types import Array

CELL = np.dtype([("context", "<u2"), ("word", "<u2"), ("value", "<f4")])
ENTRY = np.dtype([("word", "<u4"), ("sum", "<u8")])
RECORD = np.dtype([("word", "<i4"), ("context", "<i4"), ("value", "<f8")])
MAX_WORDS = 100_000_000
MAPPED_BYTES = 1 << 24  # of strips at a time, in a pass over them all
BYTES_PER_CALL_AND_THREAD = 1 << 28  # about a tenth of a second

Result = TypeVar("Result")


class Layout(NamedTuple):
    words: int
    shift: int

    @classmethod
    def for_words(cls, words: int) -> Self:
        """Depends on the vocabulary alone, so that no result depends on the machine."""
        if words > MAX_WORDS:
            raise ValueError(f"{words:,} words are more than the limit of {MAX_WORDS:,}")
        shift = 0
        while 8 << 2 * shift < words:
            shift += 1
        return cls(words, shift)

    @property
    def blocks(self) -> int:
        return 1 << self.shift

    @property
    def rows(self) -> int:
        """The rows of the longest block."""
        return -(-self.words // self.blocks)

    def sum_by_block(self, by_word: Array) -> Array:
        padded = np.zeros(self.rows * self.blocks, np.int64)
        padded[: self.words] = by_word
        return padded.reshape(self.rows, self.blocks).sum(axis=0)


class Strip(NamedTuple):
    block: int
    cells: Stored
    bounds: Array
    survey: "Survey | None" = None  # the core surveys the strips that it makes

    def read(self) -> tuple[int, Array, Array]:
        return self.block, self.cells.read(), self.bounds


class Run(NamedTuple):
    """The exact sums of one block of contexts, as ENTRY; csrc/matrix/runs.h describes them."""

    block: int
    entries: Stored


class Survey(NamedTuple):
    """A checksum for each strip, and the number of cells in each bin of values."""

    checksums: Array
    histogram: Array

    @classmethod
    def of_strips(cls, layout: Layout, strips: list[tuple[int, Array, Array]], threads: int) -> Self:
        checksums, histograms = _core.survey(layout, strips, threads)
        return cls(checksums, histograms.sum(axis=0))

    @classmethod
    def join(cls, parts: "list[Survey]") -> Self:
        checksums, histograms = zip(*parts, strict=True)
        return cls(np.concatenate(checksums), np.sum(histograms, axis=0))

    @property
    def cells(self) -> int:
        return int(self.histogram.sum())

    def digest(self) -> str:
        return hashlib.sha256(self.checksums.tobytes()).hexdigest()

    def values(self) -> tuple[Array, Array]:
        """The middle value of each bin that has cells, and how many it has."""
        bins = np.flatnonzero(self.histogram).astype(np.uint32)
        middles = (2 * bins + 1) << (_core.BIN_SHIFT - 1)
        return middles.view(np.float32).astype(np.float64), self.histogram[bins]


@dataclass
class Tiles:
    """Consecutive strips: all of a matrix, or a worker's share."""

    layout: Layout
    strips: list[Strip]
    is_local: ClassVar[bool] = True

    @property
    def nnz(self) -> int:
        return sum(len(strip.cells) for strip in self.strips)

    def map_strips(self, function: Callable[..., Result], threads: int, *arguments: Any) -> list[Result]:
        """`function(layout, strips, threads, *arguments)` on a few read strips at a time, in their order."""
        sizes = np.array([len(strip.cells) * CELL.itemsize for strip in self.strips])
        mapped = sizes * [not isinstance(strip.cells, InMemory) for strip in self.strips]
        costs = np.maximum(mapped / MAPPED_BYTES, sizes / (threads * BYTES_PER_CALL_AND_THREAD))
        return [
            function(self.layout, [self.strips[i].read() for i in batch], threads, *arguments)
            for batch in batches(costs, 1, min(threads, 2) if mapped.any() else threads)
        ]

    def survey(self, threads: int) -> Survey:
        """Also checks every cell that came from elsewhere, which the other readers in the core rely on."""
        known = [strip.survey for strip in self.strips if strip.survey]
        is_known = len(known) == len(self.strips)
        return Survey.join(known if is_known else self.map_strips(Survey.of_strips, threads))

    def local(self) -> "Tiles":
        """The same, in this process."""
        return self

    def cells_of(self, word: int, strip: Strip) -> Array:
        row, tile = divmod(word, self.layout.blocks)
        cells = strip.cells.part(strip.bounds[tile], strip.bounds[tile + 1]).read()
        start, stop = np.searchsorted(cells["word"], (row, row + 1))
        return cells[start:stop]

    def value(self, word: int, context: int) -> float:
        row, block = divmod(context, self.layout.blocks)
        cells = self.cells_of(word, self.strips[block])
        return float(cells["value"][cells["context"] == row].sum())

    def row_sum(self, word: int) -> float:
        return float(sum(self.cells_of(word, s)["value"].sum(dtype=np.float64) for s in self.strips))

    def records(self) -> Iterator[Array]:
        """Stanford's records, sorted by word and then context, in an array that is used again."""
        cursors = np.zeros((self.layout.blocks, self.layout.blocks), np.int64)
        room = allocate(self.layout.words + (1 << 20), RECORD)
        word = 0
        while word < self.layout.words:
            word, count = _core.export_rows(
                self.layout, [strip.read() for strip in self.strips], cursors, word, room
            )
            yield room[:count]
