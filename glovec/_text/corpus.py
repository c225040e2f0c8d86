"""Reads every kind of corpus as chunks of UTF-8 text for the core."""

import codecs
import errno
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import nullcontext
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

from glovec import _core
from glovec._errors import bad_file, shorten
from glovec._io.reading import as_utf8, decompressed, is_stream, read_blocks, split_lines
from glovec._runtime.resources import Resources
from glovec._text import tokenizers
from glovec._types import CorpusLike, PathLike, Tokenizer

MAX_CHUNK_BYTES = 1 << 21
FIRST_CHUNK_BYTES = 1 << 17
MAX_UNBROKEN_BYTES = 1 << 26


class Chunk(NamedTuple):
    """Text that ends between tokens. A document may go on in the next chunk."""

    text: bytes
    rule: int


@dataclass(frozen=True)
class TextFile:
    """A file, a stretch of its lines, or an open stream."""

    path: PathLike
    start: int = 0
    stop: int | None = None
    stream: IO[bytes] | None = None

    def size(self) -> int | None:
        if self.stop is not None:
            return self.stop - self.start
        if self.stream or is_stream(self.path):
            return None
        return os.path.getsize(self.path)

    def blocks(self, most: int, advance: Callable[[int], None]) -> Iterator[bytes]:
        """Small blocks come first: their tokens are mostly new, and one thread adds those."""
        opened = nullcontext(self.stream) if self.stream else open(self.path, "rb")  # noqa: SIM115
        with opened as file, decompressed(file, self.path) as stream:
            if self.start:
                file.seek(self.start)
            position, size = self.start, min(most, FIRST_CHUNK_BYTES)
            while block := stream.read(size if self.stop is None else min(size, self.stop - position)):
                yield block
                step = file.tell() - position if stream is not file and file.seekable() else len(block)
                advance(step)
                position, size = position + step, min(most, 2 * size)

    def __str__(self) -> str:
        return f"{self.path}{f' from byte {self.start}' if self.start else ''}"


