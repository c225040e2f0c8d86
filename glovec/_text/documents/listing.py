"""Finds the files that a path stands for."""

import errno
import itertools
import os
import re
import stat
from collections.abc import Callable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO, NamedTuple

from glovec._errors import bad_file, shorten
from glovec._io.reading import COMPRESSED, plain_suffix
from glovec._text.documents.options import Options
from glovec._types import PathLike

TEXT_TABLES = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".json")
PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = (*TEXT_TABLES, *PARQUET, *WORKBOOKS)
HTML, MARKDOWN = (".html", ".htm", ".xhtml"), (".md", ".markdown", ".mdx")
SHORT_FILE_BYTES = 1 << 16
FEWEST_RECORDS, SAMPLED_FILES, ONE_LINE_SHARE = 10, 100, 0.9
# What operating systems, Office's lock files, Spark and Delta Lake leave beside the data.
HIDDEN = re.compile(
    r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|_temporary|_delta_log|_spark_metadata|_SUCCESS"
    r"|_(?:committed|started)_\w+",
    re.DOTALL,
)


class File(NamedTuple):
    """A file, an open stream, or the lines, members or row groups that begin in a stretch of a file."""

    path: str
    options: Options
    size: int | None = None  # of the stretch; a pipe has none
    in_folder: bool = False
    start: int = 0
    stop: int | None = None
    stream: IO[bytes] | None = None

    @property
    def suffix(self) -> str:
        return plain_suffix(self.path)

    def has(self, offset: int) -> bool:
        return self.start <= max(offset, 0) and (self.stop is None or offset < self.stop)

    def __str__(self) -> str:
        return f"{self.path} from byte {self.start}" if self.start else self.path


def files_at(path: PathLike, options: Options) -> list[File]:
    name = os.fspath(path)
    try:
        status = os.stat(name)
    except (OSError, ValueError):
        _explain_absence(path)
        raise
    if not stat.S_ISDIR(status.st_mode):
        return [File(name, options, status.st_size if stat.S_ISREG(status.st_mode) else None)]
    if not (found := list(_walk(name, options))):
        raise nothing_wanted(name, options)
    sizes = [file.size or 0 for file in found]
    settled = with_unit_settled(options, sizes, lambda index: Path(found[index].path).read_bytes())
    return found if settled is options else [File(file.path, settled, file.size, True) for file in found]


def with_unit_settled(options: Options, sizes: list[int], read: Callable[[int], bytes]) -> Options:
    """Turns unit="auto" into "file" for a folder of short files, if nearly all of them hold one line."""
    if options.unit != "auto" or options.column is not None:
        return options
    if len(sizes) < FEWEST_RECORDS or max(sizes) > SHORT_FILE_BYTES:
        return options
    sample = [read(index) for index in range(0, len(sizes), len(sizes) // SAMPLED_FILES + 1)]
    texts = (
        content.decode(options.encoding, "ignore") for content in sample if not COMPRESSED.match(content)
    )
    one_line = sum(not re.search("[\0\r\n]", text.strip()) for text in texts)
    return replace(options, unit="file") if one_line >= ONE_LINE_SHARE * len(sample) else options


def _explain_absence(path: PathLike) -> None:
    if isinstance(path, str) and len(path.split(maxsplit=3)) > 3:
        remedy = "a str is a path, so give text as a list of documents, such as text.splitlines()"
    elif "*" in os.fspath(path):
        remedy = "give a folder, and choose its files with Documents(folder, pattern=) (--pattern)"
    else:
        return
    raise FileNotFoundError(errno.ENOENT, f"no file is named {shorten(os.fspath(path))}; {remedy}") from None


def _walk(top: str, options: Options) -> Iterator[File]:
    """In the order of the names. It follows links, but enters no folder twice."""
    waiting, seen = [(top, "")], set[object]()  # each path, and the same as it is inside the top folder
    while waiting:
        path, inner = waiting.pop()
        try:
            status = os.stat(path)
        except FileNotFoundError:  # a link to nothing
            continue
        if stat.S_ISREG(status.st_mode) and is_wanted(inner, options):
            yield File(path, options, status.st_size, in_folder=True)
        elif stat.S_ISDIR(status.st_mode) and (identity := _identity(path, status)) not in seen:
            seen.add(identity)
            names = sorted(itertools.filterfalse(HIDDEN.fullmatch, os.listdir(path)), reverse=True)
            waiting += [(os.path.join(path, name), f"{inner}/{name}" if inner else name) for name in names]


def _identity(path: str, status: os.stat_result) -> object:
    """Some file systems give every file the number 0."""
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def is_wanted(inner: str, options: Options) -> bool:
    """Whether to read the file at this path inside a folder or zip."""
    parts = inner.removeprefix("./").split("/")
    if any(map(HIDDEN.fullmatch, parts)):
        return False
    if "/_" in f"/{inner}" and (plain_suffix(inner) in PARQUET or parts[-1].endswith("_metadata")):
        return False  # as pyarrow reads a folder
    if options.pattern is not None:
        patterns = {part.strip() for whole in options.patterns for part in whole.split(",")}
        return any(_matches(inner, pattern) for pattern in patterns.union(options.patterns))
    suffixes = TABLES if options.column is not None else HTML + MARKDOWN if options.unit == "section" else ()
    return not suffixes or plain_suffix(inner) in (*suffixes, ".zip")


def _matches(inner: str, pattern: str) -> bool:
    if "/" not in pattern:
        return fnmatchcase(inner.rpartition("/")[2], pattern)
    return fnmatchcase(inner, pattern) or fnmatchcase(inner, pattern.replace("**/", ""))


def nothing_wanted(name: object, options: Options) -> ValueError:
    if options.pattern is not None:
        return bad_file(name, f"has no file that matches pattern={options.pattern!r}")
    if options.column is None and options.unit != "section":
        return bad_file(name, "has no files, or only hidden ones")
    kinds = "Markdown or HTML" if options.column is None else "CSV, TSV, JSON, Parquet or Excel"
    return bad_file(name, f"has no {kinds} file; name some with pattern= (--pattern)")
