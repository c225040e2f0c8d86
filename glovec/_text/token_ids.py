"""One pass over a corpus: counts its tokens, and keeps them as ids for counting pairs.

When the table of distinct tokens outgrows its share of memory, it is shelved as a segment and a
new one starts.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from glovec import _core
from glovec._errors import warn
from glovec._runtime.resources import Resources
from glovec._runtime.storage import HUGE_PAGE_BYTES, Shelf, Stored, allocate
from glovec._runtime.threads import in_threads, read_ahead
from glovec._text.corpus import Chunk, Corpus, total_size
from glovec._text.inspection import ScriptShares
from glovec._text.phrases.sentence_ends import MARK
from glovec._text.spelling import letters
from glovec._text.tallies import HASH_GROUPS, Frequent, Tally, WordChoice, frequent_words
from glovec._text.tokenizers import segmenter_of
from glovec._types import Array

Result = TypeVar("Result")
OnIds = Callable[[Iterator[Array], Resources], Result]

# A table takes twice its size while it grows or is shelved.
TABLE_SHARE = 1 / 4
SHELF_SHARE = 1 / 16
BUFFER_SHARE, MAX_BUFFERED_IDS = 1 / 64, 1 << 22
READ_AHEAD_BYTES = 1 << 23
LEAST_WORDS_OF_A_THREAD = 1 << 15
DROPPED = -2  # GV_UNKNOWN


@dataclass
class Numbering:
    """How tokens become ids. A token takes its place in `words`, or is dropped if it has none."""

    words: list[str]
    # Changes the stream of ids, on so many threads. Its chunks can end inside a document.
    rewrite: Callable[[Iterator[Array], int], Iterator[Array]] | None = None
    keeps_places: bool = False  # any other token gets the id len(words), so that its neighbours do not meet
    marks_ends: bool = False  # and so does the end of a sentence
    keeps_empty_documents: bool = False  # so that each document of an iterable ends in exactly one break
    table: _core.WordTable | None = None  # of `words`; the first pass makes it, if need be

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"table": None}


@dataclass
class CorpusSegment:
    """A stretch of the corpus, with ids of its own."""

    tally: Tally
    ids_of_words: Stored  # in the tally's order
    chunks: list[Stored]
    end_mark: int  # the id of the mark after a sentence, or a negative number


class _IdBuffer:
    """Gathers the ids of chunks until there are enough to share among many threads."""

    def __init__(self, unknowns: int, marks_ends: bool, resources: Resources) -> None:
        self._unknowns, self._marks_ends, self._threads = unknowns, marks_ends, resources.threads
        self._enough = min(resources.memory * BUFFER_SHARE // 4, MAX_BUFFERED_IDS)
        self._ids, self._filled = np.empty(0, np.int32), 0

    def add(self, chunk: Chunk, table: _core.WordTable) -> None:
        text = chunk.text
        characters = letters() if chunk.rule in (_core.WORDS, _core.RAW) else None
        if len(self._ids) < self._filled + len(text):
            earlier = self._ids[: self._filled]
            self._ids = allocate(int(self._enough) + max(len(text), int(self._enough)), np.int32)
            self._ids[: self._filled] = earlier
        free = self._ids[self._filled :]
        # While Python makes the next chunk, idle threads would spin on the segmenters' cores.
        threads = 1 if chunk.rule == _core.PACKED or chunk.is_segmented else self._threads
        self._filled += table.tokenize(
            text, chunk.rule, characters, self._unknowns, threads, free, self._marks_ends
        )

    @property
    def is_full(self) -> bool:
        return self._filled >= self._enough

    def take(self) -> Array:
        """The ids so far, which the next ones write over."""
        ids, self._filled = self._ids[: self._filled], 0
        return ids

    def shelve(self, shelf: Shelf) -> Stored:
        """The shelf takes a large buffer over, and copies from a small one, whose pages are used again."""
        ids = self.take()
        if self._ids.nbytes < 8 * HUGE_PAGE_BYTES or not shelf.has_room(ids.nbytes):
            return shelf.put(ids, borrowed=True)
        self._ids = np.empty(0, np.int32)
        return shelf.put(ids)


def _warn_of_long_tokens(count: int) -> None:
    if count:
        warn(f"dropped {count:,} tokens longer than the limit of {_core.MAX_TOKEN_BYTES:,} bytes")


def _scan(
    chunks: Iterable[Chunk], resources: Resources, *, marks_ends: bool, keep_ids: bool
) -> list[CorpusSegment]:
    """Numbers and counts the tokens of all the chunks."""
    shelf = Shelf(resources.memory * SHELF_SHARE, resources.temp_dir)
    segments: list[CorpusSegment] = []
    table, buffer = _core.WordTable(), _IdBuffer(_core.LEARN, marks_ends, resources)
    kept: list[Stored] = []
    too_long = 0
    for chunk in chunks:
        if table.nbytes > resources.memory * TABLE_SHARE:
            segments.append(_shelve(table, [*kept, buffer.shelve(shelf)], shelf))
            too_long += table.too_long
            table, kept = _core.WordTable(), []
        buffer.add(chunk, table)
        if not keep_ids:
            buffer.take()
        elif buffer.is_full:
            kept.append(buffer.shelve(shelf))
    _warn_of_long_tokens(too_long + table.too_long)
    return [*segments, _shelve(table, [*kept, buffer.shelve(shelf)], shelf)]


def _shelve(table: _core.WordTable, chunks: list[Stored], shelf: Shelf) -> CorpusSegment:
    """Turns a table into a tally, which is smaller and can wait on disk."""
    groups = table.hashes() % HASH_GROUPS
    order = np.argsort(groups, kind="stable").astype(np.int32)
    words = table.words(order)
    word_bounds = np.searchsorted(groups[order], np.arange(HASH_GROUPS + 1))
    byte_bounds = np.append(0, np.flatnonzero(words == _core.TOKEN_END) + 1)[word_bounds]
    counts = table.counts()
    end_mark = int(table.find(_core.pack([MARK], False)[0], 1)[0])
    tokens = int(counts.sum() - (counts[end_mark] if end_mark >= 0 else 0))
    tally = Tally(shelf.put(words), shelf.put(counts[order]), word_bounds, byte_bounds, tokens)
    del groups, words, counts
    _core.trim_heap()
    return CorpusSegment(tally, shelf.put(order), chunks, end_mark)


def table_of(words: Iterable[str]) -> _core.WordTable:
    """A table in which distinct words, none empty, have their positions as ids."""
    table, listed = _core.WordTable(), list(words)
    table.add(_core.pack(listed, False)[0], np.zeros(len(listed), np.int64))
    return table


def _ids_in(vocabulary: _core.WordTable, segment: CorpusSegment, threads: int) -> Array:
    """For each id of the segment, that of its word in the vocabulary, or a negative number."""
    tally, old_ids = segment.tally, segment.ids_of_words.read()
    text, new_ids = tally.words.read(), np.empty(len(old_ids), np.int32)
    shares = min(threads, len(old_ids) // LEAST_WORDS_OF_A_THREAD + 1)

    def look_up(share: int) -> None:
        first, stop = HASH_GROUPS * share // shares, HASH_GROUPS * (share + 1) // shares
        ids = old_ids[tally.word_bounds[first] : tally.word_bounds[stop]]
        new_ids[ids] = vocabulary.find(text[tally.byte_bounds[first] : tally.byte_bounds[stop]], len(ids))

    in_threads(look_up, shares, threads)
    return new_ids


def _renumbered(
    segments: list[CorpusSegment], vocabulary: _core.WordTable, numbering: Numbering, threads: int
) -> Iterator[Array]:
    """The corpus in the vocabulary's ids. Empties `segments`, to free their memory as it goes."""
    while segments:
        segment = segments.pop(0)
        new_ids = _ids_in(vocabulary, segment, threads)
        if numbering.keeps_places:
            new_ids[new_ids < 0] = len(vocabulary)
        if segment.end_mark >= 0 and not numbering.marks_ends:
            new_ids[segment.end_mark] = DROPPED
        chunks = segment.chunks[::-1]
        buffer = allocate(max(map(len, chunks)), np.int32)
        del segment
        while chunks:
            ids = chunks.pop().read()
            if numbering.keeps_empty_documents:  # the core may drop a break that follows another
                renumbered = np.append(new_ids, np.int32(_core.BREAK))[ids]
                renumbered = renumbered[renumbered >= _core.BREAK]
            else:
                renumbered = buffer[: _core.renumber(ids, new_ids, buffer, threads)]
            del ids  # or the file would stay mapped, and all that was read of it would count as memory
            yield renumbered


