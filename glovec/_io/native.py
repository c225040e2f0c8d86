"""Native files: safetensors with a kind, a format version and checksums. See docs/native-files.md.

The checksums are known only once all else is written, so they are the last tensor. That also shows at
once when a copy's end is zeros, and a reader that knows nothing of them passes them by.
"""

import functools
import json
import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any
from zlib import crc32

import numpy as np

from glovec import _core
from glovec._errors import FormatError, bad_file
from glovec._io.forms import KINDS, Form, Pieces, Tensors, version_problem
from glovec._io.opening import compression_of, is_stream
from glovec._io.writing import ANY_PERMISSIONS, atomic_write, check_writable, open_replaceable
from glovec._runtime.storage import InMemory, MappedFile, OnDisk, Stored, byte_blocks, write_array
from glovec._runtime.threads import Background
from glovec._types import Array, PathLike

SUFFIX = ".safetensors"
DTYPE_NAMES = {
    "int8": "I8",
    "uint8": "U8",
    "uint32": "U32",
    "uint64": "U64",
    "int32": "I32",
    "int64": "I64",
    "float16": "F16",
    "float32": "F32",
    "float64": "F64",
}
METADATA = "__metadata__"
CHECKSUMS = "crc32"  # of each other tensor in the order of their names, and last of the header
OVERLAPPED_BYTES = 1 << 22  # from here on, a second thread sums an array while it is written
SMALL_TENSOR_BYTES = 1 << 18  # checked on opening, in a tenth of a millisecond each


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
    path: PathLike,
    kind: str,
    settings: Mapping[str, Any],
    tensors: Tensors,
    *,
    durable: bool = False,
    permissions: int = ANY_PERMISSIONS,
) -> None:
    # The safetensors package writes only from whole arrays, which a spilled matrix is not.
    check_path(path)
    as_json = json.dumps(settings, default=lambda number: number.item())
    version = str(KINDS[kind].version)
    header: dict[str, Any] = {
        METADATA: {"kind": f"glovec.{kind}", "version": version, "settings": as_json, "checksum": CHECKSUMS}
    }
    packed = {name: _packed(tensor) for name, tensor in tensors.items()}
    widest_first = sorted(packed.items(), key=lambda item: -np.dtype(item[1].dtype).itemsize)
    offset = 0
    for name, tensor in [*widest_first, (CHECKSUMS, np.empty((len(packed) + 1, 4), np.uint8))]:
        dtype = np.dtype(tensor.dtype)
        extent = [offset, offset := offset + math.prod(tensor.shape) * dtype.itemsize]
        header[name] = {"dtype": DTYPE_NAMES[dtype.name], "shape": tensor.shape, "data_offsets": extent}
    text = json.dumps(header).encode()
    text += b" " * (-(len(text) + 8) % 64)
    with atomic_write(path, durable=durable, permissions=permissions) as file:
        file.write(len(text).to_bytes(8, "little") + text)
        sums = {name: _write_tensor(file, tensor) for name, tensor in widest_first}
        file.write(np.array([*map(sums.get, sorted(sums)), _header_checksum(header)], "<u4").tobytes())


def _write_tensor(file: IO[bytes], tensor: Array | Pieces) -> int:
    """Returns its checksum."""
    checksum = 0
    for array in tensor.arrays if isinstance(tensor, Pieces) else [tensor]:
        if array.nbytes < OVERLAPPED_BYTES:
            checksum = _checksum(array, checksum)
            write_array(file, array)
        else:
            summing = Background(functools.partial(_checksum, array, checksum))
            write_array(file, array)
            checksum = summing.result()
        del array  # or a file that the pieces come from would stay mapped, and count as memory
    return checksum


def _checksum(array: Array, checksum: int) -> int:
    """Carries on from the `checksum` of what comes before the array."""
    for block in byte_blocks(array):
        checksum = crc32(block, checksum)
    return checksum


def _header_checksum(header: dict[str, Any]) -> int:
    """Leaves out the offsets, which safetensors checks, so that its writer may lay a file out afresh."""
    meaning = {
        name: one if name == METADATA else [one["dtype"], one["shape"]] for name, one in header.items()
    }
    return crc32(json.dumps(meaning, sort_keys=True).encode())


