"""Each kernel's step against float64 NumPy, on one tile."""

import numpy as np
import pytest

from glovec import _core
from glovec._matrix.tiles import CELL, Layout
from glovec._train.parameters import Parameters, RowShape
from glovec._train.step import Step
from glovec._vectors.products import cross_products, product

ROWS = 21
DIMS = pytest.mark.parametrize("dim", [1, 7, 50, 100, 130])
GLOVE = {"objective": _core.GLOVE, "x_max": 10, "alpha": 0.75}
RATES = {"method": _core.FAST, "rate": 0.1, "bias_rate": 0.7, "clip": 0.3, "damping": 0.01, "decay": 0.05}
# The words and contexts of a tile's cells. Up to eight make one batch, in this order.
BATCHES = pytest.mark.parametrize(
    ("words", "contexts"),
    [
        ([0, 2, 3, 5, 8, 13, 19, 20], [4, 1, 20, 7, 0, 9, 3, 11]),
        ([0, 1, 2, 3, 4, 5, 6, 7], [6] * 8),
        ([6] * 8, [0, 1, 2, 3, 4, 5, 6, 7]),
        ([0, 0, 0, 3, 3, 9, 20], [0, 5, 9, 0, 5, 9, 20]),
        ([4], [4]),
    ],
    ids=["distinct", "one context", "one word", "some repeats", "one cell"],
)


def prepare(dim, rng, by_component=False):
    parameters = Parameters(Layout(ROWS, 0), RowShape(dim, by_component))
    for side in (0, 1):
        for part, columns in parameters.shape.columns().items():
            values = rng.normal(size=(ROWS, columns.stop - columns.start))
            parameters.set(side, part, 1 + 50 * values**2 if "squares" in part else 3 * values / dim**0.5)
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
    strips, (words, contexts) = [(0, cells, np.array([0, len(cells)]))], parameters.blocks
    runner, step = _core.TileRunner(kernel, parameters.shape, 1), Step(**step)
    runner.set_step(step)
    tile = np.array([[0, 0]]), np.array([0, 1])
    return runner.run(_core.Chains(parameters.layout, strips, contexts, 0, words, 0, step.scales, *tile))[0]


def error_and_weight(state, i, j, x):
    fitted = (
        state[0]["vectors"][i] @ state[1]["vectors"][j] + state[0]["biases"][i, 0] + state[1]["biases"][j, 0]
    )
    return fitted - np.log(float(x)), min(1, float(x) / 10) ** 0.75


def assert_close(parameters, expected, rtol=1e-4, atol=2e-5):
    for found, wanted in zip(state_of(parameters), expected, strict=True):
        for part in wanted:
            np.testing.assert_allclose(found[part], wanted[part], rtol, atol, err_msg=part)


@DIMS
def test_reference_step(kernel, dim, rng):
    parameters, state = prepare(dim, rng, by_component=True)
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
    step = GLOVE | {"method": _core.REFERENCE, "rate": 0.05, "clip": 1.5}
    assert run_tile(kernel, step, parameters, cells) == pytest.approx(loss, rel=1e-5)
    assert_close(parameters, state)


def fast_batch(state, cells):
    """Errors and rates come from before the batch. Rows then move cell by cell."""
    before, loss = [{part: values.copy() for part, values in side.items()} for side in state], 0
    for j, i, x in cells:
        error, weight = error_and_weight(before, i, j, x)
        loss += weight * error**2 / 2
        weight *= 2
        gradient = weight * error
        load = weight * max(np.sum(cells["word"] == i), np.sum(cells["context"] == j))
        norms = np.sum(before[0]["vectors"][i] ** 2) + np.sum(before[1]["vectors"][j] ** 2)
        others = state[1]["vectors"][j].copy(), state[0]["vectors"][i].copy()
        for side, old, row, other in zip(state, before, (i, j), others, strict=True):
            rate = min(0.1 / np.sqrt(1 + 0.01 * old["vector_squares"][row, 0]), 1.5 / load / max(norms, 1))
            side["vectors"][row] *= 1 - rate * weight * 0.05
            side["vectors"][row] -= np.clip(rate * gradient, -0.3, 0.3) * other
            side["biases"][row] -= gradient * min(
                0.7 / np.sqrt(old["bias_squares"][row, 0] + gradient**2), 0.5 / load
            )
            side["vector_squares"][row] += gradient**2
            side["bias_squares"][row] += gradient**2
    return loss


FAST = GLOVE | RATES | {"weight_scale": 2, "reach": 1.5, "bias_reach": 0.5}


@DIMS
@BATCHES
def test_fast_step(kernel, dim, words, contexts, rng):
    parameters, state = prepare(dim, rng)
    cells = cells_at(words, contexts, np.geomspace(1e-2, 1e4, len(words)))
    loss = fast_batch(state, cells)
    assert run_tile(kernel, FAST, parameters, cells) == pytest.approx(loss, rel=1e-5)
    assert_close(parameters, state)


