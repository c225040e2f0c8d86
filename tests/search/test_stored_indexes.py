"""Indexes that releases have stored. Never write these files again."""

import pickle

import numpy as np
import pytest
from support import DATA

from glovec import Index


def opened(path):
    if path.suffix != ".pickle":
        return Index.load(path)
    pytest.importorskip("numpy", "2", reason="NumPy 2 wrote these arrays")
    return pickle.loads(path.read_bytes())


@pytest.mark.parametrize("name", ["index1.safetensors", "index1.pickle", "index.safetensors", "index.pickle"])
def test_a_stored_index_is_whole_and_has_todays_matching(name, folder):
    """Those named index1 have version 1 of the form. All were trained, and the first three have no id."""
    index = opened(DATA / "version3" / name)
    expected = [
        (0, "Wi-Fi at the café"),
        (1, "C++ primer"),
        (2, "我的信用卡被偷了"),
        ("a", "C primer"),
        (7, ""),
    ]
    assert [index.document(row) for row in range(5)] == expected and len(index) == 7
    assert [found[0].row for found in index.search(["wifi", "cafe", "c++", "信用卡"])] == [0, 0, 1, 2]
    rows = index.model.transform([index.document(row)[1] for row in (2, 5)])
    np.testing.assert_allclose(
        index.vectors()[[2, 5]], rows / np.linalg.norm(rows, axis=1)[:, None], atol=0.005
    )
    index.remove(0).add(["new"]).save("index")
    assert [found[0].id for found in Index.load("index").search(["c++", "new"])] == [1, 7]
