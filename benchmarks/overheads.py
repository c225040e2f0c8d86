"""The whole job with each kernel that this CPU can run, and what a checkpoint adds to short epochs."""

import argparse
import itertools
import statistics
import tempfile
from pathlib import Path

from measure import DEMO, GLOVEC, flags, median_runs, run

from glovec import _core

SHORT_LINES, SHORT_EPOCHS = 60_000, 30


def kernels(corpus: Path, work: Path, repeats: int) -> None:
    train = [*GLOVEC, "train", corpus, "-o", work / "vectors.txt", *flags(DEMO)]
    names = _core.usable_kernels()
    runs = median_runs(*(["env", f"GLOVEC_KERNEL={name}", *train] for name in names), repeats=repeats)
    for name, one in zip(names, runs, strict=True):
        print(f"{name:<10}{one}  {one.seconds / runs[0].seconds:.2f} times")


def checkpoints(corpus: Path, work: Path, repeats: int) -> None:
    with open(corpus, "rb") as lines:
        (work / "short.txt").write_bytes(b"".join(itertools.islice(lines, SHORT_LINES)))
    train = [*GLOVEC, "train", work / "short.txt", "-o", work / "vectors.txt", "--epochs", SHORT_EPOCHS]
    # Each has a checkpoint of its own, or it would find the work done.
    pairs = [(run(train), run([*train, "--checkpoint", work / f"run{number}"])) for number in range(repeats)]
    plain, saved = (statistics.median(one.seconds for one in runs) for runs in zip(*pairs, strict=True))
    print(f"{plain:.2f} s, and {saved:.2f} s with a checkpoint: {saved / plain - 1:.0%} more")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        kernels(options.corpus, Path(folder), options.repeats)
        checkpoints(options.corpus, Path(folder), options.repeats)


if __name__ == "__main__":
    main()
