import os
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from support import bits, python

from glovec import SIF, GloVe, _core
from glovec._runtime import machine


def fit(corpus):
    return bits(GloVe(dim=8, epochs=3, threads=2).fit(corpus))


def test_fits_from_several_threads(corpus, counts):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fit, [corpus, counts] * 4)) == [fit(corpus)] * 8


def test_transforms_from_several_threads(vectors, lines):
    shared, expected = (SIF(vectors, threads=2).fit(lines) for _ in range(2))
    with ThreadPoolExecutor(4) as pool:
        for rows in pool.map(shared.transform, [lines] * 8):
            np.testing.assert_array_equal(rows, expected.transform(lines))


def test_joblib_workers(corpus):
    results = joblib.Parallel(2)(joblib.delayed(GloVe(dim=8, epochs=3).fit)(corpus) for _ in range(2))
    assert list(map(bits, results)) == [fit(corpus)] * 2


def test_models_that_joblib_maps_read_only(counts, vectors, lines):
    model, sif = GloVe(dim=8, epochs=3).fit(counts), SIF(vectors).fit(lines)
    calls = joblib.delayed(model.loss)(counts), joblib.delayed(sif.transform)(lines)
    loss, rows = joblib.Parallel(2, max_nbytes=1)(calls)
    assert loss == model.loss(counts)
    np.testing.assert_array_equal(rows, sif.transform(lines))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_after_a_fit(corpus, monkeypatch):
    monkeypatch.setenv("KMP_INIT_AT_FORK", "FALSE")  # as scikit-learn does
    losses = python(
        """if True:
        import os, sys, glovec
        def fit():
            print(glovec.GloVe(dim=8, threads=2).fit(sys.argv[1]).loss_history_[-1], flush=True)
        fit()
        if os.fork():
            os.wait()
        fit()
        """,
        corpus,
    ).split()
    assert losses == [losses[0]] * 3


@pytest.mark.parametrize(
    ("own", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/pod/box", {"pod/cpu.max": "300000 100000", "pod/box/cpu.max": "max 100000"}, 3),
        ("3:cpu,cpuacct:/box", {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
    ],
)
def test_a_containers_cpu_quota(tmp_path, monkeypatch, own, files, cores):
    for name, content in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(8), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert machine.resolve_threads(None) == (cores if _core.HAS_OPENMP else 1)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert machine.resolve_threads(None) == 1
