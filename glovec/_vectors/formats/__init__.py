"""The vector file formats: their names and limits, and the one way in and out."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from glovec import _core
from glovec._errors import check_choice, check_integer, shorten
from glovec._io import native
from glovec._io.opening import plain_suffix
from glovec._io.writing import atomic_write, check_writable
from glovec._types import PathLike
from glovec._vectors.contents import Contents, contents_parts, read_contents, some_rows, unmapped
from glovec._vectors.formats import writers
from glovec._vectors.precision import DTYPES

MAX_WORD_BYTES = _core.MAX_TOKEN_BYTES
MAX_DIM = 100_000
FORMATS = ("glove", "word2vec", "word2vec-binary", "table", "native")
READ_FORMATS = (*FORMATS, "fasttext")
BY_SUFFIX = {
    ".vec": "word2vec",
    ".bin": "word2vec-binary",
    ".csv": "table",
    ".tsv": "table",
    native.SUFFIX: "native",
}
# Other programs would take such a file for what its name says.
FOREIGN_SUFFIX = re.compile(
    r"\.(np[yz]|mat|h5|hdf5|pkl|pickle|joblib|pth?|onnx|kv|magnitude|ftz|rds|(nd)?jsonl?|xml|html?|ya?ml"
    r"|parquet|pq|arrow|feather|xlsx?|ods|db|sqlite3?|zip|tar|tgz|7z|rar|lz4|lzma|br|snappy)"
)


class Request(NamedTuple):
    """The arguments of `load_vectors` that each reader obeys."""

    limit: int | None
    words: frozenset[str] | None
    encoding: str
    errors: str
    temp_dir: PathLike | None = None


def check_output(path: PathLike, format: str | None, digits: int | None, dtype: str) -> tuple[str, int]:
    """Returns the format and the digits to write with, or fails as the writing would."""
    suffix = plain_suffix(path)
    if format is None and FOREIGN_SUFFIX.fullmatch(suffix):
        raise ValueError(
            f"glovec does not write vectors as {suffix}; name the file .txt, {', '.join(BY_SUFFIX)}, or give "
            "format= (--format). For other programs, the words are index_to_key and the matrix is vectors"
        )
    format = check_choice("format", format or BY_SUFFIX.get(suffix, "glove"), FORMATS)
    if digits is not None and format not in ("glove", "word2vec", "table"):
        raise ValueError(f"digits is for the text formats, not for {format!r}")
    if check_choice("dtype", dtype, DTYPES) != "float32" and format != "native":
        raise ValueError(f"only a native file holds {dtype}, not a {format!r} one; save as {native.SUFFIX}")
    (native.check_path if format == "native" else check_writable)(path)
    most = writers.EXACT_DIGITS
    return format, most if digits is None else check_integer("digits", digits, 1, most)


def read_vectors(
    path: PathLike, format: str | None, member: str | None, request: Request, *, mmap: bool
) -> Contents:
    # A program that only trains and saves need not import the readers.
    from glovec._vectors.formats.readers import READERS, detect_format
    from glovec._vectors.formats.source import open_source

    if format is not None:
        check_choice("format", format, READ_FORMATS)
    with open_source(path, member, request) as source:
        format = format or detect_format(source)
        if format != "native":
            return READERS[format](source)
    with native.read_native(path, "vectors", mmap=mmap) as file:
        contents = select_rows(read_contents(file), request)
    return contents if mmap or request.limit is None else unmapped(contents)  # a slice keeps all rows alive


def select_rows(contents: Contents, request: Request) -> Contents:
    """The rows that the request's `limit` and `words` leave."""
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
        if format in ("word2vec", "word2vec-binary"):
            file.write(b"%d %d\n" % vectors.shape)
        if format == "word2vec-binary":
            writers.write_binary(file, words, vectors)
        elif format == "table":
            writers.write_table(file, words, vectors, digits, b"\t" if plain_suffix(path) == ".tsv" else b",")
        else:
            writers.write_text(file, words, vectors, digits)


def check_words(words: list[str], format: str) -> None:
    """Refuses words that would not be read back as they are, here or in gensim."""
    if format in ("glove", "table") and not words:
        raise ValueError(f"a {format!r} file cannot be empty; use format='word2vec' or 'native'")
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
