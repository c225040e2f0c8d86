"""How an objective is minimised: each epoch's step. docs/architecture.md gives the formulas."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from glovec import _core
from glovec._errors import check_choice, check_integer, check_number
from glovec._matrix.tiles import Survey
from glovec._train.objectives import GloVeObjective, Objective, Step
from glovec._train.parameters import RowShape
from glovec._types import Array
from glovec._vectors.formats import MAX_DIM


class Solver(ABC):
    """Is made from GloVe's settings, and checks those that it uses."""

    name: ClassVar[str]
    default_rate: ClassVar[float]
    squares_by_component: ClassVar[bool] = False  # or else one accumulator for each row
    objective: Objective

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.shape = RowShape(check_integer("dim", settings["dim"], 1, MAX_DIM), self.squares_by_component)
        self.epochs = check_integer("epochs", settings["epochs"], 1)
        self.seed = check_integer("seed", settings["seed"], 0, 2**64 - 1)
        asked = settings["learning_rate"]
        self.rate = self.default_rate if asked is None else check_number("learning_rate", asked)
        if self.rate > 100 * self.default_rate:
            raise ValueError(
                f"the learning rate {self.rate:g} is too high to train with; the default "
                f"learning_rate of solver {self.name!r} is {self.default_rate}"
            )

    @property
    @abstractmethod
    def initial_scale(self) -> float:
        """The width of the range from which a new model's numbers are drawn."""

    @abstractmethod
    def step(self, epoch: int, survey: Survey) -> Step: ...

    @abstractmethod
    def row_rates(self, squares: Array, step: Step) -> Array:
        """How far a unit of the objective's gradient moves rows that have these accumulators."""

    def measuring_step(self, survey: Survey) -> Step:
        """Takes the loss, and changes nothing."""
        shape = self.shape
        row = {"width": shape.width, "extras": shape.extras, "stride": shape.stride}
        return self.objective.terms(survey) | row | {"seed": self.seed}

    def diverged(self, sign: str) -> ValueError:
        return ValueError(
            f"training diverged: {sign}; the learning rate {self.rate:g} is too high, so lower "
            f"learning_rate (the default for solver {self.name!r} is {self.default_rate})"
        )


class ReferenceSolver(Solver):
    """Stanford's AdaGrad step, on every cell."""

    name, default_rate, squares_by_component = "reference", 0.05, True

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.objective = GloVeObjective(settings["x_max"], settings["alpha"])
        self._clip = settings.get("grad_clip", 100.0)  # only Stanford's command sets it

    @property
    def initial_scale(self) -> float:
        return 1 / self.shape.dim

    def step(self, epoch: int, survey: Survey) -> Step:
        return self.measuring_step(survey) | {
            "method": _core.REFERENCE,
            "rate": self.rate,
            "clip": self._clip,
        }

    def row_rates(self, squares: Array, step: Step) -> Array:
        return step["rate"] / np.sqrt(squares)


class FastSolver(Solver):
    """Samples the light cells. Its weights are scaled so that its constants suit any x_max and counts."""

    name, default_rate = "fast", 0.11
    objective: GloVeObjective

    CONSTANTS: ClassVar[Step] = {"clip": 0.3, "reach": 1.5, "damping": 0.0015, "decay": 0.005}
    BIAS_RATE = 2.0
    RATE_DECAY_POWER = 0.75
    # The heaviest cells are visited in every epoch: this share of them, or more in a small matrix.
    FULL_SHARE = 0.04
    SMALL_FULL_SHARE, SMALL_FULL_CELLS = 0.25, 1_000_000
    MAX_FULL_COUNT = 0.4  # of x_max

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.objective = GloVeObjective(settings["x_max"], settings["alpha"])

    @property
    def initial_scale(self) -> float:
        return 0.5 / float(np.sqrt(self.shape.dim))

    def step(self, epoch: int, survey: Survey) -> Step:
        full_count = self._full_count(survey)
        remaining = (1 - (epoch + 0.5) / self.epochs) ** self.RATE_DECAY_POWER
        changing = {
            "method": _core.FAST,
            "epoch": epoch,
            "rate": self.rate * remaining,
            "bias_rate": self.BIAS_RATE * remaining,
            "full_count": full_count,
            "weight_scale": 1 / max(self.objective.weight(full_count), 1e-30),
        }
        return self.measuring_step(survey) | self.CONSTANTS | changing

    def row_rates(self, squares: Array, step: Step) -> Array:
        return step["rate"] * step["weight_scale"] / np.sqrt(1 + step["damping"] * squares)

    def _full_count(self, survey: Survey) -> float:
        values, cells = survey.values()
        total = cells.sum()
        wanted = max(self.FULL_SHARE * total, min(self.SMALL_FULL_SHARE * total, self.SMALL_FULL_CELLS))
        lightest = values[::-1][np.searchsorted(np.cumsum(cells[::-1]), wanted)]
        return float(min(lightest, self.MAX_FULL_COUNT * self.objective.x_max))


SOLVERS: dict[str, type[Solver]] = {solver.name: solver for solver in (FastSolver, ReferenceSolver)}


def solver_of(settings: Mapping[str, Any]) -> Solver:
    return SOLVERS[check_choice("solver", settings["solver"], SOLVERS)](settings)
