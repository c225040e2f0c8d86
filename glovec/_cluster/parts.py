"""Divides a corpus's files among workers."""

import codecs
import os

from glovec._io.reading import compression_in, read_blocks
from glovec._text.corpus import TextFile, total_size


def split_files(files: list[TextFile], count: int, encoding: str) -> list[list[TextFile]]:
    """Up to `count` parts of about one size, cut after line ends where a file allows it."""
    parts: list[list[TextFile]] = [[] for _ in range(count)]
    share, before = total_size(files) // count + 1, 0
    # In UTF-16, and in encodings that shift, a reader cannot start just anywhere.
    name = codecs.lookup(encoding).name
    can_seek = not name.startswith(("utf-16", "utf-32", "utf-7", "iso2022", "hz"))
    for file in files:
        path, size, start = os.path.abspath(file.path), file.size() or 0, 0
        while start < size:
            part = (before + start) // share
            stop = _line_start(path, (part + 1) * share - before, size) if can_seek else size
            parts[part].append(TextFile(path) if (start, stop) == (0, size) else TextFile(path, start, stop))
            start = stop
        before += size
    return [part for part in parts if part]


def _line_start(path: str, offset: int, size: int) -> int:
    with open(path, "rb") as file:
        if offset < size and not compression_in(file):
            file.seek(offset)
            for block in read_blocks(file):
                if (at := block.find(b"\n")) >= 0:
                    return offset + at + 1
                offset += len(block)
    return size
