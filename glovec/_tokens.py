"""One pass over a corpus: counts its tokens, and keeps them as ids for counting pairs.

When the table of distinct tokens outgrows its share of memory, it is shelved as a segment and a
new one starts. A segment's words are grouped by hash, so that segments add up a few groups at a
time.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from glovec import _core
from glovec._batches import batches
from glovec._corpus import Chunk
from glovec._errors import warn
from glovec._resources import Resources, format_size
from glovec._storage import Shelf, Stored, allocate
from glovec._tokenizers import letters
from glovec._types import Array

HASH_GROUPS = 1024
# A table takes twice its size while it grows or is shelved.
TABLE_SHARE = 1 / 4
SHELF_SHARE = 1 / 16
BYTES_PER_TABLE_ENTRY = 100
BYTES_PER_KEPT_WORD = 300  # its Python objects, while they are sorted
LEAST_VOCABULARY_ROOM = 1 << 24
TOKEN_END = bytes([_core.TOKEN_END])
SIGNED_ORDER = bytes(byte ^ 0x80 for byte in range(256))

Counted = tuple[list[bytes], Array]


@dataclass
class Tally:
    """Packed words with their counts, in order of hash group."""

    words: Stored
    counts: Stored
    word_bounds: Array
    byte_bounds: Array

    def groups(self, groups: range) -> "Tally":
        words = self.word_bounds.clip(self.word_bounds[groups.start], self.word_bounds[groups.stop])
        text = self.byte_bounds.clip(self.byte_bounds[groups.start], self.byte_bounds[groups.stop])
        return Tally(
            self.words.part(text[0], text[-1]),
            self.counts.part(words[0], words[-1]),
            words - words[0],
            text - text[0],
        )


@dataclass
class Segment:
    """A stretch of the corpus, with ids of its own."""

    tally: Tally
    ids_of_words: Stored
    chunks: list[Stored]


def _tokenize(chunk: Chunk, table: _core.Table, learn: bool, threads: int, room: Array) -> Array:
    if len(room) < len(chunk.text):
        room = allocate(len(chunk.text), np.int32)
    characters = letters() if chunk.rule == _core.WORDS else None
    return room[: table.tokenize(chunk.text, chunk.rule, characters, learn, threads, room)]


def _room_for_ids() -> Array:
    return allocate(1 << 22, np.int32)


def _warn_of_long_tokens(count: int) -> None:
    if count:
        warn(f"dropped {count:,} tokens longer than the limit of {_core.MAX_TOKEN_BYTES:,} bytes")


def scan(chunks: Iterable[Chunk], resources: Resources, *, keep_ids: bool) -> list[Segment]:
    shelf = Shelf(resources.memory * SHELF_SHARE, resources.temp_dir)
    segments: list[Segment] = []
    table, room, too_long = _core.Table(), _room_for_ids(), 0
    kept: list[Stored] = []
    for chunk in chunks:
        if table.nbytes > resources.memory * TABLE_SHARE:
            segments.append(_shelve(table, kept, shelf))
            table, kept, too_long = _core.Table(), [], too_long + table.too_long
        ids = _tokenize(chunk, table, True, resources.threads, room)
        if keep_ids:
            kept.append(shelf.put(ids, borrowed=True))
    _warn_of_long_tokens(too_long + table.too_long)
    return [*segments, _shelve(table, kept, shelf)]


def _shelve(table: _core.Table, chunks: list[Stored], shelf: Shelf) -> Segment:
    groups = table.hashes() % HASH_GROUPS
    order = np.argsort(groups, kind="stable").astype(np.int32)
    words = table.words(order)
    word_bounds = np.searchsorted(groups[order], np.arange(HASH_GROUPS + 1))
    byte_bounds = np.append(0, np.flatnonzero(words == _core.TOKEN_END) + 1)[word_bounds]
    tally = Tally(shelf.put(words), shelf.put(table.counts()[order]), word_bounds, byte_bounds)
    del groups, words
    _core.trim_heap()
    return Segment(tally, shelf.put(order), chunks)


def frequent_words(
    tallies: list[Tally], min_count: int, max_size: int | None, resources: Resources
) -> tuple[Counted, int]:
    """The words that make the vocabulary, in its order, and the highest count of any word."""
    sizes = np.zeros(HASH_GROUPS, np.int64)
    for tally in tallies:
        sizes += np.diff(tally.word_bounds) * BYTES_PER_TABLE_ENTRY + 2 * np.diff(tally.byte_bounds)
    words: list[bytes] = []
    counts, highest = np.zeros(0, np.int64), 0
    for groups in batches(sizes, min(resources.memory / 3, 1 << 28)):
        table = _core.Table()
        for tally in tallies:
            part = tally.groups(groups)
            table.add(part.words.read(), part.counts.read())
        totals = table.counts()
        highest = max(highest, int(totals.max(initial=0)))
        chosen = np.flatnonzero(totals >= min_count).astype(np.int32)
        _check_fits(min(len(words) + len(chosen), max_size or np.inf), resources)
        for start in range(0, len(chosen), 1 << 16):
            some = chosen[start : start + (1 << 16)]
            words += table.words(some).tobytes().split(TOKEN_END)[:-1]
            counts = np.append(counts, totals[some])
            if max_size and len(words) > max_size + max(max_size // 4, 1 << 16):
                words, counts = in_order((words, counts), max_size)
                min_count = counts[-1]
    return in_order((words, counts), max_size), highest


def _check_fits(size: float, resources: Resources) -> None:
    if size * BYTES_PER_KEPT_WORD > max(resources.memory * 0.6, LEAST_VOCABULARY_ROOM):
        raise MemoryError(
            f"a vocabulary of {size:,} words or more does not fit in {format_size(resources.memory)}; "
            "raise min_count or memory, or limit the vocabulary's size"
        )


def in_order(counted: Counted, max_size: int | None) -> Counted:
    """Stanford's order: by falling count, then as C strings of signed bytes."""
    words, counts = counted
    keys = [(word + b"\0").translate(SIGNED_ORDER) for word in words]
    order = np.array(sorted(range(len(words)), key=keys.__getitem__), np.intp)
    order = order[np.argsort(-counts[order], kind="stable")][:max_size]
    return [words[i] for i in order.tolist()], counts[order]


def table_of(words: Iterable[str]) -> _core.Table:
    """A table in which distinct words, none empty, have their positions as ids."""
    table, listed = _core.Table(), list(words)
    table.add(_core.pack(listed, False)[0], np.zeros(len(listed), np.int64))
    return table


def renumbered(segments: list[Segment], vocabulary: _core.Table) -> Iterator[Array]:
    """The corpus in the vocabulary's ids. Empties `segments`, to free their memory as it goes."""
    while segments:
        segment = segments.pop(0)
        new_ids = np.empty(len(segment.ids_of_words), np.int32)
        new_ids[segment.ids_of_words.read()] = vocabulary.find(segment.tally.words.read(), len(new_ids))
        chunks = segment.chunks[::-1]
        room = np.empty(max(map(len, chunks), default=0), np.int32)
        del segment
        while chunks:
            yield room[: _core.renumber(chunks.pop().read(), new_ids, room)]


def looked_up(chunks: Iterable[Chunk], vocabulary: _core.Table, threads: int) -> Iterator[Array]:
    """The corpus in the vocabulary's ids, straight from its text."""
    room = _room_for_ids()
    for chunk in chunks:
        yield _tokenize(chunk, vocabulary, False, threads, room)
    _warn_of_long_tokens(vocabulary.too_long)
