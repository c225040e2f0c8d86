"""Reads every kind of corpus as chunks of UTF-8 text for the core."""

import hashlib
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from glovec import _core
from glovec._io.limits import DOCUMENT_SHARE, SEGMENTED_SHARE, DocumentLimit
from glovec._io.opening import whole_tokens
from glovec._runtime.batches import batches
from glovec._runtime.resources import Resources
from glovec._text import inspection, tokenizers
from glovec._text.documents import Batch, reader_of
from glovec._text.documents.formats import PARQUET
from glovec._text.documents.options import File
from glovec._text.phrases.sentence_ends import MARK, mark_ends
from glovec._text.segmenter_pool import batches_of, chunks_with_spaces, segment_all
from glovec._text.segmenters import TOKEN_END
from glovec._text.spelling import compose_utf8
from glovec._types import CorpusLike, PathLike, Tokenizer

MAX_CHUNK_BYTES, FIRST_CHUNK_BYTES = 1 << 21, 1 << 17
LEAST_CHUNK_BYTES = 1 << 16  # smaller ones are joined
PYARROW_BYTES = 44_000_000
RULES = tokenizers.RULES | {"raw": _core.RAW}


class Chunk(NamedTuple):
    """Text that ends between tokens. A document may go on in the next chunk."""

    text: bytes
    rule: int
    is_segmented: bool = False  # then it came slowly, from Python


