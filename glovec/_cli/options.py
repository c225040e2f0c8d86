"""How a command declares its flags and files."""

import argparse
import glob
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from glovec._cli.guard import STANDARD_OUTPUT, FileKind, Files, Input, Output
from glovec._cli.streams import tell
from glovec._errors import printable

Options = argparse.Namespace
Settings = dict[str, tuple[Any, str]]  # a class's argument, with its type or choices, and its help

SHELL_EXPANDS_WILDCARDS = sys.platform != "win32"


class UsageError(Exception):
    pass


class Parser(argparse.ArgumentParser):
    def __init__(self, **keywords: Any) -> None:
        # A prefix that works today would stop working when a flag is added.
        super().__init__(**keywords, allow_abbrev=False)

    def _get_option_tuples(self, option_string: str) -> Any:
        """Keeps -n5. Before Python 3.12, -min passes for -min-count despite `allow_abbrev`."""
        return [match for match in super()._get_option_tuples(option_string) if len(match[1]) == 2]

    def parse(self, arguments: Sequence[str]) -> Options:
        """Expands * and ? where the shell does not, but only in inputs: a query may hold them too."""
        options = self.parse_args(arguments)
        if SHELL_EXPANDS_WILDCARDS:
            return options
        inputs = {file.path for file in files_of(options) if isinstance(file, Input)}
        return self.parse_args(
            [new for old in arguments for new in (_matches(old) if old in inputs else [old])]
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")

    def add_files(self, files: Callable[[Options], Files]) -> None:
        """Declares files for the guard, such as those whose names are derived from a flag."""
        self.set_defaults(files=[*(self.get_default("files") or []), files])

    def add_input(self, *flags: str, role: str, **keywords: Any) -> None:
        """An argument that names a file to read, or several."""
        name = self.add_argument(*flags, **keywords).dest
        self.add_files(lambda options: [Input(path, role) for path in paths_in(options, name)])

    def add_output(self, *flags: str, role: str, kind: FileKind | None, **keywords: Any) -> None:
        """An argument that names a file to write, or - for standard output."""
        name = self.add_argument(*flags, type=output_path, **keywords).dest
        self.add_files(lambda options: [Output(path, role, kind) for path in paths_in(options, name)])


def files_of(options: Options) -> Files:
    """All the files that the chosen command has declared."""
    return [file for files in getattr(options, "files", []) for file in files(options)]


def _matches(name: str) -> list[str]:
    if os.path.exists(name) or not {"*", "?"} & set(name):
        return [name]
    found = glob.glob(name.replace("[", "[[]"))  # to Windows, a bracket is only a character
    if not found:
        raise FileNotFoundError(f"{name}: no file matches")
    return sorted(found)


def output_path(name: str) -> str:
    return STANDARD_OUTPUT if name == "-" else name


def paths_in(options: Options, name: str) -> list[str]:
    value = getattr(options, name)
    return value if isinstance(value, list) else [value] if value else []


def add_command(
    commands: Any, name: str, run: Callable[[Options], None], *, prints: bool = True, saves: bool = False
) -> Parser:
    """A command that `prints` has standard output among its files, and one that `saves` takes --force."""
    parser: Parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    parser.add_files(lambda _: [Output(STANDARD_OUTPUT, "where the results go", None)] if prints else [])
    if saves:
        parser.add_argument("--force", action="store_true", help="replace a file of another kind")
    return parser


def add_settings(parser: Parser, settings: Settings, defaults: dict[str, Any]) -> None:
    """Adds a flag for each setting. One that is not given is left out, so the class's default holds."""
    for name, (kind, text) in settings.items():
        keywords: dict[str, Any] = {"choices": kind} if isinstance(kind, tuple) else {"type": kind}
        if kind is bool:
            keywords = {"action": argparse.BooleanOptionalAction}
        elif defaults[name] is not None:
            text += f" (default: {defaults[name]})"
        parser.add_argument(f"--{name.replace('_', '-')}", default=argparse.SUPPRESS, help=text, **keywords)


def or_auto(number: type) -> Callable[[str], Any]:
    """The type of a setting that is a number or "auto"."""

    def parse(text: str) -> Any:
        return text if text == "auto" else number(text)

    parse.__name__ = number.__name__  # which argparse shows in its error
    return parse


def given_settings(options: Options, settings: Settings) -> dict[str, Any]:
    return {name: getattr(options, name) for name in settings if name in options}


def note(message: str) -> None:
    tell(f"glovec: {printable(message)}")
