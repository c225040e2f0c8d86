"""Sentence vectors as data frames, for scikit-learn's `set_output`."""

import importlib
from typing import Any

from glovec._types import Array

OUTPUTS = ("default", "pandas", "polars")


def as_frame(rows: Array, library: str, columns: list[str], sentences: Any) -> Any:
    """A pandas frame has the index of the sentences, if they have one."""
    module = importlib.import_module(library)
    if library == "polars":
        return module.DataFrame(rows, schema=columns, orient="row")
    index = sentences.index if isinstance(sentences, module.DataFrame | module.Series) else None
    return module.DataFrame(rows, index=index, columns=columns, copy=False)
