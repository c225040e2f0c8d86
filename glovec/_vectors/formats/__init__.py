"""The vector file formats."""

import functools
import re
from collections.abc import Callable, Iterable

import numpy as np

from glovec._errors import check_choice, check_integer, shorten
from glovec._io import native
from glovec._io.reading import plain_suffix
from glovec._io.writing import atomic_write, check_writable
from glovec._types import PathLike
from glovec._vectors.contents import DTYPES, Contents, contents_parts, read_contents, some_rows, unmapped
from glovec._vectors.formats import binary, fasttext, table, text
from glovec._vectors.formats.detection import detect_format
from glovec._vectors.formats.rows import MAX_DIM, MAX_WORD_BYTES, Request
from glovec._vectors.formats.source import Source, open_source

__all__ = [
    "FORMATS",
    "MAX_DIM",
    "READ_FORMATS",
    "Request",
    "check_output",
    "check_words",
    "read_vectors",
    "write_vectors",
]

FORMATS = ("glove", "word2vec", "word2vec-binary", "native")
READERS: dict[str, Callable[[Source], Contents]] = {
    "glove": functools.partial(text.read, has_header=False),
    "word2vec": functools.partial(text.read, has_header=True),
    "word2vec-binary": binary.read,
    "fasttext": fasttext.read,
    "table": table.read,
}
READ_FORMATS = (*READERS, "native")
BY_SUFFIX = {".vec": "word2vec", ".bin": "word2vec-binary", native.SUFFIX: "native"}


def check_output(path: PathLike, format: str | None, digits: int | None, dtype: str) -> tuple[str, int]:
    """Returns the format and the digits to write with, or fails as the writing would."""
    format = check_choice("format", format or BY_SUFFIX.get(plain_suffix(path), "glove"), FORMATS)
    if digits is not None and format not in ("glove", "word2vec"):
        raise ValueError(f"digits is for the text formats, not for {format!r}")
    if check_choice("dtype", dtype, DTYPES) != "float32" and format != "native":
        raise ValueError(f"only a native file holds {dtype}, not a {format!r} one; save as {native.SUFFIX}")
    (native.check_path if format == "native" else check_writable)(path)
    most = text.EXACT_DIGITS
    return format, most if digits is None else check_integer("digits", digits, 1, most)


def read_vectors(
    path: PathLike, format: str | None, member: str | None, request: Request, *, mmap: bool
) -> Contents:
    if format is not None:
        check_choice("format", format, READ_FORMATS)
    with open_source(path, member, request) as source:
        format = format or detect_format(source)
        if format != "native":
            return READERS[format](source)
    with native.read_native(path, "vectors", mmap=mmap) as file:
        contents = _select(read_contents(file), request)
    return contents if mmap or request.limit is None else unmapped(contents)  # a slice keeps all rows alive


def _select(contents: Contents, request: Request) -> Contents:
    if request.words is not None:
        is_wanted = [word in request.words for word in contents.words[: request.limit]]
        return some_rows(contents, np.flatnonzero(is_wanted))
    return contents if request.limit is None else some_rows(contents, slice(request.limit))


def write_vectors(
    path: PathLike, contents: Contents, format: str | None, digits: int | None, dtype: str = "float32"
) -> None:
    format, digits = check_output(path, format, digits, dtype)
    if format == "native":
        native.write_native(path, "vectors", *contents_parts(contents, dtype=dtype))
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
                f"save as {native.SUFFIX}, which holds any word"
            )
