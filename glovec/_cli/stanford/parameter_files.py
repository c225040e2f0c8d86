"""The files of Stanford's glove: parameters or squared gradients, as float64 or as text."""

import codecs
import os
from typing import Any

import numpy as np

from glovec._errors import bad_file
from glovec._io.writing import atomic_write
from glovec._runtime.storage import write_array
from glovec._text.vocabulary import Vocabulary
from glovec._train.parameters import CONTEXT, WORD, Parameters, id_batches
from glovec._types import Array
from glovec._vectors.formats import writers

Parts = tuple[str, str]
VALUES: Parts = ("vectors", "biases")
SQUARES: Parts = ("vector_squares", "bias_squares")
RARE_WORDS = 100


def _rows(parameters: Parameters, side: int, parts: Parts, words: Array) -> Array:
    return np.hstack([parameters.get(side, part, words) for part in parts])


def write_binary(path: str, parameters: Parameters, parts: Parts) -> None:
    with atomic_write(path) as file:
        for side in (WORD, CONTEXT):
            for words in id_batches(parameters.layout.words):
                write_array(file, _rows(parameters, side, parts, words).astype("<f8"))


def _check_size(path: str, words: int, dim: int) -> None:
    size, expected = os.path.getsize(path), 2 * words * (dim + 1) * 8
    if size != expected:
        raise bad_file(
            path,
            f"has {size:,} bytes, but {words:,} words at -vector-size {dim} take {expected:,}; "
            "it is cut short, or belongs to another vocabulary or size",
        )


def are_parameters(numbers: Array) -> bool:
    """Whether they fit a float32. Eight bytes of text, or of records, make a float64 that is tiny or huge."""
    sizes = np.abs(numbers)
    with np.errstate(invalid="ignore"):
        return bool(np.all((sizes == 0) | ((sizes > 1e-45) & (sizes < 1e38))))


def read_binary(path: str, parameters: Parameters, parts: Parts) -> None:
    dim = parameters.shape.dim
    _check_size(path, parameters.layout.words, dim)
    with open(path, "rb") as file:
        for side in (WORD, CONTEXT):
            for words in id_batches(parameters.layout.words):
                rows = np.frombuffer(file.read(len(words) * (dim + 1) * 8), "<f8").reshape(-1, dim + 1)
                if not are_parameters(rows) or (parts == SQUARES and not np.all(rows > 1e-38)):
                    raise bad_file(
                        path, f"holds numbers that cannot be {parts[0].replace('_', ' ')}; check its name"
                    )
                parameters.set(side, parts[0], rows[:, :dim], words)
                parameters.set(side, parts[1], rows[:, dim:], words)


def _model_rows(parameters: Parameters, parts: Parts, model: int, words: Array) -> Array:
    word, context = (_rows(parameters, side, parts, words) for side in (WORD, CONTEXT))
    if model == 0:
        return np.hstack((word, context))
    word, context = word[:, :-1], context[:, :-1]
    return word if model == 1 else np.hstack((word, context)) if model == 3 else word + context


def write_text(
    path: str, vocabulary: Vocabulary, parameters: Parameters, parts: Parts, model: int, header: bool
) -> None:
    """Vectors end with a row for unknown words, the mean of the rarest, unless it is a word."""
    names, encoding = vocabulary.words, vocabulary.encoding.removesuffix("-sig")
    rare = _model_rows(parameters, parts, model, np.arange(len(names))[-RARE_WORDS:])
    has_unknown = parts == VALUES and writers.UNKNOWN_WORD not in names
    with atomic_write(path) as raw:
        # As in Stanford's, the words have the bytes that they have in the vocabulary.
        file: Any = raw if encoding == "utf-8" else codecs.EncodedFile(raw, "utf-8", encoding)
        if header:
            file.write(b"%d %d\n" % (len(names) + has_unknown, rare.shape[1]))
        for words in id_batches(len(names)):
            rows = _model_rows(parameters, parts, model, words)
            writers.write_text(file, names[words[0] : words[-1] + 1], rows)
        if has_unknown:
            writers.write_text(file, [writers.UNKNOWN_WORD], rare.mean(axis=0, keepdims=True))
