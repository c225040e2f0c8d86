import pickle

import numpy as np
import pytest
from support import bits, count_all, topical_lines

from glovec import Cooccurrence, GloVe
from glovec._matrix.cooccurrence import matrix_of
from glovec._train.objectives import ContrastiveObjective


def model(**settings):
    return GloVe(**{"dim": 12, "epochs": 3, "objective": "contrastive"} | settings)


def share_of_neighbours_in_topic(vectors):
    """By chance, a ninth."""
    asked = [word for word in vectors if word.startswith("t")]
    return np.mean([vectors.most_similar(word)[0][0][:2] == word[:2] for word in asked])


def test_ten_thousand_tokens_need_no_tuning(kernel):
    lines = topical_lines(330)
    contrastive, glove = (GloVe(objective=name).fit(lines).vectors_ for name in ("contrastive", "glove"))
    assert share_of_neighbours_in_topic(contrastive) > max(share_of_neighbours_in_topic(glove), 0.85)


def test_it_finds_clusters_in_zeros_and_ones_which_glove_refuses(rng):
    cluster = np.arange(200) % 5
    counts = Cooccurrence.from_scipy(
        rng.random((200, 200)) < np.where(cluster[:, None] == cluster, 0.4, 0.02)
    )
    with pytest.raises(ValueError, match="objective='contrastive'"):
        GloVe(dim=8, epochs=1).fit(counts)
    vectors = GloVe(dim=20, objective="contrastive").fit(counts).vectors_
    assert all(int(vectors.most_similar(word)[0][0]) % 5 == int(word) % 5 for word in vectors)


def test_the_same_bits_on_any_threads_and_budget():
    lines = topical_lines(500, topics=20, words=60)
    first, *others = (
        model(min_count=1, **machine).fit(lines)
        for machine in ({"threads": 1}, {"threads": 3}, {"threads": 16}, {"memory": "1MB"})
    )
    for other in others:
        assert bits(other) == bits(first)
        np.testing.assert_array_equal(other.vectors_.vectors, first.vectors_.vectors)


def test_what_it_ignores(counts):
    assert bits(model(x_max=3, alpha=0.1, solver="reference").fit(counts)) == bits(model().fit(counts))


def test_the_loss_is_its_own(counts):
    fitted = model(epochs=8).fit(counts)
    history = fitted.loss_history_
    assert len(history) == 8 and history[-1] < history[0]
    assert fitted.loss(counts) == fitted.loss(counts) == pytest.approx(history[-1], rel=0.03)
    # Untrained, every score is -2, for one seen pair and up to seven negatives.
    untrained = model(dim=1000, epochs=1, learning_rate=1e-9).fit(counts, lambda epoch, loss: True)
    assert fitted.loss(counts) < untrained.loss(counts) < np.logaddexp(0, 2) + 7 * np.logaddexp(0, -2)


def test_a_checkpoint_a_file_and_a_pickle(folder, corpus):
    whole = model().fit(corpus)
    model().fit(corpus, lambda epoch, loss: epoch == 2, "run")
    model().fit(corpus, checkpoint="run")
    for copy in (GloVe.load("run"), pickle.loads(pickle.dumps(whole))):
        assert bits(copy) == bits(whole)
        np.testing.assert_array_equal(copy.vectors_.vectors, whole.vectors_.vectors)


def test_fine_tuning(lines):
    given = model(epochs=8).fit(lines).vectors_
    text = [line.replace("t0w1 ", "novel ") for line in topical_lines(200, seed=5)]
    tuned = [model(hold=hold).fit(text, init=given).vectors_ for hold in (0, 1, 1e6)]
    free, held, fixed = (np.linalg.norm(t.vectors[: len(given)] - given.vectors) for t in tuned)
    assert fixed < 0.01 * held < 0.01 * free
    assert tuned[1].most_similar("novel", topn=1)[0][0].startswith("t0")


@pytest.mark.parametrize("words", [9, 700, 5000])
def test_the_vectors_follow_their_formula(words, rng):
    ids = np.append(np.tile(np.arange(words), 3), rng.zipf(1.3, 9000) % words)
    fitted = model(min_count=1, threads=3).fit(rng.permutation(ids).reshape(-1, 3).tolist())
    weights = np.sqrt(fitted.vocabulary_.counts)
    w, c = fitted.word_vectors_.astype(float), fitted.context_vectors_.astype(float)
    if words > fitted.dim:
        w, c = w - np.average(w, 0, weights), c - np.average(c, 0, weights)
    agreement, directions = np.linalg.eigh(w.T * weights @ c + c.T * weights @ w)
    summed = w + c @ directions * np.sign(agreement) @ directions.T
    variances, axes = np.linalg.eigh(summed.T * weights @ summed)
    scales = np.maximum(variances / variances.mean(), 0.05) ** -0.2
    np.testing.assert_allclose(fitted.vectors_.vectors, summed @ axes * scales @ axes.T, atol=1e-3)


def test_scales_and_weights_against_scipy(lines):
    counts = count_all(lines)
    objective, x = ContrastiveObjective(matrix_of(counts), 2), counts.to_scipy().tocoo()
    totals, terms = x.sum(axis=0, dtype=float), vars(objective.measuring)
    scales = np.minimum(np.quantile(totals, 0.1) / totals, 1) ** 0.3
    np.testing.assert_allclose(terms["scales"].T.ravel()[: len(scales)], scales, rtol=1e-5)
    values = x.data * scales[x.row] * scales[x.col]
    assert objective.passes == 4
    assert np.mean(np.minimum(values / terms["full_count"], 1) ** 0.85) == pytest.approx(0.5, rel=0.03)
    assert np.minimum(values * terms["weight_scale"], 10).sum() == pytest.approx(
        objective.normaliser, rel=0.03
    )


@pytest.mark.parametrize("dim", [1, 7, 300])
@pytest.mark.parametrize(("words", "scale"), [(1, 5), (2, 5), (33, 1e30), (33, 1e-30)])
def test_odd_sizes_and_counts(dim, words, scale, rng):
    fitted = model(dim=dim).fit(Cooccurrence.from_scipy(scale * rng.uniform(0.1, 1, (words, words))))
    assert np.isfinite(fitted.vectors_.vectors).all() and 0 < fitted.loss_history_[-1] < 5


def test_subwords_answer_for_an_unknown_word(lines):
    vectors = model(epochs=8, subwords=True).fit(lines).vectors_
    assert "t3w1x" not in vectors and vectors.most_similar("t3w1x")[0][0].startswith("t3")
