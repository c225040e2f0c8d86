"""The vector file formats."""

import re
from collections.abc import Iterable

import numpy as np

from glovec import _native
from glovec._errors import check_choice, check_integer, shorten
from glovec._files import plain_suffix
from glovec._formats import binary, text
from glovec._formats.rows import MAX_DIM, MAX_WORD_BYTES, Contents, Request
from glovec._formats.source import open_source
from glovec._tokenizers import name_of
from glovec._types import Array, PathLike
from glovec._words import as_counts, check_distinct
from glovec._writing import atomic_write, check_writable

__all__ = [
    "FORMATS",
    "MAX_DIM",
    "Contents",
    "Request",
    "check_output",
    "check_words",
    "native_contents",
    "native_parts",
    "read_vectors",
    "write_vectors",
]

FORMATS = ("glove", "word2vec", "word2vec-binary", "native")
BY_SUFFIX = {".vec": "word2vec", ".bin": "word2vec-binary", _native.SUFFIX: "native"}


def check_output(path: PathLike, format: str | None, digits: int | None) -> tuple[str, int]:
    """Returns the format and the digits to write with, or fails as the writing would."""
    format = check_choice("format", format or BY_SUFFIX.get(plain_suffix(path), "glove"), FORMATS)
    if digits is not None and format not in ("glove", "word2vec"):
        raise ValueError(f"digits is for the text formats, not for {format!r}")
    (_native.check_path if format == "native" else check_writable)(path)
    most = text.EXACT_DIGITS
    return format, most if digits is None else check_integer("digits", digits, 1, most)


def read_vectors(path: PathLike, format: str | None, member: str | None, request: Request) -> Contents:
    if format is not None:
        check_choice("format", format, FORMATS)
    with open_source(path, member, request) as source:
        format = format or source.detect_format()
        if format == "word2vec-binary":
            return binary.read(source)
        if format != "native":
            return text.read(source, has_header=format == "word2vec")
    with _native.read_native(path, "vectors") as file:
        return _select(native_contents(file), request)


def native_contents(file: _native.NativeFile, prefix: str = "") -> Contents:
    words, counts = file.words(prefix)
    vectors = file.array(f"{prefix}vectors", np.float32, len(words), None)
    tokenizer = file.settings["vectors_tokenizer"]
    if not vectors.shape[1] or not isinstance(tokenizer, str | None):
        raise ValueError("no columns, or a bad tokenizer")
    check_distinct(words)
    return Contents(words, vectors, as_counts(counts, words), tokenizer)


def native_parts(contents: Contents, prefix: str = "") -> _native.Parts:
    tensors = _native.word_tensors(contents.words, contents.counts, prefix)
    tensors[f"{prefix}vectors"] = contents.vectors
    return {"vectors_tokenizer": contents.tokenizer and name_of(contents.tokenizer)}, tensors


def _select(contents: Contents, request: Request) -> Contents:
    words = contents.words[: request.limit]
    rows: slice | Array = slice(request.limit)  # a slice leaves the vectors mapped
    if request.words is not None:
        rows = np.flatnonzero([word in request.words for word in words])
        words = [words[row] for row in rows]
    counts = None if contents.counts is None else contents.counts[rows]
    return Contents(words, contents.vectors[rows], counts, contents.tokenizer)


def write_vectors(path: PathLike, contents: Contents, format: str | None, digits: int | None) -> None:
    format, digits = check_output(path, format, digits)
    if format == "native":
        _native.write_native(path, "vectors", *native_parts(contents))
        return
    words, vectors = contents.words, contents.vectors
    check_words(words, format)
    if vectors.shape[1] > MAX_DIM:
        raise ValueError(f"{format!r} files hold at most {MAX_DIM:,} dimensions; use format='native'")
    with atomic_write(path) as file:
        if format != "glove":
            file.write(b"%d %d\n" % vectors.shape)
        if format == "word2vec-binary":
            binary.write(file, words, vectors)
        else:
            text.write(file, words, vectors, digits)


def check_words(words: list[str], format: str) -> None:
    """Refuses words that would not be read back as they are, here or in gensim."""
    if format == "glove" and not words:
        raise ValueError("a 'glove' file cannot be empty; use format='word2vec' or 'native'")
    suspects: Iterable[str] = words[:1]
    joined = "".join(words)
    if (
        any(blank in joined for blank in " \t\r\n")
        or not all(words)
        or max(map(len, words), default=0) > MAX_WORD_BYTES // 4
    ):
        suspects = words
    for row, word in enumerate(suspects):
        looks_like_mark = format == "glove" and row == 0 and word.startswith("\ufeff")
        if not 0 < len(word.encode()) <= MAX_WORD_BYTES or re.search("[ \t\r\n]", word) or looks_like_mark:
            raise ValueError(
                f"a {format!r} file cannot hold the word {shorten(word)}: it is empty, is over "
                f"{MAX_WORD_BYTES:,} bytes, or has a space, a tab, a line end or a byte-order mark; "
                f"save as {_native.SUFFIX}, which holds any word"
            )
