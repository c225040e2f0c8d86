"""Fits a row to each word and pair, so that a text's weighted sum of rows points the teacher's way."""

from typing import NamedTuple

import numpy as np

from glovec import _core
from glovec._distill import constants
from glovec._distill.features import Features
from glovec._runtime.machine import kernel_name
from glovec._runtime.resources import Resources
from glovec._sentences.pairs import WordPairs
from glovec._types import Array
from glovec._vectors.contents import Contents
from glovec._vectors.nearest import cosines, unit
from glovec._vectors.products import cross_products, product
from glovec._vectors.ridge import RidgeProblem, visiting_order
from glovec._vectors.subwords.fitting import add_subwords


class Student(NamedTuple):
    contents: Contents
    pairs: WordPairs | None
    agreement: float
    chance: float  # the agreement of one row for all texts, which is high for some teachers


def fit_student(prior: Contents, features: Features, targets: Array, resources: Resources) -> Student:
    """`prior` has glovec's own vector for each word, and `targets` are of length 1 or 0."""
    words, threads = len(prior.words), resources.threads
    usable = np.flatnonzero(targets.any(axis=1) & (features.scales > 0))
    if len(usable) < 2:
        raise ValueError("the teacher's rows are all zeros, or all but one")
    held_count = int(np.clip(len(usable) * constants.HELD_OUT_SHARE, 1, constants.MOST_HELD_OUT))
    held_out, taught = usable[:held_count], usable[held_count:]
    ones, origin = np.ones(len(targets), np.float32), np.zeros(targets.shape[1], np.float32)
    problem = RidgeProblem(*features.distinct, features.values, targets, ones, origin, constants.RIDGE * ones)

    table = _mapped_prior(prior.vectors, features, targets, taught, threads)
    problem.fit(table, visiting_order(taught, constants.FIRST_PASSES), threads)
    agreement = cosines(_sums(table, features, threads)[held_out], targets[held_out]).mean(dtype=np.float64)
    chance = cosines(targets[taught].mean(axis=0), targets[held_out]).mean(dtype=np.float64)

    # Rare words borrow from those that are spelt alike. The last fit starts there, and uses every text.
    beside = resources.without(table[words:].nbytes + targets.nbytes)
    contents = add_subwords(prior._replace(vectors=table[:words]), beside, constants.NGRAM_TRAINING_WORDS)
    table[:words] = contents.vectors
    contents = contents._replace(vectors=table[:words])
    problem.fit(table, visiting_order(usable, constants.LAST_PASSES), threads)
    table[words:] *= features.weights[words:, None]
    pairs = WordPairs(features.pair_words, table[words:]) if len(features.pair_words) else None
    return Student(contents, pairs, float(agreement), float(chance))


def shortened(rows: Array, dim: int, threads: int) -> Array:
    """The rows along their `dim` main directions. They are not centred, which would change their cosines."""
    _, directions = np.linalg.eigh(cross_products(rows, rows, threads))
    return unit(product(rows, directions[:, ::-1][:, :dim], threads))


def _mapped_prior(vectors: Array, features: Features, targets: Array, taught: Array, threads: int) -> Array:
    """The table's start: the linear map of the words' vectors that best predicts the taught texts."""
    words, dim = vectors.shape
    inputs = np.zeros((len(features.weights), dim + 1), np.float32)
    inputs[:words, :dim] = vectors
    inputs /= np.sqrt(np.einsum("ij,ij->i", inputs, inputs)).sum(dtype=np.float64) / words or 1
    inputs[:words, dim] = constants.PRIOR_BIAS
    sums = _sums(inputs, features, threads)[taught]
    gram = cross_products(sums, sums, threads) + constants.PRIOR_RIDGE * np.eye(dim + 1)
    return product(inputs, np.linalg.solve(gram, cross_products(sums, targets[taught], threads)), threads)


def _sums(table: Array, features: Features, threads: int) -> Array:
    """What the table predicts for each text."""
    sums = np.empty((len(features.scales), table.shape[1]), np.float32)
    weights = features.weights.astype(np.float32)
    _core.average(kernel_name(), table, weights, *features.occurrences, threads, sums)
    sums *= (features.occurrences.sizes * features.scales)[:, None]
    return sums
