"""The arguments that name text to read."""

import sys
from typing import Any

from glovec._cli.guard import STANDARD_INPUT, Files, Input
from glovec._cli.options import Options, Parser, paths_in
from glovec._text.corpus import TextFile


def add_texts(parser: Parser, name: str, *, role: str, **keywords: Any) -> None:
    def files(options: Options) -> Files:
        return [Input(STANDARD_INPUT if path == "-" else path, role) for path in paths_in(options, name)]

    parser.add_argument(name, **keywords)
    parser.add_files(files)


def standard_input() -> Any:
    """It may stand in a corpus's list of files."""
    return TextFile("standard input", stream=sys.stdin.buffer)
