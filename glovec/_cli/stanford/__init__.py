"""Stanford's four programs, with their flags, defaults, streams and files."""

from typing import Any

from glovec._cli.stanford import counting, glove, shuffle


def add_commands(commands: Any) -> None:
    for module in (counting, shuffle, glove):
        module.add_commands(commands)
