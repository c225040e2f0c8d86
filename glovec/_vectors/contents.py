"""What a set of word vectors holds, and its stored form."""

from typing import Any, NamedTuple

import numpy as np

from glovec._errors import check_choice
from glovec._io.forms import Form, Parts, Pieces, word_tensors
from glovec._text.phrases import Phrases, joined, phrase_tensors, read_phrases
from glovec._text.tokenizers import name_of
from glovec._text.word_lists import as_counts, check_distinct, counts_or_zipf
from glovec._types import Array, Tokenizer
from glovec._vectors.subwords.keys import slices_of
from glovec._vectors.subwords.tables import Subwords, read_subwords, subword_tensors

DTYPES = ("float32", "float16")
ASSUMED_LEAST_COUNT = 20


class Contents(NamedTuple):
    words: list[str]
    vectors: Array
    counts: Array | None = None
    tokenizer: Tokenizer | None = None
    phrases: Phrases = ()
    subwords: Subwords | None = None


def some_rows(contents: Contents, rows: slice | Array) -> Contents:
    """The contents of these rows alone. With a slice, vectors that are mapped from a file stay so."""
    words = contents.words[rows] if isinstance(rows, slice) else [contents.words[row] for row in rows]
    kept = set(words) if contents.phrases else set()
    return contents._replace(
        words=words,
        vectors=contents.vectors[rows],
        counts=None if contents.counts is None else contents.counts[rows],
        phrases=tuple(phrase for phrase in contents.phrases if joined(phrase) in kept),
    )


def unmapped(contents: Contents) -> Contents:
    """With copies of the arrays that may be views of a file."""

    def private(field: Any) -> Any:
        return field.copy() if isinstance(field, np.ndarray) and not field.flags.owndata else field

    subwords = contents.subwords and type(contents.subwords)(*map(private, contents.subwords))
    return Contents._make(map(private, contents._replace(subwords=subwords)))


def estimated_counts(contents: Contents) -> Array:
    return counts_or_zipf(contents.counts, len(contents.words), ASSUMED_LEAST_COUNT).astype(np.float32)


def read_contents(form: Form, prefix: str = "") -> Contents:
    dtype = check_choice("dtype", form.settings.get(f"{prefix}vectors_dtype", "float32"), DTYPES)

    def matrix(name: str, *shape: int | None) -> Array:
        return form.array(prefix + name, dtype, *shape).astype(np.float32, copy=False)

    words, counts = form.words(prefix)
    vectors, subwords = matrix("vectors", len(words), None), None
    tokenizer = form.settings["vectors_tokenizer"]
    if not vectors.shape[1] or not isinstance(tokenizer, str | None):
        raise ValueError("no columns, or a bad tokenizer")
    check_distinct(words)
    if f"{prefix}subword_vectors" in form:
        subwords = read_subwords(form, matrix("subword_vectors", None, vectors.shape[1]), prefix)
    phrases = read_phrases(form, words, prefix)
    return Contents(words, vectors, as_counts(counts, words), tokenizer, phrases, subwords)


def contents_parts(contents: Contents, prefix: str = "", dtype: str = "float32") -> Parts:
    settings = {"vectors_tokenizer": contents.tokenizer and name_of(contents.tokenizer)}
    tensors = word_tensors(contents.words, contents.counts, prefix) | phrase_tensors(contents.phrases, prefix)
    matrices = {"vectors": contents.vectors}
    if contents.subwords is not None:
        matrices["subword_vectors"] = contents.subwords.rows
        tensors |= subword_tensors(contents.subwords, prefix)
    if halved := check_choice("dtype", dtype, DTYPES) == "float16":
        settings[f"{prefix}vectors_dtype"] = dtype
    tensors |= {prefix + name: _as_float16(one) if halved else one for name, one in matrices.items()}
    return settings, tensors


def _as_float16(matrix: Array) -> Pieces:
    largest, limits = max(-matrix.min(initial=0), matrix.max(initial=0)), np.finfo(np.float16)
    if largest > limits.max or 0 < largest < limits.smallest_normal:
        raise ValueError(
            f"float16 holds sizes from {limits.smallest_normal:.1g} to {limits.max:,.0f}, but the largest "
            f"number in these vectors is {largest:.3g}; use dtype='float32' (--dtype float32)"
        )
    return Pieces(np.float16, matrix.shape, (matrix[some].astype(np.float16) for some in slices_of(matrix)))
