import threading
from pathlib import Path

import dask
import pytest
from clusters import in_epoch, local_bits, model, started
from distributed import Status
from support import bits, cells_of

from glovec import Cooccurrence
from glovec._cluster import workers

PATIENCE = "distributed.scheduler.no-workers-timeout"


def replace_workers(client, count):
    client.cluster.scale(0)
    client.cluster.sync(client.cluster._correct_state)
    client.cluster.scale(count)


@pytest.mark.parametrize("sent", [False, True])
def test_a_cluster_scaled_to_zero_and_back(corpus, counts, sent):
    with started(1) as client:
        replace = in_epoch(1, lambda: replace_workers(client, 2))
        assert bits(model().fit(counts if sent else corpus, replace, client=client)) == local_bits(corpus)


def test_a_retired_worker(corpus):
    with started(2) as client:
        retire = in_epoch(1, lambda: client.retire_workers([min(client.nthreads())]))
        assert bits(model().fit(corpus, retire, client=client)) == local_bits(corpus)
        assert len(client.nthreads()) == 1


def test_an_adaptive_cluster_without_workers(corpus):
    with started(0) as client:
        client.cluster.adapt(minimum=0, maximum=2, interval="200ms")
        assert bits(model().fit(corpus, client=client)) == local_bits(corpus)


def set_status(client, status):
    worker = client.cluster.workers[0]
    worker.loop.add_callback(setattr, worker, "status", status)


def test_a_paused_worker_is_waited_for(corpus, counts):
    def pause():
        set_status(client, Status.paused)
        threading.Timer(1, set_status, (client, Status.running)).start()

    with started(1) as client:
        pause()
        assert bits(model().fit(counts, in_epoch(1, pause), client=client)) == local_bits(corpus)


def test_a_worker_that_stays_paused_is_left_out(corpus):
    with started(2) as client, dask.config.set({PATIENCE: "1s"}):
        pause = in_epoch(1, lambda: set_status(client, Status.paused))
        assert bits(model().fit(corpus, pause, client=client)) == local_bits(corpus)


def test_workers_that_never_come_back(corpus):
    with (
        started(1) as client,
        dask.config.set({PATIENCE: "1s"}),
        pytest.raises(TimeoutError, match="no running worker for 1 s"),
    ):
        model().fit(corpus, in_epoch(1, lambda: replace_workers(client, 0)), client=client)


def test_a_result_that_never_comes():
    with started(1) as client, dask.config.set({PATIENCE: "100ms"}):
        cluster = workers.Cluster(client)
        (worker,) = cluster.workers()
        never = workers.Task(client.submit(int, resources={"absent": 1}), worker, {worker})
        with pytest.raises(TimeoutError, match="reach one another"):
            cluster.gather([never])


def test_a_closed_client(corpus):
    with started(1) as client, pytest.raises(ConnectionError, match="closed"):
        model().fit(corpus, in_epoch(1, client.close), client=client)


def test_a_step_that_always_loses_a_worker_ends():
    def step():
        raise workers.WorkerLostError

    with started(1) as client, pytest.raises(RuntimeError, match="lost 6 times"):
        workers.Cluster(client).surviving(step)


def test_lost_counts_are_made_again_only_from_the_same_corpus(folder, corpus, counts):
    Path("copy.txt").write_bytes(corpus.read_bytes())
    with started(2) as client:
        remote = Cooccurrence.count("copy.txt", counts.vocabulary, client=client)
        replace_workers(client, 1)
        assert cells_of(remote) == cells_of(counts)
        Path("copy.txt").write_bytes(corpus.read_bytes().replace(b"c0", b"c1"))
        replace_workers(client, 1)
        with pytest.raises(ValueError, match="corpus has changed"):
            model().fit(remote)
