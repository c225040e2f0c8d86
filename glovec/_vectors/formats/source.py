"""A vector file being read: its container, its header and its words' encoding."""

import codecs
import io
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from glovec._errors import FormatError, bad_file, shorten
from glovec._io.archives import open_unpacked
from glovec._io.opening import as_utf8, read_blocks
from glovec._types import PathLike
from glovec._vectors.formats import MAX_DIM, MAX_WORD_BYTES, Request

BLOCK_BYTES = 1 << 21
HEADER = re.compile(rb"[ \t\r\n]*(\d{1,30})[ \t]+(\d{1,30})[ \t\r]*(?:\n|\Z)")
SAMPLE_LINES, SAMPLE_BYTES = 20, 1 << 19
LEAST_BYTES_PER_NUMBER = 2
ENCODING_REMEDY = "set encoding= (--vectors-encoding)"


class Source:
    """A vector file as blocks of bytes, of which `head` is the first. `size` is their total, if known."""

    def __init__(self, name: str, stream: IO[bytes], size: int | None, request: Request) -> None:
        self.name, self.size, self.request = name, size, request
        self.line = 1  # where `head` starts
        self._rest = read_blocks(stream, BLOCK_BYTES)
        self.encoding = codecs.lookup(request.encoding).name.removesuffix("-sig")
        codecs.lookup_error(request.errors)
        if " \n".encode(self.encoding) != b" \n":  # as in UTF-16, whose numbers the core cannot read
            self._rest = as_utf8(self._rest, name, request.encoding, request.errors, remedy=ENCODING_REMEDY)
            self.encoding, self.size = "utf-8", None
        self.head = next(self._rest, b"")
        if self.encoding == "utf-8":
            self.head = self.head.removeprefix(codecs.BOM_UTF8)
        if b"\r" in self.head and b"\n" not in self.head and 0 not in self.head:  # text with CR line ends
            self.head = self.head.replace(b"\r", b"\n")
            self._rest = (block.replace(b"\r", b"\n") for block in self._rest)

    def blocks(self) -> Iterator[bytes]:
        return itertools.chain([self.head], self._rest)

    def error(self, problem: str, line: int | None = None) -> FormatError:
        return bad_file(self.name, problem, line)

    def whole_head(self) -> bytes:
        """The first lines of the head. They are whole, unless the first is longer than a block."""
        if len(self.head) < BLOCK_BYTES // 4:  # it is the whole file, since even UTF-32 shrinks no further
            return self.head
        line_end = self.head.find(b"\n", SAMPLE_BYTES, -1)
        if line_end < 0:
            line_end = self.head.rfind(b"\n")
        return self.head if line_end < 0 else self.head[: line_end + 1]

    def first_lines(self) -> list[bytes]:
        """The first lines that are not blank."""
        return list(itertools.islice(filter(bytes.strip, self.whole_head().split(b"\n")), SAMPLE_LINES))

    def take_header(self) -> tuple[int, int]:
        header = HEADER.match(self.head)
        if not header:
            problem = f"expected a header of rows and dimensions, not {shorten(self.head[:50])}"
            raise self.error(f"{problem}; for a file without one, use format='glove'", 1)
        rows, dim = int(header[1]), self.check_dim(int(header[2]), 1)
        needed = rows if self.request.limit is None else min(rows, self.request.limit)
        if self.size is not None and needed * dim * LEAST_BYTES_PER_NUMBER > self.size:
            raise self.error(
                f"the header promises {rows:,} rows of {dim:,} numbers, more than its {self.size:,} "
                "bytes can hold; it is cut short, or its first line is a row and needs format='glove'",
                1,
            )
        self.line += self.head.count(b"\n", 0, header.end())
        self.head = self.head[header.end() :]
        return rows, dim

    def check_dim(self, dim: int, line: int) -> int:
        if not 0 < dim <= MAX_DIM:
            raise self.error(f"has {dim:,} dimensions; from 1 to {MAX_DIM:,} are supported", line)
        return dim

    def decode(self, labels: Sequence[bytes], lines: Sequence[int] | None) -> list[str]:
        def line_of(label: bytes) -> int | None:
            return None if lines is None else lines[labels.index(label)]

        encoding, errors = self.encoding, self.request.errors
        longest = max(labels, key=len, default=b"")
        if len(longest) > MAX_WORD_BYTES:
            raise self.error(f"a word is over the limit of {MAX_WORD_BYTES:,} bytes", line_of(longest))
        try:
            if (encoding, errors) == ("utf-8", "strict"):
                return list(map(bytes.decode, labels))
            return [label.decode(encoding, errors) for label in labels]
        except UnicodeDecodeError as error:
            raise self.error(
                f"the word {shorten(error.object)} is not valid {encoding}; {ENCODING_REMEDY}, or "
                "errors='replace' (--errors replace) if words were cut inside a character",
                line_of(error.object),
            ) from None


@contextmanager
def open_source(path: PathLike, member: str | None, request: Request) -> Iterator[Source]:
    with open_unpacked(path, member, request.temp_dir) as (name, stream):
        is_plain_file = isinstance(getattr(stream, "raw", None), io.FileIO) and os.path.isfile(path)
        yield Source(name, stream, os.path.getsize(path) if is_plain_file else None, request)
