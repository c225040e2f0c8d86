"""Installs of glovec side by side, such as a wheel and a local build: importing, and the whole job."""

import argparse
import statistics
import tempfile
from pathlib import Path

from measure import DEMO, flags, median_runs, run

IMPORTS = {"import glovec": "the package", "from glovec import *": "every name"}
TIMER = "import time, numpy; started = time.perf_counter(); {}; print(time.perf_counter() - started)"


def milliseconds_after_numpy(python: str, statement: str) -> float:
    # With -I, a checkout in the working directory cannot hide the install.
    command = [python, "-I", "-c", TIMER.format(statement)]
    return 1000 * statistics.median(float(run(command).output) for _ in range(9))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text")
    parser.add_argument("pythons", nargs="+", help="of environments that have glovec")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        train = ["-I", "-m", "glovec", "train", options.corpus, "-o", Path(folder, "v.txt"), *flags(DEMO)]
        jobs = median_runs(*([python, *train] for python in options.pythons), repeats=5)
    for python, job in zip(options.pythons, jobs, strict=True):
        print(f"{python}\n  whole job {job}  (median of 5)")
        for statement, name in IMPORTS.items():
            print(f"  importing {name} adds {milliseconds_after_numpy(python, statement):.1f} ms")


if __name__ == "__main__":
    main()
