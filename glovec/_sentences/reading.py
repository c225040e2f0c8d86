"""Turns sentences of every kind into batches of row numbers."""

import itertools
import math
import os
from collections.abc import Iterable, Iterator, Sized
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from glovec import _core
from glovec._errors import warn
from glovec._io.reading import read_lines
from glovec._runtime.storage import Shelf
from glovec._text import tokenizers
from glovec._text.corpus import as_tokens
from glovec._text.token_ids import table_of
from glovec._types import Array, Tokenizer
from glovec._vectors.word_vectors import WordVectors

NAMES = ("auto", *tokenizers.NAMES)
LENGTH_AT_ONCE = 1 << 22  # in characters or tokens, of sentences that come from a stream
SPOOLED_BYTES = 1 << 20
LOW_COVERAGE, FEWEST_TOKENS_TO_JUDGE = 0.5, 10


class Batch(NamedTuple):
    """The rows of sentence i's known tokens are ids[bounds[i] : bounds[i + 1]]."""

    ids: Array
    bounds: Array
    missed: int = 0  # how many tokens have no vector

    @property
    def coverage(self) -> float:
        return len(self.ids) / max(len(self.ids) + self.missed, 1)

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    @property
    def with_tokens(self) -> int:
        return int(np.count_nonzero(np.diff(self.bounds)))


def warn_if_file_name(sentences: Any) -> None:
    """For the calls where one sentence is of no use."""
    if isinstance(sentences, str) and os.path.isfile(sentences):
        warn(f"a str is one sentence; to read the file {sentences!r}, give Path({sentences!r})")


def in_groups(sentences: Any, encoding: str, size: int) -> Iterator[list[Any]]:
    """Lists of up to `size` sentences."""
    if isinstance(sentences, str):
        sentences = [sentences]
    elif isinstance(sentences, os.PathLike):
        sentences = read_lines(sentences, encoding)
    elif getattr(sentences, "ndim", 1) == 2:  # as a ColumnTransformer gives
        if sentences.shape[1] != 1:
            raise ValueError(f"expected one column of sentences, not {sentences.shape[1]}")
        sentences = np.asarray(sentences, object).ravel().tolist()
    elif isinstance(sentences, tuple) or hasattr(sentences, "tolist"):
        sentences = list(sentences)
    elif isinstance(sentences, bytes) or not isinstance(sentences, Iterable):
        raise TypeError(f"expected a str, a Path or an iterable of sentences, not {type(sentences).__name__}")
    if isinstance(sentences, list):
        yield from (sentences[start : start + size] for start in range(0, len(sentences), size))
        return
    rest = iter(sentences)
    while group := _take_within_length(itertools.islice(rest, size)):
        yield group


def _take_within_length(sentences: Iterator[Any]) -> list[Any]:
    group, length = [], 0
    for sentence in sentences:
        group.append(sentence if isinstance(sentence, str) else as_tokens(sentence))
        if (length := length + len(group[-1])) > LENGTH_AT_ONCE:
            break
    return group


class Reader:
    def __init__(self, vectors: WordVectors, tokenizer: Tokenizer) -> None:
        if tokenizer == "auto" and vectors.tokenizer not in (None, *tokenizers.RULES):
            tokenizer = vectors.tokenizer or tokenizer
        self._tokenizer = tokenizer
        # The table has no place for an empty word. No token is a lone space, nor this long.
        self._table = table_of(word or " " * (_core.MAX_TOKEN_BYTES + 1) for word in vectors.index_to_key)
        self.known = self.unknown = 0
        self._warned = False

    def read(self, group: list[Any], threads: int) -> Batch:
        if isinstance(group[0], str) and self._tokenizer in ("auto", *tokenizers.RULES):
            with suppress(TypeError):  # looking at each type first would cost a tenth of the time
                return self._read_alike(group, threads)
        runs = itertools.groupby(group, lambda sentence: isinstance(sentence, str))
        batches = [self._read_alike(list(run), threads) for _, run in runs]
        lengths = np.concatenate([[0], *(np.diff(batch.bounds) for batch in batches)])
        ids, missed = np.concatenate([batch.ids for batch in batches]), sum(batch.missed for batch in batches)
        return Batch(ids, np.cumsum(lengths, dtype=np.int64), missed)

    def _read_alike(self, group: list[Any], threads: int) -> Batch:
        tokenizer, are_strings = self._tokenizer, isinstance(group[0], str)
        if are_strings:
            tokenizers.check_tokenizer(tokenizer, NAMES)
            if segment := tokenizers.segmenter_of(tokenizer):
                group, are_strings = list(map(segment, group)), False
        if not are_strings:
            group = list(map(as_tokens, group))
        rule = tokenizers.RULES.get(str(tokenizer), _core.WHITESPACE) if are_strings else _core.PACKED
        forgiving = tokenizer == "auto"
        letters = tokenizers.letters() if forgiving or rule == _core.WORDS else None
        text, bounds = _core.pack(group, not are_strings)
        ids, id_bounds, unknown = _core.look_up(self._table, text, bounds, rule, forgiving, letters, threads)
        self.known += len(ids)
        self.unknown += unknown
        return Batch(ids, id_bounds, unknown)

    def warn_of_low_coverage(self) -> None:
        total = self.known + self.unknown
        if not self._warned and total >= FEWEST_TOKENS_TO_JUDGE and self.known < LOW_COVERAGE * total:
            self._warned = True
            warn(
                f"only {self.known / total:.0%} of the sentences' tokens have a vector; check the "
                "language and the tokenizer (Chinese needs tokenizer='jieba')"
            )


class Spool:
    """Batches kept for another pass. Those of a stream go to a temporary file."""

    def __init__(self, batches: Iterable[Batch], sentences: Any) -> None:
        shelf = Shelf(math.inf if isinstance(sentences, Sized) else SPOOLED_BYTES, None)
        self._stored = [(shelf.put(batch.ids.copy()), shelf.put(batch.bounds)) for batch in batches]
        _core.trim_heap()
        self.size = sum(len(bounds) - 1 for _, bounds in self._stored)

    def __iter__(self) -> Iterator[Batch]:
        for ids, bounds in self._stored:
            yield Batch(ids.read().copy(), bounds.read().copy())
