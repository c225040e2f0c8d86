"""Runs ICU and jieba on all cores.

Both hold the GIL, so that takes processes. `multiprocessing` would fork a process with threads, or import
the user's script again, and joblib's workers import NumPy and outlive the call. These are plain
interpreters that run segmenters.py and nothing else.
"""

import collections
import functools
import itertools
import math
import os
import pickle
import queue
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from glovec import _core
from glovec._runtime.threads import Background
from glovec._text import segmenters, tokenizers
from glovec._text.documents import as_tokens
from glovec._text.segmenters import BYTES_PER_LETTER
from glovec._text.spelling import compose, normalize, replace_stretches, unspaced_stretches
from glovec._types import Tokenizer

BATCH_SIZE = 1 << 17  # in characters or tokens: about 0.1 s of ICU's work, and 0.5 s of jieba's
BUDGET_PER_TOKEN = 1024  # under a small budget, batches are smaller
BATCHES_ALONE = 3  # less text than this is cut sooner than processes start
LARGE_BATCH_SHARE = 1 / 8  # of a full one; a smaller batch is no reason to start them
ICU_PROCESS_BYTES, JIEBA_PROCESS_BYTES = 30_000_000, 150_000_000
PROCESS_SHARE = 1 / 2  # of the memory budget, for all the processes
PROBE_CHARACTERS = 500  # of each of the first batches

Stretches = list[tuple[int, int]]


def segment_all(
    documents: Iterable[Any], tokenizer: Tokenizer, threads: int = 1, memory: float = math.inf
) -> Iterator[bytes]:
    """The documents' tokens, packed, a batch at a time. A list of tokens is not cut.

    A callable runs in this thread, since it may not be safe to pickle, or to run twice at once.
    """
    if tokenizer == "unicode":
        documents = (normalize(one) if isinstance(one, str) else one for one in documents)
    if tokenizer == "unicode" or tokenizers.is_jieba(tokenizer):
        return _cut_batches(batches_of(documents, memory), str(tokenizer), threads, memory)
    segment = tokenizers.segmenter_of(tokenizer) or functools.partial(
        tokenizers.tokens_of, tokenizer=tokenizer
    )
    lists = (as_tokens(segment(one)) if isinstance(one, str) else one for one in documents)
    return (_core.pack(batch, True)[0] for batch in batches_of(lists, memory))


def with_spaces(documents: list[Any], threads: int = 1) -> list[Any]:
    """The documents, with spaces between the words of scripts that have none. A list of tokens stays."""
    places = [
        place
        for place, one in enumerate(documents)
        if isinstance(one, str) and not one.isascii() and re.search(segmenters.UNSPACED_RUN, one)
    ]
    if not places:
        return documents
    batches = batches_of((compose(documents[place]) for place in places), math.inf)
    packed = b"".join(_cut_batches(batches, "raw", threads, math.inf))
    spaced = list(documents)
    for place, text in zip(places, _texts_in(packed), strict=True):
        spaced[place] = text.decode()
    return spaced


def chunks_with_spaces(chunks: Iterable[bytes], threads: int, memory: float) -> Iterator[tuple[bytes, bool]]:
    """`with_spaces` for chunks of UTF-8, each with whether it kept ICU busy. They may come in more parts.

    The core finds the stretches that are in such scripts, so Python never looks at the rest.
    """
    waiting = collections.deque[tuple[bytes, Stretches]]()

    def batches() -> Iterator[list[str]]:
        for chunk in chunks:
            for text, stretches in _parts_of(chunk, _batch_size(memory)):
                waiting.append((text, stretches))
                yield [text[start:stop].decode() for start, stop in stretches]

    for packed in _cut_batches(batches(), "raw", threads, memory):
        text, stretches = waiting.popleft()
        is_busy = 2 * len(packed) > len(text)
        yield replace_stretches(text, stretches, _texts_in(packed)) if stretches else text, is_busy


def _parts_of(chunk: bytes, batch_size: float) -> Iterator[tuple[bytes, Stretches]]:
    """The chunk in parts that each have a batch's worth of stretches to segment."""
    first, stretches, size = 0, Stretches(), 0
    for start, stop in unspaced_stretches(chunk):
        if size >= BYTES_PER_LETTER * batch_size:
            yield chunk[first:start], stretches
            first, stretches, size = start, [], 0
        stretches.append((start - first, stop - first))
        size += stop - start
    yield chunk[first:], stretches


def _texts_in(packed: bytes) -> list[bytes]:
    return packed.split(segmenters.TOKEN_END + segmenters.DOCUMENT_END)[:-1]


def _batch_size(memory: float) -> float:
    return min(BATCH_SIZE, memory / BUDGET_PER_TOKEN)


