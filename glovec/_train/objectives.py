"""What training minimises. An objective owns its targets, weights, loss and sign of divergence.

docs/architecture.md gives the formulas.
"""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from glovec import _core
from glovec._errors import warn
from glovec._matrix.matrix import Matrix
from glovec._matrix.tiles import Layout, Survey
from glovec._types import Array

Step = dict[str, Any]  # fields of gv_step in csrc/kernel.h, and "scales"; those left out are 0


class Objective(ABC):
    """An objective on one matrix."""

    terms: Step  # the fields from which the core works out each cell's target and weight
    normaliser: float  # divides the sum over one pass of the tiles, to give the loss that users see
    hopeless_loss: float  # training whose loss is above this has diverged
    passes = 1  # over the tiles, in an epoch

    @abstractmethod
    def warn_if_unsuited(self) -> None: ...


class GloVeObjective(Objective):
    """Weighted squares of w.c + b + b' - log x, over the pairs that were seen."""

    FEWEST_WORDS_TO_JUDGE = 10

    def __init__(self, matrix: Matrix, threads: int, x_max: float, alpha: float) -> None:
        self._matrix, self.survey = matrix, matrix.survey(threads)
        self.x_max, self.alpha = x_max, alpha
        self.terms = {"objective": _core.GLOVE, "x_max": x_max, "alpha": alpha}
        self.normaliser = self.survey.cells
        values, cells = self.survey.values()
        # Far above the loss of a model of zeros.
        self.hopeless_loss = 20 * np.average(self.weight(values) * (4 + np.log(values) ** 2), weights=cells)

    def weight(self, counts: Any) -> Any:
        return np.minimum(1, counts / self.x_max) ** self.alpha

    def warn_if_unsuited(self) -> None:
        words, cells = len(self._matrix.vocabulary), self.survey.cells
        is_flat = self.survey.histogram.max() >= 0.98 * cells and cells < 0.9 * words * (words - 1)
        if is_flat and self._matrix.window is None and words >= self.FEWEST_WORDS_TO_JUDGE:
            warn(
                "nearly all cells above 0 are equal, and GloVe learns only from their sizes, so its vectors "
                "will be noise; objective='contrastive' (--objective contrastive) learns from which are 0"
            )


class ContrastiveObjective(Objective):
    """A logistic loss that tells the pairs that were seen from other pairs of the same words."""

    FREQUENT_SHARE = 3e-5  # of the matrix's sum; the cells of a word with more are scaled down
    NEGATIVES = 12  # their weight in all, beside one seen pair
    OFFSET = -2
    MAX_WEIGHT = 10
    # An epoch makes VISITS_TO_LARGE visits for each cell of a LARGE matrix, and more in a smaller one.
    LARGE, VISITS_TO_LARGE, MOST_VISITS = 60_000_000, 0.1, 2.0
    MOST_IN_A_PASS = 0.5  # past this share of the cells, their weights would no longer follow their counts

    def __init__(self, matrix: Matrix, threads: int) -> None:
        tiles, cells = matrix.tiles, matrix.survey(threads).cells
        sums = np.concatenate(tiles.map_strips(_sum_contexts, threads))
        frequent = self.FREQUENT_SHARE * sums.sum()
        scales = np.sqrt(frequent / np.maximum(sums, frequent)).astype(np.float32)
        histogram = np.sum(tiles.map_strips(_bin_scaled, threads, scales), axis=0)
        values, counts = Survey(np.empty(0), histogram).values()

        visits = min(self.VISITS_TO_LARGE * math.sqrt(max(self.LARGE / cells, 1)), self.MOST_VISITS)
        self.passes = math.ceil(visits / self.MOST_IN_A_PASS)
        scale = _scale_for_share(values, counts, visits / self.passes)
        self.terms = {
            "objective": _core.CONTRASTIVE,
            "scales": scales,
            "weight_scale": scale,
            "max_weight": self.MAX_WEIGHT,
            "negative": self.NEGATIVES / (_core.BATCH - 1),
            "offset": self.OFFSET,
        }
        self.normaliser = float((np.minimum(scale * values, self.MAX_WEIGHT) * counts).sum())
        self.hopeless_loss = 20.0 * self.NEGATIVES

    def warn_if_unsuited(self) -> None:
        pass


def _sum_contexts(layout: Layout, strips: list[Any], threads: int) -> Array:
    return _core.sum_contexts(layout, strips, threads)


def _bin_scaled(layout: Layout, strips: list[Any], threads: int, scales: Array) -> Array:
    return _core.bin_scaled(layout, strips, threads, scales).sum(axis=0)


def _scale_for_share(values: Array, counts: Array, share: float) -> float:
    """The k for which min(1, k * value) has a mean of `share` over the cells. `values` are rising."""
    wanted = share * counts.sum()
    below, capped = np.cumsum(values * counts), counts.sum() - np.cumsum(counts)
    # Each guess takes the bins after its own for capped. A wrong guess can only give too small a k.
    return min(float(((wanted - capped) / below).max()), 1e38)
