import os
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from support import bits, python

from glovec import SIF, GloVe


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


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forks_while_another_thread_trains_embeds_and_saves(folder, corpus):
    """Each child does the same work and ends as a program does, which must not disturb the parent's."""
    shown = python(
        """if True:
        import os, signal, sys, threading, zlib, glovec
        lines = open(sys.argv[1]).read().splitlines()[:60]
        def work(path):
            model = glovec.GloVe(dim=8, epochs=2, threads=2)
            glovec.SIF(model.fit(lines).vectors_, threads=2).fit(lines).save(path)
            return zlib.crc32(glovec.SIF.load(path).transform(lines))
        expected, results, done = work("parent"), [], threading.Event()
        def repeat():
            while not done.is_set():
                results.append(work("parent") == expected)
        thread = threading.Thread(target=repeat)
        thread.start()
        for _ in range(8):
            if not os.fork():
                signal.alarm(60)
                sys.exit(work("child") != expected)
            results.append(os.wait()[1] == 0)
        print(thread.is_alive())
        done.set()
        thread.join()
        print(all(results))
        """,
        corpus,
    )
    assert shown.split() == ["True", "True"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_ends_though_it_was_forked_while_a_thread_read_a_file():
    shown = python(
        """if True:
        import os, signal, sys, threading, time
        from glovec._runtime.storage import MappedFile
        source, sink = os.pipe()
        mapped = MappedFile(open(source, "rb"))
        threading.Thread(target=mapped.file.read, args=(1,)).start()
        time.sleep(0.2)
        if not os.fork():
            signal.alarm(10)
            sys.exit()
        print(os.wait()[1])
        os.write(sink, b".")
        """
    )
    assert shown.split() == ["0"]
