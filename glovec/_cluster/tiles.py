"""A matrix whose strips lie on workers, a group of consecutive blocks on each."""

import itertools
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from glovec._cluster.workers import Cluster, Future, Limits
from glovec._matrix.tiles import CELL, Layout, Strip, Survey, Tiles
from glovec._runtime.batches import batches
from glovec._runtime.resources import Resources
from glovec._runtime.storage import InMemory, Shelf, Stored
from glovec._types import Array

RESIDENT_SHARE = 0.4  # of a worker's budget; the rest is for merging, and then for parameters
SENT_BYTES = 1 << 26


@dataclass
class Group:
    """What a worker holds."""

    tiles: Tiles
    shelf: Shelf

    @classmethod
    def empty(cls, layout: Layout, limits: Limits) -> "Group":
        resources = limits.here()
        return cls(Tiles(layout, []), Shelf(RESIDENT_SHARE * resources.memory, resources.temp_dir))

    def extended(self, strips: list[Strip]) -> "Group":
        return Group(Tiles(self.tiles.layout, self.tiles.strips + strips), self.shelf)


def group_blocks(layout: Layout, workers: int) -> list[range]:
    count = min(workers, layout.blocks)
    return [range(*ends) for ends in itertools.pairwise(layout.blocks * i // count for i in range(count + 1))]


def _bounds(group: Group) -> Array:
    return np.array([strip.bounds for strip in group.tiles.strips])


def _survey(group: Group, limits: Limits) -> Survey:
    return group.tiles.survey(limits.here().threads)


def _cells(group: Group, index: int, start: int, stop: int) -> Array:
    return group.tiles.strips[index].cells.part(start, stop).read()


@dataclass
class OnWorker:
    cluster: Cluster
    group: Future
    index: int
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start

    def part(self, start: int, stop: int) -> Stored:
        return OnWorker(self.cluster, self.group, self.index, self.start + int(start), self.start + int(stop))

    def read(self) -> Array:
        task = self.cluster.submit(None, _cells, self.group, self.index, self.start, self.stop)
        return self.cluster.gather([task])[0]


class ClusterTiles(Tiles):
    is_local: ClassVar[bool] = False

    def __init__(self, cluster: Cluster, layout: Layout, groups: list[Future]) -> None:
        self.cluster, self.groups = cluster, groups
        strips: list[Strip] = []
        for group, bounds in zip(groups, self._on_each(_bounds), strict=True):
            for index, row in enumerate(bounds):
                strips.append(Strip(len(strips), OnWorker(cluster, group, index, 0, int(row[-1])), row))
        super().__init__(layout, strips)

    def _on_each(self, function: Any, *arguments: Any) -> list[Any]:
        return self.cluster.gather(
            [self.cluster.submit(None, function, group, *arguments) for group in self.groups]
        )

    def survey(self, threads: int) -> Survey:
        return Survey.join(self._on_each(_survey, self.cluster.limits))

    def local(self) -> Tiles:
        resources = Resources.resolve(None, self.cluster.limits.memory, self.cluster.limits.temp_dir)
        return Tiles(self.layout, _shelved(self.strips, Shelf(resources.memory / 2, resources.temp_dir)))


def _shelved(strips: list[Strip], shelf: Shelf) -> list[Strip]:
    return [
        strip._replace(cells=shelf.put(np.require(strip.cells.read(), requirements="A"))) for strip in strips
    ]


def _receive(group: Group, sent: Tiles) -> Group:
    return group.extended(_shelved(sent.strips, group.shelf))


def send_tiles(cluster: Cluster, tiles: Tiles, workers: list[str]) -> list[Future]:
    """Copies the strips to the workers, a few at a time, and returns their groups."""
    groups = []
    for worker, blocks in zip(workers, group_blocks(tiles.layout, len(workers)), strict=False):
        group = cluster.submit(worker, Group.empty, tiles.layout, cluster.limits)
        sizes = np.array([len(tiles.strips[block].cells) * CELL.itemsize for block in blocks])
        for some in batches(sizes, SENT_BYTES, first=blocks.start):
            strips = [
                strip._replace(cells=InMemory(strip.cells.read()))
                for strip in tiles.strips[some.start : some.stop]
            ]
            group = cluster.submit(worker, _receive, group, cluster.send(worker, Tiles(tiles.layout, strips)))
            cluster.wait([group], workers)
        groups.append(group)
    return groups
