from glovec._bindings.text import Table
from glovec._types import Array, Buffer

def look_up(
    table: Table, text: Buffer, bounds: Array, rule: int, forgiving: bool, letters: Array | None, threads: int
) -> tuple[Array, Array, int]:
    """The known tokens' ids, each sentence's bounds among them, and the number of unknown tokens."""

def average(
    kernel: str, table: Array, weights: Array | None, ids: Array, bounds: Array, threads: int, means: Array
) -> None: ...
