"""Runs tiles in this process."""

from collections.abc import Callable
from typing import Any

import numpy as np

from glovec import _core
from glovec._machine import kernel_name
from glovec._parameters import RowShape
from glovec._schedule import plan_calls
from glovec._tiles import CELL, Tiles
from glovec._types import Array

Step = dict[str, Any]  # the fields of gv_step

FLOATS_PER_CALL_AND_THREAD = 200_000_000  # about a tenth of a second
MAPPED_SHARE = 1 / 8


class Sweep:
    """A pass over the tiles that are `wanted`, indexed by strip and block of words."""

    def __init__(self, tiles: Tiles, wanted: Array | None, shape: RowShape, threads: int, memory: int) -> None:
        layout = tiles.layout
        self._strips = {strip.block: strip for strip in tiles.strips}
        sizes = np.zeros((layout.blocks, layout.blocks), np.int64)
        for strip in tiles.strips:
            sizes[strip.block] = np.diff(strip.bounds)
        cells_per_call = min(
            threads * FLOATS_PER_CALL_AND_THREAD / shape.stride, memory * MAPPED_SHARE / CELL.itemsize
        )
        if wanted is None:
            wanted = np.ones(sizes.shape, bool)
        self._calls = plan_calls(sizes, wanted, 4 * layout.rows * shape.stride, cells_per_call, threads)
        self._sizes = sizes
        self._runner = _core.TileRunner(layout, kernel_name(), threads)

    def run(
        self, step: Step, contexts: Array, words: Array, first_word: int = 0,
        advance: Callable[[int], None] | None = None,
    ) -> Array:
        """Updates blocks of contexts, one for each strip, and of words from `first_word` on.

        Returns each tile's loss, so that they can be summed in one order wherever they ran.
        """
        first_context = min(self._strips)
        losses = np.zeros((len(contexts), len(words)))
        for tiles, chain_bounds in self._calls:
            strips, blocks = tiles.T
            used, indices = np.unique(strips, return_inverse=True)
            losses[strips - first_context, blocks - first_word] = self._runner.run(
                step,
                [self._strips[block].read() for block in used.tolist()],
                contexts, first_context, words, first_word,
                np.stack((indices, blocks), axis=1), chain_bounds,
            )
            if advance:
                advance(self._sizes[strips, blocks].sum())
        return losses
