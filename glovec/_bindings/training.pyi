from glovec._bindings.matrix import StripArrays
from glovec._matrix.tiles import Layout
from glovec._train.parameters import RowShape
from glovec._train.step import Step
from glovec._types import Array

GLOVE: int
CONTRASTIVE: int
BATCH: int
MEASURE: int
FAST: int
REFERENCE: int
ROW_MULTIPLE: int
EXTRAS: int
BIAS: int
BIAS_SQUARES: int
VECTOR_SQUARES: int

def usable_kernels() -> list[str]: ...
def multiply(kernel: str, left: Array, right: Array, threads: int, product: Array) -> None: ...
def add_cross_products(kernel: str, left: Array, right: Array, threads: int, total: Array) -> None: ...
def sum_contexts(layout: Layout, strips: list[StripArrays], threads: int, unit: float) -> Array:
    """For each context, by block and row, the sum of its cells in these strips, in whole units."""

def bin_scaled(layout: Layout, strips: list[StripArrays], threads: int, scales: Array) -> Array:
    """A histogram of the values times `scales`, which are by block and row."""

class Chains:
    """Tiles, checked once and run often. Each is an index into surveyed `strips`, and a block of words.

    Chains that share a strip or a block run in their order, and the others side by side.
    """

    def __init__(
        self,
        layout: Layout,
        strips: list[StripArrays],
        contexts: Array,
        first_context: int,
        words: Array,
        first_word: int,
        scales: Array | None,
        tiles: Array,
        bounds: Array,
    ) -> None: ...

class TileRunner:
    def __init__(self, kernel: str, shape: RowShape, threads: int) -> None: ...
    def set_step(self, settings: Step) -> None: ...
    def run(self, chains: Chains) -> Array:
        """Returns the loss of each tile."""
