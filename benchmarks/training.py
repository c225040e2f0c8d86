"""Text file to vector file: glovec beside Stanford's four programs, at their demo's settings."""

import argparse
import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from measure import DEMO, GLOVEC, Run, flags, median_runs, run, timed

import glovec

RECORD = np.dtype([("word", "<i4"), ("context", "<i4"), ("value", "<f8")])
RECORDS_AT_ONCE = 1 << 16


def count_with_stanford(programs: Path, corpus: Path, work: Path, shuffle: bool) -> dict[str, Run]:
    counts = work / "cooccurrence.bin"
    stages = {
        "vocab_count": (["-min-count", DEMO["min_count"]], corpus, work / "vocab.txt"),
        "cooccur": (["-memory", 4.0, "-window-size", DEMO["window"]], corpus, counts),
        "shuffle": (["-memory", 4.0, "-seed", 1], counts, work / "cooccurrence.shuf.bin"),
    }
    return {
        name: run([programs.resolve() / name, "-verbose", 0, *more], source, sink, work)
        for name, (more, source, sink) in stages.items()
        if shuffle or name != "shuffle"
    }


def train_with_stanford(programs: Path, settings: dict[str, Any], epochs: int, work: Path) -> Run:
    command = [programs.resolve() / "glove", "-verbose", 0, "-binary", 2, "-seed", 1]
    command += ["-threads", settings["threads"], "-x-max", settings["x_max"], "-vector-size", settings["dim"]]
    some = run([*command, "-iter", epochs], cwd=work)
    if epochs == settings["epochs"]:
        return some
    # Starting up and writing the vectors happen once, so they are timed apart.
    fixed = run([*command, "-iter", 0], cwd=work).seconds
    return some._replace(seconds=fixed + (some.seconds - fixed) * settings["epochs"] / epochs)


def stanford_loss(work: Path, settings: dict[str, Any]) -> float:
    words, contexts = np.fromfile(work / "vectors.bin").reshape(2, -1, settings["dim"] + 1)
    records, total = np.memmap(work / "cooccurrence.bin", RECORD, "r"), 0.0
    for start in range(0, len(records), RECORDS_AT_ONCE):
        some = records[start : start + RECORDS_AT_ONCE]
        w, c, x = words[some["word"] - 1], contexts[some["context"] - 1], some["value"]
        errors = np.einsum("ij,ij->i", w[:, :-1], c[:, :-1]) + w[:, -1] + c[:, -1] - np.log(x)
        total += np.minimum(1, x / settings["x_max"]) ** 0.75 @ errors**2 / 2
    return total / len(records)


def compare_counts(counts: glovec.Cooccurrence, work: Path) -> str:
    counts.vocabulary.save(work / "ours.txt")
    counts.save(work / "ours.bin")
    same_words = (work / "ours.txt").read_bytes() == (work / "vocab.txt").read_bytes()
    ours, theirs = (np.memmap(work / name, RECORD, "r") for name in ("ours.bin", "cooccurrence.bin"))
    if not same_words or not all(np.array_equal(ours[side], theirs[side]) for side in ("word", "context")):
        return "THE WORDS OR THE CELLS DIFFER"
    worst = np.abs(ours["value"] / theirs["value"] - 1).max()
    return f"the same {len(counts.vocabulary):,} words and {counts.nnz:,} cells; values within {worst:.1e}"


def report_whole_jobs(
    options: argparse.Namespace, settings: dict[str, Any], before: float, work: Path
) -> float:
    """`before` is the time of Stanford's first three programs. Returns that of its glove."""
    train = [*GLOVEC, "train", options.corpus, "-o", work / "glovec.txt"]
    counts = [settings["threads"], 1] if settings["dim"] == options.dim[0] else [settings["threads"]]
    whole, *others = median_runs(*([*train, *flags(settings | {"threads": n})] for n in counts))
    print(f"dim {settings['dim']}\n  {'glovec, whole job':<30}{whole}  (median of 3)")
    for single in others:
        print(f"  {'on one thread':<30}{single}  {single.seconds / whole.seconds:.2f}x as long")
    times = []
    for programs in options.programs:
        glove = train_with_stanford(programs, settings, options.stanford_epochs, work)
        times.append(glove.seconds)
        total, name = before + glove.seconds, str(programs / "glove")[-29:]
        print(f"  {name:<30}{glove}  whole job {total:.0f} s: {total / whole.seconds:.0f}x")
        if options.stanford_epochs == settings["epochs"]:
            print(
                f"  its J: {run([sys.executable, *sys.argv, '--loss-in', work, settings['dim']]).output}",
                end="",
            )
    return times[0]


def report_counting(options: argparse.Namespace, stanford: dict[str, float]) -> glovec.Cooccurrence:
    corpus, threads = options.corpus, options.threads
    build, count = glovec.Vocabulary.build, glovec.Cooccurrence.count
    os.sync()  # or writing back Stanford's files would take a core
    times = []
    for _ in range(3):
        reading, vocabulary = timed(lambda: build(corpus, min_count=DEMO["min_count"], threads=threads))
        counting, counts = timed(partial(count, corpus, vocabulary, window=DEMO["window"], threads=threads))
        times.append((reading, counting))
    reading, counting = sorted(times, key=sum)[1]
    ratio = (stanford["vocab_count"] + stanford["cooccur"]) / (reading + counting)
    print(f"glovec by stage, dim {options.dim[0]}\n  {'vocabulary':<30}{reading:9.2f} s")
    print(f"  {'counting':<30}{counting:9.2f} s  {ratio:.1f}x for the two (median of 3)")
    return counts


def report_stages(options: argparse.Namespace, stanford: dict[str, float], work: Path) -> None:
    counts, threads = report_counting(options, stanford), options.threads
    for solver in ("fast", "reference"):
        model = glovec.GloVe(solver=solver, **DEMO | {"dim": options.dim[0], "threads": threads})
        seconds, _ = timed(lambda model=model: model.fit(counts))
        print(
            f"  {solver:<30}{seconds:9.2f} s  {stanford['glove'] / seconds:.1f}x, J {model.loss(counts):.5f}"
        )
    print(f"  {'saving':<30}{timed(lambda: model.vectors_.save(work / 'glovec.txt'))[0]:9.2f} s")
    print(compare_counts(counts, work))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text")
    parser.add_argument(
        "programs",
        type=Path,
        nargs="+",
        help="the folder of Stanford's programs; of further builds, only glove is run",
    )
    parser.add_argument("--dim", type=int, nargs="+", default=[DEMO["dim"]])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--stanford-epochs", type=int, default=1, help="how many of the 15 to time")
    parser.add_argument("--counting-only", action="store_true", help="stop before training")
    parser.add_argument("--loss-in", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.loss_in:
        print(f"{stanford_loss(Path(options.loss_in[0]), DEMO | {'dim': int(options.loss_in[1])}):.5f}")
        return
    if options.stanford_epochs < DEMO["epochs"]:
        print(
            f"Stanford's glove is multiplied up from {options.stanford_epochs} of its 15 epochs, so has no J."
        )
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        runs = count_with_stanford(options.programs[0], options.corpus, work, not options.counting_only)
        for name, one in runs.items():
            print(f"  {name:<30}{one}")
        stanford = {name: one.seconds for name, one in runs.items()}
        if options.counting_only:
            report_counting(options, stanford)
            return
        before = sum(stanford.values())
        for dim in options.dim:
            settings = DEMO | {"dim": dim, "threads": options.threads}
            stanford.setdefault("glove", report_whole_jobs(options, settings, before, work))
        report_stages(options, stanford, work)


if __name__ == "__main__":
    main()
