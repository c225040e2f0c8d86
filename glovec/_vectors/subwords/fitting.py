"""Fits a vector to each shared n-gram of finished word vectors. docs/subwords.md has the method.

Nothing here calls BLAS, whose sums depend on its threads, and no column depends on another until the
last step. So neither the threads nor the budget changes a bit of the result.
"""

import re
import tempfile
from typing import NamedTuple, Self

import numpy as np

from glovec import _core
from glovec._runtime.quantiles import quantile
from glovec._runtime.ragged import Ragged, bounds_of, slices_of
from glovec._runtime.resources import Resources
from glovec._runtime.storage import BLOCK_BYTES, MappedFile, Shelf, Stored, allocate, write_array
from glovec._runtime.threads import Background, each_slice, in_threads
from glovec._types import Array, PathLike
from glovec._vectors.contents import Contents, estimated_counts
from glovec._vectors.nearest import inverse_norms, unit
from glovec._vectors.products import cross_products
from glovec._vectors.ridge import RidgeProblem, visiting_order
from glovec._vectors.subwords import constants
from glovec._vectors.subwords.keys import keys_of, mean_rows, ngram_ids, ngram_spellings
from glovec._vectors.subwords.tables import NGrams, predictions

IDEOGRAPHS = re.compile("[_\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]+")  # _ joins a phrase
BUDGET_PER_THREAD = 1 << 26  # a slice's keys then take about a tenth of it
KEY_RANGES = 16
TRIAL_JOBS = 2  # the trial fit holds as much as this many jobs of the real one


class Blending(NamedTuple):
    """How far words move towards what their spelling predicts."""

    kept: Array  # the share of its own vector that each word keeps, if spelling is trusted in full
    trusts_weak_signs: bool  # whether a low correlation earns trust, provided that it is beyond chance

    @classmethod
    def by_count(cls, contents: Contents) -> Self:
        kept = constants.MOST_KEPT * _share(estimated_counts(contents), constants.HALF_KEPT_COUNT)
        return cls(kept, trusts_weak_signs=False)

    @classmethod
    def for_word_vectors(cls, contents: Contents) -> Self:
        """Also allows for words of ideographs, and for the noise in vectors from a small corpus."""
        kept = cls.by_count(contents).kept
        rows = [
            row
            for row, word in enumerate(contents.words)
            if not word.isascii() and IDEOGRAPHS.fullmatch(word)
        ]
        kept[rows] = _share(estimated_counts(contents)[rows], constants.IDEOGRAPHIC_HALF_KEPT_COUNT)
        return cls(kept, trusts_weak_signs=True)

    def trust(self, correlation: float, chance: float) -> float:
        """From 0 to 1. For product ids the `correlation` is within `chance` of 0."""
        # A few words get the benefit of the doubt.
        trust = (correlation + chance) / constants.FULL_TRUST_CORRELATION
        if self.trusts_weak_signs:
            trust = max(trust, (correlation - chance) / constants.FULL_TRUST_EXCESS)
        return min(max(trust, 0.0), 1.0)


def add_subwords(
    contents: Contents,
    resources: Resources,
    training_words: int = constants.MOST_TRAINING_WORDS,
    *,
    blending: Blending | None = None,
) -> Contents:
    """The n-grams are fitted to the first `training_words`. The default is `Blending.by_count`."""
    if contents.subwords is not None or not contents.words:
        return contents
    vectors = np.ascontiguousarray(contents.vectors)
    counts, threads = estimated_counts(contents), resources.threads
    keys, sharers, ids = _shared_ngrams(ngram_spellings(contents.words), training_words, resources)
    regression = _Regression(vectors, ids, sharers, counts[:training_words])
    rows, means, trial = regression.solve(resources)

    blending = blending or Blending.by_count(contents)
    borrowed = blending.trust(*trial) * (1 - blending.kept)
    borrowed[training_words:] /= 2  # a training word's prediction is half its own vector
    mean_weights = borrowed * constants.PREDICTION_GAIN * np.sqrt(ids.sizes, dtype=np.float32)
    scales, centre = regression.scales, regression.centre
    _core.blend(vectors, scales, centre, 1 - borrowed, mean_weights, threads, means)
    lengths = np.divide(1, scales, out=np.zeros_like(scales), where=scales > 0)
    return contents._replace(vectors=means, subwords=NGrams(rows, keys, centre, quantile(lengths, 0.5)))


