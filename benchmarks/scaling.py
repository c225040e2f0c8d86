"""A SIMULATION of the whole job on many cores, for machines that lack them.

    python benchmarks/scaling.py CORPUS [--cores 1 16 64] [flags for glovec train]

A copy of glovec is built whose parallel loops time their jobs one by one, and deal them to simulated
threads. The rest of the job counts as serial. So uneven jobs and serial work show, but not the limits of
memory bandwidth, the cost of waking threads, nor waits for an earlier job or the GIL. Needs Linux, a C
compiler, nm, setuptools and Cython.
"""

import argparse
import compileall
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import DEMO, flags, python, run

ROOT = Path(__file__).resolve().parent.parent
ON_CORES = """
import os, sys
os.sched_getaffinity = lambda process, cores=range(int(sys.argv[1])): cores
from glovec._cli import main
sys.exit(main(sys.argv[2:]))
"""


def build_timed_copy(folder: Path) -> None:
    for name in ("csrc", "glovec"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.so", "__pycache__"))
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    (folder / "csrc/runtime/parallel.c").rename(folder / "csrc/runtime/real_parallel.h")
    shutil.copy(ROOT / "benchmarks/timed_parallel.c", folder / "csrc/runtime/parallel.c")
    run([sys.executable, "setup.py", "build_ext", "--inplace"], cwd=folder)
    compileall.compile_dir(folder / "glovec", quiet=1)


def function_names(folder: Path) -> dict[int, str]:
    """By their offsets from gv_parallel_for."""
    listing = subprocess.check_output(["nm", "--defined-only", *folder.glob("glovec/_core*.so")], text=True)
    names = {int(line.split()[0], 16): line.split()[2] for line in listing.splitlines()}
    (base,) = (address for address, name in names.items() if name == "gv_parallel_for")
    return {address - base: name for address, name in names.items()}


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def simulate(folder: Path, cores: int, arguments: list[str]) -> float:
    """Prints each kind of loop, and returns the seconds of the whole job."""
    os.environ.update(GLOVEC_LOOPS=str(folder / "loops"), OPENBLAS_NUM_THREADS="1")
    names, before = function_names(folder), children_seconds()
    run(python(ON_CORES, cores, "train", "-o", "vectors.txt", *arguments), cwd=folder)
    total = children_seconds() - before
    offsets, jobs, work, spans = np.loadtxt(folder / "loops", ndmin=2).T
    print(f"\n{f'{cores} simulated cores':<20}{'loops':>7}{'jobs':>9}{'CPU s':>8}{'dealt s':>9}")
    for offset in dict.fromkeys(offsets.astype(int).tolist()):
        own = offsets == offset
        counts = f"{own.sum():7}{jobs[own].sum():9.0f}"
        print(f"{names[offset]:<20}{counts}{work[own].sum():8.3f}{spans[own].sum():9.3f}")
    serial = total - work.sum()
    print(
        f"{'serial':<36}{serial:8.3f}{serial:9.3f}\n{'whole job':<36}{total:8.3f}{serial + spans.sum():9.3f}"
    )
    return serial + spans.sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 16, 64])
    options, more = parser.parse_known_args()
    arguments = [str(options.corpus.resolve()), *flags(DEMO), *more]
    with tempfile.TemporaryDirectory() as folder:
        build_timed_copy(Path(folder))
        seconds = {cores: simulate(Path(folder), cores, arguments) for cores in options.cores}
    first = options.cores[0]
    print(f"\nSIMULATED, beside {first}:")
    for cores, time in seconds.items():
        print(f"{cores:4} cores {time:7.2f} s {seconds[first] / time:6.1f} times as fast")


if __name__ == "__main__":
    main()