class Corpus:
    """A source of documents with its tokenizer.

    None and "auto" give way to the tokenizer that suits a sample of the corpus. That happens at once for
    files and lists, which are sampled all through, and else when reading begins.
    """

    def __init__(
        self,
        source: CorpusLike | Iterable[File],
        tokenizer: Tokenizer | None,
        encoding: str,
        temp_dir: PathLike | None = None,
    ) -> None:
        if tokenizer is not None:
            tokenizers.check_tokenizer(tokenizer)
            tokenizer = tokenizers.with_added_words(tokenizer)
        self.tokenizer, self.encoding = tokenizer, encoding
        self._reader = reader_of(source, encoding, temp_dir)
        self.files = self._reader.files  # empty unless the corpus is files alone
        self.is_on_disk = bool(self.files) and self._reader.is_repeatable
        self.marks_ends = False  # whether raw text gets a mark after each sentence, as phrases need
        self.wants_digest = False
        self.digest: str | None = None  # of the chunks of the last whole pass in this process, if wanted
        self.unsegmented = inspection.ScriptShares()  # of the text that the last pass did not segment
        self._chooses_tokenizer = tokenizer in (None, "auto")
        sample = inspection.spread_sample(self._reader) if self._chooses_tokenizer else None
        if sample is not None:
            self._choose_tokenizer(sample)

    def _choose_tokenizer(self, sample: bytes) -> None:
        self.tokenizer = inspection.choose_tokenizer(tokenizers.name_of(self.tokenizer), sample)

    def budget_left(self, resources: Resources) -> Resources:
        """The resources without the memory that pyarrow keeps once it has been imported."""
        if any(file.path.lower().endswith(PARQUET) for file in self.files):
            return resources.without(min(PYARROW_BYTES, resources.memory // 4))
        return resources

    def chunks(self, resources: Resources, stage: str = "reading") -> Iterator[Chunk]:
        chunk_bytes = min(MAX_CHUNK_BYTES, resources.memory // 64)
        has_segmenter = tokenizers.segmenter_of(self.tokenizer) is not None
        limit = DocumentLimit(resources.memory, SEGMENTED_SHARE if has_segmenter else DOCUMENT_SHARE)
        if self.files:
            bar = resources.bar(stage, total_size(self.files) if self.is_on_disk else None, "B")
        else:
            bar = resources.bar(stage, self._reader.length, " documents")
        chunks = self._read(chunk_bytes, limit, bar.advance, resources.threads, resources.memory)
        if self.wants_digest:
            chunks = self._digested(chunks)
        self.unsegmented = inspection.ScriptShares()
        with bar:
            for rule, alike in itertools.groupby(_joined(chunks, chunk_bytes), lambda chunk: chunk.rule):
                yield from self._prepared(alike, rule, resources)

    def reconsider(self) -> bool:
        """Changes to "raw" if a pass showed that the sample had misled, and the corpus can be read again."""
        may_change = self._chooses_tokenizer and self.tokenizer != "raw" and self._reader.is_repeatable
        if not (may_change and self.unsegmented.needs_segmenting):
            return False
        inspection.require_icu()
        self.tokenizer = "raw"
        return True

    def check_segmented(self) -> None:
        """Raises if the last pass took many clauses for words."""
        inspection.check_segmented(self.unsegmented, self.tokenizer, self._chooses_tokenizer)

    def _prepared(self, chunks: Iterator[Chunk], rule: int, resources: Resources) -> Iterator[Chunk]:
        """Does for plain text what the core's rule cannot: composes accents, and segments."""
        if rule == _core.PACKED:
            yield from chunks
            return
        texts = (chunk.text if rule == _core.WHITESPACE else compose_utf8(chunk.text) for chunk in chunks)
        if rule == _core.RAW and tokenizers.has_icu():
            for text, is_segmented in chunks_with_spaces(texts, resources.threads, resources.memory):
                yield Chunk(text, rule, is_segmented)
            return
        for text in texts:
            self.unsegmented.add(text)
            yield Chunk(text, rule)

    def first_chunk(self) -> bytes:
        """The first 100 KB or so of the text or tokens, which is the same on any machine."""
        chunks = _joined(self._read(FIRST_CHUNK_BYTES, DocumentLimit()), FIRST_CHUNK_BYTES)
        return next((chunk.text for chunk in chunks), b"")

    def _digested(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        digest = hashlib.sha256()
        for chunk in chunks:
            digest.update(
                chunk.text.replace(MARK.encode() + TOKEN_END, b"") if self.marks_ends else chunk.text
            )
            yield chunk
        self.digest = digest.hexdigest()

    def _read(
        self,
        chunk_bytes: int,
        limit: DocumentLimit,
        advance: Callable[[int], None] | None = None,
        threads: int = 1,
        memory: float = math.inf,
    ) -> Iterator[Chunk]:
        """The chunks' bytes, joined, are the same under any budget and in every release, for checkpoints."""
        plain = self.tokenizer in (None, "auto", *RULES)
        pieces = self._reader.pieces(chunk_bytes, limit, advance, plain=plain, threads=threads, memory=memory)
        if self.tokenizer in (None, "auto"):
            sample, pieces = inspection.peek(pieces)
            self._choose_tokenizer(sample)
        if self.tokenizer is not None and tokenizers.segmenter_of(self.tokenizer):
            documents = _to_segment(pieces, limit, self.marks_ends and self.tokenizer == "unicode")
            for text in segment_all(documents, self.tokenizer, threads, memory):
                yield Chunk(text, _core.PACKED)
            return
        for piece in pieces:
            if isinstance(piece, bytes):
                yield Chunk(piece, RULES[str(self.tokenizer)])
                continue
            for are_strings, run in itertools.groupby(piece.documents, lambda one: isinstance(one, str)):
                if are_strings:
                    yield from self._as_lines(list(run), chunk_bytes)
                else:
                    for batch in batches_of(run, memory):
                        yield Chunk(_core.pack(batch, True)[0], _core.PACKED)

    def _as_lines(self, documents: list[str], chunk_bytes: int) -> Iterator[Chunk]:
        """Each document as one line. One that is longer than a chunk is cut between tokens."""
        rule = RULES[str(self.tokenizer)]
        if sum(map(len, documents)) <= chunk_bytes:
            lines = [document.replace("\n", " ").replace("\r", " ").encode() for document in documents]
            yield Chunk(b"\n".join([*lines, b""]), rule)
        elif len(documents) > 1:
            for some in batches(np.fromiter(map(len, documents), np.int64), chunk_bytes):
                yield from self._as_lines(documents[some.start : some.stop], chunk_bytes)
        else:
            parts = (
                documents[0][start : start + chunk_bytes]
                for start in range(0, len(documents[0]), chunk_bytes)
            )
            blocks = (part.replace("\n", " ").replace("\r", " ").encode() for part in parts)
            yield from (Chunk(text, rule) for text in whole_tokens(blocks, "the corpus"))


def _to_segment(pieces: Iterable[Batch], limit: DocumentLimit, marks_ends: bool) -> Iterator[str | list[str]]:
    for batch in pieces:
        for index, document in enumerate(batch.documents):
            if isinstance(document, str) and not limit.allows(len(document)):
                raise limit.refusal(batch.described(index) or "the corpus")
            yield mark_ends(document) if marks_ends and isinstance(document, str) else document


def _joined(chunks: Iterable[Chunk], chunk_bytes: int) -> Iterator[Chunk]:
    """Joins small chunks of one rule that follow each other, since each has a fixed cost."""
    enough = min(chunk_bytes // 2, LEAST_CHUNK_BYTES)
    for rule, alike in itertools.groupby(chunks, lambda chunk: chunk.rule):
        held = bytearray()
        for chunk in alike:
            if not held and len(chunk.text) >= enough:
                yield chunk
                continue
            held += chunk.text
            if len(held) >= enough:
                yield Chunk(bytes(held), rule)
                held.clear()
        if held:
            yield Chunk(bytes(held), rule)


def total_size(files: list[File]) -> int:
    return sum(file.size or 0 for file in files)
