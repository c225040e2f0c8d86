"""Arrays that lie in memory or in a file, and are read the same way from either."""

import errno
import io
import mmap
import os
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from typing import IO, Any, Protocol

import numpy as np

from glovec._runtime.machine import has_address_limit
from glovec._types import Array, PathLike

BLOCK_BYTES = 1 << 21  # stays in the cache between a checksum and a write
# Touching a file's mapping can bring in this much around the place, and it counts as memory.
HUGE_PAGE_BYTES = 1 << 21

_position_lock = threading.Lock() if sys.platform == "win32" else nullcontext()  # see `_mapped`


def _out_of_memory(size: int) -> MemoryError:
    remedy = "raise ulimit -v, or " if has_address_limit() else ""
    return MemoryError(f"cannot allocate {size:,} bytes; {remedy}set a lower memory= (--memory)")


def allocate(count: int, dtype: Any) -> Array:
    """Page-aligned zeros. Pages cost nothing until touched, and go straight back when dropped."""
    size = max(int(count) * np.dtype(dtype).itemsize, 1)
    try:
        if sys.platform == "win32":
            pages = mmap.mmap(-1, size)
        else:
            pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    except OSError:
        raise _out_of_memory(size) from None
    with suppress(AttributeError, OSError):
        pages.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(pages, dtype, int(count))


def copy_of(array: Array) -> Array:
    copy = allocate(array.size, array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def byte_blocks(array: Array) -> Iterator[memoryview]:
    """The array's bytes in pieces, between which Ctrl-C is heard."""
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
    return (data[start : start + BLOCK_BYTES] for start in range(0, len(data), BLOCK_BYTES))


def write_array(file: IO[bytes], array: Array) -> None:
    for block in byte_blocks(array):
        file.write(block)


class Stored(Protocol):
    """A one-dimensional array, wherever it lies."""

    def __len__(self) -> int: ...
    def part(self, start: int, stop: int) -> "Stored": ...
    def read(self) -> Array:
        """The array. Drop it soon: pages of a file count as memory while it lives."""


class InMemory:
    __slots__ = ("_array",)

    def __init__(self, array: Array) -> None:
        self._array = array

    def __len__(self) -> int:
        return len(self._array)

    def part(self, start: int, stop: int) -> Stored:
        return InMemory(self._array[start:stop])

    def read(self) -> Array:
        return self._array


def _mapped(descriptor: int) -> mmap.mmap:
    if sys.platform != "win32":
        return mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)
    # There, mapping rewinds the descriptor, and the next write would land on what the file holds.
    with _position_lock:
        position = os.lseek(descriptor, 0, os.SEEK_CUR)
        try:
            return mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)
        finally:
            os.lseek(descriptor, position, os.SEEK_SET)


class MappedFile:
    """An open file, mapped only while some array from it is alive. All share one descriptor."""

    def __init__(self, file: io.BufferedReader | io.BufferedRandom) -> None:
        self.file = file
        self._mapping: Any = lambda: None
        # Not the buffer around it: a forked child would wait for its lock, and write its bytes again.
        weakref.finalize(self, file.raw.close)

    def read(self, start: int, stop: int) -> Array:
        mapping = self._mapping()
        if mapping is None or len(mapping) < stop:
            try:
                pages = _mapped(self.file.fileno())
            except OSError as error:
                if error.errno == errno.ENOMEM:
                    raise _out_of_memory(os.fstat(self.file.fileno()).st_size) from None
                raise
            mapping = np.frombuffer(pages, np.uint8)
            self._mapping = weakref.ref(mapping)
        return mapping[start:stop]


class CopiedFile(MappedFile):
    """Gives copies, for a process under `ulimit -v`, where a mapping counts with the whole file's size."""

    def read(self, start: int, stop: int) -> Array:
        copy, offset = allocate(stop - start, np.uint8), start
        for block in byte_blocks(copy):
            offset += os.preadv(self.file.fileno(), [block], offset)
        return copy


class OnDisk:
    __slots__ = ("_count", "_dtype", "_file", "_offset")

    def __init__(self, file: MappedFile, offset: int, count: int, dtype: np.dtype[Any]) -> None:
        self._file, self._offset, self._count, self._dtype = file, int(offset), int(count), dtype

    def __len__(self) -> int:
        return self._count

    def part(self, start: int, stop: int) -> Stored:
        offset = self._offset + start * self._dtype.itemsize
        return OnDisk(self._file, offset, stop - start, self._dtype)

    def read(self) -> Array:
        stop = self._offset + self._count * self._dtype.itemsize
        return self._file.read(self._offset, stop).view(self._dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return InMemory, (self.read(),)


class Shelf:
    """Keeps arrays in memory up to a limit, and the rest in one temporary file.

    The file has no name, so nothing is left of it however the process ends.
    """

    def __init__(self, limit: float, temp_dir: PathLike | None) -> None:
        self.limit = limit
        self.held = 0
        self._temp_dir = temp_dir
        self._spill: MappedFile | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Shelf, (max(self.limit - self.held, 0), self._temp_dir)

    def has_room(self, size: int) -> bool:
        return not size or self.held + size <= self.limit

    def put(self, array: Array, *, borrowed: bool = False) -> Stored:
        """Stores `array`. If it is `borrowed`, the caller will write over it, so memory keeps a copy."""
        with self._lock:
            if self.has_room(array.nbytes):
                self.held += array.nbytes
                return InMemory(copy_of(array) if borrowed else array)
            try:
                return self._append(array)
            except OSError as error:
                raise OSError(
                    error.errno,
                    f"cannot write temporary files in {self._temp_dir or tempfile.gettempdir()}: "
                    f"{error.strerror}; free some space, or set temp_dir= (--temp-dir)",
                ) from None

    def _append(self, array: Array) -> Stored:
        if self._spill is None:
            spill_type = CopiedFile if has_address_limit() else MappedFile
            self._spill = spill_type(tempfile.TemporaryFile(dir=self._temp_dir))  # noqa: SIM115
        file = self._spill.file
        with _position_lock:
            file.write(bytes(-file.tell() % 8))
            offset = file.tell()
            write_array(file, array)
            file.flush()
        return OnDisk(self._spill, offset, len(array), array.dtype)
