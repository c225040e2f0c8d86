"""Version 2, with phrases and n-grams, and version 1 of the index. Never write these files again."""

import json
import pickle
import shutil

import numpy as np
import pytest
from support import DATA, cells_of, naive_counts

from glovec import SIF, Cooccurrence, GloVe, Index, load_vectors

FOLDER = DATA / "version2"
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))
CORPUS = EXPECTED["corpus"] * 5
LOADERS = {
    "vectors": load_vectors,
    "cooccurrence": Cooccurrence.load,
    "glove": GloVe.load,
    "sif": SIF.load,
    "index": Index.load,
}


@pytest.fixture(params=["files", "pickle"])
def stored(request):
    if request.param == "files":
        return {kind: load(FOLDER / f"{kind}.safetensors") for kind, load in LOADERS.items()}
    pytest.importorskip("numpy", "2", reason="NumPy 2 wrote these arrays")
    return pickle.loads((FOLDER / "objects.pickle").read_bytes())


def assert_are_the_vectors(vectors, tolerance=1e-5):
    assert vectors.index_to_key == EXPECTED["words"] and vectors.phrases == (("hong", "kong"),)
    np.testing.assert_allclose(vectors.vectors, EXPECTED["vectors"], atol=tolerance)
    np.testing.assert_allclose(vectors["parisian"], EXPECTED["unknown"], atol=tolerance)


def test_vectors(stored):
    assert_are_the_vectors(stored["vectors"])


def test_float16():
    assert_are_the_vectors(load_vectors(FOLDER / "float16.safetensors"), 5e-3)


def test_cooccurrence(stored):
    documents = [line.replace("hong kong", "hong_kong").split() for line in CORPUS]
    assert cells_of(stored["cooccurrence"]) == naive_counts(documents, EXPECTED["words"], 10)


def test_glove(stored):
    assert_are_the_vectors(stored["glove"].vectors_, 1e-4)
    assert stored["glove"].loss_history_ == EXPECTED["losses"]


def test_sif(stored):
    found = stored["sif"].transform("To Hong Kong, nearest Rome!")
    np.testing.assert_allclose(found, EXPECTED["sentence"], atol=1e-5)


def test_index(stored):
    """It gets today's matching, so its scores are not those that were stored beside it."""
    found = [[match.id, match.sentence] for match in stored["index"].search("hong knog e4012")]
    assert found == [[id, text] for id, _, text in EXPECTED["matches"]]


def test_a_contrastive_checkpoint_carries_on(folder):
    for name in ("run", "run.counts"):
        shutil.copy(FOLDER / name, folder)
    model, epochs = GloVe(**EXPECTED["settings"]), []
    model.fit(CORPUS, lambda epoch, loss: epochs.append(epoch), "run")
    assert epochs == [3, 4] and model.loss_history_ == pytest.approx(EXPECTED["losses"], rel=1e-3)
