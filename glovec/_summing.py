"""Has the core sum batches of blocks within a limit of memory, and shelves the results."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from glovec import _core
from glovec._batches import batches
from glovec._storage import HUGE_PAGE_BYTES, Shelf, allocate
from glovec._tiles import CELL, ENTRY, Layout, Strip
from glovec._types import Array

# A sum stands in its thread's scratch, and then in the output.
BYTES_PER_SUM = ENTRY.itemsize + CELL.itemsize
MAX_BATCH_BYTES = 1 << 29
NO_BOUNDS = np.zeros(0, np.int64)  # an empty slice would keep a batch's whole array alive


class Summer:
    """`sizes` bounds each block's sums. A run is given as a Strip whose bounds are empty."""

    def __init__(
        self, layout: Layout, sizes: Array, room: float, threads: int, shelf: Shelf, *, finished: bool
    ) -> None:
        self._sizes, self._shelf, self._finished = sizes, shelf, finished
        self._dtype = CELL if finished else ENTRY
        largest = int(sizes.max()) + 1
        self.threads = int(max(1, min(threads, room // (largest * BYTES_PER_SUM))))
        self._output_bytes = min(max(room - self.threads * largest * ENTRY.itemsize, 1), MAX_BATCH_BYTES)
        self._spare = np.empty(0, self._dtype)
        self.counter = _core.Counter(layout, self.threads)

    def batches(self, blocks: range, other_costs: Array) -> Iterator[range]:
        """`other_costs` are each block's share of a second limit on a batch."""
        costs = np.maximum(self._sizes * self._dtype.itemsize / self._output_bytes, other_costs)
        return batches(costs[blocks], 1, self.threads, blocks.start)

    def fill(self, blocks: range, method: Callable[..., tuple[Array, Array]], *arguments: Any) -> list[Strip]:
        """Calls one of the counter's methods, with the blocks and the output last."""
        size = int(self._sizes[blocks].sum())
        out = self._spare if len(self._spare) >= size else allocate(size, self._dtype)
        extents, bounds = method(*arguments, blocks, out)
        used = out[: extents.max()]
        # Pages that are already touched are worth using again, unless the shelf takes them over.
        taken = (
            out is not self._spare and used.nbytes > 4 * HUGE_PAGE_BYTES and self._shelf.has_room(used.nbytes)
        )
        stored = self._shelf.put(used, borrowed=not taken)
        self._spare = out[:0].copy() if taken else out
        return [
            Strip(block, stored.part(*extents[i]), bounds[i] if self._finished else NO_BOUNDS)
            for i, block in enumerate(blocks)
        ]
