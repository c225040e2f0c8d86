"""Two threads in this process, on one Dask worker and on two, at the demo settings and dim 300."""

import argparse
from pathlib import Path

import numpy as np
from distributed import Client, LocalCluster
from measure import DEMO, timed

import glovec

NO_DASHBOARD = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
SETTINGS = DEMO | {"dim": 300}


def on_cluster(corpus: Path, workers: int, threads: int) -> tuple[float, glovec.WordVectors]:
    with (
        LocalCluster(n_workers=workers, threads_per_worker=threads, **NO_DASHBOARD) as cluster,
        Client(cluster) as client,
    ):
        return timed(lambda: glovec.GloVe(**SETTINGS).fit(corpus, client=client).vectors_)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text")
    corpus = parser.parse_args().corpus
    local, expected = timed(lambda: glovec.GloVe(**SETTINGS, threads=2).fit(corpus).vectors_)
    print(f"two threads: {local:.1f} s")
    for workers, threads in ((1, 2), (2, 1)):
        remote, found = on_cluster(corpus, workers, threads)
        same = "the same vectors" if np.array_equal(found.vectors, expected.vectors) else "THE VECTORS DIFFER"
        print(f"{workers} x {threads} on Dask: {remote:.1f} s, {remote / local:.2f}x as long; {same}")


if __name__ == "__main__":
    main()