def _share(amounts: Array, half: float) -> Array:
    """Rises from 0 towards 1, and is a half at `half`."""
    return (amounts / (amounts + half)).astype(np.float32)


def _shared_ngrams(
    words: list[str], training_words: int, resources: Resources
) -> tuple[Array, Array, Ragged]:
    """The sorted keys of shared n-grams, how many training words have each, and every word's places there."""
    threads = max(min(resources.threads, resources.memory // BUDGET_PER_THREAD), 1)
    keys, sharers = _shared_keys(words[:training_words], threads)
    parts = each_slice(lambda some: ngram_ids(keys, words[some]), words, threads)
    sizes = np.concatenate([part.sizes for part in parts])
    return keys, sharers, Ragged(np.concatenate([part.values for part in parts]), bounds_of(sizes))


def _shared_keys(words: list[str], threads: int) -> tuple[Array, Array]:
    """Keys are hashes, so equal ranges of their values are equal shares of the work."""
    limits = np.array([(number << 64) // KEY_RANGES for number in range(1, KEY_RANGES)], np.uint64)

    def keys_by_range(some: slice) -> list[Array]:
        keys = np.sort(keys_of(words[some]).values)
        return np.split(keys, np.searchsorted(keys, limits))

    by_slice = each_slice(keys_by_range, words, threads)

    def shared_in_range(number: int) -> tuple[Array, Array]:
        in_range = np.concatenate([by_range[number] for by_range in by_slice])
        keys, sharers = np.unique(in_range, return_counts=True)
        return keys[sharers > 1], sharers[sharers > 1]

    keys, sharers = zip(*in_threads(shared_in_range, KEY_RANGES, threads), strict=True)
    return np.concatenate(keys), np.concatenate(sharers)


class _Regression:
    """Predicts the unit vectors, less their centre, from n-grams. `counts` are the training words'."""

    def __init__(self, vectors: Array, ids: Ragged, sharers: Array, counts: Array) -> None:
        self._ids, self._targets = ids, vectors[: len(counts)]
        self.scales = inverse_norms(vectors)
        self.centre = (cross_products(self.scales[:, None], vectors, 1)[0] / len(vectors)).astype(np.float32)
        self._ridges = constants.RIDGE / _share(counts, constants.HALF_WEIGHT_COUNT)
        self._boosts = 1 + constants.AFFIX_BOOST * _share(sharers, constants.HALF_BOOST_WORDS)
        self._order = visiting_order(np.flatnonzero(self.scales[: len(counts)]), constants.PASSES)

    def _fit(self, columns: range, order: Array, threads: int) -> Array:
        trained, ngrams = len(self._targets), len(self._boosts)
        rows = allocate(ngrams * len(columns), np.float32).reshape(ngrams, len(columns))
        ids = Ragged(self._ids.values, self._ids.bounds[: trained + 1])
        problem = RidgeProblem(*ids, None, self._targets, self.scales[:trained], self.centre, self._ridges)
        problem.fit(rows, order, threads, columns.start)
        return rows

    def _trial(self) -> tuple[float, float]:
        """The correlation of held-out words with their predictions, and its standard error."""
        columns = range(min(_core.FIT_COLUMNS, len(self.centre)))
        early = self._order[: len(self._order) // 2]
        rows = self._fit(columns, early[early % constants.HELD_OUT_EVERY > 0], 1)
        held_out = slice(0, len(self._targets), constants.HELD_OUT_EVERY)
        found = predictions(rows, self._ids, 1)[held_out]
        wanted = self._targets[held_out, : columns.stop] * self.scales[held_out, None] - self.centre[columns]
        correlation = (unit(found.ravel()) * unit(wanted.ravel())).sum(dtype=np.float64)
        return float(correlation), max(int(np.count_nonzero(found)), 1) ** -0.5

    def _boosted_rows(self, columns: range, threads: int) -> Array:
        rows = self._fit(columns, self._order, threads)
        each_slice(
            lambda some: np.multiply(rows[some], self._boosts[some, None], out=rows[some]), rows, threads
        )
        return rows

    def solve(self, resources: Resources) -> tuple[Array, Array, tuple[float, float]]:
        """The n-grams' rows, the mean of those rows for each word, and the result of the trial."""
        words, dim = len(self.scales), len(self.centre)
        held = 2 * 4 * words * dim + self._ids.values.nbytes + self._order.nbytes
        room = resources.without(held).memory
        width, jobs = _plan(room, len(self._boosts), len(self._targets), dim)
        threads = min(jobs, resources.threads)
        if width < dim:
            trial = self._trial()
            return *self._solve_in_parts(width, threads, resources), trial

        with resources.bar("subwords", dim, "dim") as bar:
            # The trial fit cannot be shared among threads, so it runs beside the real one if there is room.
            beside = Background(self._trial) if threads > 1 and jobs >= threads + TRIAL_JOBS else None
            rows = self._boosted_rows(range(dim), threads)
            trial = self._trial() if beside is None else beside.result()
            bar.advance(dim)
        return rows, mean_rows(rows, self._ids, resources.threads), trial

    def _solve_in_parts(self, width: int, threads: int, resources: Resources) -> tuple[Array, Array]:
        """Fits `width` columns at a time, and keeps the n-grams' rows on disk."""
        ngrams, dim = len(self._boosts), len(self.centre)
        means = np.empty((len(self.scales), dim), np.float32)
        shelf, parts = Shelf(0, resources.temp_dir), []
        with resources.bar("subwords", dim, "dim") as bar:
            for start in range(0, dim, width):
                rows = self._boosted_rows(range(dim)[start : start + width], threads)
                for some in slices_of(means):
                    ids = Ragged(self._ids.values, self._ids.bounds[some.start : some.stop + 1])
                    means[some, start : start + width] = mean_rows(rows, ids, resources.threads)
                parts.append(shelf.put(rows.reshape(-1)))
                bar.advance(rows.shape[1])
                del rows
        return _joined_on_disk(parts, ngrams, resources.temp_dir).reshape(ngrams, dim), means


def _plan(room: int, ngrams: int, trained: int, dim: int) -> tuple[int, int]:
    """How many columns to fit at once, and for how many threads' jobs there is room."""
    column_bytes = 4 * ngrams
    job_bytes = _core.FIT_COLUMNS * (column_bytes + 4 * trained)
    if not ngrams or dim * column_bytes + job_bytes <= room:
        return dim, max((room - dim * column_bytes) // job_bytes, 1)
    jobs = max(room // (job_bytes + _core.FIT_COLUMNS * column_bytes), 1)
    return jobs * _core.FIT_COLUMNS, jobs


def _joined_on_disk(parts: list[Stored], ngrams: int, temp_dir: PathLike | None) -> Array:
    """Puts the parts' columns side by side in a mapped file."""
    mapped = MappedFile(tempfile.TemporaryFile(dir=temp_dir))  # noqa: SIM115
    widths = [len(part) // ngrams for part in parts]
    step = BLOCK_BYTES // (4 * sum(widths)) + 1  # a slice of wide vectors would take tens of megabytes
    for start in range(0, ngrams, step):
        pieces = [
            part.part(start * width, min(start + step, ngrams) * width).read().reshape(-1, width)
            for part, width in zip(parts, widths, strict=True)
        ]
        write_array(mapped.file, np.hstack(pieces))
        del pieces  # mapped pages count as memory until the last array from them is gone
    mapped.file.flush()
    return mapped.read(0, mapped.file.tell()).view(np.float32)
