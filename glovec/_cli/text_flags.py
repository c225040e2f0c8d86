"""The arguments that name text to read, and say how to read it."""

import functools
import os
from typing import Any

from glovec._cli.guard import STANDARD_INPUT, Files, Folder, Input
from glovec._cli.options import Options, Parser, paths_in
from glovec._text.documents import UNITS, Reader, listing, named_reader
from glovec._text.documents import options as reading


def add_texts(parser: Parser, *flags: str, role: str, **keywords: Any) -> None:
    """An argument that names files or folders, or - for standard input."""

    def files(options: Options) -> Files:
        for path in paths_in(options, name):
            if path != "-" and os.path.isdir(path):
                chosen = reading.Options(**_settings(options))
                yield Folder(
                    path,
                    role,
                    functools.partial(_paths_under, path, chosen),
                    functools.partial(listing.is_wanted, options=chosen),
                )
            else:
                yield Input(STANDARD_INPUT if path == "-" else path, role)

    name = parser.add_argument(*flags, **keywords).dest
    parser.add_files(files)


def _paths_under(folder: str, chosen: reading.Options) -> list[str]:
    return [file.path for file in listing.files_at(folder, chosen)]


def add_text_flags(parser: Parser, *, ids: bool = False) -> None:
    group = parser.add_argument_group("reading text")
    group.add_argument(
        "--column", metavar="NAME", help="the column of text in CSV, TSV, JSON Lines or Parquet"
    )
    if ids:
        group.add_argument("--id-column", metavar="NAME", help="the column that names each document")
    group.add_argument(
        "--no-header", action="store_true", help="the first row is data, and columns go by number from 0"
    )
    group.add_argument("--pattern", help="which files of a folder or .zip to read, such as '*.md'")
    group.add_argument(
        "--unit",
        choices=UNITS,
        default=reading.Options.unit,
        help="a document of plain text (default: a line, or a file in a folder of one-line files)",
    )
    add_decoding(group)


def add_decoding(parser: Any) -> None:
    parser.add_argument("--encoding", default="utf-8-sig", help="of the text (default: UTF-8)")
    parser.add_argument(
        "--errors", default="strict", help="'replace' reads past bytes that cannot be decoded"
    )


def _settings(options: Options) -> dict[str, Any]:
    columns: dict[str, Any] = {name: getattr(options, name, None) for name in ("column", "id_column")}
    if options.no_header:
        columns = {name: int(one) if one and one.isdecimal() else one for name, one in columns.items()}
    return columns | {
        "header": not options.no_header,
        "pattern": options.pattern,
        "unit": options.unit,
        "encoding": options.encoding,
        # The flag may also serve a vector file, whose words take any of Python's handlers.
        "errors": options.errors
        if options.errors in reading.ERRORS or "vectors" not in options
        else "strict",
    }


def read_texts(options: Options, names: str | list[str]) -> Reader:
    return named_reader([names] if isinstance(names, str) else names, **_settings(options))
