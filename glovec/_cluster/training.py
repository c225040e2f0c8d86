"""Epochs on workers. Strips and their contexts stay put; groups of words go round the ring."""

import functools
import operator
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from glovec._cluster.tasks import Limits
from glovec._cluster.tiles import ClusterTiles, Group, Groups, group_blocks, send_tiles
from glovec._cluster.workers import Cluster, Task
from glovec._matrix.tiles import Tiles
from glovec._runtime.resources import Resources
from glovec._runtime.storage import copy_of
from glovec._train.engine import Sweep
from glovec._train.objectives import Step
from glovec._train.parameters import CONTEXT, WORD, Parameters, RowShape
from glovec._train.schedule import ring_phases
from glovec._types import Array

FETCH_SECONDS = 60  # at most this much, and an epoch, is lost with a worker


def _phases(groups: list[range]) -> Array:
    return ring_phases(np.repeat(np.arange(len(groups)), list(map(len, groups))))


def _run_phase(
    group: Group,
    contexts: Array,
    words: Array,
    groups: list[range],
    phase: int,
    first_word: int,
    shape: RowShape,
    step: Step,
    resources: Resources,
) -> tuple[Array, Array, Array]:
    # Dask may run a task again, so its inputs must not change.
    contexts, words = copy_of(contexts), copy_of(words)
    sweep = Sweep(group.tiles, _phases(groups) == phase, shape, resources.threads, resources.memory // 2)
    return contexts, words, sweep.run(step, contexts, words, first_word)


class ClusterEngine:
    """After a worker is lost, sends the last fetched parameters again and repeats the epochs since."""

    def __init__(self, client: Any, tiles: Tiles, parameters: Parameters, resources: Resources) -> None:
        """Without a client, the tiles' own is used."""
        self._limits = Limits(*resources.asked)
        if isinstance(tiles, ClusterTiles) and (client is None or client is tiles.groups.cluster.client):
            self._groups = tiles.groups
        else:
            cluster = Cluster(client)
            send = functools.partial(send_tiles, cluster, self._limits, tiles)
            self._groups = Groups(cluster, self._limits, send)
        self._cluster, self._layout, self._parameters = self._groups.cluster, tiles.layout, parameters
        self._sizes = np.array([np.diff(strip.bounds) for strip in tiles.strips])
        self._blocks: list[list[Task]] = []  # by side and group
        self._beside: list[Task] = []  # the groups that the blocks were sent to
        self._unfetched: list[Step] = []
        self._fetched_at = time.monotonic()

    def run_epoch(self, step: Step, advance: Callable[[int], None]) -> Array:
        if time.monotonic() - self._fetched_at > FETCH_SECONDS:
            self.fetch()
        shown = 0

        def advance_once(done: int) -> None:
            nonlocal shown
            advance(max(done - shown, 0))
            shown = max(done, shown)

        losses = self._on_blocks(lambda blocks: self._epoch(blocks, step, advance_once))
        self._unfetched.append(step)
        return losses

    def fetch(self) -> None:
        if self._unfetched:
            # All arrive before any is written, since a loss on the way needs the old ones.
            sides = self._on_blocks(lambda blocks: [self._cluster.gather(side) for side in blocks])
            for side, arrays in zip(self._parameters.blocks, sides, strict=True):
                np.concatenate(arrays, out=side)
        self._unfetched, self._fetched_at = [], time.monotonic()

    def changed(self) -> None:
        self._blocks = []

    def _on_blocks(self, action: Callable[[list[list[Task]]], Any]) -> Any:
        def attempt() -> Any:
            blocks, self._blocks = self._blocks, []  # an action that fails leaves them in mid-epoch
            if self._beside is not (groups := self._groups.current()):
                blocks, self._beside = [], groups
            blocks = blocks or self._replayed()
            result = action(blocks)
            self._blocks = blocks
            return result

        return self._cluster.surviving(attempt)

    def _replayed(self) -> list[list[Task]]:
        placed = list(zip(self._beside, group_blocks(self._layout, len(self._beside)), strict=True))
        blocks = [
            [self._cluster.send(group.worker, side[own.start : own.stop].copy()) for group, own in placed]
            for side in self._parameters.blocks
        ]
        for step in self._unfetched:
            self._epoch(blocks, step, lambda done: None)
        return blocks

    def _epoch(self, blocks: list[list[Task]], step: Step, report: Callable[[int], None]) -> Array:
        """Puts the tasks of the new blocks in place of the old."""
        cluster, count = self._cluster, len(self._beside)
        groups, words, contexts = group_blocks(self._layout, count), blocks[WORD], blocks[CONTEXT]
        steps = [cluster.send(group.worker, step) for group in self._beside]  # it may hold large arrays
        losses_by_phase: list[list[Task]] = [[] for _ in range(count + 1)]
        for phase, tasks in enumerate(losses_by_phase):
            for own, group in enumerate(self._beside):
                other = (own + phase) % count
                task = cluster.submit(
                    group.worker,
                    _run_phase,
                    group,
                    contexts[own],
                    words[other],
                    groups,
                    phase,
                    groups[other].start,
                    self._parameters.shape,
                    steps[own],
                    self._limits,
                )
                contexts[own], words[other], loss = (
                    cluster.submit(group.worker, operator.getitem, task, i) for i in range(3)
                )
                tasks.append(loss)
        del task
        losses, phases = np.zeros(self._sizes.shape), _phases(groups)
        for phase, tasks in enumerate(losses_by_phase):
            for own, loss in enumerate(cluster.gather(tasks)):
                losses[np.ix_(groups[own], groups[(own + phase) % count])] += loss
            report(int(self._sizes[phases <= phase].sum()))
        return losses
