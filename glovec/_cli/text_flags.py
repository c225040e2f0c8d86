"""The arguments that name text to read, and say how to read it."""

import argparse
import functools
import os
from typing import Any

from glovec._cli.guard import STANDARD_INPUT, Files, Folder, Input
from glovec._cli.options import Options, Parser, note, paths_in
from glovec._text.documents import Reader, checked_options, formats, listing, named_reader
from glovec._text.documents import options as reading


def add_texts(parser: Parser, *flags: str, role: str, **keywords: Any) -> None:
    """An argument that names files or folders, or - for standard input."""

    def files(options: Options) -> Files:
        for path in paths_in(options, name):
            if path != "-" and os.path.isdir(path):
                chosen = checked_options(**_settings(options))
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
        "--column",
        action="append",
        metavar="NAME",
        help="a table's column of text, such as body or post.text; several are joined, as in title,body",
    )
    if ids:
        group.add_argument("--id-column", metavar="NAME", help="the column that names each document")
    group.add_argument(
        "--no-header", action="store_true", help="the first row is data, and columns go by number from 0"
    )
    group.add_argument(
        "--pattern",
        action="append",
        help="which files of a folder or archive to read, such as '*.md'; may be repeated",
    )
    group.add_argument(
        "--unit",
        choices=reading.UNITS,
        default=reading.Options.unit,
        help="a document of a text file; a section is what stands under a heading of Markdown or HTML "
        "(default: a line, or a file in a folder of one-line files); 'line' takes any text as it stands",
    )
    group.add_argument("--separator", metavar="CHARACTER", help=r"the delimiter of CSV, such as ';' or '\t'")
    group.add_argument("--escape", metavar="CHARACTER", help="what marks a quote or separator inside a cell")
    group.add_argument("--quoted", action=argparse.BooleanOptionalAction, help="whether quotes enclose cells")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook (default: each that has the columns)")
    add_decoding(group)


def add_decoding(parser: Any) -> None:
    parser.add_argument("--encoding", default="utf-8-sig", help="of the text (default: UTF-8)")
    parser.add_argument(
        "--errors", default="strict", help="'replace' reads past bytes that cannot be decoded"
    )


def _settings(options: Options) -> dict[str, Any]:
    columns = options.column or []
    if options.no_header:
        columns = [column_of(options, part) for column in columns for part in column.split(",")]
    # --errors may also serve a vector file, whose words take any of Python's handlers.
    is_for_vectors_alone = "vectors" in options and options.errors not in reading.ERRORS
    return {
        "column": _one_or_all(columns),
        "id_column": column_of(options, getattr(options, "id_column", None)),
        "header": not options.no_header,
        "pattern": _one_or_all(options.pattern or []),
        "separator": "\t" if options.separator == r"\t" else options.separator,
        "escape": options.escape,
        "quoted": options.quoted,
        "sheet": options.sheet,
        "unit": options.unit,
        "encoding": options.encoding,
        "errors": "strict" if is_for_vectors_alone else options.errors,
    }


def column_of(options: Options, name: str | None) -> str | int | None:
    """Without a header, a number is a column's position."""
    return int(name) if name and name.isdecimal() and options.no_header else name


def _one_or_all(values: list[Any]) -> Any:
    return values if len(values) > 1 else values[0] if values else None


def read_texts(options: Options, names: str | list[str]) -> Reader:
    reader = named_reader([names] if isinstance(names, str) else names, **_settings(options))
    # Where results name their documents, a line of a manual is seldom the document that was meant.
    if "id_column" in options and not options.column and options.unit == "auto":
        pages = (file for file in reader.files if file.suffix in formats.MARKDOWN + formats.HTML)
        if any(not file.is_record for file in pages):
            note("each line is a document; for Markdown and HTML alone, by heading, give --unit section")
    return reader
