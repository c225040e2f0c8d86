"""Where epochs run: in this process, or on a cluster."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from glovec._matrix.matrix import Matrix
from glovec._matrix.tiles import Tiles
from glovec._runtime.resources import Resources
from glovec._text.tallies import PEAK_BYTES_PER_WORD
from glovec._train.parameters import Parameters
from glovec._train.schedule import sweeps_of
from glovec._train.step import Step
from glovec._train.sweep import Sweep
from glovec._types import Array


class Engine(Protocol):
    """Runs epochs on the parameters that it was made with, perhaps on a copy elsewhere."""

    def run_epoch(self, step: Step, advance: Callable[[int], None]) -> Array:
        """Returns the loss of each tile."""

    def fetch(self) -> None:
        """Brings the parameters up to date."""

    def changed(self) -> None:
        """Says that the fetched parameters have been written to."""


class LocalEngine:
    def __init__(
        self, tiles: Tiles, sweeps: dict[int, Array], parameters: Parameters, resources: Resources
    ) -> None:
        self._sides = list(parameters.blocks)
        free = resources.memory - parameters.blocks.nbytes - PEAK_BYTES_PER_WORD * tiles.layout.words
        self._sweeps = {
            side: Sweep(tiles, wanted, parameters.shape, resources.threads, free)
            for side, wanted in sweeps.items()
        }

    def run_epoch(self, step: Step, advance: Callable[[int], None]) -> Array:
        losses = [
            sweep.run(step.for_side(side), self._sides[1 - side], self._sides[side], 0, advance)
            for side, sweep in self._sweeps.items()
        ]
        return np.sum(losses, axis=0)

    def fetch(self) -> None:
        pass

    def changed(self) -> None:
        pass


def engine_for(matrix: Matrix, parameters: Parameters, resources: Resources, client: Any) -> Engine:
    tiles, sweeps = matrix.tiles, sweeps_of(matrix.tiles.layout, matrix.trains_mirrored())
    if client is None and tiles.is_local:
        return LocalEngine(tiles, sweeps, parameters, resources)
    from glovec._cluster import ClusterEngine

    return ClusterEngine(client, tiles, sweeps, parameters, resources)
