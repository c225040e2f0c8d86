"""Epochs on workers. In a sweep, strips and one side's rows stay put; the other side's go round the ring."""

import functools
import itertools
import operator
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from glovec._cluster.tasks import Kept, Limits
from glovec._cluster.tiles import ClusterTiles, Group, Groups, group_blocks, send_tiles
from glovec._cluster.workers import Cluster, Task
from glovec._matrix.tiles import Tiles
from glovec._runtime.resources import Resources
from glovec._runtime.storage import copy_of
from glovec._train.parameters import CONTEXT, WORD, Parameters, RowShape
from glovec._train.schedule import ring_phases
from glovec._train.step import Step
from glovec._train.sweep import Sweep
from glovec._types import Array

FETCH_SECONDS = 60  # at most this much, and an epoch, is lost with a worker

Result = TypeVar("Result")


class Phase(NamedTuple):
    """Each worker holds the group of `side` that is `ahead` of its own, and runs the `wanted` tiles."""

    side: int
    ahead: int
    wanted: Array


def _phases(groups: list[range], sweeps: dict[int, Array]) -> list[Phase]:
    numbers = ring_phases(np.repeat(np.arange(len(groups)), list(map(len, groups))))
    if len(groups) == 1:
        numbers[:] = 0
    return [
        Phase(side, number % len(groups), wanted & (numbers == number))
        for side, wanted in sweeps.items()
        for number in np.unique(numbers[wanted]).tolist()
    ]


def _run_phase(
    group: Group,
    staying: Array,
    visiting: Array,
    phase: Phase,
    first_visiting: int,
    shape: RowShape,
    step: Step,
    resources: Resources,
) -> Kept:
    """Keeps the trained rows, words before contexts."""
    # Dask may run a task again, so its inputs must not change.
    staying, visiting = copy_of(staying), copy_of(visiting)
    sweep = Sweep(group.tiles, phase.wanted, shape, resources.threads, resources.memory // 2)
    losses = sweep.run(step.for_side(phase.side), staying, visiting, first_visiting)
    rows = (visiting, staying) if phase.side == WORD else (staying, visiting)
    return Kept(rows, losses, staying.nbytes + visiting.nbytes)


class ClusterEngine:
    """After a worker is lost, sends the last fetched parameters again and repeats the epochs since."""

    def __init__(
        self,
        client: Any,
        tiles: Tiles,
        sweeps: dict[int, Array],
        parameters: Parameters,
        resources: Resources,
    ) -> None:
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
        self._sweeps = sweeps
        self._rows: list[Task] = []  # for each worker, a group of words and one of contexts
        self._ahead = [0, 0]  # for each side, how far that group is ahead of the worker's own
        self._beside: list[Task] = []  # the groups that the rows were sent to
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
            # All arrive before any is written, since a loss on the way needs the old ones.
            sides = self._surviving(
                lambda: [self._cluster.gather(self._side(side)) for side in (WORD, CONTEXT)]
            )
            for side, arrays in zip(self._parameters.blocks, sides, strict=True):
                np.concatenate(arrays, out=side)
        self._unfetched, self._fetched_at = [], time.monotonic()

    def changed(self) -> None:
        self._rows = []

    def _surviving(self, action: Callable[[], Result]) -> Result:
        def attempt() -> Result:
            try:
                self._prepare()
                return action()
            except BaseException:
                self._rows = []  # they may be in mid-epoch
                raise

        return self._cluster.surviving(attempt)

    def _prepare(self) -> None:
        if self._beside is not (groups := self._groups.current()):
            self._rows, self._beside = [], groups
        if not self._rows:
            self._ahead = [0, 0]
            for group, own in zip(groups, group_blocks(self._layout, len(groups)), strict=True):
                rows = tuple(side[own.start : own.stop].copy() for side in self._parameters.blocks)
                self._rows.append(self._cluster.send(group.worker, rows))
            for step in self._unfetched:
                self._epoch(step, lambda done: None)

    def _side(self, side: int, ahead: int = 0) -> list[Task]:
        """For each worker, the group of this side's rows that is so far ahead of its own."""
        first = (ahead - self._ahead[side]) % len(self._rows)
        holders = self._rows[first:] + self._rows[:first]
        return [self._cluster.submit(rows.worker, operator.getitem, rows, side) for rows in holders]

    def _epoch(self, step: Step, report: Callable[[int], None]) -> Array:
        groups = group_blocks(self._layout, len(self._rows))
        steps = [self._cluster.send(rows.worker, step) for rows in self._rows]  # it may hold large arrays
        losses, phases, done = np.zeros(self._sizes.shape), _phases(groups, self._sweeps), 0
        self._start(phases[0], groups, steps)
        for phase, following in itertools.zip_longest(phases, phases[1:]):
            running = self._rows
            if following:
                self._start(following, groups, steps)  # so that no worker waits for the client
            for own, loss in enumerate(self._cluster.gather(running)):
                losses[np.ix_(groups[own], groups[(own + phase.ahead) % len(groups)])] += loss
            report(done := done + int(self._sizes[phase.wanted].sum()))
        return losses

    def _start(self, phase: Phase, groups: list[range], steps: list[Task]) -> None:
        staying, visiting = self._side(1 - phase.side), self._side(phase.side, phase.ahead)
        self._ahead[phase.side], self._ahead[1 - phase.side] = phase.ahead, 0
        self._rows = [
            self._cluster.submit(
                group.worker,
                _run_phase,
                group,
                staying[own],
                visiting[own],
                phase,
                groups[(own + phase.ahead) % len(groups)].start,
                self._parameters.shape,
                steps[own],
                self._limits,
            )
            for own, group in enumerate(self._beside)
        ]
