"""Tells a file's format from its first block, and names what it is if that is not a vector file."""

import codecs
import os
import re

import numpy as np

from glovec._io.native import is_native
from glovec._io.reading import decompressed, plain_suffix
from glovec._io.signatures import ZIP, format_of
from glovec._types import PathLike
from glovec._vectors.formats import fasttext, table
from glovec._vectors.formats.fields import FIELD, NUMBER, split_row
from glovec._vectors.formats.source import ENCODING_REMEDY, HEADER, Source

SAMPLE_BYTES = 4096
WEB_PAGE = re.compile(rb"\s*<(!doctype|html|\?xml|head|body)", re.IGNORECASE)
NUMBERS_ALONE = (
    "numbers with no words, as in the Projector's vectors.tsv; use WordVectors(words, numpy.loadtxt(path))"
)
COUNTS = "words and their counts, as in a vocab.txt; use Vocabulary.load, or give it as counts= (--counts)"


def detect_format(source: Source) -> str:
    head = source.head
    if is_native(head):
        if not os.path.isfile(source.name) or source.size is None:
            raise source.error("is a native file, which is mapped from disk; unpack it first")
        return "native"
    if head.startswith(fasttext.MAGIC):
        return "fasttext"
    lines = source.first_lines()
    rows = [FIELD.findall(line.rstrip()) for line in lines]
    if header := HEADER.match(head):
        if int(header[2]) != 1 and len(rows) > 2 and _are_counts(rows):  # whose first word is a number
            _refuse_lookalikes(source, rows, "glove")
        return "word2vec" if _is_text(source, header.end(), int(header[2])) else "word2vec-binary"
    if description := _other_file(head, lines):
        raise source.error(f"is not a vector file: it is {description}")
    if columns := table.find_columns(source):
        _refuse_lookalikes(source, columns.first_rows, "table")
        return "table"
    _refuse_lookalikes(source, rows, "glove")
    return "glove"


def holds_vectors_alone(path: PathLike) -> bool:
    """An archive or a fastText model has more in it than a file of its vectors would keep."""
    with open(path, "rb") as file, decompressed(file, path) as stream:
        return (start := stream.read(4)) != fasttext.MAGIC and format_of(start) != ZIP


def _is_text(source: Source, start: int, dim: int) -> bool:
    """Text is mostly whole rows; or, when it is faulty, at least holds no raw bytes."""
    sample = source.head[start : start + max(1 << 14, 40 * dim)]
    lines = [line for line in sample.split(b"\n") if line.strip()]
    if len(lines) > 1 and start + len(sample) < len(source.head):
        lines.pop()
    if 2 * sum(len(split_row(line, dim)[1]) == dim for line in lines) > len(lines):
        return True
    text = codecs.getincrementaldecoder(source.encoding)("replace").decode(sample)
    return not re.search("[\0-\x08\x0b\x0c\x0e-\x1f\ufffd]", text) and plain_suffix(source.name) != ".bin"


def _other_file(head: bytes, lines: list[bytes]) -> str | None:
    start = head[:SAMPLE_BYTES]
    sizes = np.abs(np.frombuffer(start, "<f8", len(start) // 8))
    # Eight bytes of text make a float64 that is tiny or huge.
    with np.errstate(invalid="ignore"):
        is_plausible = (sizes == 0) | ((sizes > 1e-15) & (sizes < 1e9))
    if len(sizes) >= 4 and sizes.any() and is_plausible.all():
        return (
            "raw float64 numbers with no words, as in Stanford's vectors.bin; use the vectors.txt that "
            "its glove writes under -binary 0 or 2"
        )
    if lines and re.search(rb"[ \t]" + NUMBER.pattern + rb"[ \t\r]*\Z", lines[0][-100:], re.IGNORECASE):
        return None
    if name := format_of(start):
        return f"{name}; unpack it, or load it and use WordVectors(words, matrix) or save_word2vec_format"
    if WEB_PAGE.match(start):
        return "an HTML or XML page, as a failed download leaves"
    if fasttext.is_old_model(start):
        return "a fastText model in the old layout, which has no signature; use its .vec file"
    if len(sizes) >= 4 and sizes[1::2].all() and is_plausible[1::2].all():
        return "co-occurrence records in Stanford's format; use Cooccurrence.load"
    return f"binary with no header; for UTF-16, {ENCODING_REMEDY}" if 0 in start else None


def _refuse_lookalikes(source: Source, rows: list[list[bytes]], format: str) -> None:
    """Each row is the fields that would be taken for a word and its numbers."""
    if _are_numbers_alone(rows):
        description = NUMBERS_ALONE
    elif _are_counts(rows):
        description = COUNTS
    else:
        return
    raise source.error(
        f"is not a vector file: it seems to hold {description}. If it does hold vectors, give "
        f"format={format!r} (--input-format)"
    )


def _are_counts(rows: list[list[bytes]]) -> bool:
    return bool(rows) and all(len(row) == 2 and row[1].isdigit() for row in rows)


def _are_numbers_alone(rows: list[list[bytes]]) -> bool:
    """Ids serve as words, and so do codes such as 401.9, which are far larger than the numbers after them."""
    if not rows or not all(len(row) > 1 and all(map(NUMBER.fullmatch, row)) for row in rows):
        return False
    if all(row[0].lstrip(b"-").isdigit() for row in rows):
        return False
    largest = max(abs(float(field)) for row in rows for field in row[1:])
    return sorted(abs(float(row[0])) for row in rows)[len(rows) // 2] <= 10 * largest
