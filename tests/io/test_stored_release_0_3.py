"""Files, pickles and a checkpoint that glovec 0.3.0 wrote. Never write these files again."""

import json
import pickle
import shutil

import numpy as np
import pytest
from support import DATA

from glovec import SIF, Cooccurrence, Distilled, GloVe, Index, load_vectors

FOLDER = DATA / "release-0.3.0"
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))
LOADERS = {
    "vectors": load_vectors,
    "cooccurrence": Cooccurrence.load,
    "glove": GloVe.load,
    "sif": SIF.load,
    "distilled": SIF.load,
    "index": Index.load,
}


@pytest.fixture(params=["files", "pickle"])
def stored(request):
    if request.param == "files":
        return {name: load(FOLDER / f"{name}.safetensors") for name, load in LOADERS.items()}
    pytest.importorskip("numpy", "2", reason="NumPy 2 wrote these arrays")
    return pickle.loads((FOLDER / "objects.pickle").read_bytes())


def assert_are_the_vectors(vectors):
    assert vectors.index_to_key == EXPECTED["words"]
    np.testing.assert_allclose(vectors.vectors, EXPECTED["vectors"], atol=1e-4)
    np.testing.assert_allclose(vectors["cards"], EXPECTED["unknown"], atol=1e-4)


def test_vectors_and_counts(stored):
    assert_are_the_vectors(stored["vectors"])
    assert_are_the_vectors(stored["glove"].vectors_)
    assert stored["cooccurrence"].nnz == EXPECTED["cells"]


def test_a_checkpoint_carries_on(folder):
    for name in ("run", "run.counts"):
        shutil.copy(FOLDER / name, folder)
    model, epochs = GloVe.recommended(dim=4, epochs=4, phrases=True), []
    model.fit(EXPECTED["corpus"], checkpoint="run", callback=lambda epoch, loss: epochs.append(epoch))
    assert epochs == [3, 4]
    assert_are_the_vectors(model.vectors_)


@pytest.mark.parametrize("name", ["sif", "distilled"])
def test_embeddings(stored, name):
    assert isinstance(stored[name], Distilled) == (name == "distilled")
    np.testing.assert_allclose(stored[name].transform(EXPECTED["probes"]), EXPECTED[name], atol=1e-5)


def test_int8():
    found = SIF.load(FOLDER / "int8.safetensors").transform(EXPECTED["probes"])
    np.testing.assert_allclose(found, EXPECTED["distilled"], atol=0.03)


def test_word_pieces():
    """The rows of "card" and "##s" were (4, 5) and (8, 9)."""
    pytest.importorskip("tokenizers")
    assert load_vectors(FOLDER / "pieces.safetensors")["cards"].tolist() == [12, 14]


def test_index(stored):
    assert stored["index"].get("T2") == EXPECTED["corpus"][1:3]
    assert stored["index"].search("hong knog train")[0].id == 5


def test_a_model_that_records_how_it_joins_w_and_c():
    model = GloVe.load(DATA / "version4" / "glove.safetensors")
    expected = np.load(DATA / "version4" / "glove_vectors.npy")
    np.testing.assert_allclose(model.vectors_.vectors, expected, atol=1e-4)
