"""Adds up the runs of many shards into strips."""

import numpy as np

from glovec._matrix.summing import BYTES_PER_SUM, Summer, Sums
from glovec._matrix.tiles import ENTRY, Layout, Run
from glovec._runtime.progress import Bar
from glovec._runtime.resources import Resources, format_size
from glovec._runtime.storage import HUGE_PAGE_BYTES, Shelf, Stored
from glovec._types import Array

MAX_FAN_IN = 32
MERGE_SHARE = 0.4  # a shard's ids stay in memory meanwhile
SHELF_SHARE = 0.02
MAX_INPUT_BYTES = 1 << 28
LEAST_ROOM = 1 << 25
BYTES_PER_INPUT = ENTRY.itemsize + BYTES_PER_SUM

Runs = list[Run]


def _lengths(shards: list[Runs]) -> Array:
    return np.sum([[len(run.entries) for run in runs] for runs in shards], axis=0)


def _read_run(run: Stored) -> Array:
    """Many short runs would each hold a huge page of their file, so they are copied."""
    return run.read().copy() if len(run) * ENTRY.itemsize < 2 * HUGE_PAGE_BYTES else run.read()


def merge(
    layout: Layout,
    shards: list[Runs],
    room: float,
    threads: int,
    shelf: Shelf,
    bar: Bar,
    kind: type[Sums],
    *,
    real_sums: bool,
) -> list[Sums]:
    """Sums the same consecutive blocks of each shard."""
    first = shards[0][0].block
    blocks = range(first, first + len(shards[0]))
    lengths = np.zeros(layout.blocks, np.int64)
    lengths[blocks] = _lengths(shards)
    sizes = np.minimum(lengths, layout.rows * (layout.words + 1))
    needed = int((lengths * ENTRY.itemsize + sizes * BYTES_PER_SUM).max())
    if needed > max(2 * room, LEAST_ROOM):
        raise MemoryError(
            f"merging one strip of these counts takes {format_size(needed)}; raise memory= "
            f"(--memory) to {format_size(needed / MERGE_SHARE)}, or use fewer words"
        )
    threads = int(max(1, min(threads, room // max(needed, 1))))
    summer = Summer(layout, sizes, room * BYTES_PER_SUM / BYTES_PER_INPUT, threads, shelf, kind)
    input_costs = lengths / min(room / BYTES_PER_INPUT, MAX_INPUT_BYTES / ENTRY.itemsize)
    sums = []
    for batch in summer.batches(blocks, input_costs):
        inputs = [_read_run(runs[block - first].entries) for block in batch for runs in shards]
        sums += summer.fill(batch, summer.counter.merge, inputs, real_sums)
        del inputs
        bar.advance(lengths[batch].sum())
    return sums


class Merger:
    """Keeps runs in levels. A level that is full is merged into one shard of the next, so that the
    work grows as n log n, and each level has one temporary file, dropped when it is merged."""

    def __init__(self, layout: Layout, resources: Resources, *, real_sums: bool) -> None:
        self._layout, self._resources, self._real_sums = layout, resources, real_sums
        self._room = resources.memory * MERGE_SHARE
        self._levels: list[list[Runs]] = [[]]
        self._shelves = [Shelf(resources.memory * SHELF_SHARE, resources.temp_dir)]

    @property
    def shelf(self) -> Shelf:
        """Where the next runs should be put."""
        return self._shelves[0]

    def add(self, runs: Runs, level: int = 0) -> None:
        waiting = self._levels[level]
        if len(waiting) > 1 and not self._fits([*waiting, runs]):
            self._promote(level)
        self._levels[level].append(runs)

    def _fits(self, shards: list[Runs]) -> bool:
        return len(shards) <= MAX_FAN_IN and _lengths(shards).max() * BYTES_PER_INPUT <= self._room

    def _promote(self, level: int) -> None:
        if level + 1 == len(self._levels):
            self._levels.append([])
            self._shelves.append(Shelf(0, self._resources.temp_dir))
        shards, self._levels[level] = self._levels[level], []
        self._shelves[level] = Shelf(0, self._resources.temp_dir)
        if len(shards) > 1:
            shards = [self._merge(shards, self._shelves[level + 1], Bar.hidden(), Run)]
        for runs in shards:
            self.add(runs, level + 1)

    def _merge(self, shards: list[Runs], shelf: Shelf, bar: Bar, kind: type[Sums]) -> list[Sums]:
        threads = self._resources.threads
        return merge(self._layout, shards, self._room, threads, shelf, bar, kind, real_sums=self._real_sums)

    def _waiting(self) -> list[Runs]:
        return [runs for level in reversed(self._levels) for runs in level]

    def finish(self, spare: int, kind: type[Sums]) -> list[Sums]:
        """The sums take what memory is left beside `spare` bytes."""
        level = 0
        while len(self._waiting()) > 2 and not self._fits(self._waiting()):
            self._promote(level)
            level += 1
        shards, memory = self._waiting(), self._resources.memory
        shelf = Shelf(memory - max(self._room + memory / 8, spare), self._resources.temp_dir)
        with self._resources.bar("merging", int(_lengths(shards).sum()), " cells") as bar:
            return self._merge(shards, shelf, bar, kind)
