"""What a set of word vectors holds, and its stored form."""

from typing import NamedTuple

import numpy as np

from glovec._io.forms import Form, Parts, word_tensors
from glovec._text.tokenizers import name_of
from glovec._text.word_lists import as_counts, check_distinct
from glovec._types import Array, Tokenizer


class Contents(NamedTuple):
    words: list[str]
    vectors: Array
    counts: Array | None = None
    tokenizer: Tokenizer | None = None


def read_contents(form: Form, prefix: str = "") -> Contents:
    words, counts = form.words(prefix)
    vectors = form.array(f"{prefix}vectors", np.float32, len(words), None)
    tokenizer = form.settings["vectors_tokenizer"]
    if not vectors.shape[1] or not isinstance(tokenizer, str | None):
        raise ValueError("no columns, or a bad tokenizer")
    check_distinct(words)
    return Contents(words, vectors, as_counts(counts, words), tokenizer)


def contents_parts(contents: Contents, prefix: str = "") -> Parts:
    tensors = word_tensors(contents.words, contents.counts, prefix)
    tensors[f"{prefix}vectors"] = contents.vectors
    return {"vectors_tokenizer": contents.tokenizer and name_of(contents.tokenizer)}, tensors
