"""P-values as shuffling the documents would give them, with no shuffles run, and q-values.

The mean, variance and skewness of a word's distance over all shuffles follow from three sums of products
(Mantel's statistic). The shifted lognormal distribution with those moments then gives the p-value. A scaled
chi-square has too light a tail where a word's contexts vary mostly along one direction.
"""

import math

import numpy as np

from glovec._types import Array

LEAST_VARIANCE = 1e-12  # of the products; with less, all the word's documents are alike
LEAST_SKEWNESS = 0.01  # the distribution is then as good as normal, and its formula still holds

_erfc, _log_gamma = np.vectorize(math.erfc, [float]), np.vectorize(math.lgamma, [float])


def p_values(distances: Array, first: Array, second: Array, evidence: Array) -> Array:
    """For each word, the chance of a distance this large between groups of `first` and `second` of its rows.

    It is nan where there are too few rows to test.
    """
    result = np.full(len(distances), np.nan)
    smaller, n = np.minimum(first, second).astype(float), (first + second).astype(float)
    known = (smaller >= 2) & (n >= 8)
    distances, smaller, n, evidence = distances[known], smaller[known], n[known], evidence[known]
    # The chances that two, three, and up to six given rows all fall in the smaller group.
    _, p2, p3, p4, p5, p6 = np.cumprod([(smaller - i) / (n - i) for i in range(6)], axis=0)
    # The moments of the sum of the products within that group, which is a multiple of the distance.
    pairs = n * (n - 3)
    variance = pairs * np.maximum(evidence["squares"], LEAST_VARIANCE) * (2 * p2 - 4 * p3 + 2 * p4)
    third = pairs * evidence["cubes"] * (4 * p2 - 24 * p3 + 52 * p4 - 48 * p5 + 16 * p6)
    third += pairs * (n - 6) * evidence["triangles"] * (8 * p3 - 24 * p4 + 24 * p5 - 8 * p6)
    larger = n - smaller
    sums = distances * smaller * (smaller - 1) * larger * (larger - 1) / ((n - 1) * (n - 2))
    tails = lognormal_tail(sums / np.sqrt(variance), np.maximum(third / variance**1.5, LEAST_SKEWNESS))
    # No test can give less than the chance of one deal of the rows, or of two where it has a mirror image.
    one_deal = np.exp(_log_gamma(smaller + 1) + _log_gamma(larger + 1) - _log_gamma(n + 1))
    tails = np.maximum(tails, one_deal * np.where(smaller == larger, 2, 1))
    result[known] = np.where(evidence["squares"] > LEAST_VARIANCE, tails, 1)
    return result


def lognormal_tail(scores: Array, skewness: Array) -> Array:
    """The chance of lying more than `scores` standard deviations above the mean."""
    spread = 2 * np.sinh(np.arcsinh(skewness / 2) / 3)  # over the mean; it solves s^3 + 3 s = skewness
    log_variance = np.log1p(spread**2)
    logs = np.log(np.maximum(1 + scores * spread, 1e-300))
    return _erfc((logs + log_variance / 2) / np.sqrt(2 * log_variance)) / 2


def q_values(p: Array) -> Array:
    """Benjamini and Hochberg's: the least false discovery rate at which each word is a finding."""
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q
