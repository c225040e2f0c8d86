"""Counts of version 3, which are mirrored, and how they meet older files. Never write these files again."""

import json
import pickle
import shutil

import pytest
from support import DATA, cells_of, naive_counts

from glovec import Cooccurrence, FormatError, GloVe
from glovec._io import native
from glovec._matrix.cooccurrence import matrix_of

DOCUMENTS = [[f"w{(i * j + i) % 41}" for j in range(9)] for i in range(1, 30)]


@pytest.mark.parametrize("form", ["safetensors", "pickle"])
def test_version_3(form):
    path = DATA / "version3" / f"cooccurrence.{form}"
    if form == "pickle":
        pytest.importorskip("numpy", "2", reason="NumPy 2 wrote these arrays")
    counts = pickle.loads(path.read_bytes()) if form == "pickle" else Cooccurrence.load(path)
    expected = naive_counts(DOCUMENTS, counts.vocabulary.words, 3)
    assert cells_of(counts) == pytest.approx(expected) and counts.nnz == len(expected)


def test_an_older_checkpoint_carries_on_with_new_counts(folder):
    expected = json.loads((DATA / "version2" / "expected.json").read_text("utf-8"))
    shutil.copy(DATA / "version2" / "run", folder)
    model, epochs = GloVe(**expected["settings"]), []
    model.fit(expected["corpus"] * 5, lambda epoch, loss: epochs.append(epoch), "run")
    assert epochs == [3, 4] and model.loss_history_ == pytest.approx(expected["losses"], rel=0.03)


def test_whole_counts_that_claim_to_be_mirrored_are_refused(folder, counts):
    settings, tensors = matrix_of(Cooccurrence.from_scipy(counts.to_scipy())).parts()
    native.write_native("x.safetensors", "cooccurrence", settings | {"mirrored": True}, tensors)
    with pytest.raises(FormatError, match="damaged"):
        Cooccurrence.load("x.safetensors")