def test_each_cell_of_several_batches_is_stepped_once(kernel, rng):
    parameters, state = prepare(20, rng)
    cells = cells_at(np.arange(ROWS), rng.permutation(ROWS), np.geomspace(1e-3, 1e4, ROWS))
    loss = fast_batch(state, cells)  # no row is shared, so it matters not how they are dealt
    assert run_tile(kernel, FAST, parameters, cells) == pytest.approx(loss, rel=1e-5)
    assert_close(parameters, state)


@DIMS
@BATCHES
def test_contrastive_step(kernel, dim, words, contexts, rng):
    parameters, state = prepare(dim, rng)
    cells = cells_at(words, contexts, np.geomspace(2, 90, len(words)))
    scales = rng.uniform(0.5, 1, (1, ROWS)).astype(np.float32)
    weights = np.minimum(0.5 * cells["value"] * scales[0, words] * scales[0, contexts], 10)
    old = [
        {part: values[rows] for part, values in side.items()}
        for side, rows in zip(state, (words, contexts), strict=True)
    ]
    scores = old[0]["vectors"] @ old[1]["vectors"].T + old[0]["biases"] + old[1]["biases"].T - 2
    scores = scores.clip(-20, 20)
    seen, pair_weights = np.eye(len(words)), np.sqrt(np.outer(weights, weights))
    loss = np.sum(pair_weights * (np.logaddexp(0, scores) - seen * scores))
    by_word = pair_weights * (1 / (1 + np.exp(-scores)) - seen)
    for side, rows, own, other, gradients in zip(
        state, (words, contexts), old, old[::-1], (by_word, by_word.T), strict=True
    ):
        for lane, row in enumerate(rows):
            rate, total = 0.1 / np.sqrt(1 + 0.01 * own["vector_squares"][lane, 0]), gradients[lane].sum()
            side["vectors"][row] *= 1 - rate * weights[lane] * 0.05
            side["vectors"][row] -= np.clip(rate * gradients[lane], -0.3, 0.3) @ other["vectors"]
            side["vector_squares"][row] += np.sum(gradients[lane] ** 2)
            side["biases"][row] -= 0.7 * total / np.sqrt(own["bias_squares"][lane, 0] + total**2)
            side["bias_squares"][row] += total**2
    step = RATES | {"objective": _core.CONTRASTIVE, "scales": scales, "full_count": 0.1, "alpha": 1}
    step |= {"weight_scale": 0.5, "max_weight": 10, "offset": -2}
    assert run_tile(kernel, step | {"method": _core.MEASURE}, parameters, cells) == pytest.approx(
        loss, rel=1e-3, abs=1e-3
    )
    assert run_tile(kernel, step, parameters, cells) == pytest.approx(loss, rel=1e-3, abs=1e-3)
    assert_close(parameters, state, rtol=1e-3, atol=1e-3)


def test_sampling_keeps_the_objective(kernel, rng):
    parameters, state = prepare(5, rng)
    cells = cells_at(*np.divmod(np.arange(ROWS**2), ROWS), np.exp(rng.normal(-1, 1.5, ROWS**2)))
    terms = [error_and_weight(state, i, j, x) for j, i, x in cells]
    steps = [
        GLOVE | {"method": _core.MEASURE, "full_count": 4, "pass_number": number} for number in range(300)
    ]
    sampled = [run_tile(kernel, step, parameters, cells) for step in steps]
    assert len(set(sampled)) > 100
    assert np.mean(sampled) == pytest.approx(sum(w * e**2 / 2 for e, w in terms), rel=3e-3)


@pytest.mark.parametrize("shape", [(1, 1, 1), (19, 5, 7), (40, 130, 75), (75, 9001, 49)])
def test_the_matrix_product(kernel, shape, rng):
    left, right = rng.random(shape[:2], np.float32), rng.random(shape[1:], np.float32)
    expected = left.astype(float) @ right
    np.testing.assert_allclose(product(left, right, 3), expected, rtol=1e-5)
    np.testing.assert_allclose(cross_products(left.T, right, 3), expected, rtol=1e-5)


@pytest.mark.parametrize(("words", "dim"), [(1, 1), (100, 4), (75, 6), (3001, 300)])
def test_a_new_model_is_what_numpy_would_draw(words, dim):
    parameters = Parameters(Layout.for_words(words), RowShape(dim, False))
    parameters.randomize(2**63 + 5, 0.25, 3)
    drawn = np.random.default_rng(2**63 + 5).random((*parameters.blocks.shape[:3], dim + 1), np.float32)
    found = parameters.blocks[..., [*range(dim), parameters.shape.extras]]
    np.testing.assert_array_equal(found, (drawn - np.float32(0.5)) / 4)
    assert parameters.are_finite()
    parameters.blocks[1, -1, -1, 0] = -np.inf
    assert not parameters.are_finite()
