"""Where epochs run: in this process, or on a cluster."""

from collections.abc import Callable
from typing import Any, Protocol

from glovec._matrix.tiles import Tiles
from glovec._runtime.resources import Resources
from glovec._text.tallies import PEAK_BYTES_PER_WORD
from glovec._train.parameters import CONTEXT, WORD, Parameters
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
    def __init__(self, tiles: Tiles, parameters: Parameters, resources: Resources) -> None:
        self._words, self._contexts = parameters.blocks[WORD], parameters.blocks[CONTEXT]
        free = resources.memory - parameters.blocks.nbytes - PEAK_BYTES_PER_WORD * tiles.layout.words
        self._sweep = Sweep(tiles, None, parameters.shape, resources.threads, free)

    def run_epoch(self, step: Step, advance: Callable[[int], None]) -> Array:
        return self._sweep.run(step, self._contexts, self._words, 0, advance)

    def fetch(self) -> None:
        pass

    def changed(self) -> None:
        pass


def engine_for(tiles: Tiles, parameters: Parameters, resources: Resources, client: Any) -> Engine:
    if client is None and tiles.is_local:
        return LocalEngine(tiles, parameters, resources)
    from glovec._cluster import ClusterEngine

    return ClusterEngine(client, tiles, parameters, resources)
