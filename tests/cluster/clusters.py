"""Small clusters on this machine, and ways to act on them in the middle of a job."""

import contextlib
import functools
from unittest import mock

import dask
from distributed import Client, LocalCluster
from support import bits

from glovec import GloVe

SETTINGS = {
    # Or the cluster may close a killed worker's replacement, which has the same name.
    "distributed.deploy.lost-worker-timeout": "1h",
    "distributed.worker.profile.enabled": False,
}


@contextlib.contextmanager
def started(workers, *, processes=False, **settings):
    """Workers that are threads start at once, and over TCP they still pickle what they send."""
    with (
        dask.config.set(SETTINGS),
        mock.patch("glovec._cluster.workers.REPLACEMENT_SECONDS", 0),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=2,
            processes=processes,
            protocol="tcp://",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=60,
            **{"memory_limit": 0} | settings,
        ) as cluster,
        Client(cluster, set_as_default=False, timeout=120) as client,
    ):
        yield client


def model(**settings):
    return GloVe(**{"dim": 6, "epochs": 3} | settings)


@functools.cache
def local_bits(corpus):
    return bits(model().fit(corpus))


def in_epoch(number, action):
    def callback(epoch, loss):
        if epoch == number:
            action()

    return callback
