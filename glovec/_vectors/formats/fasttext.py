"""fastText's .bin: settings, a dictionary, the input matrix of words and n-grams, and the output matrix."""

import struct
from typing import Any, NamedTuple

import numpy as np

from glovec._types import Array
from glovec._vectors.contents import Contents
from glovec._vectors.formats import MAX_DIM, MAX_WORD_BYTES
from glovec._vectors.formats.rows import VectorRows
from glovec._vectors.formats.source import Source
from glovec._vectors.formats.writers import NUMBERS_AT_ONCE
from glovec._vectors.subwords.hashed import fasttext_contents

MAGIC = struct.pack("<i", 793712314)
NEWEST_VERSION = 12
SUPERVISED = 3  # as a kind of model
SETTINGS = "<i24x4i12x"  # those of `ModelSettings`, between others that only training needs
LARGEST_NUMBER = 1e30  # so that no sum of n-grams overflows
ENTRY_TAIL = np.dtype([("count", "<i8"), ("is_label", "u1")])  # after the word and its NUL


class ModelSettings(NamedTuple):
    dim: int
    model: int
    buckets: int
    minn: int
    maxn: int


class _Bytes:
    """Takes what is asked for from the blocks, and never makes room for more than the file has."""

    def __init__(self, source: Source) -> None:
        self._source, self._blocks = source, source.blocks()
        self._block, self._at, self._seen = b"", 0, 0

    def _more(self) -> None:
        block = next(self._blocks, b"")
        if not block:
            raise self._cut()
        self._block, self._at, self._seen = self._block[self._at :] + block, 0, self._seen + len(block)

    def _cut(self) -> Exception:
        return self._source.error("is a fastText model that is cut short; copy or download it again")

    def expect(self, size: int) -> bool:
        """Refuses a file that is known to have less left. Returns whether its size is known."""
        if self._source.size is None:
            return False
        if self._seen - len(self._block) + self._at + size > self._source.size:
            raise self._cut()
        return True

    def take(self, size: int, *, keep: bool = True) -> bytearray:
        taken = bytearray()
        while size:
            if self._at == len(self._block):
                self._more()
            piece = memoryview(self._block)[self._at : self._at + size]
            self._at, size = self._at + len(piece), size - len(piece)
            if keep:
                taken += piece
        return taken

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def entries(self, count: int) -> tuple[list[bytes], Array]:
        labels, tails = list[bytes](), bytearray()
        while len(labels) < count:
            end = self._block.find(0, self._at)
            if 0 <= end < len(self._block) - ENTRY_TAIL.itemsize:
                labels.append(self._block[self._at : end])
                self._at = end + 1 + ENTRY_TAIL.itemsize
                tails += self._block[end + 1 : self._at]
            elif len(self._block) - self._at > MAX_WORD_BYTES + ENTRY_TAIL.itemsize:
                raise _damaged(self._source, f"a word is over the limit of {MAX_WORD_BYTES:,} bytes")
            else:
                self._more()
        return labels, np.frombuffer(tails, ENTRY_TAIL)


def _damaged(source: Source, problem: str) -> Exception:
    return source.error(f"is a damaged fastText model: {problem}; copy or download it again")


def read(source: Source) -> Contents:
    data = _Bytes(source)
    settings = _read_settings(source, data)
    labels, counts = _read_dictionary(source, data)
    if data.unpack("<2q") != (len(labels) + settings.buckets, settings.dim):
        raise _damaged(source, "its matrix does not fit its dictionary")
    data.expect((len(labels) + settings.buckets) * settings.dim * 4)
    own, counts = _read_words(source, data, labels, counts, settings.dim)
    buckets = _read_rows(source, data, settings.buckets, settings.dim)
    _check_output_matrix(source, data, settings.dim)
    try:
        return fasttext_contents(own.words, counts, own.vectors, buckets, settings.minn, settings.maxn)
    except ValueError as error:
        raise _damaged(source, str(error)) from None


def _read_settings(source: Source, data: _Bytes) -> ModelSettings:
    magic, version = data.unpack("<4si")
    if magic != MAGIC:
        raise source.error("does not start as a fastText model does; leave out format= (--input-format)")
    if version > NEWEST_VERSION:
        raise source.error(f"is a fastText model of the unknown version {version}; use its .vec file")
    settings = ModelSettings(*data.unpack(SETTINGS))
    if not 0 < settings.dim <= MAX_DIM or settings.buckets < 0:
        raise _damaged(source, f"it has {settings.dim:,} dimensions and {settings.buckets:,} buckets")
    # Classifiers of version 11 were trained without n-grams, whatever their settings say.
    return settings._replace(maxn=0) if (version, settings.model) == (11, SUPERVISED) else settings


def _read_dictionary(source: Source, data: _Bytes) -> tuple[list[bytes], Array]:
    """The words and their counts, without a classifier's labels."""
    entries, words, _, _, pruned = data.unpack("<3i2q")
    if not 0 <= words <= entries:
        raise _damaged(source, f"it has {words:,} words among {entries:,} entries")
    labels, tails = data.entries(entries)
    if pruned >= 0 or data.unpack("?")[0]:
        raise source.error(
            "is a quantised fastText model (.ftz), which glovec does not read; use the .bin that it was "
            "made from, or its .vec file"
        )
    if tails["is_label"][:words].any() or (tails["count"] < 0).any():
        raise _damaged(source, "its dictionary is out of order")
    return labels[:words], tails["count"][:words]


def _read_words(
    source: Source, data: _Bytes, labels: list[bytes], counts: Array, dim: int
) -> tuple[Contents, Array]:
    """The words that were asked for, each with its own row and its count."""
    rows = VectorRows(source.name, dim, len(labels) if source.size else 0, source.request)
    kept_counts: dict[str, int] = {}
    while count := rows.wanted(min(NUMBERS_AT_ONCE // dim + 1, len(labels) - rows.read)):
        some = slice(rows.read, rows.read + count)
        words = source.decode(labels[some], None)
        rows.room(count)[:] = _read_rows(source, data, count, dim)
        rows.add(words)
        for word, number in zip(words, counts[some].tolist(), strict=True):
            kept_counts.setdefault(word, number)
    data.take((len(labels) - rows.read) * dim * 4, keep=False)
    contents = rows.finish(keeps_zeros=True)  # n-grams are still to be added to them
    return contents, np.array([kept_counts[word] for word in contents.words], np.int64)


def _read_rows(source: Source, data: _Bytes, count: int, dim: int) -> Array:
    rows = np.frombuffer(data.take(count * dim * 4), "<f4").reshape(count, dim)
    if not np.all(np.abs([rows.min(initial=0), rows.max(initial=0)]) < LARGEST_NUMBER):
        raise _damaged(source, "a number is nan, inf or huge")
    return rows


def _check_output_matrix(source: Source, data: _Bytes, dim: int) -> None:
    """Refuses a model that is cut short in its output matrix, though vectors do not need that part."""
    _, count, columns = data.unpack("<?2q")
    if count < 0 or columns != dim:
        raise _damaged(source, "its two matrices do not fit each other")
    if not data.expect(count * dim * 4):
        data.take(count * dim * 4, keep=False)