class Corpus:
    def __init__(self, source: CorpusLike | Iterable[TextFile], tokenizer: Tokenizer, encoding: str) -> None:
        tokenizers.check_tokenizer(tokenizer)
        codecs.lookup(encoding)
        if isinstance(source, str) and len(source.split(maxsplit=3)) > 3 and not os.path.exists(source):
            raise FileNotFoundError(
                errno.ENOENT,
                f"no file is named {shorten(source)}; a str is a path, so give text as a list of "
                "documents, such as text.splitlines()",
            )
        if isinstance(source, str | os.PathLike):
            source = [TextFile(source)]
        if isinstance(source, bytes) or not isinstance(source, Iterable):
            raise TypeError(
                "a corpus is a path, a list of Paths or an iterable of documents, "
                f"not {type(source).__name__}"
            )
        self.tokenizer, self.encoding = tokenizer, encoding
        self._items: Iterable[Any] = source
        self.files: list[TextFile] = []  # empty unless the corpus is files alone
        if isinstance(source, list | tuple) and all(map(_is_file, source)):
            self.files = [_as_file(item) for item in source]
        self.is_on_disk = bool(self.files) and None not in [file.size() for file in self.files]
        self._text_hash: Any = None

    def fingerprint(self, resources: Resources) -> str:
        """Tells it from other corpora. One that can be read only once is hashed as it is read."""
        if self.is_on_disk:
            return _hash_files(self.files, resources)
        if self._text_hash is None:
            for _ in self.chunks(resources, "checking"):
                pass
        return str(self._text_hash.hexdigest())

    def chunks(self, resources: Resources, stage: str = "reading") -> Iterator[Chunk]:
        most = min(MAX_CHUNK_BYTES, resources.memory // 64)
        self._text_hash = hashlib.sha256()
        if self.files:
            bar = resources.bar(stage, total_size(self.files) if self.is_on_disk else None, "B")
        else:
            total = len(self._items) if isinstance(self._items, Sized) else None
            bar = resources.bar(stage, total, " documents")
        inspected = any(file.start for file in self.files)
        with bar:
            for chunk in self._read(self._items, most, bar.advance):
                if not inspected and chunk.rule != _core.PACKED and chunk.text.strip():
                    tokenizers.warn_if_untokenized(chunk.text, str(self.tokenizer))
                    inspected = True
                if not self.is_on_disk:
                    self._text_hash.update(chunk.text)
                yield chunk

    def _read(self, items: Iterable[Any], most: int, advance: Callable[[int], None]) -> Iterator[Chunk]:
        segment = tokenizers.segmenter_of(self.tokenizer)
        batch: list[Any] = []
        size = 0
        for item in items:
            is_file = not isinstance(item, str | list) and _is_file(item)
            if segment and isinstance(item, str):
                item = segment(item)
            if not is_file and not isinstance(item, str):
                item = as_tokens(item)
            if batch and (is_file or size >= most or isinstance(item, str) != isinstance(batch[0], str)):
                yield from self._pack(batch, most)
                advance(len(batch))
                batch, size = [], 0
            if is_file:
                yield from self._read_file(_as_file(item), most, advance if self.files else _ignore)
            else:
                batch.append(item)
                size += (len(item) + 1) * (1 if isinstance(item, str) else 16)
        if batch:
            yield from self._pack(batch, most)
            advance(len(batch))

    def _pack(self, documents: list[Any], most: int) -> Iterator[Chunk]:
        if not isinstance(documents[0], str):
            yield Chunk(_core.pack(documents, True)[0], _core.PACKED)
            return
        lines = (document.replace("\n", " ").replace("\r", " ") for document in documents)
        text = "\n".join(lines).encode()
        blocks = (text[start : start + 2 * most] for start in range(0, len(text), 2 * most))
        yield from self._cut_between_tokens(blocks, "the corpus")

    def _read_file(self, file: TextFile, most: int, advance: Callable[[int], None]) -> Iterator[Chunk]:
        blocks = as_utf8(file.blocks(most, advance), file, self.encoding, at_start=not file.start)
        if tokenizers.segmenter_of(self.tokenizer):
            yield from self._read(split_lines(blocks), most, _ignore)
        else:
            yield from self._cut_between_tokens(blocks, file)

    def _cut_between_tokens(self, blocks: Iterable[bytes], name: object) -> Iterator[Chunk]:
        rule = tokenizers.RULES[str(self.tokenizer)]
        unfinished = bytearray()
        for block in blocks:
            cut = block.rfind(b" ") + 1
            cut = max(cut, *(block.rfind(byte, cut) + 1 for byte in b"\n\t\r"))
            if cut:
                yield Chunk(b"".join((unfinished, memoryview(block)[:cut])), rule)
                unfinished.clear()
            unfinished += block[cut:]
            if len(unfinished) > MAX_UNBROKEN_BYTES:
                raise bad_file(name, "has over 64 MiB with no space or line end; split it into lines")
        yield Chunk(bytes(unfinished) + b"\n", rule)


def total_size(files: list[TextFile]) -> int:
    return sum(file.size() or 0 for file in files)


def _hash_files(files: list[TextFile], resources: Resources) -> str:
    digest = hashlib.sha256()
    with resources.bar("checking", total_size(files), "B") as bar:
        for file in files:
            digest.update(b"%d:" % (file.size() or 0))
            with open(file.path, "rb") as stream:
                for block in read_blocks(stream):
                    digest.update(block)
                    bar.advance(len(block))
    return digest.hexdigest()


def as_tokens(document: Any) -> list[str]:
    if isinstance(document, list):
        return document
    if isinstance(document, bytes) or not isinstance(document, Iterable):
        raise TypeError(f"expected a str or a list of tokens, not {type(document).__name__}")
    return list(document)


def _is_file(item: object) -> bool:
    return isinstance(item, os.PathLike | TextFile)


def _as_file(item: Any) -> TextFile:
    return item if isinstance(item, TextFile) else TextFile(item)


def _ignore(amount: int) -> None:
    pass
