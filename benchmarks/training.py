"""Text file to vector file: glovec beside Stanford's four programs, at their demo's settings."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from measure import DEMO, GLOVEC, Run, flags, median_run, run, timed

import glovec

RECORD = np.dtype([("word", "<i4"), ("context", "<i4"), ("value", "<f8")])
RECORDS_AT_ONCE = 1 << 16


def run_stanford(
    programs: Path, corpus: Path, settings: dict[str, Any], epochs: int, work: Path
) -> dict[str, Run]:
    programs, vocabulary, counts = programs.resolve(), work / "vocab.txt", work / "cooccurrence.bin"
    stages = {
        "vocab_count": (["-min-count", settings["min_count"]], corpus, vocabulary),
        "cooccur": (["-memory", 4.0, "-window-size", settings["window"]], corpus, counts),
        "shuffle": (["-memory", 4.0, "-seed", 1], counts, work / "cooccurrence.shuf.bin"),
        "glove": (
            [
                "-threads",
                settings["threads"],
                "-x-max",
                settings["x_max"],
                "-iter",
                epochs,
                "-vector-size",
                settings["dim"],
                "-binary",
                2,
                "-seed",
                1,
            ],
            None,
            None,
        ),
    }
    runs = {
        name: run([programs / name, "-verbose", 0, *more], source, sink, work)
        for name, (more, source, sink) in stages.items()
    }
    if epochs < settings["epochs"]:
        # Starting up and writing the vectors happen once, so they are timed apart.
        fixed = run(
            [programs / "glove", "-iter", 0, "-save-file", "untrained", *stages["glove"][0]], cwd=work
        ).seconds
        seconds = fixed + (runs["glove"].seconds - fixed) * settings["epochs"] / epochs
        runs["glove"] = runs["glove"]._replace(seconds=seconds)
    return runs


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text")
    parser.add_argument("programs", type=Path, help="the folder that holds Stanford's programs")
    parser.add_argument("--dim", type=int, default=DEMO["dim"])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--stanford-epochs", type=int, default=1, help="how many of the 15 to time")
    parser.add_argument("--no-reference", action="store_true", help="leave out our reference solver")
    options = parser.parse_args()
    settings = DEMO | {"dim": options.dim, "threads": options.threads}
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        train = [*GLOVEC, "train", options.corpus, "-o", work / "glovec.txt"]
        whole = median_run(3, [*train, *flags(settings)])
        single = median_run(3, [*train, *flags(settings | {"threads": 1})])
        stanford = run_stanford(options.programs, options.corpus, settings, options.stanford_epochs, work)
        total = Run(
            sum(one.seconds for one in stanford.values()), max(one.megabytes for one in stanford.values())
        )
        print(f"Stanford, {settings}")
        for name, one in (stanford | {"whole job": total}).items():
            print(f"  {name:<12}{one}")
        if options.stanford_epochs < settings["epochs"]:
            print(f"  glove's time is multiplied up from {options.stanford_epochs} epochs, so it has no J")
        else:
            print(f"  J {stanford_loss(work, settings):.5f}")
        print(f"glovec\n  {'whole job':<12}{whole}  {total.seconds / whole.seconds:.0f}x (median of 3)")
        print(f"  {'one thread':<12}{single}  {single.seconds / whole.seconds:.2f}x as long")
        report_stages(options, settings, stanford, work)


def report_stages(
    options: argparse.Namespace, settings: dict[str, Any], stanford: dict[str, Run], work: Path
) -> None:
    corpus, threads = options.corpus, options.threads
    reading, vocabulary = timed(
        lambda: glovec.Vocabulary.build(corpus, min_count=settings["min_count"], threads=threads)
    )
    counting, counts = timed(
        lambda: glovec.Cooccurrence.count(corpus, vocabulary, window=settings["window"], threads=threads)
    )
    ratio = (stanford["vocab_count"].seconds + stanford["cooccur"].seconds) / (reading + counting)
    print(
        f"  {'vocabulary':<12}{reading:9.2f} s\n  {'counting':<12}{counting:9.2f} s  {ratio:.1f}x for the two"
    )
    for solver in ["fast"] if options.no_reference else ["fast", "reference"]:
        model = glovec.GloVe(solver=solver, **settings)
        seconds, _ = timed(lambda model=model: model.fit(counts))
        ratio = stanford["glove"].seconds / seconds
        print(f"  {solver:<12}{seconds:9.2f} s  {ratio:.1f}x, J {model.loss(counts):.5f}")
    print(f"  {'saving':<12}{timed(lambda: model.vectors_.save(work / 'glovec.txt'))[0]:9.2f} s")
    print(compare_counts(counts, work))


if __name__ == "__main__":
    main()
