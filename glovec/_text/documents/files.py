"""From files to bytes, which go to the reader of their format.

Each reader is imported when a file needs it, so that training on plain text starts without them.
"""

import codecs
import itertools
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import IO

from glovec._errors import FormatError
from glovec._io import signatures
from glovec._io.archives import open_archive
from glovec._io.opening import NAME_THE_ENCODING, as_utf8, decompressed, unpacking, whole_tokens
from glovec._io.unpackers import unpacked_ahead
from glovec._text.documents import formats, listing, mistakes
from glovec._text.documents.options import File, Piece, Request

FIRST_BLOCK_BYTES = 1 << 17
LINE_ENDS_TO_SPACES = bytes.maketrans(b"\r\n", b"  ")
READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)
OFFICE_MEMBERS = {"[Content_Types].xml", "META-INF/manifest.xml", "META-INF/container.xml"}
BAD_BYTES_REMEDY = (
    f"{NAME_THE_ENCODING}, or read past a few bad bytes with "
    "Documents(..., errors='replace') (--errors replace)"
)


def unwatched(amount: int) -> None:
    """Takes the place of a progress bar."""


def read_files(files: list[File], request: Request, threads: int = 1, memory: float = 0) -> Iterator[Piece]:
    if threads == 1:
        for file in files:
            yield from _read_file(file, request)
        return
    sizes = [(file.path, file.size or 0) for file in files]
    with unpacked_ahead(sizes, threads, memory, request.advance) as stream_of:
        for file in files:
            stream = stream_of(file.path)
            if stream is None:
                yield from _read_file(file, request)
            else:
                yield from _read_file(file._replace(stream=stream), request._replace(advance=unwatched))


def _read_file(file: File, request: Request) -> Iterator[Piece]:
    try:
        text = _short_text(file)
        if text is not None:
            yield from _read_text(file, text, None, request)
            request.advance(len(text))
            return
        with nullcontext(file.stream) if file.stream else open(file.path, "rb") as raw:
            done, end = file.start, file.start + (file.size or 0)
            for piece in _read_stream(file, raw, request):
                yield piece
                position = min(raw.tell(), end) if raw.seekable() else done + request.size
                request.advance(max(position - done, 0))
                done = max(position, done)
    except FormatError as error:
        if not file.in_folder or "pattern=" in str(error):
            raise
        raise FormatError(f"{error}; or leave the file out with pattern= (--pattern)") from None


def _short_text(file: File) -> bytes | None:
    """The content of a short file of valid UTF-8. A corpus may have millions, so they need a quick way."""
    if file.size is None or file.size > listing.SHORT_FILE_BYTES or file.stop is not None:
        return None
    if file.stream or file.options.encoding not in ("utf-8-sig", "utf-8"):
        return None
    descriptor = os.open(file.path, READ_ONLY)
    try:
        content = os.read(descriptor, file.size + 1)
        is_text = "\0" not in content.decode() and not signatures.format_name(content)
    except UnicodeError:
        return None
    finally:
        os.close(descriptor)
    return content.removeprefix(codecs.BOM_UTF8) if is_text and len(content) == file.size else None


def _read_stream(file: File, raw: IO[bytes], request: Request) -> Iterator[Piece]:
    """Chooses the reader by the first bytes, once they are unpacked."""
    with unpacking(file), decompressed(raw, file.path) as stream:
        start = stream.peek(signatures.SIGNATURE_BYTES)
        format = signatures.format_name(start)
        can_seek = stream is raw and raw.seekable()
        if format in (signatures.ZIP, signatures.TAR):
            yield from _read_archive(file, stream, request, can_seek=can_seek)
        elif format == signatures.PARQUET and can_seek:
            from glovec._text.documents.parquet import parquet_batches

            yield from parquet_batches(stream, file, request)
        elif format == signatures.OLD_OFFICE and file.suffix in formats.WORKBOOKS and can_seek:
            from glovec._text.documents.workbooks import workbook_batches

            yield from workbook_batches(stream, [], file, request)
        elif format or (file.in_folder and formats.is_binary(start, file)):
            formats.skip(file, request, format or "binary")
        else:
            encoding, errors = file.options.encoding, file.options.errors
            blocks = _blocks(stream, file, request.size)
            text = as_utf8(blocks, file, encoding, errors, at_start=not file.start, remedy=BAD_BYTES_REMEDY)
            yield from _read_text(file, next(text, b""), text, request)


def _read_archive(archive: File, stream: IO[bytes], request: Request, *, can_seek: bool) -> Iterator[Piece]:
    """It is read as a folder, unless it is a workbook or another document of an office program."""
    with open_archive(stream, archive.path, can_seek=can_seek, temp_dir=request.temp_dir) as members:
        names = {member.name for member in members}
        is_office = not OFFICE_MEMBERS.isdisjoint(names)
        if is_office and can_seek and (archive.suffix in formats.WORKBOOKS or "xl/workbook.xml" in names):
            from glovec._text.documents.workbooks import workbook_batches

            yield from workbook_batches(stream, members, archive, request)
        elif is_office:
            formats.skip(archive, request, formats.FORMATTED, "save it as a file of text, HTML or CSV")
        elif archive.is_member:  # which could hold itself
            formats.skip(archive, request, "an archive inside an archive", "unpack the outer one")
        else:
            for file, member in listing.files_inside(archive, members):
                with member.open() as content:
                    yield from _read_file(file._replace(stream=content), request._replace(advance=unwatched))


def _blocks(stream: IO[bytes], file: File, most: int) -> Iterator[bytes]:
    """Blocks start small, since early tokens are mostly new, and one thread adds those."""
    if file.start:
        stream.seek(file.start)
    size = min(most, FIRST_BLOCK_BYTES)
    left = math.inf if file.stop is None else file.stop - file.start
    while block := stream.read(int(min(size, left))):
        yield block
        left -= len(block)
        size = min(most, 2 * size)


def _read_text(file: File, start: bytes, rest: Iterator[bytes] | None, request: Request) -> Iterable[Piece]:
    """Chooses the reader for UTF-8 text, which is the block `start`, and the `rest` if there is more."""
    format = formats.text_format(start, file)
    if format == "baskets":
        format, start = "plain", start.replace(b",", b" ")
        rest = rest and (block.replace(b",", b" ") for block in rest)
    blocks = itertools.chain([start], rest or ())
    if format in formats.NOT_TEXT:
        formats.skip(file, request, formats.NOT_TEXT[format])
        return []
    if file.options.column is None:
        mistakes.refuse_table(start, file, format)
    elif format == "csv":
        from glovec._text.documents.columns import csv_batches

        return csv_batches(blocks, file, request)
    else:
        from glovec._text.documents.records import json_batches

        return json_batches(start, blocks, file, request)

    if request.plain and format == "plain" and file.options.unit in ("auto", "line"):
        if rest is None:
            text = start.translate(LINE_ENDS_TO_SPACES) if file.is_record else start
            return [text + b"\n"]
        if not file.is_record:
            return whole_tokens(blocks, file)
    import glovec._text.documents.texts as texts  # the form of import that costs least for each file

    return texts.read_text(blocks, file, format, request)
