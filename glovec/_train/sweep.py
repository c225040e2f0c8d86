"""Has the core run a pass over tiles, on this machine's threads."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from glovec import _core
from glovec._matrix.tiles import CELL, Tiles
from glovec._runtime.machine import kernel_name
from glovec._runtime.storage import HUGE_PAGE_BYTES, InMemory
from glovec._train.parameters import RowShape
from glovec._train.schedule import CallSize, plan_calls
from glovec._train.step import Step
from glovec._types import Array

# About a tenth of a second, or half of one for the reference solver. Shorter calls would cut phases
# into so few chains that a thread often waits for another's last one.
FLOATS_PER_CALL_AND_THREAD = 1_000_000_000
LEAST_MAPPED_BYTES = 1 << 23


class Sweep:
    """A pass over the tiles that are `wanted`, indexed by strip and block of words.

    `memory` is what the tiles may take, with those that each call maps from disk.
    """

    def __init__(self, tiles: Tiles, wanted: Array, shape: RowShape, threads: int, memory: int) -> None:
        layout = tiles.layout
        self._strips = {strip.block: strip for strip in tiles.strips}
        sizes = np.zeros((layout.blocks, layout.blocks), np.int64)
        for strip in tiles.strips:
            sizes[strip.block] = np.diff(strip.bounds)
        most = CallSize(threads * FLOATS_PER_CALL_AND_THREAD / shape.stride, layout.blocks)
        resident = sum(len(strip.cells) for strip in tiles.strips if isinstance(strip.cells, InMemory))
        if resident < tiles.stored_cells:
            mapped = max(memory - resident * CELL.itemsize, LEAST_MAPPED_BYTES)
            most = CallSize(min(most.cells, mapped / 5 / CELL.itemsize), mapped * 3 / 5 / HUGE_PAGE_BYTES)
        self._calls = plan_calls(sizes, wanted, 4 * layout.rows * shape.stride, most, threads)
        self._cells = [int(sizes[tuple(call.tiles.T)].sum()) for call in self._calls]
        self._layout, self._runner = layout, _core.TileRunner(kernel_name(), shape, threads)
        # Between calls all threads but one wait, so what a call needs is made only once where it can be.
        self._read = (
            {strip.block: strip.read() for strip in tiles.strips} if resident == tiles.stored_cells else {}
        )
        self._arrays: tuple[Any, ...] = (None, None, None)
        self._kept: dict[int, _core.Chains] = {}

    def run(
        self,
        step: Step,
        contexts: Array,
        words: Array,
        first_word: int = 0,
        advance: Callable[[int], None] | None = None,
    ) -> Array:
        """Updates blocks of contexts, one for each strip, and of words from `first_word` on.

        Returns each tile's loss, so that they can be summed in one order wherever they ran.
        """
        arrays = contexts, words, step.scales
        if not all(map(operator.is_, arrays, self._arrays)):
            self._arrays, self._kept = arrays, {}
        first_context = min(self._strips)
        losses = np.zeros((len(contexts), len(words)))
        self._runner.set_step(step)
        for number, (tiles, *bounds) in enumerate(self._calls):
            strips, blocks = tiles.T
            if (chains := self._kept.get(number)) is None:
                used, indices = np.unique(strips, return_inverse=True)
                read = [self._read.get(block) or self._strips[block].read() for block in used.tolist()]
                chosen = np.stack((indices, blocks), axis=1)
                chains = _core.Chains(
                    self._layout, read, contexts, first_context, words, first_word, arrays[2], chosen, *bounds
                )
                # Kept chains would keep tiles that lie on disk mapped.
                if self._read:
                    self._kept[number] = chains
                del read
            losses[strips - first_context, blocks - first_word] = self._runner.run(chains)
            del chains
            if advance:
                advance(self._cells[number])
        return losses
