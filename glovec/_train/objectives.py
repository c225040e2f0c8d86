"""What training minimises. An objective owns its targets, weights, loss and sign of divergence."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from glovec import _core
from glovec._errors import check_number
from glovec._matrix.tiles import Survey

Step = dict[str, Any]  # fields of gv_step in csrc/kernel.h; those left out are 0


class Objective(ABC):
    @abstractmethod
    def terms(self, survey: Survey) -> Step:
        """The fields from which the core works out each cell's target and weight."""

    @abstractmethod
    def mean_loss(self, total: float, survey: Survey) -> float:
        """The loss that users see, from the sum of an epoch's tiles."""

    @abstractmethod
    def hopeless_loss(self, survey: Survey) -> float:
        """A loss above this means that training has diverged."""


class GloVeObjective(Objective):
    """Weighted squares of w.c + b + b' - log x."""

    def __init__(self, x_max: float, alpha: float) -> None:
        if not 1e-30 < check_number("x_max", x_max) < 1e30:
            raise ValueError(f"x_max must be between 1e-30 and 1e30, not {x_max}")
        self.x_max, self.alpha = x_max, check_number("alpha", alpha, zero_allowed=True)

    def weight(self, counts: Any) -> Any:
        return np.minimum(1, counts / self.x_max) ** self.alpha

    def terms(self, survey: Survey) -> Step:
        return {"method": _core.MEASURE, "x_max": self.x_max, "alpha": self.alpha}

    def mean_loss(self, total: float, survey: Survey) -> float:
        return total / survey.cells

    def hopeless_loss(self, survey: Survey) -> float:
        """Far above the loss of a model of zeros."""
        values, cells = survey.values()
        return float(20 * np.average(self.weight(values) * (4 + np.log(values) ** 2), weights=cells))
