"""Corpora, naive versions of the product, and ways to run it."""

import collections
import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

import glovec
from glovec._cli import main

DATA = Path(__file__).parent / "data"
COMMAND = [sys.executable, "-m", "glovec"]
RECORD = np.dtype([("word", "<i4"), ("context", "<i4"), ("value", "<f8")])


def topical_lines(count, seed=0, topics=8, words=60, length=30):
    """Each line mixes common words, c0 and on, with those of one topic, such as t3w0 and on.

    A few come from other topics: GloVe learns nothing from pairs that never occur.
    """
    rng = np.random.default_rng(seed)
    zipf = 1 / np.arange(1, words + 1)
    result = []
    for topic in rng.integers(topics, size=count):
        ranks = rng.choice(words, rng.integers(1, 2 * length), p=zipf / zipf.sum())
        draws = rng.random(len(ranks))
        of = np.where(draws < 0.85, topic, rng.integers(topics, size=len(ranks)))
        result.append(
            " ".join(f"c{r}" if d < 0.3 else f"t{t}w{r}" for r, d, t in zip(ranks, draws, of, strict=True))
        )
    return result


def naive_counts(documents, words, window, symmetric=True, distance_weighting=True):
    known, cells = set(words), collections.defaultdict(float)
    for document in documents:
        tokens = [token for token in document if token in known]
        for later, token in enumerate(tokens):
            for earlier in range(max(later - window, 0), later):
                weight = 1 / (later - earlier) if distance_weighting else 1
                cells[tokens[earlier], token] += weight
                if symmetric:
                    cells[token, tokens[earlier]] += weight
    return dict(cells)


def cells_of(counts):
    matrix, words = counts.to_scipy().tocoo(), counts.vocabulary.words
    return {
        (words[i], words[j]): float(x) for i, j, x in zip(matrix.row, matrix.col, matrix.data, strict=True)
    }


def count_all(corpus, window=10, **reading):
    return glovec.Cooccurrence.count(
        corpus, glovec.Vocabulary.build(corpus, min_count=1, **reading), window=window
    )


def bits(model):
    """Everything that training gives, for comparing exactly."""
    arrays = model.word_vectors_, model.context_vectors_, model.word_biases_, model.context_biases_
    return model.vocabulary_.words, model.loss_history_, [array.tobytes() for array in arrays]


def run(*arguments, stdin=b"", status=0):
    """Runs the command in this process, which saves the half second that a new one takes to start."""
    with (
        _redirected("stdin", 0, stdin),
        _redirected("stdout", 1) as output,
        _redirected("stderr", 2) as errors,
    ):
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as ending:
            code = ending.code
        result = subprocess.CompletedProcess(arguments, code, output(), errors())
    assert code == status, result.stderr.decode()
    return result


@contextlib.contextmanager
def _redirected(name, descriptor, content=b""):
    """Puts a file behind a standard stream and its descriptor. Gives a function that reads the file."""
    mode = "w" if descriptor else "r"
    with tempfile.TemporaryFile(buffering=0) as file, open(os.dup(descriptor), f"{mode}b") as original:

        def written():
            stream.flush()
            file.seek(0)
            return file.read()

        file.write(content)
        file.seek(0)
        os.dup2(file.fileno(), descriptor)
        try:
            with (
                open(descriptor, mode, encoding="utf-8", newline="\n", closefd=False) as stream,
                mock.patch.object(sys, name, stream),
            ):
                yield written
        finally:
            os.dup2(original.fileno(), descriptor)


def spawn(*arguments, stdin=b"", status=0, **keywords):
    """Like `run`, in a new process and on pipes. The `keywords` are for `subprocess.run`."""
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, timeout=120, **keywords
    )
    assert result.returncode == status, result.stderr.decode()
    return result


def python(code, *arguments, status=0):
    result = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        timeout=120,
    )
    assert result.returncode == status, result.stderr
    return result.stdout
