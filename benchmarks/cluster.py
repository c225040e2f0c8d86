"""Two one-thread Dask workers beside two local threads, at the demo settings and dim 300."""

import argparse
from pathlib import Path

import numpy as np
from distributed import Client, LocalCluster
from measure import DEMO, timed

import glovec


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text")
    corpus, settings = parser.parse_args().corpus, DEMO | {"dim": 300}
    local, expected = timed(lambda: glovec.GloVe(**settings, threads=2).fit(corpus).vectors_)
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        remote, found = timed(lambda: glovec.GloVe(**settings).fit(corpus, client=client).vectors_)
    print(f"two threads {local:.1f} s, two workers {remote:.1f} s: {remote / local:.2f}x as long")
    print("the same vectors" if np.array_equal(found.vectors, expected.vectors) else "THE VECTORS DIFFER")


if __name__ == "__main__":
    main()
