"""Flags that several commands share."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from glovec._errors import printable
from glovec._io.reading import is_stream
from glovec._text.corpus import TextFile
from glovec._vectors.formats import FORMATS
from glovec._vectors.loading import load_vectors
from glovec._vectors.word_vectors import WordVectors

Options = argparse.Namespace
Settings = dict[str, tuple[Any, str]]  # a class's argument, with its type or choices, and its help


class UsageError(Exception):
    pass


class Parser(argparse.ArgumentParser):
    def __init__(self, **keywords: Any) -> None:
        # A prefix that works today would stop working when a flag is added.
        super().__init__(**keywords, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")


def add_command(commands: Any, name: str, run: Callable[[Options], None]) -> Parser:
    parser: Parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    return parser


def add_settings(parser: Parser, settings: Settings, defaults: dict[str, Any]) -> None:
    """A flag that is not given is left out of the options, so that the class's default holds."""
    for name, (kind, text) in settings.items():
        keywords: dict[str, Any] = {"choices": kind} if isinstance(kind, tuple) else {"type": kind}
        if kind is bool:
            keywords = {"action": argparse.BooleanOptionalAction}
        elif defaults[name] is not None:
            text += f" (default: {defaults[name]})"
        parser.add_argument(f"--{name.replace('_', '-')}", default=argparse.SUPPRESS, help=text, **keywords)


def given_settings(options: Options, settings: Settings) -> dict[str, Any]:
    return {name: getattr(options, name) for name in settings if name in options}


def add_vectors(parser: Parser, *, reads_text: bool = False) -> None:
    """Where a command `reads_text` too, --encoding is that text's."""
    parser.add_argument("vectors", metavar="VECTORS", help="a vector file of any format")
    group = parser.add_argument_group("reading VECTORS")
    group.add_argument("--input-format", choices=FORMATS, help="instead of telling it from the content")
    group.add_argument("--limit", type=int, help="read only this many rows")
    group.add_argument("--member", help="the file to read in a .zip")
    group.add_argument("--counts", metavar="VOCAB", help="a vocab.txt with the words' counts")
    group.add_argument("--errors", default="strict", help="'replace' loads words that cannot be decoded")
    names = ["--vectors-encoding"] + ([] if reads_text else ["--encoding"])
    group.add_argument(*names, default="utf-8-sig", metavar="ENCODING", help="of its words (default: UTF-8)")
    if reads_text:
        parser.add_argument("--encoding", default="utf-8-sig", help="of the other files (default: UTF-8)")


def read_vectors(options: Options, *, with_counts: bool = True) -> WordVectors:
    return load_vectors(
        options.vectors,
        format=options.input_format,
        limit=options.limit,
        member=options.member,
        counts=options.counts if with_counts else None,
        encoding=options.vectors_encoding,
        errors=options.errors,
    )


def standard_input() -> Any:
    """It may stand in a corpus's list of files."""
    return TextFile("standard input", stream=sys.stdin.buffer)


def check_apart(inputs: Iterable[str], role: str, *outputs: str | None) -> None:
    """Refuses `outputs` that would be written over one of the `inputs`."""
    taken = {os.path.realpath(name) for name in inputs if not is_stream(name)}
    for output in outputs:
        if output and os.path.realpath(output) in taken:
            raise ValueError(f"{output} is {role}; write to another file")


def note(message: str) -> None:
    print(f"glovec: {printable(message)}", file=sys.stderr)


def add_output(parser: Parser) -> None:
    parser.add_argument("--format", choices=FORMATS, help="of the output; by default, as its suffix says")
    parser.add_argument("--digits", type=int, help="significant digits in text; by default, exact")
