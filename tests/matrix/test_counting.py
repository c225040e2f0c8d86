from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from support import RECORD, bits, cells_of, count_all, naive_counts

from glovec import Cooccurrence, FormatError, GloVe, GlovecWarning, Vocabulary
from glovec._matrix.cooccurrence import matrix_of


def test_small_cases():
    x = count_all(["a b c b a"], window=1)
    assert x["a", "b"] == x["b", "a"] == 2 and x["a", "c"] == 0
    assert count_all(["a a"])["a", "a"] == 2
    assert Cooccurrence.count(["a RARE b"], Vocabulary(["a", "b"]), window=2)["a", "b"] == 1


def test_probability():
    x = count_all(["ice solid", "ice solid", "ice gas", "steam gas", "alone"])
    assert x.probability("solid", given="ice") == pytest.approx(2 / 3)
    assert x.probability("ice", given="solid") == 1
    assert x.probability("solid", given="steam") == x.probability("ice", given="alone") == 0
    with pytest.raises(KeyError, match="did you mean 'steam'"):
        x.probability("gas", given="steem")


@given(
    st.lists(st.lists(st.sampled_from([f"w{i}" for i in range(45)]), max_size=60), max_size=8),
    st.integers(1, 40),
    st.booleans(),
    st.booleans(),
    st.integers(1, 3),
)
def test_against_a_naive_counter(documents, window, symmetric, weighted, threads):
    documents, words = [*documents, ["w0", "w1"]], [f"w{i}" for i in range(40)]
    x = Cooccurrence.count(
        documents,
        Vocabulary(words),
        window=window,
        symmetric=symmetric,
        distance_weighting=weighted,
        threads=threads,
    )
    expected = naive_counts(documents, words, window, symmetric, weighted)
    assert cells_of(x) == pytest.approx(expected, rel=2e-7)
    assert all(x[pair] == pytest.approx(expected[pair]) for pair in list(expected)[:20])


@pytest.mark.parametrize("memory", [None, "64KB", "1MB"])
def test_one_long_line(folder, lines, memory):
    tokens = " ".join(lines).split() * 2
    Path("line.txt").write_text(" ".join(tokens))
    vocabulary = Vocabulary.build("line.txt", min_count=40)
    x = Cooccurrence.count("line.txt", vocabulary, window=4, threads=3, memory=memory)
    assert cells_of(x) == pytest.approx(naive_counts([tokens], vocabulary.words, 4), rel=2e-7)


@pytest.mark.parametrize("name", ["x.safetensors", "x.bin", "x.bin.gz"])
def test_save_and_load(folder, counts, name):
    counts.save(name)
    counts.vocabulary.save("vocab.txt")
    assert cells_of(Cooccurrence.load(name, "vocab.txt")) == cells_of(counts)


@pytest.mark.parametrize("memory", [None, "200KB"])
def test_the_order_of_records_does_not_matter(folder, counts, rng, memory):
    counts.save("sorted.bin")
    rng.permutation(np.fromfile("sorted.bin", RECORD)).tofile("shuffled.bin")
    loaded = Cooccurrence.load("shuffled.bin", counts.vocabulary, memory=memory)
    assert (
        GloVe(dim=4, epochs=2).fit(loaded).loss_history_ == GloVe(dim=4, epochs=2).fit(counts).loss_history_
    )


@pytest.mark.parametrize("objective", ["glove", "contrastive"])
def test_one_triangle_stands_for_the_whole_matrix(counts, objective):
    half, whole = counts, Cooccurrence.from_scipy(counts.to_scipy(), counts.vocabulary)
    assert half.nnz == whole.nnz == matrix_of(whole).tiles.stored_cells
    assert matrix_of(half).tiles.stored_cells < 0.6 * whole.nnz
    assert matrix_of(half).survey().digest() == matrix_of(whole).survey().digest()
    for word in counts.vocabulary.words[::37]:
        assert half.probability("c0", given=word) == pytest.approx(whole.probability("c0", given=word))
        assert half[word, "c1"] == half["c1", word] == whole[word, "c1"]
    models = [GloVe(dim=4, epochs=2, objective=objective).fit(x) for x in (half, whole)]
    assert bits(models[0]) == bits(models[1])


@pytest.mark.parametrize("symmetric", [True, False])
def test_the_loss_covers_every_cell(lines, counts, symmetric):
    x = Cooccurrence.count(lines, counts.vocabulary, symmetric=symmetric)
    model, cells = GloVe(dim=4, epochs=2).fit(x), x.to_scipy().tocoo()
    errors = np.sum(model.word_vectors_[cells.row] * model.context_vectors_[cells.col], axis=1, dtype=float)
    errors += model.word_biases_[cells.row] + model.context_biases_[cells.col] - np.log(cells.data)
    assert model.loss(x) == pytest.approx(
        np.mean(np.minimum(cells.data / 100, 1) ** 0.75 * errors**2) / 2, 1e-4
    )


def test_a_matrix_with_one_uneven_pair_is_not_taken_for_symmetric(counts):
    matrix = counts.to_scipy().toarray()
    matrix[3, 10] += 1
    assert not matrix_of(Cooccurrence.from_scipy(matrix)).survey().is_symmetric


def test_cut_or_mismatched_records(folder, counts):
    counts.save("x.bin")
    data, words = Path("x.bin").read_bytes(), counts.vocabulary.words
    with pytest.raises(FormatError, match="vocabulary="):
        Cooccurrence.load("x.bin")
    with pytest.raises(FormatError, match="ids must be from 1 to 100"):
        Cooccurrence.load("x.bin", Vocabulary(words[:100]))
    with pytest.raises(FormatError, match="another vocabulary"):
        Cooccurrence.load("x.bin", Vocabulary(words + [f"{word}!" for word in words]))
    for size, message in ((0, "empty"), (len(data) - 3, "16-byte")):
        Path("x.bin").write_bytes(data[:size])
        with pytest.raises(FormatError, match=message):
            Cooccurrence.load("x.bin", counts.vocabulary)
    Path("x.bin").write_bytes(data[: len(data) // 32 * 16])
    with pytest.warns(GlovecWarning, match="whole"):
        Cooccurrence.load("x.bin", counts.vocabulary)


def test_an_altered_native_file_is_refused(folder, counts):
    counts.save("x.safetensors")
    data = bytearray(Path("x.safetensors").read_bytes())
    data[len(data) // 2] ^= 1
    Path("x.safetensors").write_bytes(data)
    with pytest.raises(FormatError, match="damaged"):
        Cooccurrence.load("x.safetensors")


def test_a_users_matrix():
    matrix = scipy.sparse.coo_array(([1.0, 2.5, 0.0, 1e-3], ([0, 0, 1, 2], [1, 1, 2, 0])), (3, 3))
    x = Cooccurrence.from_scipy(matrix, ["a", "b", "c"])
    assert cells_of(x) == pytest.approx({("a", "b"): 3.5, ("c", "a"): 1e-3})
    assert Cooccurrence.from_scipy(matrix.toarray())["0", "1"] == 3.5


@pytest.mark.parametrize("value", [-1, np.nan, np.inf, 1e39])
def test_bad_values_are_refused(value):
    with pytest.raises(ValueError, match=r"cell \(1, 0\)"):
        Cooccurrence.from_scipy(np.array([[0, 1], [value, 0]]))


def test_bad_shapes_are_refused():
    with pytest.raises(ValueError, match="shape"):
        Cooccurrence.from_scipy(np.ones((3, 3)), ["a", "b"])
    with pytest.raises(ValueError, match="no cell"):
        Cooccurrence.from_scipy(np.zeros((2, 2)))
