"""Native files: safetensors with a kind and a format version. docs/files.md lists the tensors."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from glovec import _core
from glovec._errors import FormatError, bad_file
from glovec._files import compression_of, is_stream
from glovec._storage import MappedFile, OnDisk, Stored, write_array
from glovec._types import Array, PathLike
from glovec._writing import atomic_write, check_writable

VERSION = 1
SUFFIX = ".safetensors"
LOADERS = {
    "vectors": "glovec.load_vectors",
    "cooccurrence": "glovec.Cooccurrence.load",
    "glove": "glovec.GloVe.load",
    "sif": "glovec.SIF.load",
}
DTYPE_NAMES = {"uint8": "U8", "uint64": "U64", "int64": "I64", "float32": "F32", "float64": "F64"}


class Pieces(NamedTuple):
    """A tensor that is never in memory as a whole."""

    dtype: Any
    shape: tuple[int, ...]
    arrays: Iterable[Array]


Tensors = dict[str, Array | Pieces]
Parts = tuple[dict[str, Any], Tensors]  # settings for JSON, and tensors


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


def word_tensors(words: list[str], counts: Array | None, prefix: str = "") -> Tensors:
    tensors: Tensors = {f"{prefix}words": np.frombuffer(_core.pack(words, False)[0], np.uint8)}
    return tensors if counts is None else tensors | {f"{prefix}counts": counts}


def write_native(
    path: PathLike, kind: str, settings: Mapping[str, Any], tensors: Tensors, *, durable: bool = False
) -> None:
    # The safetensors package writes only from whole arrays, which a spilled matrix is not.
    check_path(path)
    as_json = json.dumps(settings, default=lambda number: number.item())
    metadata = {"kind": f"glovec.{kind}", "version": str(VERSION), "settings": as_json}
    header: dict[str, Any] = {"__metadata__": metadata}
    widest_first = sorted(tensors.items(), key=lambda item: -np.dtype(item[1].dtype).itemsize)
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


class NativeFile:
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
        if self.kind not in LOADERS:
            raise bad_file(path, "is a safetensors file, but not one that glovec wrote")
        if metadata.get("version") != str(VERSION):
            problem = f"has format version {metadata.get('version')!r}, not {VERSION}; upgrade glovec"
            raise bad_file(path, problem)
        self._settings = metadata.get("settings", "")

    @property
    def settings(self) -> dict[str, Any]:
        return dict(json.loads(self._settings))

    def __contains__(self, name: str) -> bool:
        return name in self._header

    def stored(self, name: str, dtype: Any, read_as: Any = None) -> Stored:
        entry = self._header[name]
        if entry["dtype"] != DTYPE_NAMES[np.dtype(dtype).name]:
            raise ValueError(f"{name} has type {entry['dtype']}")
        offset = self._data_start + entry["data_offsets"][0]
        return OnDisk(self._mapped, offset, math.prod(entry["shape"]), np.dtype(read_as or dtype))

    def array(self, name: str, dtype: Any, *shape: int | None) -> Array:
        """Read-only and memory-mapped. None in `shape` stands for any length."""
        found = self._header[name]["shape"]
        if len(found) != len(shape) or any(n not in (None, m) for n, m in zip(shape, found, strict=True)):
            raise ValueError(f"{name} has shape {found}")
        return np.require(self.stored(name, dtype).read().reshape(found), requirements="A")

    def words(self, prefix: str = "") -> tuple[list[str], Array | None]:
        packed = self.array(f"{prefix}words", np.uint8, None)
        words = _core.unpack(packed)
        name = f"{prefix}counts"
        return words, self.array(name, np.int64, len(words)).copy() if name in self else None


@contextmanager
def read_native(path: PathLike, kind: str) -> Iterator[NativeFile]:
    """Whatever is wrong with the contents, inside the block too, becomes a FormatError."""
    try:
        file = NativeFile(path)
        if file.kind != kind:
            raise bad_file(path, f"is of kind {file.kind!r}, not {kind!r}; open it with {LOADERS[file.kind]}")
        yield file
    except FormatError:
        raise
    except (KeyError, ValueError, TypeError, OverflowError) as error:
        raise bad_file(path, f"is damaged ({error}); save or copy it again") from None
