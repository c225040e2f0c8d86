"""The files that embed writes: a row of numbers for each sentence."""

from collections.abc import Iterable

import numpy as np

from glovec._io.opening import plain_suffix
from glovec._io.writing import atomic_write
from glovec._runtime.storage import write_array
from glovec._types import Array
from glovec._vectors.formats.writers import write_numbers

SEPARATORS = {".csv": b",", ".tsv": b"\t", ".txt": b" "}
# NumPy's bytes under one of these names would fail only later, in another program.
OTHER_FORMATS = (
    *(".arrow", ".feather", ".h5", ".hdf5", ".json", ".jsonl", ".mat", ".npz", ".parquet"),
    *(".pkl", ".pt", ".safetensors", ".vec", ".xls", ".xlsx", ".zip"),
)


def check_rows_path(path: str) -> None:
    if plain_suffix(path) in OTHER_FORMATS:
        raise ValueError(
            f"cannot write {path}: rows are written as .npy, {', '.join(SEPARATORS)}; choose one"
        )


def write_rows(path: str, shape: tuple[int, ...], batches: Iterable[Array]) -> None:
    separator = SEPARATORS.get(plain_suffix(path))
    with atomic_write(path) as file:
        if separator is None:
            header = {"descr": "<f4", "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(file, header)
        for rows in batches:
            if separator is None:
                write_array(file, rows)
            else:
                write_numbers(file, rows, separator)
