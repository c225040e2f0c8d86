"""Time and memory of an Index on the lines of a corpus, beside training alone and beside bm25s."""

import argparse
import json
import random
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from measure import GLOVEC, median_runs, python, run, timed

QUERIES, QUERY_WORDS, TOPN, DIM = 200, 8, 10, 100
BUILD = "import glovec, sys; glovec.Index.build(sys.argv[1], threads=2).save(sys.argv[2])"
# Without subwords, and at min_count 5, so it is less than what the index trains.
TRAIN = """import glovec, sys
glovec.GloVe(objective="contrastive", tokenizer="words", threads=2).fit(sys.argv[1]).vectors_
"""


def median_milliseconds(systems: dict[str, Callable[[str], Any]], queries: list[str]) -> dict[str, float]:
    """The systems take turns of 50 queries, since each has threads that spin for a while after it."""
    times: dict[str, list[float]] = {name: [] for name in systems}
    for start in range(0, len(queries), 50):
        for name, answer in systems.items():
            times[name] += [timed(lambda: answer(query))[0] for query in queries[start : start + 50]]  # noqa: B023
    return {name: 1000 * statistics.median(seconds) for name, seconds in times.items()}


def time_queries(corpus: Path, path: Path) -> None:
    """A query is eight words in a row from a line. bm25s stems, and drops English stop words."""
    import bm25s
    import Stemmer
    from search_quality import misspelt

    import glovec

    lines, rng = corpus.read_text("utf-8").splitlines(), random.Random(0)
    chosen = [line.split() for line in rng.sample([line for line in lines if line.count(" ") > 20], QUERIES)]
    queries = [" ".join(words[10 : 10 + QUERY_WORDS]) for words in chosen]
    index, peer = glovec.Index.load(path, threads=2), bm25s.BM25()
    settings = {"stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    indexing, _ = timed(lambda: peer.index(bm25s.tokenize(lines, **settings), show_progress=False))
    rows = np.random.default_rng(0).standard_normal((len(lines), DIM), np.float32)

    def with_bm25s(query: str) -> None:
        tokens = bm25s.tokenize(query, return_ids=False, **settings)
        peer.retrieve(tokens, k=TOPN, show_progress=False)
        rows @ rows[0]

    systems = {"index": lambda query: index.search(query, TOPN), "bm25s and a product": with_bm25s}
    times = {"clean": median_milliseconds(systems, queries)}
    index = glovec.Index.load(path, threads=2)  # it had kept the words of the clean queries
    times["misspelt"] = median_milliseconds(systems, misspelt(queries))
    print(json.dumps({"bm25s indexing, s": round(indexing, 2), **times}))


def measure(corpus: Path, work: Path) -> list[float]:
    path = work / "index.safetensors"
    training, building = run(python(TRAIN, corpus)), run(python(BUILD, corpus, path))
    (first,) = median_runs([*GLOVEC, "query", path, "the hsitory of the roman empire"])
    times = json.loads(run([sys.executable, __file__, corpus, "--time-queries", path]).output)
    print(f"  training alone   {training}")
    print(f"  build and save   {building}   {building.seconds / training.seconds:.2f} times training")
    print(f"  start and query  {first}   the file has {path.stat().st_size / 1e6:.0f} MB")
    print(f"  bm25s's indexing {times['bm25s indexing, s']:9.2f} s")
    for kind in ("clean", "misspelt"):
        print(f"  a {kind} query:", ", ".join(f"{name} {ms:.2f} ms" for name, ms in times[kind].items()))
    return [building.seconds, building.megabytes, times["clean"]["index"], first.megabytes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="with a document on each line")
    parser.add_argument("--time-queries", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.time_queries:
        return time_queries(options.corpus, options.time_queries)
    with tempfile.TemporaryDirectory() as folder, open(options.corpus, "rb") as lines:
        tenth = Path(folder, "tenth.txt")
        with open(tenth, "wb") as file:
            file.writelines(line for number, line in enumerate(lines) if not number % 10)
        print("Every tenth line", flush=True)
        small = measure(tenth, Path(folder))
        print("Every line", flush=True)
        large = measure(options.corpus, Path(folder))
    names = "time to build", "memory to build", "time of a query", "memory to query"
    print(
        "Ten times the lines:",
        ", ".join(f"{n} x{b / a:.1f}" for n, a, b in zip(names, small, large, strict=True)),
    )


if __name__ == "__main__":
    main()
