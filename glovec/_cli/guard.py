"""The one check of a command's outputs against its inputs and each other, before the work starts."""

import os
import stat
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from glovec._io.writing import STANDARD_STREAMS, check_writable, descriptor_of

STANDARD_INPUT, STANDARD_OUTPUT, _ = STANDARD_STREAMS
STREAM_NAMES = {0: "standard input", 1: "standard output", 2: "standard error"}

Identity = tuple[int, int] | str  # a file's device and number, or the full name of one that is yet to be


class FileKind(NamedTuple):
    """`name` finishes "FILE is not ...". For another kind of file, `test` gives False or a ValueError."""

    name: str
    test: Callable[[str], bool]


class Input(NamedTuple):
    """A file to read. `role` finishes the sentence "FILE is ...", as in "the corpus"."""

    path: str
    role: str


class Folder(NamedTuple):
    """An input folder. `members` lists the files to read, and `wants` says if a new path would be one."""

    path: str
    role: str
    members: Callable[[], list[str]]
    wants: Callable[[str], bool]


class Output(NamedTuple):
    """A file to write. It may replace only the input whose role is `updates`, as a new version of it.

    Any other file that it replaces must be of its `kind`. That is None where the writer has its own check.
    With `makes_folder`, the command creates its folder, so that need not exist yet.
    """

    path: str
    role: str
    kind: FileKind | None
    updates: str | None = None
    makes_folder: bool = False


Files = Iterable[Input | Folder | Output]


def check_files(files: Files, *, force: bool) -> None:
    """Refuses a missing input, and an output that cannot be written or would spoil another file.

    With `force`, an output may replace a file of another kind, but still not an input.
    """
    listed = list(files)
    for file in listed:
        _check_open(file.path)
    outputs = _distinct([file for file in listed if isinstance(file, Output)])
    inputs = [file for file in listed if isinstance(file, Input)]
    folders = [file for file in listed if isinstance(file, Folder)]
    for file in inputs:
        _check_spared(file, outputs)
    if any(os.path.isfile(output.path) for output in outputs.values()):  # a new file is in no folder yet
        for folder in folders:
            for path in folder.members():
                _check_spared(Input(path, f"part of {folder.role}"), outputs)
    for file in inputs:
        _status(file.path)
    for output in outputs.values():
        for folder in folders:
            _check_outside(output, folder)
        if not force:
            _check_same_kind(output)


def _distinct(outputs: list[Output]) -> dict[Identity, Output]:
    found: dict[Identity, Output] = {}
    for output in outputs:
        if not output.makes_folder or os.path.exists(os.path.dirname(output.path)):
            check_writable(output.path)
        identity = _identity(output.path, pipes_too=True)
        if identity is not None:
            if identity in found:
                raise _clash(output, found[identity])
            found[identity] = output
    return found


def _check_spared(file: Input, outputs: dict[Identity, Output]) -> None:
    identity = _identity(file.path, pipes_too=False)
    output = None if identity is None else outputs.get(identity)
    # An open descriptor is written in place, so it cannot be a new version.
    if output and (output.updates != file.role or descriptor_of(output.path) is not None):
        raise _clash(output, file)


def _check_outside(output: Output, folder: Folder) -> None:
    path, top = Path(os.path.realpath(output.path)), os.path.realpath(folder.path)
    if path.is_relative_to(top) and folder.wants(path.relative_to(top).as_posix()):
        raise ValueError(
            f"{output.path} lies in {folder.path}, so a later run would take it for part of {folder.role}; "
            "write it elsewhere, or choose the files to read with --pattern"
        )


def _check_same_kind(output: Output) -> None:
    path, kind = output.path, output.kind
    is_replaced = descriptor_of(path) is None and os.path.isfile(path) and os.path.getsize(path) > 0
    if kind is None or not is_replaced:
        return
    with suppress(ValueError, OSError, EOFError):
        if kind.test(path):
            return
    raise ValueError(
        f"{path} exists and is not {kind.name}, so it cannot be {output.role}; "
        "write to another file, or give --force to replace it"
    )


def _status(path: str) -> os.stat_result:
    return os.stat(STANDARD_STREAMS.index(path) if path in STANDARD_STREAMS else path)


def _check_open(path: str) -> None:
    descriptor = descriptor_of(path)
    if descriptor in STREAM_NAMES and (sys.stdin, sys.stdout, sys.__stderr__)[descriptor] is None:
        raise ValueError(f"{_name(path)} is closed; redirect it, or name a file instead")


def _identity(path: str, *, pipes_too: bool) -> Identity | None:
    """What two names of one file have in common. None for what can be shared, such as a terminal."""
    try:
        status = _status(path)
    except OSError:
        return os.path.normcase(os.path.realpath(path))
    if stat.S_ISCHR(status.st_mode) or not (pipes_too or stat.S_ISREG(status.st_mode)):
        return None
    # Some file systems give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(os.path.realpath(path))


def _name(path: str) -> str:
    descriptor = descriptor_of(path)
    return path if descriptor is None else STREAM_NAMES.get(descriptor, path)


def _clash(output: Output, other: Input | Output) -> ValueError:
    name, other_name = _name(output.path), _name(other.path)
    alias = "" if name == other_name else f" ({other_name})"
    return ValueError(f"{name} is {other.role}{alias}, so it cannot be {output.role}; write to another file")
