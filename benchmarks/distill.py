"""A distilled SIF beside its teacher and other static models. Needs the teachers, model2vec[distill],
wordllama and scikit-learn. No scored query or pair is shown to a student."""

import argparse
import functools
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from measure import GLOVEC, median_runs, python, timed
from scipy.stats import spearmanr
from search_sets import read_set
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity, paired_cosine_distances

import glovec

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SCORED_PAIRS, OTHER_SENTENCES = 2000, {"quora": 20_000, "lcqmc-zh": 10_000}
NAMES = ["banking77", "cranfield", "stackfaq", *OTHER_SENTENCES]
# A teacher that costs nothing, so that the time is glovec's alone.
LARGE_JOB = """
import pathlib, sys, warnings, numpy, glovec
warnings.simplefilter("ignore")
noise = numpy.random.default_rng(0).standard_normal
glovec.distill(pathlib.Path(sys.argv[1]), lambda texts: noise((len(texts), 384)), memory="1GB")
"""

Embed = Callable[[list[str]], Any]


class Task(NamedTuple):
    texts: list[str]
    score: Callable[[Embed], float]
    teacher: str


def read_task(folder: Path, name: str) -> Task:
    if name not in OTHER_SENTENCES:
        judged = read_set(folder, name)

        def search(embed: Embed) -> float:
            cosines = cosine_similarity(embed(judged.queries), embed(judged.documents))
            return judged.score(np.argsort(-cosines, kind="stable")[:, : judged.depth].tolist())

        return Task(judged.documents, search, ENGLISH)
    with lzma.open(folder / "pairs" / f"{name}.tsv.xz", "rt", encoding="utf-8", newline="\n") as file:
        pairs = [line.rstrip("\n").split("\t") for line in file]
    labels, left, right = map(list, zip(*pairs[:SCORED_PAIRS], strict=True))
    scored = set(left + right)
    others = dict.fromkeys(text for _, *two in pairs[SCORED_PAIRS:] for text in two if text not in scored)

    def correlate(embed: Embed) -> float:
        rows = embed(left + right)
        distances = paired_cosine_distances(rows[:SCORED_PAIRS], rows[SCORED_PAIRS:])
        return 100 * spearmanr(-distances, list(map(float, labels))).statistic

    return Task(list(others)[: OTHER_SENTENCES[name]], correlate, MULTILINGUAL if "zh" in name else ENGLISH)


@functools.cache
def transformer(name: str) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(name)


def teacher_rows(name: str, cache: Path, texts: list[str]) -> np.ndarray:
    path = cache / f"{zlib.crc32(repr([name, *texts]).encode()):08x}.npy"
    if not path.exists():
        np.save(path, transformer(name).encode(texts))
    return np.load(path)


@functools.cache
def model2vec_of(name: str) -> Embed:
    from model2vec.distill import distill

    return distill(model_name=name).encode


def wordllama(task: Task) -> Embed:
    import wordllama

    return wordllama.WordLlama.load(cache_dir=Path(wordllama.__file__).parent, disable_download=True).embed


def characters(task: Task) -> Embed:
    lengths = (2, 4) if task.teacher == ENGLISH else (1, 2)
    return (
        TfidfVectorizer(analyzer="char_wb", ngram_range=lengths, sublinear_tf=True).fit(task.texts).transform
    )


def quality(options: argparse.Namespace) -> None:
    def teacher(task: Task) -> Embed:
        return functools.partial(teacher_rows, task.teacher, options.cache)

    def student(**settings: Any) -> Callable[[Task], Embed]:
        return lambda task: glovec.distill(task.texts, teacher(task)(task.texts), **settings).transform

    english_only = {"WordLlama": wordllama, "model2vec": lambda task: model2vec_of(task.teacher)}
    if options.init:
        english_only["init"] = student(init=options.init)
    systems = english_only | {
        "characters": characters,
        "teacher": teacher,
        "distilled": student(),
        "no pairs": student(pairs=False),
        "sample 2000": student(sample=2000),
        "dim 128": student(dim=128),
    }
    tasks = [read_task(options.sets, name) for name in NAMES]
    print(" " * 12, *(f"{name:>10}" for name in NAMES))
    for name, system in systems.items():
        if not options.systems or name in options.systems:
            suited = [task for task in tasks if task.teacher == ENGLISH or name not in english_only]
            print(f"{name:12}", *(f"{task.score(system(task)):10.1f}" for task in suited), flush=True)


def speed(options: argparse.Namespace) -> None:
    tickets, model = read_set(options.sets, "banking77"), transformer(ENGLISH)
    teaching, rows = timed(lambda: model.encode(tickets.documents))
    fitting, sif = timed(lambda: glovec.distill(tickets.documents, rows))
    rate = len(rows) / teaching
    print(f"the teacher takes {teaching:.1f} s, at {rate:.0f} a second; distilling takes {fitting:.2f} s")
    for name, texts in ("taught", tickets.documents), ("new", tickets.queries):
        ours = len(texts) / min(timed(functools.partial(sif.transform, texts))[0] for _ in range(10))
        print(f"{name} tickets: {ours:,.0f} a second, {ours / rate:,.0f} times the teacher's")
    alone = min(timed(lambda: list(map(sif.transform, tickets.queries)))[0] for _ in range(3))
    print(f"one new ticket: {1e6 * alone / len(tickets.queries):.0f} microseconds")


def large(options: argparse.Namespace) -> None:
    training = [
        *GLOVEC,
        "train",
        options.corpus,
        "--objective=contrastive",
        "-o",
        options.cache / "v.safetensors",
    ]
    for name, run in zip(
        ("contrastive", "distill"), median_runs(training, python(LARGE_JOB, options.corpus)), strict=True
    ):
        print(f"{name:12}{run}")


def main() -> None:
    parts = {"quality": quality, "speed": speed, "large": large}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("sets", type=Path, help="as search_sets.py describes, with pairs/NAME.tsv.xz")
    parser.add_argument("cache", type=Path, help="a folder for the teachers' rows")
    parser.add_argument("--corpus", type=Path, help="for the part 'large'")
    parser.add_argument("--init", type=Path, help="English vectors")
    parser.add_argument("--systems", nargs="+", help="only these rows of the quality table")
    options = parser.parse_args()
    options.cache.mkdir(exist_ok=True)
    parts[options.part](options)


if __name__ == "__main__":
    main()
