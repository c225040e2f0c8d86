"""Native files: safetensors with a kind and a format version. docs/files.md lists the tensors."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from glovec import _core
from glovec._errors import FormatError, bad_file
from glovec._io.forms import KINDS, Form, Pieces, Tensors, version_problem
from glovec._io.reading import compression_of, is_stream
from glovec._io.writing import atomic_write, check_writable
from glovec._runtime.storage import MappedFile, OnDisk, Stored, write_array
from glovec._types import Array, PathLike

SUFFIX = ".safetensors"
DTYPE_NAMES = {
    "uint8": "U8",
    "uint32": "U32",
    "uint64": "U64",
    "int32": "I32",
    "int64": "I64",
    "float16": "F16",
    "float32": "F32",
    "float64": "F64",
}


def is_native(start: bytes) -> bool:
    return start[4:10] == b'\0\0\0\0{"'


def is_native_file(path: PathLike) -> bool:
    if is_stream(path):
        return False
    with open(path, "rb") as file:
        return is_native(file.read(16))


def check_path(path: PathLike) -> None:
    if compression_of(path):
        raise ValueError(f"cannot write {path}: a native file is mapped, so it is never compressed")
    check_writable(path)


def _packed(tensor: Array | Pieces | list[str]) -> Array | Pieces:
    return np.frombuffer(_core.pack(tensor, False)[0], np.uint8) if isinstance(tensor, list) else tensor


def write_native(
    path: PathLike, kind: str, settings: Mapping[str, Any], tensors: Tensors, *, durable: bool = False
) -> None:
    # The safetensors package writes only from whole arrays, which a spilled matrix is not.
    check_path(path)
    as_json = json.dumps(settings, default=lambda number: number.item())
    metadata = {"kind": f"glovec.{kind}", "version": str(KINDS[kind].version), "settings": as_json}
    header: dict[str, Any] = {"__metadata__": metadata}
    packed = {name: _packed(tensor) for name, tensor in tensors.items()}
    widest_first = sorted(packed.items(), key=lambda item: -np.dtype(item[1].dtype).itemsize)
    offset = 0
    for name, tensor in widest_first:
        dtype = np.dtype(tensor.dtype)
        extent = [offset, offset := offset + math.prod(tensor.shape) * dtype.itemsize]
        header[name] = {"dtype": DTYPE_NAMES[dtype.name], "shape": tensor.shape, "data_offsets": extent}
    text = json.dumps(header).encode()
    text += b" " * (-(len(text) + 8) % 64)
    with atomic_write(path, durable=durable) as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for _, tensor in widest_first:
            for array in tensor.arrays if isinstance(tensor, Pieces) else [tensor]:
                write_array(file, array)


class NativeFile(Form):
    def __init__(self, path: PathLike) -> None:
        from safetensors import SafetensorError, safe_open

        self._mapped = MappedFile(file := open(path, "rb"))  # noqa: SIM115
        try:
            with safe_open(path, "numpy") as checked:
                metadata = checked.metadata() or {}
        except SafetensorError as error:
            raise bad_file(path, f"is not a whole native file ({error}); save or copy it again") from None
        size = int.from_bytes(file.read(8), "little")
        self._header, self._data_start = json.loads(file.read(size)), 8 + size
        self.kind = metadata.get("kind", "").removeprefix("glovec.")
        if self.kind not in KINDS:
            raise bad_file(path, "is a safetensors file, but not one that glovec wrote")
        if problem := version_problem(self.kind, metadata.get("version")):
            raise bad_file(path, problem)
        self.version, self.settings = int(metadata["version"]), dict(json.loads(metadata.get("settings", "")))

    def __contains__(self, name: str) -> bool:
        return name in self._header

    def stored(self, name: str, dtype: Any, read_as: Any = None) -> Stored:
        entry = self._header[name]
        if entry["dtype"] != DTYPE_NAMES[np.dtype(dtype).name]:
            raise ValueError(f"{name} has type {entry['dtype']}")
        offset = self._data_start + entry["data_offsets"][0]
        return OnDisk(self._mapped, offset, math.prod(entry["shape"]), np.dtype(read_as or dtype))

    def shape(self, name: str) -> tuple[int, ...]:
        return tuple(self._header[name]["shape"])

    def strings(self, name: str) -> list[str]:
        return _core.unpack(self.array(name, np.uint8, None))


def kind_of(path: PathLike) -> str | None:
    """What a native file holds, such as "sif". None for any other file."""
    if not is_native_file(path):
        return None
    with read_native(path, None) as file:
        return file.kind


@contextmanager
def read_native(path: PathLike, kind: str | None) -> Iterator[NativeFile]:
    """Opens a native file of that `kind`, or of any. A complaint inside the block becomes a FormatError."""
    try:
        file = NativeFile(path)
        if kind not in (None, file.kind):
            raise bad_file(
                path, f"is of kind {file.kind!r}, not {kind!r}; open it with {KINDS[file.kind].loader}"
            )
        yield file
    except FormatError:
        raise
    except (KeyError, ValueError, TypeError, OverflowError) as error:
        raise bad_file(path, f"is damaged ({error}); save or copy it again") from None
