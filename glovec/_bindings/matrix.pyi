from glovec._matrix.tiles import Layout
from glovec._types import Array

StripArrays = tuple[int, Array, Array]  # block, cells, bounds

BINS: int
BIN_SHIFT: int
ONE: int

def records_to_runs(layout: Layout, records: Array, entries: Array) -> Array:
    """Raises BadData with the index of the first bad record."""

def survey(layout: Layout, strips: list[StripArrays], threads: int) -> tuple[Array, Array]: ...
def export_rows(
    layout: Layout, strips: list[StripArrays], cursors: Array, word: int, records: Array
) -> tuple[int, int]: ...
