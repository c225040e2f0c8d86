"""Epochs on workers. Strips and their contexts stay put; groups of words go round the ring."""

import operator
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any, TypeVar

import numpy as np

from glovec._cluster.tiles import ClusterTiles, Group, group_blocks, send_tiles
from glovec._cluster.workers import Cluster, Future, Limits, WorkerLostError, distributed
from glovec._matrix.tiles import Tiles
from glovec._runtime.resources import Resources
from glovec._runtime.storage import copy_of
from glovec._train.engine import Sweep
from glovec._train.objectives import Step
from glovec._train.parameters import CONTEXT, WORD, Parameters, RowShape
from glovec._train.schedule import ring_phases
from glovec._types import Array

FETCH_SECONDS = 60  # at most this much, and an epoch, is lost with a worker
MAX_ATTEMPTS = 5

Result = TypeVar("Result")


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
    limits: Limits,
) -> tuple[Array, Array, Array]:
    resources = limits.here()
    # Dask may run a task again, so its inputs must not change.
    contexts, words = copy_of(contexts), copy_of(words)
    sweep = Sweep(group.tiles, _phases(groups) == phase, shape, resources.threads, resources.memory // 2)
    return contexts, words, sweep.run(step, contexts, words, first_word)


class ClusterEngine:
    """After a worker's death, sends the last fetched parameters again and repeats the epochs since."""

    def __init__(self, client: Any, tiles: Tiles, parameters: Parameters, resources: Resources) -> None:
        """Without a client, the tiles' own is used."""
        cluster = None if client is None else Cluster(client, resources)
        self._counted: list[Future] = []
        if isinstance(tiles, ClusterTiles) and (cluster is None or cluster.client is tiles.cluster.client):
            cluster, self._counted = cluster or tiles.cluster, tiles.groups
        assert cluster is not None
        self._cluster, self._tiles, self._parameters = cluster, tiles, parameters
        self._groups: list[Future] = []
        self._places: list[str] = []
        self._blocks: list[list[Future]] = []  # by side and group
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

        losses = self._surviving(lambda: self._epoch(step, advance_once))
        self._unfetched.append(step)
        return losses

    def fetch(self) -> None:
        if self._unfetched:
            for side, arrays in enumerate(self._surviving(lambda: self._cluster.client.gather(self._blocks))):
                np.concatenate(arrays, out=self._parameters.blocks[side])
        self._unfetched, self._fetched_at = [], time.monotonic()

    def changed(self) -> None:
        self._blocks = []

    def _surviving(self, action: Callable[[], Result]) -> Result:
        failures = 0
        while True:
            try:
                self._prepare()
                return action()
            except (WorkerLostError, CancelledError, OSError):
                time.sleep(0.5)  # for the scheduler to notice too
                failures += 1
                if failures == MAX_ATTEMPTS or set(self._places) <= set(self._cluster.workers()):
                    raise
                self._groups, self._blocks = [], []

    def _prepare(self) -> None:
        cluster = self._cluster
        if not set(self._places) <= set(cluster.workers()):
            self._groups, self._blocks = [], []
        if not self._groups and self._counted:
            cluster.wait(self._counted)
            # A task's answer is fresher than the scheduler's list of who has what.
            self._places = cluster.gather([cluster.submit(None, _place_of, g) for g in self._counted])
            self._groups = self._counted
        elif not self._groups:
            self._places = cluster.workers()[: self._tiles.layout.blocks]
            self._groups = send_tiles(cluster, self._tiles, self._places)
        if not self._blocks:
            groups = group_blocks(self._tiles.layout, len(self._groups))
            self._blocks = [
                [
                    cluster.send(place, side[g.start : g.stop].copy())
                    for place, g in zip(self._places, groups, strict=True)
                ]
                for side in self._parameters.blocks
            ]
            for step in self._unfetched:
                self._epoch(step, lambda done: None)

    def _epoch(self, step: Step, report: Callable[[int], None]) -> Array:
        cluster, layout, count = self._cluster, self._tiles.layout, len(self._groups)
        groups = group_blocks(layout, count)
        words, contexts = self._blocks[WORD], self._blocks[CONTEXT]
        results = []
        for phase in range(count + 1):
            for own, place in enumerate(self._places):
                other = (own + phase) % count
                task = cluster.submit(
                    place,
                    _run_phase,
                    self._groups[own],
                    contexts[own],
                    words[other],
                    groups,
                    phase,
                    groups[other].start,
                    self._parameters.shape,
                    step,
                    cluster.limits,
                )
                contexts[own], words[other], loss = (
                    cluster.submit(place, operator.getitem, task, i) for i in range(3)
                )
                results.append((phase, np.ix_(groups[own], groups[other]), loss))
        del task
        sizes, phases = np.array([np.diff(strip.bounds) for strip in self._tiles.strips]), _phases(groups)
        for phase in range(count + 1):
            cluster.wait([loss for p, _, loss in results if p == phase], self._places)
            report(int(sizes[phases <= phase].sum()))
        cluster.wait(words + contexts, self._places)
        losses = np.zeros(sizes.shape)
        for (_, tiles, _), loss in zip(results, cluster.client.gather([r[2] for r in results]), strict=True):
            losses[tiles] += loss
        return losses


def _place_of(group: Group) -> str:
    return str(distributed.get_worker().address)
