"""A vector file being read: its container, its format, its header and its words' encoding."""

import codecs
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO

from glovec._errors import FormatError, bad_file, shorten
from glovec._io.native import is_native
from glovec._io.reading import as_utf8, decompressed, plain_suffix, read_blocks, unpacking
from glovec._types import PathLike
from glovec._vectors.formats.fields import NUMBER, split_row
from glovec._vectors.formats.rows import MAX_DIM, MAX_WORD_BYTES, Request

BLOCK_BYTES = 1 << 21
HEADER = re.compile(rb"[ \t\r\n]*(\d{1,30})[ \t]+(\d{1,30})[ \t\r]*(?:\n|\Z)")
OTHER_FILES = {
    rb"\s*<(!doctype|html|\?xml|head|body)": "an HTML or XML page, as a failed download leaves",
    rb"\x80[\x02-\x05]": "a pickle, which glovec never runs; in gensim, use save_word2vec_format",
    rb"\x93NUMPY": "a NumPy array, which has no words; use WordVectors(words, numpy.load(path))",
    rb"\xba\x16\x4f\x2f": "a fastText model; use the .vec file beside it",
    rb"version https://git-lfs": "a Git LFS pointer; run git lfs pull",
}
ENCODING_REMEDY = "set encoding= (--encoding)"


class Source:
    """`size` is the number of bytes in the blocks, if known."""

    def __init__(self, name: str, stream: IO[bytes], size: int | None, request: Request) -> None:
        self.name, self.size, self.request = name, size, request
        self.line = 1  # where `head` starts
        self._rest = read_blocks(stream, BLOCK_BYTES)
        self._encoding = codecs.lookup(request.encoding).name.removesuffix("-sig")
        codecs.lookup_error(request.errors)
        if " \n".encode(self._encoding) != b" \n":
            self._rest = as_utf8(self._rest, name, request.encoding, request.errors)
            self._encoding, self.size = "utf-8", None
        self.head = next(self._rest, b"")
        if self._encoding == "utf-8":
            self.head = self.head.removeprefix(codecs.BOM_UTF8)
        if b"\r" in self.head and b"\n" not in self.head:
            self.head = self.head.replace(b"\r", b"\n")
            self._rest = (block.replace(b"\r", b"\n") for block in self._rest)

    def blocks(self) -> Iterator[bytes]:
        return itertools.chain([self.head], self._rest)

    def error(self, problem: str, line: int | None = None) -> FormatError:
        return bad_file(self.name, problem, line)

    def detect_format(self) -> str:
        if is_native(self.head):
            if not os.path.isfile(self.name) or self.size is None:
                raise self.error("is a native file, which is mapped from disk; unpack it first")
            return "native"
        if header := HEADER.match(self.head):
            return "word2vec" if self._is_text(header.end(), int(header[2])) else "word2vec-binary"
        first = self.head.lstrip(b" \t\r\n").partition(b"\n")[0]
        if not re.search(rb"[ \t]" + NUMBER.pattern + rb"[ \t\r]*\Z", first[-100:], re.IGNORECASE):
            for start, description in OTHER_FILES.items():
                if re.match(start, self.head, re.IGNORECASE):
                    raise self.error(f"is not a vector file: it is {description}")
            if 0 in self.head[:4096]:
                raise self.error(
                    f"is not a vector file: it is binary with no header; for UTF-16, {ENCODING_REMEDY}"
                )
        return "glove"

    def _is_text(self, start: int, dim: int) -> bool:
        """Text is mostly whole rows; or, when it is faulty, at least holds no raw bytes."""
        sample = self.head[start : start + max(1 << 14, 40 * dim)]
        lines = [line for line in sample.split(b"\n") if line.strip()]
        if len(lines) > 1 and start + len(sample) < len(self.head):
            lines.pop()
        if 2 * sum(len(split_row(line, dim)[1]) == dim for line in lines) > len(lines):
            return True
        text = codecs.getincrementaldecoder(self._encoding)("replace").decode(sample)
        return not re.search("[\0-\x08\x0b\x0c\x0e-\x1f\ufffd]", text) and plain_suffix(self.name) != ".bin"

    def take_header(self, least_bytes_per_number: int) -> tuple[int, int]:
        header = HEADER.match(self.head)
        if not header:
            problem = f"expected a header of rows and dimensions, not {shorten(self.head[:50])}"
            raise self.error(f"{problem}; for a file without one, use format='glove'", 1)
        rows, dim = int(header[1]), self.check_dim(int(header[2]), 1)
        needed = rows if self.request.limit is None else min(rows, self.request.limit)
        if self.size is not None and needed * dim * least_bytes_per_number > self.size:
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

    def decode(self, labels: Sequence[bytes], lines: Sequence[int]) -> list[str]:
        encoding, errors = self._encoding, self.request.errors
        if max(map(len, labels), default=0) > MAX_WORD_BYTES:
            line = next(n for n, label in zip(lines, labels, strict=False) if len(label) > MAX_WORD_BYTES)
            raise self.error(f"a word is over the limit of {MAX_WORD_BYTES:,} bytes", line)
        try:
            if (encoding, errors) == ("utf-8", "strict"):
                return list(map(bytes.decode, labels))
            return [label.decode(encoding, errors) for label in labels]
        except UnicodeDecodeError as error:
            raise self.error(
                f"the word {shorten(error.object)} is not valid {encoding}; {ENCODING_REMEDY}, or "
                "errors='replace' (--errors replace) if words were cut inside a character",
                lines[labels.index(error.object)],
            ) from None


@contextmanager
def open_source(path: PathLike, member: str | None, request: Request) -> Iterator[Source]:
    name = os.fspath(path)
    with ExitStack() as stack:
        file: IO[bytes]
        file = opened = stack.enter_context(open(path, "rb"))
        size = os.path.getsize(path) if os.path.isfile(path) else None
        if opened.peek(4)[:4] in (b"PK\3\4", b"PK\5\6"):
            stack.enter_context(unpacking(name))
            file, member = _open_member(opened, name, member)
            name, size = f"{name}:{member}", None
        elif member is not None:
            raise bad_file(name, "is not a .zip, so it has no members; leave out member=")
        stream = stack.enter_context(decompressed(file, name))
        yield Source(name, stream, size if stream is file else None, request)


def _open_member(file: IO[bytes], name: str, member: str | None) -> tuple[IO[bytes], str]:
    import zipfile

    try:
        archive = zipfile.ZipFile(file)
        members = [m for m in archive.namelist() if not m.endswith("/") and not m.startswith("__MACOSX/")]
        chosen = members[0] if member is None and len(members) == 1 else member
        if chosen is not None and chosen in members:
            return archive.open(chosen), chosen
    except (RuntimeError, ValueError, OSError) as error:
        raise zipfile.BadZipFile(error) from None
    listed = ", ".join(map(repr, members[:20])) or "it has none"
    missing = "" if member is None else f"has no member {member!r}; "
    raise bad_file(name, f"{missing}choose one of its members with member= (--member): {listed}")
