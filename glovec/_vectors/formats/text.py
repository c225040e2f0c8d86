"""GloVe and word2vec text: a word and its numbers on each line. word2vec adds a header."""

import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np

from glovec import _core
from glovec._errors import shorten
from glovec._runtime.machine import resolve_threads
from glovec._types import Array
from glovec._vectors.contents import Contents
from glovec._vectors.formats import MAX_DIM
from glovec._vectors.formats.fields import FIELD, NUMBER, split_row, swallows_numbers
from glovec._vectors.formats.rows import VectorRows
from glovec._vectors.formats.source import Source
from glovec._vectors.formats.writers import NUMBERS_AT_ONCE, UNKNOWN_WORD

MAX_LINE_BYTES = 1 << 23
SAMPLE_BYTES = 1 << 14
NUMBERS_COMPARED = 100


def read(source: Source, has_header: bool) -> Contents:
    promised, dim = source.take_header() if has_header else (None, 0)
    blocks = blocks_of_lines(source)
    first = b""
    for first in blocks:
        if first.strip():
            break
        source.line += first.count(b"\n")
    dim = dim or _dim_of_first_row(source, first)
    # Room is made for as many rows as the file's size suggests, since a header may promise any number.
    bytes_per_row = max(len(first) / (first.count(b"\n") + 1), 2 * dim)
    expected_rows = int(1.1 * (source.size or 0) / bytes_per_row)
    rows = VectorRows(source.name, dim, expected_rows, source.request)
    threads, lines_at_once = resolve_threads(None), NUMBERS_AT_ONCE // dim + 1
    for block in itertools.chain([first], blocks):
        text = memoryview(block)
        while text and rows.wanted(1):
            bounds = _core.line_bounds(text, rows.wanted(lines_at_once))
            labels, lines = _parse(source, text, bounds, rows.room(len(bounds) - 1), threads, has_header)
            words = source.decode(labels, lines)
            if promised is not None:
                _check_promise(source, words, lines, promised, rows.read)
            rows.add(words)
            source.line += len(bounds) - 1
            text = text[bounds[-1] :]
        if not rows.wanted(1):
            return rows.finish()
    if promised is not None and rows.read < promised:
        problem = f"ends after {rows.read:,} of the {promised:,} rows that its header promises"
        raise source.error(f"{problem}; copy or download it again", source.line)
    return rows.finish()


def blocks_of_lines(source: Source) -> Iterator[bytes]:
    """Blocks that end in a line feed. There is at least one."""
    unfinished = whole = b""
    for block in source.blocks():
        cut = block.rfind(b"\n") + 1
        if cut:
            whole = b"".join((unfinished, memoryview(block)[:cut]))
            yield whole
            unfinished = b""
        unfinished += block[cut:]
        if len(unfinished) > MAX_LINE_BYTES:
            raise source.error("a line is over 8 MiB long, so this is not a vector file", source.line)
    if unfinished[-1:].isdigit() and _seems_cut(whole[-SAMPLE_BYTES:] + unfinished[-SAMPLE_BYTES:]):
        problem = "the last number seems cut short; copy the file again, or if it is whole, end the line"
        raise source.error(problem, source.line)
    yield unfinished + b"\n" if unfinished else b""


def _seems_cut(end: bytes) -> bool:
    """A cut inside the last number leaves a well-formed row, but fewer decimals than the others have."""
    decimals = [len(digits) for digits in re.findall(rb" -?\d+\.?(\d*)(?!\S)", end)]
    if len(decimals) <= NUMBERS_COMPARED:
        return False
    others, last = decimals[-NUMBERS_COMPARED - 1 : -1], decimals[-1]
    slack = 0 if min(others) == max(others) else 2  # where zeros are dropped, some numbers are short
    return min(others) > max(last + slack, 3)


def _dim_of_first_row(source: Source, text: bytes) -> int:
    start = text.rfind(b"\n", 0, len(text) - len(text.lstrip())) + 1
    line, number = text[start:].partition(b"\n")[0], source.line + text.count(b"\n", 0, start)
    if not line.strip():
        raise source.error("is empty; expected a word and its numbers on each line")
    dim = len(split_row(line, MAX_DIM + 1)[1])
    if not dim:
        raise source.error(
            "is not a vector file: expected a word and then numbers, set apart by spaces or tabs, "
            f"with a point for decimals, not {shorten(line)}",
            number,
        )
    return source.check_dim(dim, number)


def _parse(
    source: Source, text: memoryview, bounds: Array, room: Array, threads: int, has_header: bool
) -> tuple[list[bytes], Sequence[int]]:
    """Fills `room`, and returns the labels and the line of each."""
    parsed = _core.parse_rows(text, bounds, room, threads)
    if None not in parsed:
        return parsed, range(source.line, source.line + len(parsed))  # type: ignore[return-value]
    labels, kept = [], []
    for row, label in enumerate(parsed):
        if label is None:
            line = bytes(text[bounds[row] : bounds[row + 1]])
            if not line.strip(b" \t\r\n"):
                continue
            label = _parse_unusual(source, line, source.line + row, room[row], has_header)
        labels.append(label)
        kept.append(row)
    room[: len(kept)] = room[kept]
    return labels, [source.line + row for row in kept]


def _parse_unusual(source: Source, line: bytes, number: int, vector: Array, has_header: bool) -> bytes:
    word, numbers = split_row(line, len(vector))
    if len(numbers) < len(vector) or swallows_numbers(word, numbers, line, has_header=has_header):
        fields = FIELD.findall(line.rstrip())[1:]
        other = next((field for field in fields if not NUMBER.fullmatch(field)), None)
        found = f"found {len(fields):,}" if other is None else f"{shorten(other)} is not a number"
        problem = f"expected a word and {len(vector):,} numbers, but {found}"
        raise source.error(f"{problem}; mend or remove the line, or copy the file again", number)
    if not has_header and re.fullmatch(rb'".+ .+"', word):
        problem = f"the word {shorten(word)} is quoted as in a table; give format='table' (--input-format)"
        raise source.error(problem, number)
    with np.errstate(over="ignore"):
        vector[:] = [float(field) for field in numbers]
    if not np.isfinite(vector).all():
        value = numbers[int(np.argmin(np.isfinite(vector)))]
        raise source.error(f"{shorten(value)} is not a finite float32; mend or remove the line", number)
    return word


def _check_promise(source: Source, words: list[str], lines: Sequence[int], promised: int, read: int) -> None:
    for row in range(max(promised - read, 0), len(words)):
        if read + row > promised or words[row] != UNKNOWN_WORD:
            problem = f"has more than the {promised:,} rows that its header promises; correct the header"
            raise source.error(problem, lines[row])
