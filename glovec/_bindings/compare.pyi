import numpy as np

from glovec._types import Array

SPAN: int
LINE: np.dtype[np.void]
CURSOR: np.dtype[np.void]
EVIDENCE: np.dtype[np.void]

def list_uses(
    ids: Array, cursors: Array, first_word: int, most_uses: int, document: int, lines: Array | None
) -> int:
    """Returns the number of the document that the ids end in."""

def weigh_evidence(
    kernel: str, vectors: Array, sample: int, lines: Array, bounds: Array, threads: int
) -> Array:
    """An EVIDENCE for each word."""
