"""The loop over epochs."""

import math
from collections.abc import Iterator

from glovec._epochs import Engine
from glovec._finetuning import Anchors
from glovec._parameters import Parameters
from glovec._resources import Resources
from glovec._solvers import DEFAULT_RATES, Solver
from glovec._tiles import Survey


def run_epochs(
    engine: Engine,
    parameters: Parameters,
    solver: Solver,
    survey: Survey,
    resources: Resources,
    done: int = 0,
    anchors: Anchors | None = None,
    hold: float = 0,
) -> Iterator[float]:
    """Yields the loss of each epoch after the first `done`."""
    cells = int(survey.histogram.sum())
    warm_up = bool(anchors) and not done
    with resources.bar("training", (solver.epochs - done + warm_up) * cells, " cells") as bar:
        if warm_up:
            # Given vectors come without biases, whose errors would otherwise scatter them.
            engine.run_epoch(solver.step(0, survey) | {"rate": 0}, bar.advance)
        for epoch in range(done, solver.epochs):
            step = solver.step(epoch, survey)
            loss = float(engine.run_epoch(step, bar.advance).sum()) / cells
            # Given vectors may start with any loss.
            if not loss < (math.inf if anchors else solver.hopeless_loss(survey)):
                raise diverged(solver, f"the loss of epoch {epoch + 1} is {loss:.3g}")
            if anchors and hold:
                engine.fetch()
                anchors.pull(parameters, step, hold)
                engine.changed()
            bar.note(f"epoch {epoch + 1}/{solver.epochs}, loss {loss:.4g}")
            yield loss


def diverged(solver: Solver, sign: str) -> ValueError:
    return ValueError(
        f"training diverged: {sign}; the learning rate {solver.rate:g} is too high, so lower "
        f"learning_rate (the default for solver {solver.name!r} is {DEFAULT_RATES[solver.name]})"
    )


def check_finite(parameters: Parameters, solver: Solver) -> None:
    if not parameters.are_finite():
        raise diverged(solver, "the vectors hold nan or inf")
