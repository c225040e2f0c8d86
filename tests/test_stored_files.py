"""Files that released versions wrote open whole. Never write the files in data/version* again."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import DATA, cells_of, naive_counts

from glovec import SIF, Cooccurrence, FormatError, GloVe, load_vectors

FOLDER = DATA / "version1"
CORPUS = DATA / "stanford" / "corpus.txt"
LOADERS = {"vectors": load_vectors, "cooccurrence": Cooccurrence.load, "glove": GloVe.load, "sif": SIF.load}
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))


def test_vectors():
    vectors = load_vectors(FOLDER / "vectors.safetensors")
    assert (vectors.index_to_key, vectors.counts.tolist()) == (EXPECTED["words"], EXPECTED["counts"])
    assert vectors.vectors.tolist() == EXPECTED["vectors"] and vectors.tokenizer == "whitespace"


def test_cooccurrence():
    documents = [line.split() for line in CORPUS.read_text("utf-8").splitlines()]
    found = cells_of(Cooccurrence.load(FOLDER / "cooccurrence.safetensors"))
    assert found == pytest.approx(naive_counts(documents, EXPECTED["words"], 10))


def test_glove():
    model = GloVe.load(FOLDER / "glove.safetensors")
    assert (
        model.vectors_.vectors.tolist() == EXPECTED["vectors"] and model.loss_history_ == EXPECTED["losses"]
    )
    assert model.loss(Cooccurrence.load(FOLDER / "cooccurrence.safetensors")) == pytest.approx(
        EXPECTED["loss"], rel=1e-5
    )


def test_a_checkpoint_of_fine_tuning_carries_on(folder):
    for name in ("run", "run.counts"):
        shutil.copy(FOLDER / name, folder)
    model, epochs = GloVe(dim=3, min_count=1, epochs=4, solver="reference"), []
    model.fit(CORPUS, lambda epoch, loss: epochs.append(epoch), "run", FOLDER / "vectors.safetensors")
    assert epochs == [3, 4]
    np.testing.assert_allclose(model.vectors_.vectors, EXPECTED["tuned"], atol=1e-4)


def test_sif():
    np.testing.assert_allclose(
        SIF.load(FOLDER / "sif.safetensors").transform("The warm café."), EXPECTED["sentence"], atol=1e-5
    )


def test_pickles():
    """Users pickle these, as with any estimator. A pickle names private classes, which must stay found."""
    pytest.importorskip("numpy", "2", reason="NumPy 2 wrote these arrays")
    objects = pickle.loads((FOLDER / "objects.pickle").read_bytes())
    assert objects["vectors"].vectors.tolist() == objects["glove"].vectors_.vectors.tolist()
    assert objects["vectors"].vectors.tolist() == EXPECTED["vectors"]
    assert objects["glove"].loss(objects["cooccurrence"]) == pytest.approx(EXPECTED["loss"], rel=1e-5)
    np.testing.assert_array_equal(
        objects["tuned"].vectors_.vectors, GloVe.load(FOLDER / "run").vectors_.vectors
    )
    np.testing.assert_allclose(objects["sif"].transform("The warm café."), EXPECTED["sentence"], atol=1e-5)


@pytest.mark.parametrize("kind", LOADERS)
def test_altered_files_never_crash(folder, kind, rng):
    whole, refused = (FOLDER / f"{kind}.safetensors").read_bytes(), 0
    for at in rng.integers(len(whole), size=400):
        Path("altered").write_bytes(whole[:at] + rng.bytes(1) + whole[at + 1 :])
        try:
            LOADERS[kind]("altered")
        except FormatError:
            refused += 1
    assert refused > 100
