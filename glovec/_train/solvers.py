"""How an objective is minimised: each epoch's steps. docs/architecture.md gives the formulas."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from glovec import _core
from glovec._errors import check_choice, check_integer, check_number
from glovec._matrix.matrix import Matrix
from glovec._train.joining import Joining, joined_vectors
from glovec._train.objectives import ContrastiveObjective, GloVeObjective, Objective
from glovec._train.parameters import Parameters, RowShape
from glovec._train.step import Step
from glovec._train.tuning import Batched, Contrastive, Fast
from glovec._types import Array
from glovec._vectors.formats import MAX_DIM


class Solver(ABC):
    """Checks GloVe's settings, and after `prepare` gives the steps of each epoch."""

    description: ClassVar[str]
    default_rate: ClassVar[float]
    highest_sound_rate: ClassVar[float] = np.inf  # above it, vectors are poor though nothing diverges
    squares_by_component: ClassVar[bool] = False  # or else one accumulator for each row
    hold_scale: ClassVar[float] = 1.0  # multiplies `hold` in fine-tuning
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
    def prepare(self, matrix: Matrix, threads: int) -> None:
        """Sets `objective`."""

    @abstractmethod
    def steps(self, epoch: int) -> list[Step]:
        """One for each of the epoch's passes over the tiles."""

    @abstractmethod
    def row_rates(self, squares: Array, step: Step) -> Array:
        """How far a unit of the objective's gradient moves rows that have these accumulators."""

    def word_vectors(
        self, parameters: Parameters, counts: Array | None, joining: Joining, threads: int
    ) -> Array:
        """One finished vector for each word."""
        return parameters.summed_vectors(threads)

    def measuring_steps(self) -> list[Step]:
        """They take the loss, and change nothing."""
        step = replace(self.objective.measuring, seed=self.seed)
        return [replace(step, pass_number=number) for number in range(self.objective.passes)]

    def check_rate_is_sound(self) -> None:
        if self.rate > self.highest_sound_rate:
            raise ValueError(
                f"the learning rate {self.rate:g} is over {self.highest_sound_rate:g}, past which the fit is "
                f"poor; {self._remedy()}"
            )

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

    def prepare(self, matrix: Matrix, threads: int) -> None:
        self.objective = GloVeObjective(matrix, threads, self._x_max, self._alpha)

    def steps(self, epoch: int) -> list[Step]:
        return [replace(self.objective.measuring, method=_core.REFERENCE, rate=self.rate, clip=self._clip)]

    def row_rates(self, squares: Array, step: Step) -> Array:
        return step.rate / np.sqrt(squares)


class BatchSolver(Solver):
    """Steps on batches of sampled cells, with one accumulator for each row and rates that fall to 0."""

    _first: Step  # with the rates that the run starts from

    @property
    def initial_scale(self) -> float:
        return Batched.INITIAL_SCALE / float(np.sqrt(self.shape.dim))

    def steps(self, epoch: int) -> list[Step]:
        passes, steps = self.objective.passes, []
        for number in range(epoch * passes, (epoch + 1) * passes):
            left = (1 - (number + 0.5) / (self.epochs * passes)) ** Batched.RATE_DECAY_POWER
            rate, bias_rate = self._first.rate * left, self._first.bias_rate * left
            steps.append(replace(self._first, pass_number=number, rate=rate, bias_rate=bias_rate))
        return steps

    def _batched(self) -> Step:
        step = self.objective.measuring
        return replace(step, method=_core.FAST, seed=self.seed, rate=self.rate, damping=Batched.DAMPING)

    def row_rates(self, squares: Array, step: Step) -> Array:
        return step.rate / np.sqrt(1 + step.damping * squares)


class FastSolver(BatchSolver):
    """Scales GloVe's weights, so that one set of constants suits any x_max and any size of counts."""

    description, default_rate, highest_sound_rate = "solver 'fast'", Fast.RATE, Fast.HIGHEST_SOUND_RATE

    def prepare(self, matrix: Matrix, threads: int) -> None:
        self.objective = objective = GloVeObjective(matrix, threads, self._x_max, self._alpha)
        values, cells = objective.survey.values()
        wanted = max(min(share * cells.sum(), limit) for share, limit in Fast.FULL_CELLS)
        cells_from_heaviest = np.cumsum(cells[::-1])
        lightest = values[::-1][np.searchsorted(cells_from_heaviest, wanted)]
        full_count = float(min(lightest, Fast.MAX_FULL_COUNT * self._x_max))
        self._first = replace(
            self._batched(),
            full_count=full_count,
            weight_scale=1 / max(objective.weight(full_count), 1e-30),
            bias_rate=Fast.BIAS_RATE,
            clip=Fast.CLIP,
            reach=Fast.REACH,
            bias_reach=Fast.BIAS_REACH,
            decay=Fast.DECAY,
        )

    def row_rates(self, squares: Array, step: Step) -> Array:
        return step.weight_scale * super().row_rates(squares, step)


class ContrastiveSolver(BatchSolver):
    description = "the contrastive objective"
    default_rate, highest_sound_rate = Contrastive.RATE, Contrastive.HIGHEST_SOUND_RATE
    hold_scale = Contrastive.HOLD_SCALE

    def prepare(self, matrix: Matrix, threads: int) -> None:
        self.objective = objective = ContrastiveObjective(matrix, threads)
        if_often = min(objective.visits / Contrastive.VISITS_TO_LARGE, Contrastive.MOST_DECAY_IF_OFTEN)
        sparseness = Contrastive.FEW_CELLS * len(matrix.vocabulary) / matrix.tiles.nnz
        if_few = min(sparseness**2, Contrastive.MOST_DECAY_IF_FEW)
        decay = Contrastive.DECAY * max(if_often, if_few)
        self._first = replace(
            self._batched(), bias_rate=Contrastive.BIAS_RATE, clip=Contrastive.CLIP, decay=decay
        )

    def word_vectors(
        self, parameters: Parameters, counts: Array | None, joining: Joining, threads: int
    ) -> Array:
        return joined_vectors(parameters, counts, joining, threads)


SOLVERS: dict[str, type[Solver]] = {"fast": FastSolver, "reference": ReferenceSolver}
# Each objective's solver, for each value of solver=.
OBJECTIVES: dict[str, dict[str, type[Solver]]] = {
    "glove": SOLVERS,
    "contrastive": dict.fromkeys(SOLVERS, ContrastiveSolver),
}


def solver_of(settings: Mapping[str, Any]) -> Solver:
    solvers = OBJECTIVES[check_choice("objective", settings.get("objective", "glove"), OBJECTIVES)]
    return solvers[check_choice("solver", settings["solver"], solvers)](settings)
