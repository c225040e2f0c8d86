"""Other libraries' models that turn texts into rows."""

from typing import Any

import numpy as np

from glovec._errors import import_extra
from glovec._types import Array


def load_encoder(name: str) -> Any:
    """A sentence-transformers model, by its name or folder."""
    return import_extra("sentence_transformers", "transformers").SentenceTransformer(name)


def as_rows(rows: Any, count: int, source: str, dim: int | None = None) -> Array:
    """What `source`, such as "the teacher", gave for `count` texts, as a checked float32 matrix."""
    if hasattr(rows, "detach"):  # PyTorch's tensors may lie on a GPU, or be of a type that NumPy lacks
        rows = rows.detach().cpu().float()
    try:
        with np.errstate(over="ignore"):
            matrix = np.ascontiguousarray(rows, np.float32)
    except (TypeError, ValueError):
        raise ValueError(
            f"{source} must give a row of numbers for each text, all of one length, not {rows!r:.60}"
        ) from None
    if matrix.ndim != 2 or len(matrix) != count or not matrix.shape[1]:
        raise ValueError(
            f"{source} gave shape {matrix.shape} for {count:,} texts; it must give a row for each"
        )
    if dim not in (None, matrix.shape[1]):
        raise ValueError(
            f"{source} gave rows of {matrix.shape[1]:,} numbers, but its earlier ones had {dim:,}"
        )
    if not np.isfinite(matrix).all():
        raise ValueError(f"{source} gave a row that holds NaN or inf")
    return matrix
