"""Adds up the word counts of a corpus's segments, and chooses the vocabulary.

Words are grouped by hash, so that the segments add up a few groups at a time.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from glovec import _core
from glovec._errors import check_integer
from glovec._runtime.batches import batches
from glovec._runtime.resources import Resources, format_size
from glovec._runtime.storage import Stored
from glovec._types import Array, Buffer

HASH_GROUPS = 1024
BYTES_PER_TABLE_ENTRY = 100
PEAK_BYTES_PER_WORD = 300  # its Python objects while they are made; the heap may stay that large
LEAST_VOCABULARY_ROOM = 1 << 24
TOKEN_END = bytes([_core.TOKEN_END])
SIGNED_ORDER = bytes(byte ^ 0x80 for byte in range(256))
# A word is rare if its frequency is low, which one occurrence in a small corpus does not show. Word lists
# commonly draw that line at once in a million tokens. A large corpus keeps GloVe's own limit.
TOKENS_PER_OCCURRENCE, HIGHEST_AUTO_MIN_COUNT = 1_000_000, 5

MinCount = int | Literal["auto"]


def check_min_count(min_count: object) -> None:
    if not (isinstance(min_count, str) and min_count == "auto"):
        check_integer("min_count, unless it is 'auto',", min_count, 1)


class WordChoice(NamedTuple):
    min_count: MinCount
    max_size: int | None

    def min_count_for(self, tokens: int) -> int:
        """The least count of a word in a corpus of this many tokens."""
        if self.min_count != "auto":
            return self.min_count
        return min(max(math.ceil(tokens / TOKENS_PER_OCCURRENCE), 1), HIGHEST_AUTO_MIN_COUNT)


class Frequent(NamedTuple):
    """The vocabulary's words in its order."""

    words: bytes  # packed
    counts: Array
    min_count: int
    highest_count: int  # of any word, though it missed `min_count`


@dataclass
class Tally:
    """Packed words with their counts, in order of hash group."""

    words: Stored
    counts: Stored
    word_bounds: Array
    byte_bounds: Array
    tokens: int  # in the whole segment

    def groups(self, groups: range) -> "Tally":
        words = self.word_bounds.clip(self.word_bounds[groups.start], self.word_bounds[groups.stop])
        text = self.byte_bounds.clip(self.byte_bounds[groups.start], self.byte_bounds[groups.stop])
        return Tally(
            self.words.part(text[0], text[-1]),
            self.counts.part(words[0], words[-1]),
            words - words[0],
            text - text[0],
            self.tokens,
        )


def frequent_words(tallies: list[Tally], choice: WordChoice, resources: Resources) -> Frequent:
    min_count, max_size = choice.min_count_for(sum(tally.tokens for tally in tallies)), choice.max_size
    least = min_count
    sizes = np.zeros(HASH_GROUPS, np.int64)
    for tally in tallies:
        sizes += np.diff(tally.word_bounds) * BYTES_PER_TABLE_ENTRY + 2 * np.diff(tally.byte_bounds)
    text, counts, highest = b"", np.zeros(0, np.int64), 0
    for groups in batches(sizes, min(resources.memory / 3, 1 << 28)):
        words, totals = _added_up(tallies, groups)
        highest = max(highest, int(totals.max(initial=0)))
        chosen = np.flatnonzero(totals >= least)
        _check_fits(min(len(counts) + len(chosen), max_size or np.inf), resources)
        text, counts = text + words.pick(chosen), np.append(counts, totals[chosen])
        if max_size and len(counts) > max_size:
            text, counts = in_order(text, counts, max_size)
            least = counts[-1]
    text, counts = in_order(text, counts, max_size)
    return Frequent(text, counts, min_count, highest)


def _added_up(tallies: list[Tally], groups: range) -> tuple[_core.PackedWords, Array]:
    if len(tallies) == 1:
        part = tallies[0].groups(groups)
        return _core.PackedWords(part.words.read()), part.counts.read()
    table = _core.WordTable()
    for tally in tallies:
        part = tally.groups(groups)
        table.add(part.words.read(), part.counts.read())
    text, totals = table.words(np.arange(len(table), dtype=np.int32)), table.counts()
    del table
    return _core.PackedWords(text), totals


def _check_fits(size: float, resources: Resources) -> None:
    if size * PEAK_BYTES_PER_WORD > max(resources.memory * 0.6, LEAST_VOCABULARY_ROOM):
        raise MemoryError(
            f"a vocabulary of {size:,} words or more does not fit in {format_size(resources.memory)}; "
            "raise min_count or memory, or limit the vocabulary's size"
        )


def in_order(packed: Buffer, counts: Array, max_size: int | None) -> tuple[bytes, Array]:
    """The first `max_size` words in Stanford's order: by falling count, then as C strings of signed bytes."""
    words = _core.PackedWords(packed)
    # With their signs flipped, the first eight bytes sort as one number, and settle nearly all.
    heads = words.heads().byteswap() ^ np.uint64(0x8080808080808080)
    order = np.argsort(heads)
    order = order[np.argsort(-counts[order], kind="stable")]

    ties_with_last = np.zeros(len(order), bool)
    ties_with_last[1:] = (np.diff(heads[order]) == 0) & (np.diff(counts[order]) == 0)
    tied = np.flatnonzero(ties_with_last | np.roll(ties_with_last, -1))
    groups = np.cumsum(~ties_with_last[tied])
    c_strings = words.pick(order[tied]).replace(TOKEN_END, b"\0" + TOKEN_END)
    spellings = c_strings.translate(SIGNED_ORDER).split(TOKEN_END.translate(SIGNED_ORDER))[:-1]
    ranked = sorted(zip(groups.tolist(), spellings, order[tied].tolist(), strict=True))
    order[tied] = [row for _, _, row in ranked]
    return words.pick(order[:max_size]), counts[order[:max_size]]
