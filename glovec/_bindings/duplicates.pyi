from glovec._types import Array

MINHASH_DRAWS: int

class PassageCounts:
    """`counts` are zeros at first. Texts are given as code points, with each text's bounds among them."""

    def __init__(self, counts: Array, run: int, overlapping: int) -> None: ...
    def add(self, letters: Array, bounds: Array) -> None: ...
    def grams(
        self, letters: Array, bounds: Array, shortest: int, longest: int, threads: int
    ) -> tuple[Array, Array]:
        """For each letter, its gram's hash, and how many texts share a passage that it is in."""

class GramSets:
    """Texts that can be scored. Each starts in a group of its own."""

    def __init__(
        self,
        hashes: Array,
        weights: Array,
        bounds: Array,
        literals: Array,
        power: float,
        literal_factor: float,
        threads: int,
    ) -> None: ...
    def scores(self, firsts: Array, seconds: Array) -> Array: ...
    def write_band_keys(self, draws: Array, rows: int, first: int, stop: int, keys: Array) -> None: ...
    def join(self, firsts: Array, seconds: Array, least: float) -> None: ...
    @property
    def keepers(self) -> Array:
        """The earliest text of each text's group. It changes with `join`, and is only to be read."""
