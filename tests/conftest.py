import os
import sys
from importlib.util import find_spec

# Threads that spin while they wait would take the cores from pytest-xdist's other workers.
# The libraries read these as they load, so they come before the imports.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from support import topical_lines

import glovec
from glovec import _core
from glovec._runtime.machine import allowed_cores

collect_ignore = [] if find_spec("distributed") else ["cluster"]

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    max_examples=60,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """pytest-xdist's own count knows of no container's quota. Past a few, workers take longer to start."""
    return min(allowed_cores(), 4)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Skips a test or an example that imports gensim, on a Python for which gensim does not build."""
    try:
        return (yield)
    except ModuleNotFoundError as error:
        if error.name == "gensim" and sys.version_info >= (3, 14):
            pytest.skip("needs gensim")
        raise


@pytest.fixture(scope="session")
def lines():
    return topical_lines(1500)


@pytest.fixture(scope="session")
def corpus(lines, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "corpus.txt"
    path.write_text("\n".join(lines) + "\n", newline="\n")
    return path


@pytest.fixture(scope="session")
def counts(corpus):
    return glovec.Cooccurrence.count(corpus, glovec.Vocabulary.build(corpus))


@pytest.fixture(scope="session")
def vectors(counts):
    return glovec.GloVe(dim=20).fit(counts).vectors_


@pytest.fixture(params=_core.usable_kernels())
def kernel(request, monkeypatch):
    monkeypatch.setenv("GLOVEC_KERNEL", request.param)
    return request.param


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
