"""A matrix whose strips lie on workers, a group of consecutive blocks on each."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from glovec._cluster.tasks import Kept, Limits, Piece
from glovec._cluster.workers import Cluster, Task
from glovec._matrix.tiles import CELL, Layout, Strip, Survey, Tiles
from glovec._runtime.batches import batches
from glovec._runtime.resources import Resources
from glovec._runtime.storage import InMemory, Shelf, Stored
from glovec._types import Array

RESIDENT_SHARE = 0.4  # of a worker's budget; the rest is for merging, and then for parameters
SENT_SHARE = 1 / 8
MAX_SENT_BYTES = 1 << 26

Result = TypeVar("Result")


@dataclass
class Group:
    """What a worker holds."""

    tiles: Tiles
    shelf: Shelf

    def extended(self, strips: list[Strip]) -> Kept:
        tiles = Tiles(self.tiles.layout, self.tiles.strips + strips)
        return Kept(Group(tiles, self.shelf), resident=self.shelf.held)


def empty_group(layout: Layout, resources: Resources) -> Kept:
    shelf = Shelf(RESIDENT_SHARE * resources.memory, resources.temp_dir)
    return Kept(Group(Tiles(layout, []), shelf), resources.memory)


def group_blocks(layout: Layout, workers: int) -> list[range]:
    count = min(workers, layout.blocks)
    return [range(*ends) for ends in itertools.pairwise(layout.blocks * i // count for i in range(count + 1))]


def _survey(group: Group, resources: Resources) -> Survey:
    return group.tiles.survey(resources.threads)


def _bounds(group: Group, resources: Resources) -> list[Array]:
    return [strip.bounds for strip in group.tiles.strips]


def _sum_over_strips(
    group: Group, resources: Resources, function: Callable[..., Array], *arguments: Any
) -> list[Array]:
    return [group.tiles.sum_over_strips(function, resources.threads, *arguments)]


def _cells(group: Group, index: int, start: int, stop: int) -> Array:
    return group.tiles.strips[index].cells.part(start, stop).read()


class Groups:
    """When a worker is lost, `make` makes them all again, for the workers that there then are."""

    def __init__(self, cluster: Cluster, limits: Limits, make: Callable[[], list[Task]]) -> None:
        self.cluster, self.limits, self._make = cluster, limits, make
        self._tasks: list[Task] = []
        self.survey: Survey | None = None

    def current(self) -> list[Task]:
        if not self._tasks or any(task.is_lost for task in self._tasks):
            self._tasks = []  # the others make room
            tasks = self._make()
            survey = Survey.join(self._on_each(tasks, _survey))
            if self.survey and survey.digest() != self.survey.digest():
                raise ValueError(
                    "a worker was lost, and its counts cannot be made again, because the corpus has "
                    "changed since it was counted; count it again"
                )
            self._tasks, self.survey = tasks, survey
        return self._tasks

    def map(self, function: Callable[..., list[Result]], *arguments: Any) -> list[Result]:
        """Joins the lists that `function(group, resources, *arguments)` gives."""
        lists = self.cluster.surviving(lambda: self._on_each(self.current(), function, *arguments))
        return list(itertools.chain(*lists))

    def _on_each(self, groups: list[Task], function: Callable[..., Any], *arguments: Any) -> list[Any]:
        submit = self.cluster.submit
        return self.cluster.gather([submit(g.worker, function, g, self.limits, *arguments) for g in groups])


@dataclass
class OnWorker:
    groups: Groups
    layout: Layout
    block: int
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start

    def part(self, start: int, stop: int) -> Stored:
        return OnWorker(self.groups, self.layout, self.block, self.start + int(start), self.start + int(stop))

    def read(self) -> Array:
        return self.groups.cluster.surviving(self._fetch)

    def _fetch(self) -> Array:
        cluster, groups = self.groups.cluster, self.groups.current()
        placed = zip(groups, group_blocks(self.layout, len(groups)), strict=True)
        group, index = next((g, blocks.index(self.block)) for g, blocks in placed if self.block in blocks)
        return cluster.gather([cluster.submit(group.worker, _cells, group, index, self.start, self.stop)])[0]


class ClusterTiles(Tiles):
    is_local: ClassVar[bool] = False

    def __init__(self, layout: Layout, groups: Groups) -> None:
        self.groups = groups
        strips = [
            Strip(block, OnWorker(groups, layout, block, 0, int(bounds[-1])), bounds)
            for block, bounds in enumerate(groups.map(_bounds))
        ]
        super().__init__(layout, strips)

    def sum_over_strips(self, function: Callable[..., Array], threads: int, *arguments: Any) -> Array:
        return np.sum(self.groups.map(_sum_over_strips, function, *arguments), axis=0)

    def survey(self, threads: int) -> Survey:
        assert self.groups.survey is not None
        return self.groups.survey

    def local(self) -> Tiles:
        resources = Resources.resolve(None, self.groups.limits.memory, self.groups.limits.temp_dir)
        return Tiles(self.layout, _shelved(self.strips, Shelf(resources.memory / 2, resources.temp_dir)))


def _shelved(strips: list[Strip], shelf: Shelf) -> list[Strip]:
    # Cells that came in a message would keep all of it alive, and may not be aligned.
    return [strip._replace(cells=shelf.put(strip.cells.read(), borrowed=True)) for strip in strips]


def _receive(group: Group, resources: Resources, sent: Piece) -> Kept:
    return group.extended(_shelved(sent.items, group.shelf))


def send_tiles(cluster: Cluster, limits: Limits, tiles: Tiles) -> list[Task]:
    """Copies the strips to the workers, a few at a time, and returns their groups."""
    groups, workers = [], cluster.workers()
    sizes = np.array([len(strip.cells) * CELL.itemsize for strip in tiles.strips])
    for worker, blocks in zip(workers, group_blocks(tiles.layout, len(workers)), strict=False):
        group = cluster.submit(worker, empty_group, tiles.layout, limits)
        (budget,) = cluster.gather([group])
        for some in batches(sizes[blocks], min(budget * SENT_SHARE, MAX_SENT_BYTES), first=blocks.start):
            strips = [tiles.strips[b]._replace(cells=InMemory(tiles.strips[b].cells.read())) for b in some]
            sent = cluster.send(worker, Piece(strips, int(sizes[some].sum())))
            group = cluster.submit(worker, _receive, group, limits, sent)
            cluster.gather([group])
        groups.append(group)
    return groups
