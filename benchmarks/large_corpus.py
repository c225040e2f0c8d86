"""Memory budgets: a corpus at 256 MB, and one of ten times its size at 2 GB."""

import argparse
import filecmp
import json
import sys
import tempfile
import time
from pathlib import Path

from measure import DEMO, GLOVEC, flags, median_runs, python, run

COPIES = 10
SWAPPED_FROM_RANK = 100


def enlarge(corpus: Path, path: Path) -> None:
    """Each copy has new pairs and new words: all but the commonest words trade places with others
    of like frequency, and a third of the rare ones are spelled in a way of that copy's own."""
    import numpy as np

    import glovec

    words = glovec.Vocabulary.build(corpus, min_count=1).words
    ranks, generator = np.arange(len(words)), np.random.default_rng(0)
    with open(path, "w", encoding="utf-8") as file:
        for copy in range(COPIES):
            order = np.argsort(
                np.where(
                    ranks < SWAPPED_FROM_RANK,
                    ranks - len(words),
                    ranks * generator.uniform(0.5, 2, len(words)),
                )
            )
            is_new = (ranks > 20_000) & (generator.random(len(words)) < 1 / 3)
            spelling = {
                word: f"{words[i]}{copy}" if is_new[i] else words[i]
                for word, i in zip(words, order, strict=True)
            }
            with open(corpus, encoding="utf-8") as lines:
                file.writelines(
                    " ".join([spelling.get(token, token) for token in line.split()]) + "\n" for line in lines
                )


def fit_in_stages(corpus: Path, memory: str) -> None:
    import glovec

    budget, started = None if memory == "default" else memory, time.perf_counter()
    vocabulary = glovec.Vocabulary.build(corpus, min_count=DEMO["min_count"], memory=budget)
    counts = glovec.Cooccurrence.count(corpus, vocabulary, window=DEMO["window"], memory=budget)
    counted = time.perf_counter()
    glovec.GloVe(**DEMO, memory=budget).fit(counts)
    sizes = {"tokens": int(vocabulary.counts.sum()), "words": len(vocabulary), "cells": counts.nnz}
    print(json.dumps(sizes | {"counting": counted - started, "training": time.perf_counter() - counted}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text")
    parser.add_argument("--enlarge-to", type=Path, help="only write the large corpus, here")
    parser.add_argument("--stages", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.enlarge_to:
        return enlarge(options.corpus, options.enlarge_to)
    if options.stages:
        return fit_in_stages(options.corpus, options.stages)
    print(f"{'bare interpreter':<22}{run(python('pass'))}\n{'with glovec':<22}{run([*GLOVEC, '--version'])}")
    with tempfile.TemporaryDirectory() as folder:
        free, tight, large = (Path(folder, name) for name in ("free.txt", "tight.txt", "large.txt"))
        train = [*GLOVEC, "train", *flags(DEMO)]
        runs = median_runs(
            [*train, options.corpus, "-o", free], [*train, options.corpus, "-o", tight, "--memory=256MB"]
        )
        print(f"{'no limit':<22}{runs[0]}\n{'--memory 256MB':<22}{runs[1]}")
        print("the same vectors" if filecmp.cmp(free, tight, shallow=False) else "THE VECTORS DIFFER")
        run([sys.executable, __file__, options.corpus, "--enlarge-to", large])
        print(f"{'large, --memory 2GB':<22}{run([*train, large, '-o', tight, '--memory=2GB'])}")
        for corpus, memory in ((options.corpus, "default"), (large, "2GB")):
            stages = json.loads(run([sys.executable, __file__, corpus, "--stages", memory]).output)
            print(
                "{tokens:,} tokens, {words:,} words, {cells:,} cells:".format(**stages),
                f"vocabulary and counting {1e9 * stages['counting'] / stages['tokens']:.0f} ns a token,",
                f"training {1e9 * stages['training'] / stages['cells']:.1f} ns a cell",
            )


if __name__ == "__main__":
    main()
