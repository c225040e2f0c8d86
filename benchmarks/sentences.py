"""Sentences a second, from raw strings of 20 tokens at dim 300, beside model2vec and fse.

model2vec is set up as its own models are, with BERT's tokenizer and a table of 30,000 WordPiece pieces. The
pieces are learnt from these sentences, so nothing is downloaded.

fse 1.0 needs Python 3.9, so this file runs there too, and imports each library only to time it.
"""

from __future__ import annotations

import argparse
import itertools
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

DIM, LENGTH, SENTENCES, SINGLES, THREADS = 300, 20, 200_000, 5_000, 2
PIECES = 30_000
ROUNDS = 3  # in which the libraries take turns, since a shared machine's speed wanders


def prepare(corpus: Path, work: Path) -> None:
    """Real sentences and frequencies, with random vectors, which are as fast as any."""
    from tokenizers import BertWordPieceTokenizer

    import glovec

    vocabulary = glovec.Vocabulary.build(corpus)
    vocabulary.save(work / "vocab.txt")
    table = np.random.default_rng(0).standard_normal((len(vocabulary), DIM), np.float32)
    np.save(work / "table.npy", table)
    glovec.WordVectors(vocabulary.words, table, counts=vocabulary.counts).save(work / "vectors.safetensors")
    with open(corpus, encoding="utf-8") as lines, open(work / "plain.txt", "w", encoding="utf-8") as file:
        tokens = (token for line in lines for token in line.split())
        file.writelines(" ".join(itertools.islice(tokens, LENGTH)) + "\n" for _ in range(SENTENCES))
    tokenizer = BertWordPieceTokenizer()
    tokenizer.train(str(work / "plain.txt"), vocab_size=PIECES, show_progress=False)
    tokenizer.save(str(work / "tokenizer.json"))


def word_counts(work: Path) -> dict[str, int]:
    rows = (line.split(" ") for line in (work / "vocab.txt").read_text("utf-8").split("\n")[:-1])
    return {word: int(count) for word, count in rows}


def with_glovec(work: Path, sentences: list[str]) -> Callable[[list[str]], Any]:
    import glovec

    vectors = glovec.load_vectors(work / "vectors.safetensors")
    return glovec.SIF(vectors, threads=THREADS).fit(sentences[:10_000]).transform


def with_model2vec(work: Path, sentences: list[str]) -> Callable[[list[str]], Any]:
    os.environ["RAYON_NUM_THREADS"] = str(THREADS)
    from model2vec import StaticModel
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(work / "tokenizer.json"))
    table = np.random.default_rng(0).standard_normal((tokenizer.get_vocab_size(), DIM), np.float32)
    return StaticModel(table, tokenizer).encode


def with_fse(work: Path, sentences: list[str]) -> Callable[[list[str]], Any]:
    import fse
    from gensim.models import KeyedVectors

    counts, vectors = word_counts(work), KeyedVectors(DIM)
    vectors.add_vectors(list(counts), np.load(work / "table.npy"))
    for word, count in counts.items():
        vectors.set_vecattr(word, "count", count)
    model = fse.SIF(vectors, workers=THREADS)
    model.train(fse.SplitIndexedList(sentences[:10_000]))
    return lambda batch: model.infer(fse.SplitIndexedList(batch))


LIBRARIES = {"glovec": with_glovec, "model2vec": with_model2vec, "fse": with_fse}


def best_rates(library: str, work: Path, capitalised: bool) -> tuple[float, float]:
    """With all the sentences in one call, and with one in each."""
    from timeit import repeat

    sentences = (work / "plain.txt").read_text("utf-8").split("\n")[:-1]
    if capitalised:
        sentences = [sentence.capitalize() + "." for sentence in sentences]
    transform = LIBRARIES[library](work, sentences)
    together = min(repeat(lambda: transform(sentences), number=1, repeat=4))
    singles = [[sentence] for sentence in sentences[:SINGLES]]
    alone = min(repeat(lambda: list(map(transform, singles)), number=1, repeat=4))
    return len(sentences) / together, SINGLES / alone


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text")
    parser.add_argument("--fse-python", help="a Python that has fse")
    parser.add_argument("--step", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        step, work = options.step[0], Path(options.step[1])
        if step == "prepare":
            prepare(options.corpus, work)
        else:
            print(*best_rates(step.lower(), work, step.istitle()))
        return
    from measure import GLOVEC, run

    with tempfile.TemporaryDirectory() as folder:
        work, again = Path(folder), [__file__, options.corpus, "--step"]
        run([sys.executable, *again, "prepare", work])
        pythons = {"model2vec": sys.executable, "fse": options.fse_python, "glovec": sys.executable}

        def rates_of(python: str, step: str) -> list[float]:
            return list(map(float, run([python, *again, step, work]).output.split()))

        steps = {name: (python, name) for name, python in pythons.items() if python}
        steps["glovec, with a capital and a full stop"] = sys.executable, "Glovec"
        rounds = [[rates_of(*step) for step in steps.values()] for _ in range(ROUNDS)]
        rates = dict(zip(steps, np.max(rounds, axis=0), strict=True))
        peers = np.max([pair for name, pair in rates.items() if not name.startswith("glovec")], axis=0)
        print(f"{'sentences a second':<40}{'in one call':>19}{'one at a time':>20}")
        for name, pair in rates.items():
            print(f"{name:<40}", *(f"{pair[i]:12,.0f} {pair[i] / peers[i]:5.1f}x" for i in (0, 1)))
        for copies in (1, 10):
            with open(work / "lines.txt", "wb") as file:
                file.writelines((work / "plain.txt").read_bytes() for _ in range(copies))
            embed = run(
                [*GLOVEC, "embed", work / "vectors.safetensors", work / "lines.txt", "-o", work / "out.npy"]
            )
            print(f"glovec embed, {copies * SENTENCES:9,} lines {embed}")


if __name__ == "__main__":
    main()
