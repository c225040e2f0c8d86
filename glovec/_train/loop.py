"""Sets training up, and loops over its epochs."""

import math
from collections.abc import Iterator
from typing import Any

from glovec._matrix.matrix import Matrix
from glovec._matrix.tiles import Layout
from glovec._runtime.resources import Resources
from glovec._text.vocabulary import Vocabulary, memory_of
from glovec._train.engine import engine_for
from glovec._train.finetuning import Anchors
from glovec._train.parameters import Parameters, check_model_fits
from glovec._train.solvers import Solver


def model_bytes(solver: Solver, vocabulary: Vocabulary, resources: Resources) -> int:
    """Refuses a model that the budget cannot hold."""
    return check_model_fits(len(vocabulary), solver.shape, memory_of(vocabulary), resources.memory)


def new_parameters(solver: Solver, vocabulary: Vocabulary, resources: Resources) -> Parameters:
    model_bytes(solver, vocabulary, resources)
    parameters = Parameters(Layout.for_words(len(vocabulary)), solver.shape)
    parameters.randomize(solver.seed, solver.initial_scale)
    return parameters


class Training:
    """Fits `parameters` to a matrix. They are up to date only after `settle`."""

    def __init__(
        self, solver: Solver, parameters: Parameters, matrix: Matrix, resources: Resources, client: Any = None
    ) -> None:
        self._solver, self._parameters, self._resources = solver, parameters, resources
        self._survey = matrix.survey(resources.threads)
        self._engine = engine_for(matrix.tiles, parameters, resources, client)

    def epochs(self, done: int = 0, anchors: Anchors | None = None, hold: float = 0) -> Iterator[float]:
        """Yields the loss of each epoch after the first `done`."""
        solver, objective, engine, survey = self._solver, self._solver.objective, self._engine, self._survey
        warm_up = bool(anchors) and not done
        with self._resources.bar(
            "training", (solver.epochs - done + warm_up) * survey.cells, " cells"
        ) as bar:
            if warm_up:
                # Given vectors come without biases, whose errors would otherwise scatter them.
                engine.run_epoch(solver.step(0, survey) | {"rate": 0}, bar.advance)
            for epoch in range(done, solver.epochs):
                step = solver.step(epoch, survey)
                loss = objective.mean_loss(float(engine.run_epoch(step, bar.advance).sum()), survey)
                # Given vectors may start with any loss.
                if not loss < (math.inf if anchors else objective.hopeless_loss(survey)):
                    raise solver.diverged(f"the loss of epoch {epoch + 1} is {loss:.3g}")
                if anchors and hold:
                    engine.fetch()
                    anchors.pull(self._parameters, solver, step, hold)
                    engine.changed()
                bar.note(f"epoch {epoch + 1}/{solver.epochs}, loss {loss:.4g}")
                yield loss

    def settle(self) -> None:
        self._engine.fetch()
        if not self._parameters.are_finite():
            raise self._solver.diverged("the vectors hold nan or inf")

    def loss(self) -> float:
        losses = self._engine.run_epoch(self._solver.measuring_step(self._survey), lambda cells: None)
        return self._solver.objective.mean_loss(float(losses.sum()), self._survey)
