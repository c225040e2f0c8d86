from glovec._matrix.tiles import Layout
from glovec._types import Array

def copy_ids(ids: Array, out: Array, threads: int) -> None: ...

class Positions:
    """Where the words stand in ids[start:stop]. The ids begin and end with a break."""

    occurrences: Array
    def __init__(self, layout: Layout, ids: Array, start: int, stop: int, threads: int) -> None: ...
    def list_positions(self, blocks: range, positions: Array) -> None: ...

class CellCounter:
    """Fills `out` with strips or runs, by its type.

    Returns their extents, and for strips their tile bounds, hashes and histograms.
    """

    def __init__(self, layout: Layout, threads: int) -> None: ...
    def count(
        self, index: Positions, weights: Array, symmetric: bool, blocks: range, out: Array
    ) -> tuple[Array, ...]: ...
    def merge(self, runs: list[Array], real_sums: bool, blocks: range, out: Array) -> tuple[Array, ...]: ...