def _cut_batches(batches: Iterator[list[Any]], name: str, threads: int, memory: float) -> Iterator[bytes]:
    """Each batch's tokens, packed. They are cut here until there is enough work for processes."""
    process_bytes = JIEBA_PROCESS_BYTES if tokenizers.is_jieba(name) else ICU_PROCESS_BYTES
    processes = int(min(threads, memory * PROCESS_SHARE / process_bytes)) if _has_interpreter() else 0
    for batch in batches:
        ahead = [batch]
        if processes > 1 and sum(map(len, batch)) >= _batch_size(memory) * LARGE_BATCH_SHARE:
            ahead += itertools.islice(batches, BATCHES_ALONE - 1)
        if len(ahead) == BATCHES_ALONE:
            yield from _cut_in_processes(ahead, batches, name, processes)
        else:
            yield from (_cut_here(name, batch) for batch in ahead)


def _cut_in_processes(
    first: list[list[Any]], rest: Iterator[list[Any]], name: str, processes: int
) -> Iterator[bytes]:
    probe = [batch[0][:PROBE_CHARACTERS] for batch in first if _is_texts(batch)]
    pool, waiting = _Pool(name, probe, processes), collections.deque[Background[bytes]]()
    try:
        for batch in itertools.chain(first, rest):
            waiting.append(Background(functools.partial(pool.packed, batch)))
            if len(waiting) > 2 * processes:
                yield waiting.popleft().result()
        yield from (work.result() for work in waiting)
    finally:
        pool.close()


def batches_of(documents: Iterable[Any], memory: float) -> Iterator[list[Any]]:
    """The documents in batches, each of which is all texts or all lists of tokens."""
    enough = _batch_size(memory)
    for _, run in itertools.groupby(documents, lambda one: isinstance(one, str)):
        batch, size = [], 0
        for document in run:
            batch.append(document)
            size += len(document) + 1
            if size >= enough:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch


def _is_texts(batch: list[Any]) -> bool:
    return bool(batch) and isinstance(batch[0], str)


def _cut_here(name: str, batch: list[Any]) -> bytes:
    if _is_texts(batch):
        return segmenters.packed_tokens(tokenizers.import_segmenter(name), batch)
    return _core.pack(batch, True)[0]


def _has_interpreter() -> bool:
    """In a frozen or embedded Python, `sys.executable` would start the whole application again."""
    name = os.path.basename(sys.executable or "")
    return name.lower().startswith("python") and not getattr(sys, "frozen", False)


class _Pool:
    """Lends each batch a process. If that fails, or cuts the `probe` otherwise, the caller's thread cuts."""

    def __init__(self, name: str, probe: list[str], size: int) -> None:
        self._name, self._probe, self._expected = name, probe, _cut_here(name, probe)
        self._settings = list(sys.path), tokenizers.with_added_words(name)
        self._processes: list[subprocess.Popen[bytes]] = []
        self._usable: dict[int, subprocess.Popen[bytes] | None] = {}
        self._size, self._is_closed, self._free = size, False, queue.SimpleQueue[int]()
        for number in range(size):
            self._free.put(number)

    def packed(self, batch: list[Any]) -> bytes:
        """Waits for a process to be free. Any number of threads may call this."""
        number = self._free.get()
        try:
            return b"" if self._is_closed else self._packed_by(number, batch)
        finally:
            self._free.put(number)

    def _packed_by(self, number: int, batch: list[Any]) -> bytes:
        if _is_texts(batch):
            try:
                if number not in self._usable:
                    self._usable[number] = self._start()
                process = self._usable[number]
                if process:
                    return _ask(process, batch)
            except (OSError, EOFError, pickle.UnpicklingError):
                self._usable[number] = None
        return _cut_here(self._name, batch)

    def _start(self) -> subprocess.Popen[bytes] | None:
        process = subprocess.Popen(
            [sys.executable, "-S", "-P", segmenters.__file__],  # no start-up code may print among the answers
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._processes.append(process)
        return process if _ask(process, self._settings, self._probe) == self._expected else None

    def close(self) -> None:
        self._is_closed = True
        for number in [self._free.get() for _ in range(self._size)]:  # waits for the batches under way
            self._free.put(number)
        for process in self._processes:
            with suppress(OSError), process:  # which closes its pipes, and waits for it
                process.kill()


def _ask(process: subprocess.Popen[bytes], *requests: object) -> bytes:
    assert process.stdin and process.stdout
    process.stdin.writelines(map(pickle.dumps, requests))
    process.stdin.flush()
    answer: bytes = pickle.load(process.stdout)
    return answer
