"""How an objective is minimised: each epoch's steps. docs/architecture.md gives the formulas."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from glovec import _core
from glovec._errors import check_choice, check_integer, check_number, warn
from glovec._matrix.matrix import Matrix
from glovec._train.joining import joined_vectors
from glovec._train.objectives import ContrastiveObjective, GloVeObjective, Objective, Step
from glovec._train.parameters import Parameters, RowShape
from glovec._types import Array
from glovec._vectors.formats import MAX_DIM


class Solver(ABC):
    """Is made from GloVe's settings, which it checks. It has steps once it is given a matrix."""

    description: ClassVar[str]
    default_rate: ClassVar[float]
    highest_sound_rate: ClassVar[float] = np.inf  # above it, vectors are poor though nothing diverges
    squares_by_component: ClassVar[bool] = False  # or else one accumulator for each row
    objective: Objective

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.shape = RowShape(check_integer("dim", settings["dim"], 1, MAX_DIM), self.squares_by_component)
        self.epochs = check_integer("epochs", settings["epochs"], 1)
        self.seed = check_integer("seed", settings["seed"], 0, 2**64 - 1)
        self._x_max = check_number("x_max", settings["x_max"])
        if not 1e-30 < self._x_max < 1e30:
            raise ValueError(f"x_max must be between 1e-30 and 1e30, not {self._x_max}")
        self._alpha = check_number("alpha", settings["alpha"], zero_allowed=True)
        asked = settings["learning_rate"]
        self.rate = self.default_rate if asked is None else check_number("learning_rate", asked)
        if self.rate > 100 * self.default_rate:
            raise ValueError(f"the learning rate {self.rate:g} is too high to train with; {self._remedy()}")

    @property
    @abstractmethod
    def initial_scale(self) -> float:
        """The width of the range from which a new model's numbers are drawn."""

    @abstractmethod
    def take_up(self, matrix: Matrix, threads: int) -> None:
        """Sets `objective`."""

    @abstractmethod
    def steps(self, epoch: int) -> list[Step]:
        """One for each of the epoch's passes over the tiles."""

    @abstractmethod
    def row_rates(self, squares: Array, step: Step) -> Array:
        """How far a unit of the objective's gradient moves rows that have these accumulators."""

    def word_vectors(self, parameters: Parameters, threads: int) -> Array:
        """One finished vector for each word."""
        return parameters.summed_vectors(threads)

    def measuring_steps(self) -> list[Step]:
        """They take the loss, and change nothing."""
        return [self._step(_core.MEASURE, pass_number=number) for number in range(self.objective.passes)]

    def _step(self, method: int, **fields: Any) -> Step:
        row = {"width": self.shape.width, "extras": self.shape.extras, "stride": self.shape.stride}
        return self.objective.terms | row | {"method": method, "seed": self.seed} | fields

    def warn_if_unsuited(self) -> None:
        self.objective.warn_if_unsuited()
        if self.rate > self.highest_sound_rate:
            warn(f"the learning rate {self.rate:g} is so high that the fit will be poor; {self._remedy()}")

    def diverged(self, sign: str) -> ValueError:
        return ValueError(
            f"training diverged: {sign}; the learning rate {self.rate:g} is too high, so {self._remedy()}"
        )

    def _remedy(self) -> str:
        return f"lower learning_rate (the default for {self.description} is {self.default_rate})"


class ReferenceSolver(Solver):
    """Stanford's AdaGrad step, on every cell."""

    description, default_rate, squares_by_component = "solver 'reference'", 0.05, True

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self._clip = settings.get("grad_clip", 100.0)  # only Stanford's command sets it

    @property
    def initial_scale(self) -> float:
        return 1 / self.shape.dim

    def take_up(self, matrix: Matrix, threads: int) -> None:
        self.objective = GloVeObjective(matrix, threads, self._x_max, self._alpha)

    def steps(self, epoch: int) -> list[Step]:
        return [self._step(_core.REFERENCE, rate=self.rate, clip=self._clip)]

    def row_rates(self, squares: Array, step: Step) -> Array:
        return step["rate"] / np.sqrt(squares)


