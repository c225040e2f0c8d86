import gzip
import os
import pickle
from pathlib import Path

import dask
import numpy as np
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from support import bits, cells_of, run

from glovec import Cooccurrence, FormatError, GloVe, GlovecWarning, load_vectors
from glovec._cluster import reading


def start(workers):
    return LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=60
    )


@pytest.fixture(scope="module")
def client():
    with (
        # Or the cluster may close a killed worker's replacement, which has the same name.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}),
        start(3) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def model(**settings):
    return GloVe(dim=6, epochs=3, **settings)


@pytest.mark.parametrize("workers", [1, 2, 3])
def test_the_same_bits_on_any_workers(corpus, counts, workers):
    with start(workers) as cluster, Client(cluster, set_as_default=False) as client:
        remote = Cooccurrence.count(corpus, counts.vocabulary, client=client)
        assert cells_of(remote) == cells_of(counts)
        for solver in ("fast", "reference"):
            assert bits(model(solver=solver).fit(corpus, client=client)) == bits(
                model(solver=solver).fit(corpus)
            )


def test_counts_that_stay_on_the_workers(folder, client, corpus, counts):
    remote = Cooccurrence.count(corpus, counts.vocabulary, client=client)
    assert remote["c0", "t1w2"] == counts["c0", "t1w2"]
    assert remote.probability("c0", given="c1") == counts.probability("c0", given="c1")
    fitted = model().fit(remote)
    assert bits(fitted) == bits(model().fit(counts))
    assert fitted.loss(remote) == fitted.loss(counts)
    remote.save("x.safetensors")
    assert (
        cells_of(Cooccurrence.load("x.safetensors"))
        == cells_of(pickle.loads(pickle.dumps(remote)))
        == cells_of(counts)
    )


def test_many_parts_and_spilling_workers(folder, client, lines, counts, monkeypatch):
    monkeypatch.setattr(reading, "MAX_PART_BYTES", 20_000)
    Path("a.txt").write_text("\ufeff" + "\r\n".join(lines[:1200]), "utf-8")
    Path("b.gz").write_bytes(gzip.compress("\n".join(lines[1200:]).encode()))
    assert bits(model(memory="1MB").fit([Path("a.txt"), Path("b.gz")], client=client)) == bits(
        model().fit(counts)
    )


def test_local_data_checkpoints_and_fine_tuning(folder, client, lines, corpus, vectors):
    assert bits(model().fit(iter(lines), client=client)) == bits(model().fit(lines))
    tuned = GloVe(dim=20, epochs=3)
    tuned.fit(corpus, lambda epoch, loss: True, "run", vectors, client)
    assert bits(tuned.fit(corpus, None, "run", vectors, client)) == bits(tuned.fit(corpus, init=vectors))


def test_errors_and_warnings_reach_the_client(folder, client):
    Path("bad.txt").write_bytes(b"a b\n" * 100 + b"\xff\n")
    with pytest.raises(FormatError, match="encoding="):
        model().fit("bad.txt", client=client)
    Path("prose.txt").write_text("Well, then. He left, and she stayed.\n" * 50)
    with pytest.warns(GlovecWarning, match="raw prose"):
        model().fit("prose.txt", client=client)


def test_the_command(folder, client, corpus):
    run("train", corpus, "-o", "v.txt", "--dim", 6, "--epochs", 3, "--scheduler", client.scheduler.address)
    np.testing.assert_array_equal(load_vectors("v.txt").vectors, model().fit(corpus).vectors_.vectors)


class DieOnce(WorkerPlugin):
    """Kills the first worker that starts its nth task of one name."""

    def __init__(self, task, nth, mark):
        self.task, self.left, self.mark = task, nth, mark

    def transition(self, key, start, finish, **keywords):
        if finish == "executing" and str(key).lstrip("_").startswith(self.task):
            self.left -= 1
            if self.left == 0:
                try:
                    self.mark.touch(exist_ok=False)
                except FileExistsError:
                    return
                os.kill(os.getpid(), 9)


@pytest.mark.parametrize(
    ("task", "nth", "sent"),
    [
        ("tally", 1, False),
        ("count", 1, False),
        ("merge_into", 1, False),
        ("run_phase", 6, False),
        ("run_phase", 6, True),
        ("receive", 1, True),
    ],
)
def test_a_killed_worker_changes_nothing(tmp_path, client, corpus, counts, task, nth, sent):
    client.wait_for_workers(3, timeout=60)
    client.register_plugin(DieOnce(task, nth, tmp_path / "died"), name="die")
    assert bits(model().fit(counts if sent else corpus, client=client)) == bits(model().fit(counts))
    assert (tmp_path / "died").exists()
