"""Each kernel's step against float64 NumPy, on one tile."""

import numpy as np
import pytest

from glovec import GloVe, _core
from glovec._matrix.tiles import CELL, Layout
from glovec._train.parameters import Parameters
from glovec._train.solvers import solver_of

ROWS = 21


def solver_named(name, dim):
    return solver_of(GloVe(dim, solver=name, x_max=10).get_params() | {"grad_clip": 1.5})


def prepare(solver, rng):
    parameters = Parameters(Layout(ROWS, 0), solver.shape)
    for side in (0, 1):
        for part, columns in solver.shape.columns().items():
            values = rng.normal(size=(ROWS, columns.stop - columns.start))
            parameters.set(
                side, part, 1 + 50 * values**2 if "squares" in part else 3 * values / solver.shape.dim**0.5
            )
    return parameters, state_of(parameters)


def state_of(parameters):
    return [
        {part: parameters.get(side, part).astype(float) for part in parameters.shape.columns()}
        for side in (0, 1)
    ]


def cells_at(words, contexts, values):
    cells = np.zeros(len(values), CELL)
    cells["word"], cells["context"], cells["value"] = words, contexts, values
    return cells


def run_tile(kernel, step, parameters, cells):
    strips = [(0, cells, np.array([0, len(cells)]))]
    words, contexts = parameters.blocks
    runner = _core.TileRunner(parameters.layout, kernel, 1)
    return runner.run(step, strips, contexts, 0, words, 0, np.array([[0, 0]]), np.array([0, 1]))[0]


def error_and_weight(state, i, j, x):
    fitted = (
        state[0]["vectors"][i] @ state[1]["vectors"][j] + state[0]["biases"][i, 0] + state[1]["biases"][j, 0]
    )
    return fitted - np.log(float(x)), min(1, float(x) / 10) ** 0.75


def assert_close(parameters, expected):
    for found, wanted in zip(state_of(parameters), expected, strict=True):
        for part in wanted:
            np.testing.assert_allclose(found[part], wanted[part], rtol=1e-4, atol=2e-5, err_msg=part)


@pytest.mark.parametrize("dim", [1, 7, 50, 100, 130])
def test_reference_step(kernel, dim, rng):
    solver = solver_named("reference", dim)
    parameters, state = prepare(solver, rng)
    # Up to eight cells run in order, and these share rows.
    cells = cells_at([0, 0, 0, 3, 3, 9, 20], [0, 5, 9, 0, 5, 9, 20], [0.01, 0.5, 1, 9, 10, 300, 1e6])
    loss = 0
    for j, i, x in cells:
        error, weight = error_and_weight(state, i, j, x)
        loss += weight * error**2 / 2
        others = state[1]["vectors"][j].copy(), state[0]["vectors"][i].copy()
        for side, row, other in zip(state, (i, j), others, strict=True):
            scaled = 0.05 * np.clip(weight * error * other, -1.5, 1.5)
            side["vectors"][row] -= scaled / np.sqrt(side["vector_squares"][row])
            side["vector_squares"][row] += scaled**2
            side["biases"][row] -= weight * error / np.sqrt(side["bias_squares"][row])
            side["bias_squares"][row] += (weight * error) ** 2
    assert run_tile(kernel, solver.step(0, None), parameters, cells) == pytest.approx(loss, rel=1e-5)
    assert_close(parameters, state)


@pytest.mark.parametrize("dim", [1, 7, 50, 100, 130])
def test_fast_step(kernel, dim, rng):
    solver = solver_named("fast", dim)
    parameters, state = prepare(solver, rng)
    step = solver.measuring_step(None) | {
        "method": _core.FAST,
        "rate": 0.1,
        "bias_rate": 0.7,
        "weight_scale": 2,
        "clip": 0.3,
        "damping": 0.01,
        "decay": 0.05,
        "reach": 1.5,
    }
    cells = cells_at(np.arange(ROWS), rng.permutation(ROWS), np.geomspace(1e-3, 1e4, ROWS))
    loss = 0
    for j, i, x in cells:
        error, weight = error_and_weight(state, i, j, x)
        loss += weight * error**2 / 2
        weight *= 2
        gradient, others = (weight * error, (state[1]["vectors"][j].copy(), state[0]["vectors"][i].copy()))
        safe_rate = 1.5 / (weight * max(np.sum(np.square(others)), 1))
        for side, row, other in zip(state, (i, j), others, strict=True):
            rate = min(0.1 / np.sqrt(1 + 0.01 * side["vector_squares"][row, 0]), safe_rate)
            side["vectors"][row] *= 1 - rate * weight * 0.05
            side["vectors"][row] -= np.clip(rate * gradient, -0.3, 0.3) * other
            side["vector_squares"][row] += gradient**2
            side["bias_squares"][row] += gradient**2
            side["biases"][row] -= 0.7 * gradient / np.sqrt(side["bias_squares"][row])
    assert run_tile(kernel, step, parameters, cells) == pytest.approx(loss, rel=1e-5)
    assert_close(parameters, state)


def test_sampling_keeps_the_objective(kernel, rng):
    solver = solver_named("fast", 5)
    parameters, state = prepare(solver, rng)
    cells = cells_at(*np.divmod(np.arange(ROWS**2), ROWS), np.exp(rng.normal(-1, 1.5, ROWS**2)))
    terms = [error_and_weight(state, i, j, x) for j, i, x in cells]
    steps = [solver.measuring_step(None) | {"full_count": 4, "epoch": epoch} for epoch in range(300)]
    sampled = [run_tile(kernel, step, parameters, cells) for step in steps]
    assert len(set(sampled)) > 100
    assert np.mean(sampled) == pytest.approx(sum(w * e**2 / 2 for e, w in terms), rel=3e-3)
