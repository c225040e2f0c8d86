"""The C core. Each header in csrc/ holds the contract of the function behind a name here."""

from typing import Any

from glovec._tiles import Layout
from glovec._types import Array

_Bytes = bytes | bytearray | memoryview | Array
_Strip = tuple[int, Array, Array]  # block, cells, bounds

HAS_OPENMP: bool
PACKED: int
WHITESPACE: int
WORDS: int
TOKEN_END: int
BREAK: int
MAX_TOKEN_BYTES: int
IN_WORD: int
CASED: int
BINS: int
BIN_SHIFT: int
ONE: int
MEASURE: int
FAST: int
REFERENCE: int
LANES: int
EXTRAS: int
BIAS: int
BIAS_SQUARES: int
VECTOR_SQUARES: int
NUMBER_BYTES: int

class BadData(ValueError): ...

def trim_heap() -> None: ...
def release_threads() -> bool: ...
def usable_kernels() -> list[str]: ...
def pack(items: list[Any], of_tokens: bool) -> tuple[bytes, Array]:
    """Strings, or lists of tokens less the blank ones, as packed text with each item's bounds."""

def unpack(packed: _Bytes) -> list[str]: ...

class Table:
    """Numbered, counted words. One thread at a time may change it."""

    @property
    def nbytes(self) -> int: ...
    @property
    def too_long(self) -> int: ...
    def __len__(self) -> int: ...
    def add(self, packed: _Bytes, counts: Array) -> None: ...
    def find(self, packed: _Bytes, count: int) -> Array: ...
    def counts(self) -> Array: ...
    def hashes(self) -> Array: ...
    def words(self, ids: Array) -> Array: ...
    def tokenize(
        self, text: _Bytes, rule: int, letters: Array | None, learn: bool, threads: int, ids: Array
    ) -> int: ...

def renumber(ids: Array, new_ids: Array, out: Array) -> int: ...

class Index:
    """Where the words stand in ids[start:stop]. The ids begin and end with a break."""

    occurrences: Array
    def __init__(self, layout: Layout, ids: Array, start: int, stop: int, threads: int) -> None: ...
    def list_positions(self, blocks: range, positions: Array) -> None: ...

class Counter:
    """Fills `out` with strips or runs, by its type. Returns their extents, and tile bounds."""

    def __init__(self, layout: Layout, threads: int) -> None: ...
    def count(
        self, index: Index, weights: Array, symmetric: bool, blocks: range, out: Array
    ) -> tuple[Array, Array]: ...
    def merge(self, runs: list[Array], real_sums: bool, blocks: range, out: Array) -> tuple[Array, Array]: ...

def records_to_runs(layout: Layout, records: Array, entries: Array) -> Array:
    """Raises BadData with the index of the first bad record."""

def survey(layout: Layout, strips: list[_Strip], threads: int) -> tuple[Array, Array]: ...
def export_rows(
    layout: Layout, strips: list[_Strip], cursors: Array, word: int, records: Array
) -> tuple[int, int]: ...

class TileRunner:
    def __init__(self, layout: Layout, kernel: str, threads: int) -> None: ...
    def run(
        self,
        settings: dict[str, Any],
        strips: list[_Strip],
        contexts: Array,
        first_context: int,
        words: Array,
        first_word: int,
        tiles: Array,
        chain_bounds: Array,
    ) -> Array:
        """Each of `tiles` is an index into surveyed `strips` and a block of words."""

def line_bounds(text: _Bytes, most: int) -> Array:
    """The bounds of the first lines that end in LF."""

def parse_rows(text: _Bytes, bounds: Array, rows: Array, threads: int) -> list[bytes | None]:
    """Each line's first field, or None where the line is not a plain row."""

def format_rows(labels: _Bytes, bounds: Array, rows: Array, digits: int, threads: int, out: Array) -> int: ...
def look_up(
    table: Table, text: _Bytes, bounds: Array, rule: int, forgiving: bool, letters: Array | None, threads: int
) -> tuple[Array, Array, int]:
    """The known tokens' ids, each sentence's bounds among them, and the number of unknown tokens."""

def average(
    kernel: str, table: Array, weights: Array | None, ids: Array, bounds: Array, threads: int, means: Array
) -> None: ...
