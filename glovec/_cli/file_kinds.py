"""Tells whether an existing file is of the kind that a command is about to write over it.

Where glovec has a reader for the kind, that decides. These tests add only what keeps users' other data,
which a reader may accept too, from being replaced.
"""

import re

import numpy as np

import glovec
from glovec._cli.guard import FileKind
from glovec._errors import held_warnings
from glovec._io import native
from glovec._io.opening import decompressed
from glovec._vectors.formats import writers

SAMPLE_BYTES, SAMPLE_WORDS = 1 << 16, 100


def first_bytes(path: str) -> bytes:
    with open(path, "rb") as file, decompressed(file, path) as stream:
        return stream.read(SAMPLE_BYTES)


def _holds_vectors(path: str) -> bool:
    from glovec._vectors.formats.readers import holds_vectors_alone

    kind = native.kind_of(path)
    if kind is not None:
        return kind == "vectors"
    if not holds_vectors_alone(path) or not writers.FIRST_LINE.match(first_bytes(path)):
        return False
    with held_warnings():
        numbers = glovec.load_vectors(path, limit=SAMPLE_WORDS, errors="replace").vectors
    # Baskets of ids, and a list of names and prices, also load as vectors.
    return numbers.shape[1] > 1 and bool(np.any(numbers != numbers.round()))


def _holds_embeddings(path: str) -> bool:
    start = first_bytes(path)
    if start.startswith(np.lib.format.MAGIC_PREFIX):
        return b"'<f4'" in start[:128]
    return b"." in start and re.fullmatch(rb"[-+.e0-9,\s]*", start) is not None


def _holds_picture(path: str) -> bool:
    start = first_bytes(path)
    is_svg = start.startswith(b"<") and b"<svg" in start
    return is_svg or start.startswith((b"\x89PNG", b"%PDF"))


def _holds_vocabulary(path: str) -> bool:
    words = glovec.Vocabulary.load(path, encoding="latin-1").words  # which takes any bytes
    # Baskets of ids, and a table of names and amounts, also load as a vocabulary.
    return not any(" " in word for word in words) and b"\t" not in first_bytes(path)


def _native(name: str, kind: str) -> FileKind:
    return FileKind(name, lambda path: native.kind_of(path) == kind)


VECTORS = FileKind("a file of word vectors", _holds_vectors)
EMBEDDINGS = FileKind("a file of embeddings", _holds_embeddings)
PICTURE = FileKind("a picture", _holds_picture)
VOCABULARY = FileKind("a vocabulary", _holds_vocabulary)
MODEL = _native("a sentence model", "sif")
INDEX = _native("an index", "index")