class BatchSolver(Solver):
    """Steps on batches of sampled cells, with one accumulator for each row and rates that fall to 0."""

    RATE_DECAY_POWER = 0.75
    bias_rate: ClassVar[float]
    _fields: Step

    @property
    def initial_scale(self) -> float:
        return 0.5 / float(np.sqrt(self.shape.dim))

    def steps(self, epoch: int) -> list[Step]:
        passes, steps = self.objective.passes, []
        for number in range(epoch * passes, (epoch + 1) * passes):
            left = (1 - (number + 0.5) / (self.epochs * passes)) ** self.RATE_DECAY_POWER
            rates = {"rate": self.rate * left, "bias_rate": self.bias_rate * left}
            steps.append(self._step(_core.FAST, pass_number=number, **rates, **self._fields))
        return steps

    def row_rates(self, squares: Array, step: Step) -> Array:
        return step["rate"] / np.sqrt(1 + step["damping"] * squares)


class FastSolver(BatchSolver):
    """Scales GloVe's weights, so that one set of constants suits any x_max and any size of counts."""

    description, default_rate, highest_sound_rate, bias_rate = "solver 'fast'", 0.11, 1.1, 1.5
    # The heaviest cells are visited in every epoch: the most that any of these (share, limit) allows.
    # A smaller matrix needs a greater share of them.
    FULL_CELLS = (0.25, 1_000_000), (0.04, 2_500_000), (0.03, np.inf)
    MAX_FULL_COUNT = 0.5  # of x_max

    def take_up(self, matrix: Matrix, threads: int) -> None:
        self.objective = objective = GloVeObjective(matrix, threads, self._x_max, self._alpha)
        values, cells = objective.survey.values()
        wanted = max(min(share * cells.sum(), limit) for share, limit in self.FULL_CELLS)
        lightest = values[::-1][np.searchsorted(np.cumsum(cells[::-1]), wanted)]
        full_count = float(min(lightest, self.MAX_FULL_COUNT * self._x_max))
        self._fields = {
            "full_count": full_count,
            "weight_scale": 1 / max(objective.weight(full_count), 1e-30),
            "clip": 0.2,
            "reach": 3.0,
            "bias_reach": 1.0,
            "damping": 0.0015,
            "decay": 0.005,
        }

    def row_rates(self, squares: Array, step: Step) -> Array:
        return step["weight_scale"] * super().row_rates(squares, step)


class ContrastiveSolver(BatchSolver):
    description, default_rate, highest_sound_rate, bias_rate = "the contrastive objective", 0.12, 0.45, 0.1

    def take_up(self, matrix: Matrix, threads: int) -> None:
        self.objective = objective = ContrastiveObjective(matrix, threads)
        # Chance pairs would be learnt from a matrix that is seen often, or that has few cells for a word.
        often = objective.visits / objective.VISITS_TO_LARGE
        few = (100 * len(matrix.vocabulary) / matrix.tiles.nnz) ** 2
        decay = 0.005 * max(min(often, 3), min(few, 24))
        self._fields = {"clip": 0.3, "damping": 0.0015, "decay": decay}

    def word_vectors(self, parameters: Parameters, threads: int) -> Array:
        return joined_vectors(parameters, threads)


SOLVERS: dict[str, type[Solver]] = {"fast": FastSolver, "reference": ReferenceSolver}
# Each objective's solver, for each value of solver=.
OBJECTIVES: dict[str, dict[str, type[Solver]]] = {
    "glove": SOLVERS,
    "contrastive": dict.fromkeys(SOLVERS, ContrastiveSolver),
}


def solver_of(settings: Mapping[str, Any]) -> Solver:
    solvers = OBJECTIVES[check_choice("objective", settings.get("objective", "glove"), OBJECTIVES)]
    return solvers[check_choice("solver", settings["solver"], solvers)](settings)
