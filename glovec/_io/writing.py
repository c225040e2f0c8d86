"""Writes a file under a temporary name, so that a failure loses nothing."""

import importlib
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from glovec._io.reading import compression_of, is_stream
from glovec._types import PathLike

# gzip's and xz's own defaults take many times as long, for a few percent of size.
COMPRESSION_LEVELS: dict[str, dict[str, Any]] = {
    "gzip": {"compresslevel": 1},
    "bz2": {},
    "lzma": {"preset": 1},
}


def check_writable(path: PathLike) -> None:
    """Fails now if saving to `path` would fail for want of a folder or of permission."""
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path):
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    if is_stream(path):
        return
    if not os.path.isdir(folder):
        raise FileNotFoundError(f"cannot write {path}: the folder {folder} does not exist")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise PermissionError(f"cannot write {path}: the folder {folder} is read-only")


@contextmanager
def _replacing(path: PathLike, durable: bool) -> Iterator[IO[bytes]]:
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f"{_temporary_prefix(target)}{os.urandom(4).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            temporary.chmod(stat.S_IMODE(target.stat().st_mode))
        os.replace(temporary, target)
    except OSError as error:
        if error.errno and not error.filename:
            error.filename = os.fspath(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


def _temporary_prefix(target: Path) -> str:
    return f".{target.name[:50]}."


def remove_leftovers(path: PathLike) -> None:
    """Removes what a killed process had begun to write in place of `path`."""
    target = Path(os.path.realpath(path))
    for other in target.parent.iterdir():
        if re.fullmatch(re.escape(_temporary_prefix(target)) + r"[0-9a-f]{8}\.tmp", other.name):
            other.unlink(missing_ok=True)


@contextmanager
def atomic_write(path: PathLike, *, durable: bool = False) -> Iterator[IO[bytes]]:
    """A stream, compressed as the suffix says, that replaces `path` only once it is whole.

    A `durable` file is on the disk by then, so that it outlives a power cut.
    """
    check_writable(path)
    with open(path, "wb") if is_stream(path) else _replacing(path, durable) as file:
        if module := compression_of(path):
            with importlib.import_module(module).open(file, "wb", **COMPRESSION_LEVELS[module]) as stream:
                yield stream
        else:
            yield file
