"""Writes vectors as text, as word2vec binary or as a table. `check_words` has seen the words."""

import io
import re
from typing import IO

import numpy as np

from glovec import _core
from glovec._runtime.machine import resolve_threads
from glovec._runtime.ragged import slices_of
from glovec._types import Array

EXACT_DIGITS = 9
NUMBERS_AT_ONCE = 1 << 18
BINARY_VECTORS_AT_ONCE = 4096
UNKNOWN_WORD = "<unk>"  # Stanford's last vector, which its header does not count
# Each file from here starts with a table's header, or with a line that ends in a space and a number.
FIRST_LINE = re.compile(rb"word[,\t]0\b|[^\n]* [-+.e\d]*\s*(?:\n|\Z)")


def write_text(file: IO[bytes], words: list[str], vectors: Array, digits: int = EXACT_DIGITS) -> None:
    threads, dim = resolve_threads(None), vectors.shape[1]
    room = np.empty(0, np.uint8)
    for some in slices_of(words, NUMBERS_AT_ONCE // dim + 1):
        labels, bounds = _core.pack(words[some], False)
        size = len(labels) + (len(bounds) - 1) * (dim + 1) * _core.NUMBER_BYTES
        if len(room) < size:
            room = np.empty(size + size // 8, np.uint8)
        rows = np.ascontiguousarray(vectors[some], np.float32)
        file.write(room[: _core.format_rows(labels, bounds, rows, digits, threads, room)].data)


def write_binary(file: IO[bytes], words: list[str], vectors: Array) -> None:
    for some in slices_of(words, BINARY_VECTORS_AT_ONCE):
        pairs = zip(words[some], vectors[some], strict=True)
        file.write(b"".join([b"%b %b\n" % (word.encode(), vector.tobytes()) for word, vector in pairs]))


def write_table(file: IO[bytes], words: list[str], vectors: Array, digits: int, delimiter: bytes) -> None:
    """Under the header word,0,1 and so on."""
    file.write(delimiter.join([b"word", *(b"%d" % column for column in range(vectors.shape[1]))]) + b"\n")
    for some in slices_of(words, NUMBERS_AT_ONCE // vectors.shape[1] + 1):
        lines = io.BytesIO()
        write_text(lines, [_quoted(word) for word in words[some]], vectors[some], digits)
        file.write(lines.getvalue().replace(b" ", delimiter))


def _quoted(word: str) -> str:
    return '"' + word.replace('"', '""') + '"' if re.search('[",;]', word) else word


def write_numbers(file: IO[bytes], rows: Array, delimiter: bytes) -> None:
    """Exact numbers alone, a row on each line."""
    for some in slices_of(rows, NUMBERS_AT_ONCE // rows.shape[1] + 1):
        lines = io.BytesIO()
        write_text(lines, [""] * (some.stop - some.start), rows[some])
        file.write(lines.getvalue()[1:].replace(b"\n ", b"\n").replace(b" ", delimiter))
