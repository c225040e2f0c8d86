"""Runs the "unicode" and "jieba" segmenters on all cores.

Both hold the GIL, so that takes processes. `multiprocessing` would fork a process with threads, or import
the user's script again; these are plain interpreters that run segmenters.py and nothing else.
"""

import collections
import functools
import itertools
import math
import os
import pickle
import queue
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from glovec import _core
from glovec._runtime.threads import Background
from glovec._text import segmenters, tokenizers
from glovec._text.documents import as_tokens
from glovec._types import Tokenizer

BATCH_SIZE = 1 << 17  # in characters or tokens: about 0.1 s of ICU's work, and 0.5 s of jieba's
BUDGET_PER_TOKEN = 1024  # under a small budget, batches are smaller
BATCHES_ALONE = 3  # less text than this is cut sooner than processes start
PROCESS_BYTES = {"unicode": 30_000_000, "jieba": 150_000_000}
PROCESS_SHARE = 1 / 2  # of the memory budget, for all the processes
PROBE_CHARACTERS = 500  # of each of the first batches


def segment_all(
    documents: Iterable[Any], tokenizer: Tokenizer, threads: int = 1, memory: float = math.inf
) -> Iterator[bytes]:
    """The documents' tokens, packed, a batch at a time. A list of tokens is not cut.

    A callable runs in this thread, since it may not be safe to pickle, or to run twice at once.
    """
    cut, prepare = _steps(tokenizer)
    documents = (prepare(one) if isinstance(one, str) else one for one in documents)
    batches = batches_of(documents, memory)
    processes = int(min(threads, memory * PROCESS_SHARE / PROCESS_BYTES[str(tokenizer)])) if cut else 0
    first = list(itertools.islice(batches, BATCHES_ALONE if processes > 1 else 0))
    if cut is None or len(first) < BATCHES_ALONE or not _has_interpreter():
        yield from (_cut_here(cut, batch) for batch in itertools.chain(first, batches))
        return
    probe = [batch[0][:PROBE_CHARACTERS] for batch in first if isinstance(batch[0], str)]
    pool, waiting = _Pool(str(tokenizer), cut, probe, processes), collections.deque[Background[bytes]]()
    try:
        for batch in itertools.chain(first, batches):
            waiting.append(Background(functools.partial(pool.packed, batch)))
            if len(waiting) > 2 * processes:
                yield waiting.popleft().result()
        yield from (work.result() for work in waiting)
    finally:
        pool.close()


def _steps(tokenizer: Tokenizer) -> tuple[segmenters.Cut | None, Callable[[str], Any]]:
    """The step that another process could take, if any, and the step before it."""
    if isinstance(tokenizer, str) and tokenizer in PROCESS_BYTES:
        return tokenizers.named_segmenter(tokenizer)
    segment = tokenizers.segmenter_of(tokenizer)
    assert segment is not None
    return None, lambda text: as_tokens(segment(text))


def batches_of(documents: Iterable[Any], memory: float) -> Iterator[list[Any]]:
    """The documents in batches, each of which is all texts or all lists of tokens."""
    enough = min(BATCH_SIZE, memory / BUDGET_PER_TOKEN)
    for _, run in itertools.groupby(documents, lambda one: isinstance(one, str)):
        batch, size = [], 0
        for document in run:
            batch.append(document)
            if (size := size + len(document) + 1) >= enough:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch


def _cut_here(cut: segmenters.Cut | None, batch: list[Any]) -> bytes:
    if cut and isinstance(batch[0], str):
        return segmenters.packed_tokens(cut, batch)
    return _core.pack(batch, True)[0]


def _has_interpreter() -> bool:
    """In a frozen or embedded Python, `sys.executable` would start the whole application again."""
    name = os.path.basename(sys.executable or "")
    return name.lower().startswith("python") and not getattr(sys, "frozen", False)


class _Pool:
    """Lends each batch a process. If that fails, or cuts the `probe` otherwise, the caller's thread cuts."""

    def __init__(self, name: str, cut: segmenters.Cut, probe: list[str], size: int) -> None:
        self._cut, self._probe, self._expected = cut, probe, segmenters.packed_tokens(cut, probe)
        self._settings = list(sys.path), name, segmenters.jieba_state() if name == "jieba" else None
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
        if isinstance(batch[0], str):
            try:
                if number not in self._usable:
                    self._usable[number] = self._start()
                if process := self._usable[number]:
                    return _ask(process, batch)
            except (OSError, EOFError, pickle.UnpicklingError):
                self._usable[number] = None
        return _cut_here(self._cut, batch)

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
