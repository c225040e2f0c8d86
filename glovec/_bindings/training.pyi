from typing import Any

from glovec._bindings.matrix import StripArrays
from glovec._matrix.tiles import Layout
from glovec._types import Array

MEASURE: int
FAST: int
REFERENCE: int
ROW_MULTIPLE: int
EXTRAS: int
BIAS: int
BIAS_SQUARES: int
VECTOR_SQUARES: int

def usable_kernels() -> list[str]: ...

class TileRunner:
    def __init__(self, layout: Layout, kernel: str, threads: int) -> None: ...
    def run(
        self,
        settings: dict[str, Any],
        strips: list[StripArrays],
        contexts: Array,
        first_context: int,
        words: Array,
        first_word: int,
        tiles: Array,
        chain_bounds: Array,
    ) -> Array:
        """Each of `tiles` is an index into surveyed `strips` and a block of words."""
