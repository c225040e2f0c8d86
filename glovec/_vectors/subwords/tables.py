"""The two kinds of table that build a word's vector from its n-grams, and their stored form."""

from typing import NamedTuple, Self

import numpy as np

from glovec import _core
from glovec._io.forms import Form, Tensors
from glovec._types import Array
from glovec._vectors.nearest import unit
from glovec._vectors.subwords.keys import Ragged, bounds_of, mean_rows, ngram_ids

LONGEST_HASHED = 100  # fastText's maxn; the work on a word grows with it


class NGrams(NamedTuple):
    """A row for each of the sorted `keys`, fitted to unit vectors less their `centre`."""

    rows: Array
    keys: Array
    centre: Array
    length: float  # of a typical word's vector

    def build(self, words: list[str], threads: int) -> tuple[Array, Array]:
        """The vectors of words as `ngram_spellings` gives them, and whether each has one."""
        ids = ngram_ids(self.keys, words)
        found = ids.sizes > 0
        directions = unit(predictions(self.rows, ids, threads) + self.centre)
        return directions * found[:, None] * np.float32(self.length), found


class Buckets(NamedTuple):
    """fastText's table, in which n-grams of `shortest` to `longest` characters share rows by a hash."""

    rows: Array
    shortest: int
    longest: int

    @classmethod
    def of(cls, rows: Array, minn: int, maxn: int) -> Self | None:
        """None for a model that was trained without n-grams."""
        if maxn > LONGEST_HASHED:
            raise ValueError(f"its n-grams have up to {maxn:,} characters, and the limit is {LONGEST_HASHED}")
        return cls(rows, max(minn, 1), maxn) if len(rows) and maxn >= max(minn, 1) else None

    def ids(self, words: list[str]) -> Ragged:
        marked = [f"<{word}>".encode(errors="surrogatepass") for word in words]
        bounds = bounds_of(list(map(len, marked)))
        return Ragged(
            *_core.fasttext_buckets(b"".join(marked), bounds, self.shortest, self.longest, len(self.rows))
        )

    def build(self, words: list[str], threads: int) -> tuple[Array, Array]:
        """The words' vectors, and whether each has one."""
        ids = self.ids(words)
        return mean_rows(self.rows, ids, threads), ids.sizes > 0


Subwords = NGrams | Buckets


def predictions(rows: Array, ids: Ragged, threads: int) -> Array:
    """For each word, the sum of its n-grams' rows over the root of their number."""
    return mean_rows(rows, ids, threads) * np.sqrt(ids.sizes, dtype=np.float32)[:, None]


def subword_tensors(subwords: Subwords, prefix: str) -> Tensors:
    """All but the rows, which are stored as the words' own are."""
    if isinstance(subwords, Buckets):
        return {f"{prefix}subword_lengths": np.array([subwords.shortest, subwords.longest], np.int64)}
    return {
        f"{prefix}subword_keys": subwords.keys,
        f"{prefix}subword_centre": subwords.centre,
        f"{prefix}subword_norm": np.array([subwords.length], np.float64),
    }


def read_subwords(form: Form, rows: Array, prefix: str) -> Subwords | None:
    if f"{prefix}subword_lengths" in form:
        return Buckets.of(rows, *form.array(f"{prefix}subword_lengths", np.int64, 2).tolist())
    return NGrams(
        rows,
        form.array(f"{prefix}subword_keys", np.uint64, len(rows)),
        form.array(f"{prefix}subword_centre", np.float32, rows.shape[1]),
        float(form.array(f"{prefix}subword_norm", np.float64, 1)[0]),
    )
