"""Opens a file of any format, and hands it to that format's reader."""

import codecs
import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import IO, Any

from glovec._io.reading import (
    NAME_THE_ENCODING,
    as_utf8,
    decompressed,
    open_zip,
    plain_suffix,
    unpacking,
    unzipped,
)
from glovec._io.signatures import OLD_OFFICE, PARQUET, ZIP, format_of
from glovec._text.documents.columns import COST_OF_A_ROW, fields, gathered
from glovec._text.documents.delimited import csv_entries
from glovec._text.documents.json_records import SPANS_LINES, array_records, line_records
from glovec._text.documents.listing import (
    HTML,
    SHORT_FILE_BYTES,
    TEXT_TABLES,
    WORKBOOKS,
    File,
    is_wanted,
    nothing_wanted,
    with_unit_settled,
)
from glovec._text.documents.mistakes import check_text, is_skipped, skip
from glovec._text.documents.options import Options, Pass, Rows
from glovec._text.documents.parquet import parquet_rows
from glovec._text.documents.plain import Text
from glovec._text.documents.workbooks import workbook_rows

FIRST_BLOCK_BYTES = 1 << 17
READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)
LINE_ENDS_TO_SPACES = bytes.maketrans(b"\r\n", b"  ")
OFFICE_MEMBERS = {"[Content_Types].xml", "META-INF/manifest.xml", "META-INF/container.xml"}
BAD_BYTES_REMEDY = (
    f"{NAME_THE_ENCODING}, or read past a few bad bytes with "
    "Documents(..., errors='replace') (--errors replace)"
)


def container_in(stream: Any) -> str | None:
    """The format of a file that is read out of order, which a pipe cannot be."""
    found = format_of(stream.peek(8)[:8])
    return found if found in (ZIP, PARQUET, OLD_OFFICE) and stream.seekable() else None


def is_json(file: File, start: bytes) -> bool:
    """Whether a table that starts with this text is JSON."""
    if (suffix := plain_suffix(file.path)) in TEXT_TABLES:
        return "json" in suffix
    return start.lstrip()[:1] in (b"{", b"[")


def pieces_of(files: Iterable[File], reading: Pass) -> Iterator[Text | Rows]:
    """The files' contents in order. A corpus may have millions of short files, so those take a quick way."""
    run: list[bytes] = []
    size, ending = 0, ""
    for file in files:
        text = _short_text(file)
        if run and (text is None or size >= reading.most):
            yield _joined(run, reading)
            run, size = [], 0
        if text is None:
            yield from _pieces_of_any(file, reading)
            continue
        if is_skipped(text, file, reading):
            continue
        text = text.removeprefix(codecs.BOM_UTF8)
        if text and file.path[-4:] != ending:  # which is quicker to tell than a new suffix
            check_text(text, file, reading)
            ending = file.path[-4:]
        if reading.joins_files and file.options.unit not in ("paragraph", "section"):
            run.append(text if file.options.by_line else text.translate(LINE_ENDS_TO_SPACES))
            size += len(text) + COST_OF_A_ROW
        else:
            reading.advance(len(text))
            yield Text(file, iter([text]))
    if run:
        yield _joined(run, reading)


def _joined(texts: list[bytes], reading: Pass) -> Text:
    reading.advance(sum(map(len, texts)))
    return Text(File("the corpus", Options()), iter([b"\n".join(texts)]))


def _short_text(file: File) -> bytes | None:
    """The whole content of a short file of plain, valid UTF-8. None for any other file."""
    options, size = file.options, file.size
    if size is None or size > SHORT_FILE_BYTES or file.stop is not None:
        return None
    if options.column is not None or options.encoding not in ("utf-8-sig", "utf-8"):
        return None
    if file.path[-6:].lower().endswith(HTML):
        return None
    descriptor = os.open(file.path, READ_ONLY)
    try:
        text = os.read(descriptor, size + 1)
        return text if len(text) == size and "\0" not in text.decode() else None
    except UnicodeError:
        return None
    finally:
        os.close(descriptor)