class NativeFile(Form):
    def __init__(self, path: PathLike, *, mmap: bool) -> None:
        from safetensors import SafetensorError, safe_open

        self._file = open_replaceable(path)
        self._mapped, self._is_mapped = MappedFile(self._file), mmap
        try:
            with safe_open(path, "numpy"):  # which checks that the tensors fill the file
                pass
        except SafetensorError as error:
            raise bad_file(path, f"is not a whole native file ({error}); save or copy it again") from None
        size = int.from_bytes(self._file.read(8), "little")
        self._header, self._data_start = json.loads(self._file.read(size)), 8 + size
        metadata = self._header.get(METADATA) or {}
        self.kind = metadata.get("kind", "").removeprefix("glovec.")
        if self.kind not in KINDS:
            raise bad_file(path, "is a safetensors file, but not one that glovec wrote")
        if problem := version_problem(self.kind, metadata.get("version")):
            raise bad_file(path, problem)
        super().__init__(int(metadata["version"]), dict(json.loads(metadata.get("settings", ""))), {}, {})
        self._checksums: dict[str, int] = {}
        self._checked: set[str] = set()
        if CHECKSUMS in self._header or "checksum" in metadata:  # older files have neither
            self._read_checksums()

    def _read_checksums(self) -> None:
        *sums, of_header = self._read(CHECKSUMS).view("<u4").tolist()
        if of_header != _header_checksum(self._header):
            raise ValueError("its header and its end do not match their checksum")
        self._checksums = dict(zip(sorted(self._header.keys() - {METADATA, CHECKSUMS}), sums, strict=True))

    def _extent(self, name: str) -> tuple[int, int]:
        """Where a tensor starts in the file, and its bytes."""
        start, stop = self._header[name]["data_offsets"]
        return self._data_start + start, stop - start

    def _read(self, name: str) -> Array:
        """A private copy of a tensor's bytes, checked."""
        start, size = self._extent(name)
        data, checksum = np.empty(size, np.uint8), 0
        self._file.seek(start)
        for block in byte_blocks(data):
            if self._file.readinto(block) < len(block):
                raise ValueError("it shrank while it was read")
            checksum = crc32(block, checksum)
        if self._checksums.get(name, checksum) != checksum:
            raise ValueError(f"the tensor {name} does not match its checksum")
        self._checked.add(name)
        return data

    def verify(self, *, skip: Collection[str] = (), up_to: float = math.inf) -> None:
        """Checks the tensors that are not yet checked, but for those to `skip` or of over `up_to` bytes."""
        for name in sorted(self._checksums.keys() - self._checked - set(skip)):
            if self._extent(name)[1] <= up_to:
                self._read(name)

    def __contains__(self, name: str) -> bool:
        return name in self._tensors or name in self._header

    def stored(self, name: str, dtype: Any, read_as: Any = None) -> Stored:
        if name in self._tensors:
            return super().stored(name, dtype, read_as)
        entry = self._header[name]
        if entry["dtype"] != DTYPE_NAMES[np.dtype(dtype).name]:
            raise ValueError(f"{name} has type {entry['dtype']}")
        if not self._is_mapped or entry["dtype"] in (
            "F16",
            "I8",
        ):  # which are widened, and so read in any case
            return InMemory(self._read(name).view(read_as or dtype))
        start, _ = self._extent(name)
        return OnDisk(self._mapped, start, math.prod(entry["shape"]), np.dtype(read_as or dtype))

    def shape(self, name: str) -> tuple[int, ...]:
        return super().shape(name) if name in self._tensors else tuple(self._header[name]["shape"])

    def strings(self, name: str) -> list[str]:
        return super().strings(name) if name in self._tensors else _core.unpack(self._read(name))


def kind_of(path: PathLike) -> str | None:
    """What a native file holds, such as "sif". None for any other file."""
    if not is_native_file(path):
        return None
    with read_native(path, None) as file:
        return file.kind


@contextmanager
def read_native(path: PathLike, kind: str | None, *, mmap: bool = True) -> Iterator[NativeFile]:
    """Opens a native file of that `kind` in today's form, or one of any kind as it stands.

    A complaint inside the block becomes a FormatError.
    With `mmap`, tensors are mapped, and of the large ones only those are checked that are read in any
    case. Without it, tensors are private copies, and all are checked.
    """
    try:
        file = NativeFile(path, mmap=mmap)
        if kind not in (None, file.kind):
            raise bad_file(
                path, f"is of kind {file.kind!r}, not {kind!r}; open it with {KINDS[file.kind].loader}"
            )
        if mmap:
            file.verify(up_to=SMALL_TENSOR_BYTES)
        if kind is not None:
            file.bring_up_to_date(kind)
        yield file
        if not mmap:
            file.verify()
    except FormatError:
        raise
    except (KeyError, ValueError, TypeError, OverflowError) as error:
        raise bad_file(path, f"is damaged ({error}); save or copy it again") from None
