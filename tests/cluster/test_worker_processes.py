"""What only workers that are processes can show. They are slow to start, so all share one cluster."""

import importlib
import os
import signal
import sys
import threading
from pathlib import Path
from unittest import mock

import pytest
from clusters import local_bits, model, started
from distributed import WorkerPlugin
from support import bits

from glovec._cluster import training
from glovec._runtime import machine

SEVERAL_CORES = pytest.mark.skipif(machine.allowed_cores() < 2, reason="needs two cores")


@pytest.fixture(scope="module")
def client():
    """Dask starts another worker in place of one that dies, and writes to the environment."""
    with mock.patch.dict(os.environ), started(2, processes=True) as client:
        yield client


@SEVERAL_CORES
def test_a_worker_uses_all_its_threads(client, counts):
    def spy():
        def sweep(tiles, wanted, shape, threads, memory, real=training.Sweep):
            training.Sweep = real
            os.environ["THREADS_SEEN"] = str(threads)
            return real(tiles, wanted, shape, threads, memory)

        training.Sweep = sweep

    client.run(spy)
    model().fit(counts, client=client)
    seen = client.run(lambda: (os.environ["OMP_NUM_THREADS"], os.environ["THREADS_SEEN"]))
    assert list(seen.values()) == [("1", "2")] * 2


@SEVERAL_CORES
@pytest.mark.skipif(sys.platform != "linux", reason="needs the environment that the process began with")
def test_the_client_keeps_its_threads(client, monkeypatch):
    if b"OMP_NUM_THREADS=" in Path("/proc/self/environ").read_bytes():
        pytest.skip("the tests were started with OMP_NUM_THREADS")
    assert os.environ["OMP_NUM_THREADS"] == "1"
    assert machine.usable_cores() == machine.allowed_cores()
    monkeypatch.setattr(machine, "_omp_setting", None)  # as if glovec were imported only now
    assert machine.usable_cores() == machine.allowed_cores()
    monkeypatch.delenv("MALLOC_TRIM_THRESHOLD_")  # now it is the user who asks for one
    assert machine.usable_cores() == 1


def test_workers_cut_with_the_clients_jieba_dictionary(folder, client, monkeypatch):
    jieba = pytest.importorskip("jieba")
    Path("dictionary.txt").write_text("我们 9\n喜欢 9\n石墨 9\n烯 9\n电池 9\n", "utf-8")
    small = jieba.Tokenizer("dictionary.txt")
    small.tmp_dir = folder
    small.initialize()
    for name in ("FREQ", "total", "initialized"):
        monkeypatch.setattr(jieba.dt, name, getattr(small, name))
    jieba.add_word("石墨烯电池")
    Path("zh.txt").write_text("我们喜欢石墨烯电池\n" * 20, "utf-8")
    fitted = model(tokenizer="jieba").fit("zh.txt", client=client)
    assert sorted(fitted.vocabulary_.words) == ["喜欢", "我们", "石墨烯电池"]
    assert not any(client.run(lambda: sys.modules["jieba"].dt.FREQ).values())


def test_a_tokenizer_that_differs_on_the_workers_is_refused(client, corpus, monkeypatch):
    def tokenizer(line):
        return line.split(os.getenv("SEPARATOR", " "))

    assert bits(model(tokenizer=tokenizer).fit(corpus, client=client)) == local_bits(corpus)
    monkeypatch.setenv("SEPARATOR", "w")
    with pytest.raises(ValueError, match="differently on a worker"):
        model(tokenizer=tokenizer).fit(corpus, client=client)


def test_a_tokenizer_that_cannot_reach_the_workers(folder, client, corpus, monkeypatch):
    lock = threading.Lock()
    with pytest.raises(TypeError, match="cannot be sent"):
        model(tokenizer=lambda line: lock and line.split()).fit(corpus, client=client)
    Path("client_only.py").write_text("def cut(line): return line.split()")
    monkeypatch.syspath_prepend(folder)
    with pytest.raises(ModuleNotFoundError, match="client_only"):
        model(tokenizer=importlib.import_module("client_only").cut).fit(corpus, client=client)


class Kill(WorkerPlugin):
    """When one of the `victims` starts its nth task of some name, they all die."""

    def __init__(self, victims, task, nth):
        self.victims, self.task, self.left = victims, task, nth

    def transition(self, key, start, finish, **keywords):
        if finish == "executing" and os.getpid() in self.victims and str(key).startswith(self.task):
            self.left -= 1
            if self.left == 0:
                for victim in sorted(self.victims, key=lambda pid: pid == os.getpid()):
                    os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))


def processes(client):
    client.wait_for_workers(2, timeout=120)
    return set(client.run(os.getpid).values())


@pytest.mark.parametrize(
    ("killed", "task", "nth", "sent", "settings"),
    [
        (1, "merge_into", 1, False, {}),
        (1, "receive", 1, True, {}),
        (2, "read_part", 2, False, {}),
        (2, "run_phase", 5, False, {"objective": "contrastive", "epochs": 2}),
        (2, "run_phase", 5, True, {}),
    ],
)
def test_killed_workers_change_nothing(client, corpus, counts, killed, task, nth, sent, settings):
    victims = set(sorted(processes(client))[:killed])
    client.register_plugin(Kill(victims, task, nth), name="kill")
    fitted = model(**settings).fit(counts if sent else corpus, client=client)
    assert bits(fitted) == bits(model(**settings).fit(counts))
    assert not victims & processes(client)