def _pieces_of_any(file: File, reading: Pass) -> Iterator[Text | Rows]:
    with nullcontext(file.stream) if file.stream else open(file.path, "rb") as stream:
        with unpacking(file):
            container = container_in(stream)
        if container == PARQUET:
            yield from parquet_rows(stream, file, reading)
        elif container == OLD_OFFICE and file.suffix in WORKBOOKS:
            yield from _workbook(stream, file, reading)
        elif container == ZIP and (file.suffix in WORKBOOKS or not (file.stream and file.in_folder)):
            yield from _members(stream, file, reading)
        else:
            yield from _decoded(_blocks(stream, file, reading), file, reading)


def _blocks(raw: IO[bytes], file: File, reading: Pass) -> Iterator[bytes]:
    """The unpacked bytes. Blocks start small, since early tokens are mostly new and one thread adds those."""
    with unpacking(file), decompressed(raw, file.path) as stream:
        if file.start:
            raw.seek(file.start)
        position, size = file.start, min(reading.most, FIRST_BLOCK_BYTES)
        while block := stream.read(size if file.stop is None else min(size, file.stop - position)):
            if not position and is_skipped(block, file, reading):
                return
            yield block
            step = raw.tell() - position if stream is not raw and raw.seekable() else len(block)
            reading.advance(step)
            position, size = position + step, min(reading.most, 2 * size)


def _decoded(blocks: Iterator[bytes], file: File, reading: Pass) -> Iterator[Text | Rows]:
    options = file.options
    blocks = as_utf8(
        blocks, file, options.encoding, options.errors, at_start=not file.start, remedy=BAD_BYTES_REMEDY
    )
    start = next(blocks, b"")
    text = Text(file, itertools.chain([start], blocks))
    if file.path in reading.skipped:
        return
    if options.column is None:
        check_text(start, file, reading)
        yield from text.rows(reading) if file.suffix in HTML else [text]
    elif file.start or is_json(file, start):  # only JSON Lines is read from the middle
        if file.start or not SPANS_LINES.match(start):
            records, counted = line_records(text.lines(reading), file, reading), "line"
        else:
            records, counted = array_records(text.blocks, file, reading), "row"
        entries = fields(records, file, options, check=not file.start)
        yield from gathered(entries, str(file), options, reading.most, counted)
    elif start:
        entries = csv_entries(text.lines(reading, with_ends=True), file, reading)
        yield from gathered(entries, file.path, options, reading.most)


def _workbook(stream: IO[bytes], file: File, reading: Pass, unpacked_size: int = 0) -> Iterator[Rows]:
    if file.options.column is None:
        skip(file, "a spreadsheet", "name its column of text with column= (--column)", reading)
    elif not file.start:  # a cluster's first stretch of the file stands for all of it
        size = max(unpacked_size, stream.seek(0, os.SEEK_END))
        reading.limit.check_decoded(file, "a workbook", size, "save it as CSV")
        yield from workbook_rows(stream, file, reading)
        reading.advance(file.size or 0)


def _members(stream: IO[bytes], file: File, reading: Pass) -> Iterator[Text | Rows]:
    archive, by_name = open_zip(stream, file.path)
    if not OFFICE_MEMBERS.isdisjoint(by_name):
        if file.suffix in WORKBOOKS or "xl/workbook.xml" in by_name:
            yield from _workbook(stream, file, reading, sum(one.file_size for one in by_name.values()))
        else:
            skip(file, "a formatted document", "save it as plain text or HTML", reading)
        return
    if file.stream and file.in_folder:
        skip(file, "a zip inside a zip", "unpack it", reading)
        return
    by_name = {name.replace("\\", "/"): member for name, member in by_name.items()}  # as Windows may write it
    names = sorted(by_name, key=lambda name: name.split("/"))
    members = [by_name[name] for name in names if name[-1:] != "/" and is_wanted(name, file.options)]
    if not members and not file.in_folder:
        raise nothing_wanted(file.path, file.options)
    sizes = [member.file_size for member in members]
    options = with_unit_settled(
        file.options, sizes, lambda index: unzipped(file.path, archive.read, members[index])
    )
    for member in members:
        if file.has(member.header_offset):
            with unzipped(file.path, archive.open, member) as inner:
                inside = File(f"{file.path}/{member.filename}", options, in_folder=True, stream=inner)
                yield from _pieces_of_any(inside, reading.unwatched())
            reading.advance(member.compress_size)
