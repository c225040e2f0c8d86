"""From a path to the files that it stands for."""

import errno
import itertools
import os
import re
import stat
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import IO

from glovec._errors import bad_file, shorten
from glovec._io.archives import Member
from glovec._io.opening import COMPRESSED, plain_suffix
from glovec._text.documents.formats import HTML, NOT_PROSE, NOT_TABLES, PARQUET
from glovec._text.documents.options import File, Options
from glovec._types import PathLike

SHORT_FILE_BYTES = 1 << 16
SAMPLED_FILES = 100
# What operating systems, Office, Spark and Hugging Face's datasets leave beside the data.
HIDDEN = re.compile(
    r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|_temporary|_spark_metadata|_SUCCESS|_(committed|started)_\w+"
    r"|_(common_)?metadata|dataset_(infos?|dict)\.json",
    re.DOTALL,
)
ABOUT_THE_DATA = re.compile(
    r"(README|LICEN[CS]E|COPYING|NOTICE|CITATION|(MD5|SHA\d+)SUMS)(\.(txt|cff))?", re.I
)
# A folder with such a log keeps the files of rows that were deleted or changed.
LIVE_ROWS = {
    "_delta_log": "a Delta Lake table; give its live rows: deltalake.DeltaTable(path).to_pyarrow_table()",
    ".hoodie": "a Hudi table; give its live rows: spark.read.format('hudi').load(path).toPandas()",
}


def files_at(path: PathLike, options: Options) -> list[File]:
    name = os.fspath(path)
    try:
        status = os.stat(name)
    except (OSError, ValueError):
        if isinstance(path, str) and len(path.split(maxsplit=3)) > 3:
            remedy = "a str is a path, so give text as a list of documents, such as text.splitlines()"
        elif "*" in name:
            remedy = "give a folder, and choose its files with Documents(folder, pattern=) (--pattern)"
        else:
            raise
        raise FileNotFoundError(errno.ENOENT, f"no file is named {shorten(name)}; {remedy}") from None
    if not stat.S_ISDIR(status.st_mode):
        return [File(name, options, status.st_size if stat.S_ISREG(status.st_mode) else None)]
    files = list(_walk(name, options))
    if not files:
        raise _nothing_wanted(name, options)
    return _mark_records(files, lambda position: open(files[position].path, "rb"))


def files_inside(archive: File, members: list[Member]) -> list[tuple[File, Member]]:
    """The wanted members of an archive that begin in this stretch of it, as the files of a folder."""
    path, options = archive.path, archive.options
    _refuse_logged_table(path, [part for member in members for part in member.name.split("/")])
    members = [member for member in members if is_wanted(member.name, options)]
    if not members and archive.in_folder:
        return []
    if not members:
        raise _nothing_wanted(path, options)
    files = [File(f"{path}/{one.name}", options, one.size, in_folder=True, is_member=True) for one in members]
    files = _mark_records(files, lambda position: members[position].open())
    return [(file, member) for file, member in zip(files, members, strict=True) if archive.has(member.offset)]


def _walk(top: str, options: Options) -> Iterator[File]:
    """In the order of the names. It follows links, but enters no folder twice."""
    waiting = [(top, "")]  # each path, and the same as it is inside the top folder
    entered = set()
    while waiting:
        path, inner = waiting.pop()
        try:
            status = os.stat(path)
        except FileNotFoundError:  # a link to nothing
            continue
        if stat.S_ISREG(status.st_mode) and _is_chosen(inner, options):
            yield File(path, options, status.st_size, in_folder=True)
        elif stat.S_ISDIR(status.st_mode):
            # Some file systems give every folder the number 0.
            identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
            names = [] if identity in entered else sorted(os.listdir(path), reverse=True)
            entered.add(identity)
            _refuse_logged_table(path, names)
            folder = os.path.join(path, "")
            for name in itertools.filterfalse(HIDDEN.fullmatch, names):
                waiting.append((folder + name, f"{inner}/{name}" if inner else name))


def _refuse_logged_table(path: str, names: list[str]) -> None:
    for log in LIVE_ROWS.keys() & names:
        raise bad_file(path, f"is {LIVE_ROWS[log]}")


def is_wanted(inner: str, options: Options) -> bool:
    """Whether to read the file at this path inside a folder or archive."""
    inner = inner.removeprefix("./")
    return not any(map(HIDDEN.fullmatch, inner.split("/"))) and _is_chosen(inner, options)


def _is_chosen(inner: str, options: Options) -> bool:
    name = inner.rpartition("/")[2]
    if "/_" in f"/{inner}" and plain_suffix(inner) in PARQUET:  # as pyarrow reads a folder
        return False
    if options.pattern is not None:
        patterns = [options.pattern] if isinstance(options.pattern, str) else [*options.pattern]
        patterns += map(str.strip, ",".join(patterns).split(","))
        patterns += [pattern.replace("**/", "") for pattern in patterns]
        return any(fnmatchcase(inner if "/" in pattern else name, pattern) for pattern in patterns)
    if options.column is not None:
        return plain_suffix(name) not in NOT_TABLES and not ABOUT_THE_DATA.fullmatch(name)
    return options.unit != "section" or plain_suffix(name) not in NOT_PROSE


def _nothing_wanted(name: str, options: Options) -> ValueError:
    if options.pattern is not None:
        return bad_file(name, f"has no file that matches pattern={options.pattern!r}")
    kind = "table" if options.column is not None else "file of text"
    return bad_file(name, f"has no {kind} that is not hidden; name some files with pattern= (--pattern)")


def _mark_records(files: list[File], open_file: Callable[[int], IO[bytes]]) -> list[File]:
    """Where most of a folder's files hold a single line, each short file is one document."""
    options = files[0].options
    if options.unit != "auto" or options.column is not None:
        return files
    is_short = [(file.size or 0) <= SHORT_FILE_BYTES for file in files]
    filled = [position for position, file in enumerate(files) if file.size]
    sample = filled[:: len(filled) // SAMPLED_FILES + 1]

    single_lines = 0
    for position in sample:
        if is_short[position] and files[position].suffix not in HTML:
            with open_file(position) as stream:
                content = stream.read(SHORT_FILE_BYTES)
            text = content.decode(options.encoding, "ignore").strip()
            single_lines += not COMPRESSED.match(content) and not re.search("[\0\r\n]", text)
    if 2 * single_lines <= len(sample):
        return files
    return [
        File(file.path, options, file.size, in_folder=True, is_record=short, is_member=file.is_member)
        for file, short in zip(files, is_short, strict=True)
    ]
