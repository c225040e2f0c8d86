"""The files inside a zip or a tar archive."""

import functools
import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, NamedTuple

from glovec._errors import bad_file
from glovec._io.opening import BLOCK_BYTES, decompressed, read_blocks, unpacking
from glovec._io.signatures import SIGNATURE_BYTES, TAR, ZIP, format_name
from glovec._types import PathLike

MOST_MEMBERS_SHOWN = 20


class Member(NamedTuple):
    name: str  # with "/" between folders
    size: int  # once it is unpacked
    offset: int  # of its header in the archive
    open: Callable[[], IO[bytes]]


@contextmanager
def open_archive(
    stream: Any, name: object, *, can_seek: bool, temp_dir: PathLike | None = None
) -> Iterator[list[Member]]:
    """The members, in the order in which a folder of them would be read.

    They are stored in any order, so a pipe or a compressed tar is first copied to a temporary file.
    """
    import shutil  # these are slow to import
    import tempfile

    is_zip = format_name(stream.peek(SIGNATURE_BYTES)) == ZIP
    with ExitStack() as stack:
        stack.enter_context(unpacking(name))
        if not can_seek:
            copy = stack.enter_context(tempfile.TemporaryFile(dir=temp_dir))
            shutil.copyfileobj(stream, copy, BLOCK_BYTES)
            copy.seek(0)
            stream = copy
        members = _guarded(name, _zip_members if is_zip else _tar_members, stream, name)
        yield sorted(members, key=lambda member: member.name.split("/"))


def _zip_members(stream: IO[bytes], name: object) -> list[Member]:
    import zipfile

    archive = zipfile.ZipFile(stream)
    members = {}
    for entry in archive.infolist():
        path = entry.filename.replace("\\", "/")  # as Windows may write it
        if not path.endswith("/"):
            opener = functools.partial(_guarded, name, archive.open, entry)
            members[path] = Member(path, entry.file_size, entry.header_offset, opener)
    return list(members.values())


def _tar_members(stream: IO[bytes], name: object) -> list[Member]:
    import tarfile

    archive = tarfile.TarFile(fileobj=stream)
    members = {}  # a later copy replaces an earlier one, as in unpacking
    for entry in archive:
        if entry.isfile() or entry.islnk():
            path = entry.name.removeprefix("./")
            opener = functools.partial(_guarded, name, archive.extractfile, entry)
            members[path] = Member(path, entry.size, entry.offset, opener)
    # tarfile stops without a word at a header that is damaged or missing. A whole archive ends in zeros.
    stream.seek(archive.offset)
    if set(next(read_blocks(stream, tarfile.BLOCKSIZE), b"")) != {0}:
        raise tarfile.ReadError("a header is not valid")
    return list(members.values())


def _guarded(name: object, opener: Callable[..., Any], *arguments: Any) -> Any:
    """Calls one of the libraries' openers, which report a password or damage in several more ways."""
    try:
        return opener(*arguments)
    except (RuntimeError, OSError, ValueError, OverflowError, KeyError) as error:
        raise bad_file(name, f"cannot be unpacked ({error}); unpack it with another program") from None


@contextmanager
def open_unpacked(
    path: PathLike, member: str | None, temp_dir: PathLike | None
) -> Iterator[tuple[str, io.BufferedReader]]:
    """The name and the content of a plain or compressed file, or of an archive's only or named member."""
    name = os.fspath(path)
    with open(path, "rb") as file, decompressed(file, name) as stream:
        if format_name(stream.peek(SIGNATURE_BYTES)) not in (ZIP, TAR):
            if member is not None:
                raise bad_file(name, "is not a .zip or .tar, so it has no members; leave out member=")
            yield name, stream
            return
        can_seek = stream is file and file.seekable()
        with open_archive(stream, name, can_seek=can_seek, temp_dir=temp_dir) as members:
            chosen = _choose_member(members, member, name)
            name = f"{name}:{chosen.name}"
            with chosen.open() as inner, decompressed(inner, name) as content:
                yield name, content


def _choose_member(members: list[Member], wanted: str | None, name: str) -> Member:
    # macOS adds a file whose name starts with "._" for each real one.
    by_name = {member.name: member for member in members if "/._" not in f"/{member.name}"}
    by_name = {path: member for path, member in by_name.items() if not path.startswith("__MACOSX/")}
    if wanted is None and len(by_name) == 1:
        wanted = next(iter(by_name))
    if wanted is not None and wanted.removeprefix("./") in by_name:
        return by_name[wanted.removeprefix("./")]
    shown = ", ".join(map(repr, list(by_name)[:MOST_MEMBERS_SHOWN])) or "it has none"
    missing = "" if wanted is None else f"has no member {wanted!r}; "
    raise bad_file(name, f"{missing}choose one of its members with member= (--member): {shown}")
