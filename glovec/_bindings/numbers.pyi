from glovec._types import Array, Buffer

NUMBER_BYTES: int

def line_bounds(text: Buffer, most: int) -> Array:
    """The bounds of the first lines that end in LF."""

def parse_rows(text: Buffer, bounds: Array, rows: Array, threads: int) -> list[bytes | None]:
    """Each line's first field, or None where the line is not a plain row."""

def format_rows(labels: Buffer, bounds: Array, rows: Array, digits: int, threads: int, out: Array) -> int: ...
