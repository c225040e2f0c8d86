"""Joins the word and context vectors of the contrastive objective into one vector for each word.

Along most directions a word's w and c agree. Along a few they are opposite: those of word classes,
such as articles, that avoid their own kind. A plain w + c would cancel them, so c is reflected first.
"""

import functools
from typing import NamedTuple

import numpy as np

from glovec._runtime.ragged import slices_of
from glovec._runtime.storage import allocate
from glovec._runtime.threads import each_slice
from glovec._train.parameters import ROWS_AT_ONCE, Parameters
from glovec._train.tuning import Contrastive
from glovec._types import Array
from glovec._vectors.products import cross_products, product

WORDS_STUDIED = 1 << 15  # the directions are found from the first words, which are the best trained
WORDS_IN_CACHE = 512
MAX_DIM = 2048  # past it, the directions would take longer to find than the vectors


class Joining(NamedTuple):
    """A model keeps these settings, so that its vectors stay as they were."""

    # Whether frequent words weigh more in finding the directions, and the weighted mean is taken off.
    by_count: bool = True
    whitening: float = Contrastive.WHITENING


def joined_vectors(parameters: Parameters, counts: Array | None, joining: Joining, threads: int) -> Array:
    words, dim = parameters.layout.words, parameters.shape.dim
    if dim > MAX_DIM:
        return parameters.summed_vectors(threads)

    weights = np.ones(min(words, WORDS_STUDIED))
    if joining.by_count and counts is not None:
        weights = np.sqrt(np.maximum(counts[:WORDS_STUDIED], 1))
    total, gram = _weighted_sums(parameters, weights, threads)
    is_centred = joining.by_count and words > dim  # the mean of only a few words is their own meaning
    mean = total / weights.sum() if is_centred else np.zeros(2 * dim)
    to_vector = _joining_map(gram - np.outer(total, mean), joining.whitening).astype(np.float32)
    centre = product(mean[None], to_vector, 1)

    vectors = allocate(words * dim, np.float32).reshape(words, dim)

    def join(some: slice) -> None:
        product(parameters.side_by_side(some), to_vector, 1, out=vectors[some])
        vectors[some] -= centre

    each_slice(join, vectors, threads, WORDS_IN_CACHE)
    return vectors


def _weighted_sums(parameters: Parameters, weights: Array, threads: int) -> tuple[Array, Array]:
    """Over the first words, the sum of w and c side by side, and that of its outer products."""
    width = 2 * parameters.shape.dim
    roots = np.sqrt(weights).astype(np.float32)[:, None]
    batch = np.empty((min(len(weights), ROWS_AT_ONCE), width), np.float32)

    def scale(first: int, some: slice) -> None:
        words = slice(first + some.start, first + some.stop)
        np.multiply(parameters.side_by_side(words), roots[words], out=batch[some])

    total, gram = np.zeros(width), np.zeros((width, width))
    for words in slices_of(weights, ROWS_AT_ONCE):
        scaled = batch[: words.stop - words.start]
        each_slice(functools.partial(scale, words.start), scaled, threads, WORDS_IN_CACHE)
        total += cross_products(roots[words], scaled, threads)[0]
        gram += cross_products(scaled, scaled, threads)
    return total, gram


def _joining_map(gram: Array, whitening: float) -> Array:
    """The matrix that takes a word's w and c, side by side, to its vector."""
    dim = len(gram) // 2
    agreements, directions = np.linalg.eigh(gram[:dim, dim:] + gram[dim:, :dim])
    reflection = directions * np.where(agreements < 0, -1, 1) @ directions.T
    summing = np.vstack((np.eye(dim), reflection))

    variances, directions = np.linalg.eigh(summing.T @ gram @ summing)
    relative_variances = np.maximum(variances / max(variances.mean(), 1e-30), Contrastive.VARIANCE_FLOOR)
    return summing @ (directions * relative_variances ** (-whitening / 2) @ directions.T)
