"""Two tools for studies of word use: Procrustes alignment, and the Word Embedding Association Test (WEAT).

Neither takes a vector that is made from spelling, since that is no evidence of how a word is used.
"""

import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from glovec._errors import check_integer, shorten, warn
from glovec._types import Array
from glovec._vectors.comparisons import as_terms
from glovec._vectors.contents import Contents
from glovec._vectors.lookups import Lookups, contents_of, row_of
from glovec._vectors.nearest import unit
from glovec._vectors.subwords.tables import NGrams

ROWS_AT_ONCE = 4096
MOST_SPLITS = 200_000  # enough to try every split of ten words and ten; p-values are then within 0.002
MOST_NAMED = 20


class Association(NamedTuple):
    effect_size: float
    p_value: float


def aligned(vectors: Lookups, other: Lookups, words: Iterable[str] | None) -> Contents:
    if not isinstance(other, Lookups):
        raise TypeError(f"other must be WordVectors, not {type(other).__name__}")
    if (dim := vectors.vector_size) != other.vector_size:
        raise ValueError(f"vectors of {dim} dimensions cannot be rotated into a space of {other.vector_size}")
    asked = min(vectors, other, key=len).index_to_key if words is None else as_terms(words)
    rows = {word: (row_of(vectors, word), row_of(other, word)) for word in asked}
    lacking = [word for word, pair in rows.items() if None in pair]
    shared = np.array([pair for pair in rows.values() if None not in pair])
    if not len(shared):
        raise ValueError(f"there is no shared word to align on; one side or both lack {_named(lacking)}")
    if lacking and (words is not None or len(lacking) > len(shared)):
        warn(f"aligned on {len(shared):,} words, since one side or both lack {_named(lacking)}")
    if len(shared) < dim:
        warn(f"{len(shared)} shared words cannot fix a rotation in {dim} dimensions; some of it is arbitrary")
    products = np.zeros((dim, dim))
    for start in range(0, len(shared), ROWS_AT_ONCE):
        own, theirs = shared[start : start + ROWS_AT_ONCE].T
        products += vectors.vectors[own].T.astype(np.float64) @ other.vectors[theirs]
    left, _, right = np.linalg.svd(products)
    rotation, contents = (left @ right).astype(np.float32), contents_of(vectors)
    subwords = contents.subwords and contents.subwords._replace(rows=contents.subwords.rows @ rotation)
    if isinstance(subwords, NGrams):
        subwords = subwords._replace(centre=subwords.centre @ rotation)
    return contents._replace(vectors=contents.vectors @ rotation, subwords=subwords)


def association(vectors: Lookups, lists: dict[str, Iterable[str]], seed: int) -> Association:
    """`lists` are x, y, a and b, by the names that messages give them."""
    seed = check_integer("seed", seed, 0)
    x, y, a, b = (_known_rows(vectors, name, as_terms(words)) for name, words in lists.items())
    if both := [vectors.index_to_key[row] for row in x if row in y]:
        raise ValueError(f"x and y must have no word in common, but both have {_named(both)}")
    targets, first, second = (unit(vectors.vectors[rows].astype(np.float64)) for rows in (x + y, a, b))
    leanings = targets @ (first.mean(axis=0) - second.mean(axis=0))
    spread = leanings.std(ddof=1)
    difference = leanings[: len(x)].mean() - leanings[len(x) :].mean()
    return Association(float(difference / spread) if spread else 0.0, _p_value(leanings, len(x), seed))


def _known_rows(vectors: Lookups, name: str, words: list[str]) -> list[int]:
    rows = {word: row_of(vectors, word) for word in words}
    lacking = [word for word, row in rows.items() if row is None]
    if not words:
        raise ValueError(f"{name} needs at least one word")
    if len(lacking) == len(rows):
        raise ValueError(f"no word of {name} is in the vocabulary, which lacks {_named(lacking)}")
    if lacking:
        warn(f"left out of {name} the words that the vocabulary lacks: {_named(lacking)}")
    return list(dict.fromkeys(row for row in rows.values() if row is not None))


def _p_value(values: Array, size: int, seed: int) -> float:
    """The share of the ways to choose `size` values whose sum is at least that of the first `size`."""
    if 2 * size > len(values):  # choosing the others is the same, and less work
        values, size = -values[::-1], len(values) - size
    least = values[:size].sum() - 1e-12  # sums in another order may round lower
    if math.comb(len(values), size) <= MOST_SPLITS:
        return float(np.mean([sum(some) >= least for some in itertools.combinations(values.tolist(), size)]))
    rng, repeated = np.random.default_rng(seed), np.tile(values, (1000, 1))
    sums = [rng.permuted(repeated, axis=1)[:, :size].sum(axis=1) for _ in range(MOST_SPLITS // 1000)]
    return (1 + int(np.count_nonzero(np.array(sums) >= least))) / (1 + MOST_SPLITS)


def _named(words: list[str]) -> str:
    more = f" and {len(words) - MOST_NAMED:,} more" if len(words) > MOST_NAMED else ""
    return ", ".join(map(shorten, words[:MOST_NAMED])) + more
