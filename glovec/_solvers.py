"""The settings of each epoch's step. docs/architecture.md gives the formulas."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from glovec import _core
from glovec._errors import check_choice, check_integer, check_number
from glovec._formats import MAX_DIM
from glovec._parameters import RowShape
from glovec._tiles import Survey

Step = dict[str, Any]  # fields of gv_step in csrc/kernel.h; those left out are 0

DEFAULT_RATES = {"fast": 0.11, "reference": 0.05}

# The fast solver. Its weights are scaled so that these suit any x_max and any size of counts.
CLIP = 0.3
REACH = 1.5
DAMPING = 0.0015
WEIGHT_DECAY = 0.005
BIAS_RATE = 2.0
RATE_DECAY_POWER = 0.75
# The heaviest cells are visited in every epoch: this share of them, or more in a small matrix.
FULL_SHARE = 0.04
SMALL_FULL_SHARE, SMALL_FULL_CELLS = 0.25, 1_000_000
MAX_FULL_COUNT = 0.4  # of x_max


@dataclass(frozen=True)
class Solver:
    name: str
    dim: int
    epochs: int
    x_max: float
    alpha: float
    learning_rate: float | None
    seed: int
    reference_clip: float = 100.0

    def __post_init__(self) -> None:
        check_choice("solver", self.name, DEFAULT_RATES)
        check_integer("dim", self.dim, 1, MAX_DIM)
        check_integer("epochs", self.epochs, 1)
        check_integer("seed", self.seed, 0, 2**64 - 1)
        if not 1e-30 < check_number("x_max", self.x_max) < 1e30:
            raise ValueError(f"x_max must be between 1e-30 and 1e30, not {self.x_max}")
        check_number("alpha", self.alpha, zero_allowed=True)
        default = DEFAULT_RATES[self.name]
        if (
            self.learning_rate is not None
            and check_number("learning_rate", self.learning_rate) > 100 * default
        ):
            raise ValueError(
                f"the learning rate {self.learning_rate:g} is too high to train with; the default "
                f"learning_rate of solver {self.name!r} is {default}"
            )

    @property
    def shape(self) -> RowShape:
        return RowShape(int(self.dim), self.name)

    @property
    def rate(self) -> float:
        return DEFAULT_RATES[self.name] if self.learning_rate is None else float(self.learning_rate)

    @property
    def initial_scale(self) -> float:
        return 1 / self.dim if self.name == "reference" else 0.5 / float(np.sqrt(self.dim))

    def _weight(self, counts: Any) -> Any:
        return np.minimum(1, counts / self.x_max) ** self.alpha

    def measuring_step(self) -> Step:
        shape = self.shape
        return {
            "solver": _core.MEASURE,
            "width": shape.width,
            "extras": shape.extras,
            "stride": shape.stride,
            "x_max": self.x_max,
            "alpha": self.alpha,
            "seed": self.seed,
        }

    def step(self, epoch: int, survey: Survey) -> Step:
        if self.name == "reference":
            return self.measuring_step() | {
                "solver": _core.REFERENCE,
                "rate": self.rate,
                "clip": self.reference_clip,
                "weight_scale": 1,
            }
        full_count = self._full_count(survey)
        remaining = (1 - (epoch + 0.5) / self.epochs) ** RATE_DECAY_POWER
        return self.measuring_step() | {
            "solver": _core.FAST,
            "epoch": epoch,
            "rate": self.rate * remaining,
            "bias_rate": BIAS_RATE * remaining,
            "full_count": full_count,
            "weight_scale": 1 / max(self._weight(full_count), 1e-30),
            "clip": CLIP,
            "damping": DAMPING,
            "decay": WEIGHT_DECAY,
            "reach": REACH,
        }

    def _full_count(self, survey: Survey) -> float:
        values, cells = survey.values()
        total = cells.sum()
        wanted = max(FULL_SHARE * total, min(SMALL_FULL_SHARE * total, SMALL_FULL_CELLS))
        lightest = values[::-1][np.searchsorted(np.cumsum(cells[::-1]), wanted)]
        return float(min(lightest, MAX_FULL_COUNT * self.x_max))

    def hopeless_loss(self, survey: Survey) -> float:
        """Far above the loss of a model of zeros."""
        values, cells = survey.values()
        return float(20 * np.average(self._weight(values) * (4 + np.log(values) ** 2), weights=cells))
