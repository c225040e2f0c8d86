import time

from clusters import local_bits, model, started
from support import bits

from glovec import Cooccurrence
from glovec._cluster.tasks import STORE_NAME, Limits
from glovec._runtime.storage import InMemory

BUDGET = 400_000


def kept_on(worker):
    return list(worker.plugins[STORE_NAME].values.values())


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_what_lies_on_disk_stays_there_when_dask_spills(corpus, counts):
    with started(1, memory_limit="1TB") as client:
        worker = client.cluster.workers[0]
        remote = Cooccurrence.count(corpus, counts.vocabulary, memory=BUDGET, client=client)
        eventually(lambda: len(kept_on(worker)) == len(worker.data) == 1)
        client.run(lambda dask_worker: dask_worker.data.evict())
        assert len(worker.data.slow) == 1 and worker.data.spilled_total.disk < 2000
        assert bits(model().fit(remote)) == local_bits(corpus)

        eventually(lambda: len(kept_on(worker)) == len(worker.data) == 1)
        strips = kept_on(worker)[0].tiles.strips
        in_memory = sum(strip.cells.read().nbytes for strip in strips if isinstance(strip.cells, InMemory))
        assert 0 < in_memory < BUDGET / 2 < 8 * counts.nnz
        assert in_memory <= worker.state.nbytes < BUDGET / 2

        del remote
        eventually(lambda: not kept_on(worker))


def test_a_workers_default_budget_follows_what_it_has_left(monkeypatch):
    with started(1, memory_limit="1TB") as client:
        worker = client.cluster.workers[0]
        client.run(lambda dask_worker: dask_worker.periodic_callbacks["memory_monitor"].stop())
        monkeypatch.setattr(worker.memory_manager, "memory_limit", 200_000_000)
        for used, budget in [(20_000_000, 100_000_000), (120_000_000, 60_000_000)]:
            monkeypatch.setattr(worker.monitor, "get_process_memory", lambda used=used: used)
            assert Limits(None, None, None).on(worker).memory == budget
