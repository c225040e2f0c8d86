"""The keys of words' n-grams, and the rows that keys stand for."""

from collections.abc import Iterator, Sized
from typing import NamedTuple

import numpy as np

from glovec import _core
from glovec._runtime.machine import kernel_name
from glovec._text.spelling import normalize
from glovec._types import Array

WORDS_AT_ONCE = 1 << 13


class Ragged(NamedTuple):
    """Word i has values[bounds[i] : bounds[i + 1]]."""

    values: Array
    bounds: Array

    @property
    def sizes(self) -> Array:
        return self.bounds[1:] - self.bounds[:-1]


def bounds_of(sizes: Array | list[int]) -> Array:
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=bounds[1:])
    return bounds


def slices_of(words: Sized) -> Iterator[slice]:
    """Slices that cover the words. A word has many keys, so they are made a slice at a time."""
    return (slice(start, start + WORDS_AT_ONCE) for start in range(0, len(words), WORDS_AT_ONCE))


def ngram_spellings(words: list[str]) -> list[str]:
    """The part of each word that its n-grams are taken from."""
    return [normalize(word)[: _core.MAX_SPELLING] for word in words]


def keys_of(words: list[str]) -> Ragged:
    codes = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.uint32)
    return Ragged(*_core.ngram_keys(codes, bounds_of(list(map(len, words)))))


def ngram_ids(known: Array, words: list[str]) -> Ragged:
    """The places of each word's n-grams among the sorted keys that are `known`."""
    keys, bounds = keys_of(words)
    order = keys.argsort()  # keys in order are found several times as fast
    places = np.empty_like(order)
    places[order] = np.searchsorted(known, keys[order])
    found = places < len(known)
    found[found] = known[places[found]] == keys[found]
    return Ragged(places[found].astype(np.int32), bounds_of(found)[bounds])


def mean_rows(table: Array, ids: Ragged, threads: int, weights: Array | None = None) -> Array:
    """The mean of the table's rows for each word's ids, or zeros for a word that has none."""
    means = np.empty((len(ids.bounds) - 1, table.shape[1]), np.float32)
    _core.average(kernel_name(), table, weights, ids.values, ids.bounds, threads, means)
    return means
