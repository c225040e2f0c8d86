"""One epoch from raw text to vectors under a segmenter, on one core and on several. Needs Linux."""

import argparse
import filecmp
import os
import tempfile
from pathlib import Path

from measure import GLOVEC, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="raw text without spaces between its words")
    parser.add_argument("--tokenizer", default="unicode")
    parser.add_argument("--repeats", type=int, default=3, help="the best run counts")
    options = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))
    seconds: dict[int, list[float]] = {1: [], len(cores): []}
    with tempfile.TemporaryDirectory() as folder:
        outputs = {count: Path(folder, f"{count}.safetensors") for count in seconds}
        for _ in range(options.repeats):
            for count, output in outputs.items():
                os.sched_setaffinity(0, cores[:count])
                flags = ["--tokenizer", options.tokenizer, "--epochs", "1", "-o", output]
                seconds[count].append(run([*GLOVEC, "train", options.corpus, *flags]).seconds)
        print("the same vectors:", filecmp.cmp(outputs[1], outputs[len(cores)], shallow=False))
    for count, times in seconds.items():
        print(f"{count} cores: {min(times):.2f} s, {min(seconds[1]) / min(times):.2f} times as fast as one")


if __name__ == "__main__":
    main()
