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
from glovec._train.schedule import Call, CallSize, plan_calls
from glovec._train.step import Step
from glovec._types import Array

# Of cells times their rows' floats, for a call of about half a second in the reference solver. The
# others sample the cells, so they get more: at the end of a call, threads wait for the last chain.
FLOATS_PER_CALL_AND_THREAD, MORE_IF_SAMPLED = 1_000_000_000, 4
LEAST_MAPPED_BYTES = 1 << 23


class Sweep:
    """A pass over the tiles that are `wanted`, indexed by strip and block of words.

    `memory` is what the tiles may take, with those that each call maps from disk.
    """

    def __init__(self, tiles: Tiles, wanted: Array, shape: RowShape, threads: int, memory: int) -> None:
        layout = tiles.layout
        sizes = np.zeros((layout.blocks, layout.blocks), np.int64)
        for strip in tiles.strips:
            sizes[strip.block] = np.diff(strip.bounds)
        floats = FLOATS_PER_CALL_AND_THREAD * (1 if shape.squares_by_component else MORE_IF_SAMPLED)
        most = CallSize(threads * floats / shape.stride, layout.blocks)
        resident = sum(len(strip.cells) for strip in tiles.strips if isinstance(strip.cells, InMemory))
        self._is_in_memory = resident == tiles.stored_cells
        if not self._is_in_memory:
            mapped = max(memory - resident * CELL.itemsize, LEAST_MAPPED_BYTES)
            # A call maps its cells, and up to a huge page more for each strip that it touches.
            most = CallSize(min(most.cells, mapped / 5 / CELL.itemsize), mapped * 3 / 5 / HUGE_PAGE_BYTES)

        self._layout = layout
        self._strips = {strip.block: strip for strip in tiles.strips}
        self._calls = plan_calls(sizes, wanted, 4 * layout.rows * shape.stride, most, threads)
        self._cells = [int(sizes[tuple(call.tiles.T)].sum()) for call in self._calls]
        self._runner = _core.TileRunner(kernel_name(), shape, threads)
        # Between calls all threads but one wait, so a call's chains are kept while their arrays stay.
        self._kept_chains: dict[int, _core.Chains] = {}
        self._places: list[Array] = []  # of each call's tiles among the losses
        self._kept_arrays: tuple[Any, ...] = (None, None, None)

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
        if not all(map(operator.is_, arrays, self._kept_arrays)):
            self._kept_arrays, self._kept_chains = arrays, {}
            corner = min(self._strips), first_word
            self._places = [(call.tiles - corner) @ (len(words), 1) for call in self._calls]
        losses = np.zeros((len(contexts), len(words)))
        self._runner.set_step(step)
        for number, call in enumerate(self._calls):
            chains = self._kept_chains.get(number)
            if chains is None:
                chains = self._chains_of(call, contexts, words, first_word, step.scales)
            if self._is_in_memory:  # kept chains would keep tiles that lie on disk mapped
                self._kept_chains[number] = chains
            losses.ravel()[self._places[number]] = self._runner.run(chains)
            del chains
            if advance:
                advance(self._cells[number])
        return losses

    def _chains_of(
        self, call: Call, contexts: Array, words: Array, first_word: int, scales: Array | None
    ) -> _core.Chains:
        strips, blocks = call.tiles.T
        used_strips, places = np.unique(strips, return_inverse=True)
        return _core.Chains(
            self._layout,
            [self._strips[block].read() for block in used_strips.tolist()],
            contexts,
            min(self._strips),
            words,
            first_word,
            scales,
            np.stack((places, blocks), axis=1),
            call.chain_bounds,
        )
