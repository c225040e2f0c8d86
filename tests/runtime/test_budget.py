import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas
import pytest
from support import COMMAND, bits, cells_of, python, spawn

from glovec import Cooccurrence, GloVe
from glovec._runtime.resources import parse_size
from glovec._runtime.storage import MappedFile, Shelf

POSIX = pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits and signals")


def test_sizes():
    assert [parse_size(size) for size in ("4GB", "1.5 MiB", "256m", 100_000, "100000")] == [
        4 * 10**9,
        3 << 19,
        256 * 10**6,
        10**5,
        10**5,
    ]


@pytest.mark.parametrize("solver", ["fast", "reference"])
@pytest.mark.parametrize("memory", ["300KB", "2MB"])
def test_spilling_gives_the_same_bits(folder, corpus, solver, memory):
    model = GloVe(dim=4, epochs=2, solver=solver)
    expected = bits(model.fit(corpus))
    assert bits(model.set_params(memory=memory, temp_dir=folder).fit(corpus)) == expected
    assert not os.listdir(folder)


def test_spilled_counts_are_the_same(corpus, counts):
    assert cells_of(Cooccurrence.count(corpus, counts.vocabulary, memory="64KB")) == cells_of(counts)


def test_a_shelf_takes_more_after_it_was_read(folder):
    shelf = Shelf(0, folder)
    first = shelf.put(np.arange(5))
    assert first.read().tolist() == [0, 1, 2, 3, 4]
    second = shelf.put(np.array([7, 8]))
    assert (first.read().tolist(), second.read().tolist()) == ([0, 1, 2, 3, 4], [7, 8])


def test_spilled_arrays_are_unmapped_as_they_are_read(folder, corpus, monkeypatch):
    """Or all that was read would count as memory."""
    real_read, is_mapped = MappedFile.read, []

    def read(file, start, stop):
        if sys._getframe(2).f_code.co_name in ("_renumbered", "<genexpr>"):
            is_mapped.append(file._mapping() is not None)
        return real_read(file, start, stop)

    monkeypatch.setattr(MappedFile, "read", read)
    GloVe(dim=4, epochs=1, memory="300KB").fit(corpus, checkpoint="run")
    assert len(is_mapped) > 5 and not any(is_mapped)


@POSIX
def test_hundreds_of_spills_with_few_open_files(corpus):
    spills = python(
        """if True:
        import pathlib, resource, sys, glovec
        from glovec._matrix.merging import Merger
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
        levels, add = [], Merger.add
        Merger.add = lambda self, runs, level=0: (levels.append(level), add(self, runs, level))
        files = [pathlib.Path(sys.argv[1])] * 8
        words = glovec.Vocabulary.build(files)
        small, large = (glovec.Cooccurrence.count(files, words, memory=m) for m in ("64KB", None))
        assert (small.to_scipy() != large.to_scipy()).nnz == 0
        print(levels.count(0))
        """,
        corpus,
    )
    assert int(spills) > 200


def limit_file_size(size):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@POSIX
def test_a_full_disk_while_spilling(folder, corpus):
    flags = ["--dim", 4, "--memory", "300KB", "--temp-dir", folder]
    error = spawn("train", corpus, "-o", "v.txt", *flags, status=1, preexec_fn=limit_file_size(50_000)).stderr
    assert b"--temp-dir" in error and error.count(b"\n") == 1
    assert not os.listdir(folder)


@POSIX
def test_a_full_disk_harms_no_checkpoint(folder, corpus):
    GloVe().fit(corpus, lambda epoch, loss: True, "run")
    saved = Path("run").read_bytes()
    spawn("train", corpus, "-o", "v.txt", "--checkpoint", "run", status=1, preexec_fn=limit_file_size(50_000))
    assert Path("run").read_bytes() == saved
    assert sorted(os.listdir()) == ["run", "run.counts"]


@POSIX
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing(folder, corpus, number):
    flags = ["--epochs", "1000000", "--dim", "4", "--memory", "300KB", "--temp-dir", ".", "--progress"]
    with subprocess.Popen(
        [*COMMAND, "train", corpus, "-o", "v.txt", *flags],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        shown = b""
        while b"epoch" not in shown and process.poll() is None:
            shown += process.stderr.read1()
        process.send_signal(number)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 128 + number
    assert not os.listdir(folder)


def test_pyarrow_counts_against_the_budget(folder, lines):
    pandas.DataFrame({"text": lines}).to_parquet("t.parquet")
    with pytest.raises(MemoryError, match="but has 75 MB"):
        GloVe(dim=100_000, memory="100MB").fit("t.parquet")