def _looked_up(
    chunks: Iterable[Chunk], vocabulary: _core.WordTable, numbering: Numbering, resources: Resources
) -> Iterator[Array]:
    """The corpus in the vocabulary's ids, straight from its text."""
    unknowns = _core.KEEP_PLACE if numbering.keeps_places else _core.DROP
    buffer = _IdBuffer(unknowns, numbering.marks_ends, resources)
    for chunk in chunks:
        buffer.add(chunk, vocabulary)
        yield buffer.take()
    _warn_of_long_tokens(vocabulary.too_long)


class Passes(Protocol):
    """Passes over a corpus's tokens, in this process or on a cluster's workers."""

    def frequent_words(self, choice: WordChoice) -> Frequent: ...
    def map_ids(self, stage: str, numbering: Numbering, function: OnIds[Result]) -> Iterator[Result]:
        """What `function` makes of the ids of each part, in any order. A part is whole documents."""


class TokenIds:
    """A corpus's tokens. With `keep`, the pass that counts words keeps them, so the text is read once."""

    def __init__(self, corpus: Corpus, resources: Resources, *, keep: bool) -> None:
        self._corpus, self._resources, self._keep = corpus, resources, keep
        self._segments: list[CorpusSegment] = []

    def _chunks(self) -> Iterator[Chunk]:
        """Large files are read on another thread, unless that would run a user's tokenizer there."""
        corpus = self._corpus
        chunks = corpus.chunks(self._resources)
        is_large = corpus.is_on_disk and total_size(corpus.files) > READ_AHEAD_BYTES
        if is_large and self._resources.threads > 1 and segmenter_of(corpus.tokenizer) is None:
            return read_ahead(chunks)
        return chunks

    def _checked_chunks(self) -> Iterator[Chunk]:
        yield from self._chunks()
        self._corpus.check_segmented()

    @property
    def unsegmented(self) -> ScriptShares:
        return self._corpus.unsegmented

    def tallies(self) -> list[Tally]:
        """Reads the corpus, and returns the counts of the words of each of its segments."""
        segments = _scan(
            self._chunks(), self._resources, marks_ends=self._corpus.marks_ends, keep_ids=self._keep
        )
        if self._corpus.reconsider():
            del segments
            return self.tallies()
        self._corpus.check_segmented()
        self._segments = segments if self._keep else []
        return [segment.tally for segment in segments]

    def frequent_words(self, choice: WordChoice) -> Frequent:
        return frequent_words(self.tallies(), choice, self._resources)

    def map_ids(self, stage: str, numbering: Numbering, function: OnIds[Result]) -> Iterator[Result]:
        def shown(chunks: Iterator[Array]) -> Iterator[Array]:
            with self._resources.bar(stage, None, " tokens") as bar:
                for ids in chunks:
                    yield ids
                    bar.advance(len(ids))

        yield function(shown(self.numbered(numbering, again=True)), self._resources)

    def numbered(self, numbering: Numbering, *, again: bool = False) -> Iterator[Array]:
        """Chunks of ids, each written over by the next. What was kept is used up, unless wanted `again`."""
        if numbering.table is None:
            numbering.table = table_of(numbering.words)
        table, threads = numbering.table, self._resources.threads
        if self._segments:
            segments = list(self._segments) if again else self._segments
            ids = _renumbered(segments, table, numbering, threads)
        else:
            self._corpus.marks_ends = numbering.marks_ends
            ids = _looked_up(self._checked_chunks(), table, numbering, self._resources)
        return numbering.rewrite(ids, threads) if numbering.rewrite else ids
