"""Standard streams that may be closed, full or no longer read."""

import io
import os
import sys
from typing import TextIO


def prepare_streams() -> None:
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:
            # Or the next file to be opened would get its number, and whatever a library prints.
            os.open(os.devnull, os.O_RDWR)
    if sys.stderr is None:  # which print takes for standard output
        sys.stderr = open(os.devnull, "w", errors="replace")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def flush_output() -> None:
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        _give_up(sys.stdout)
        raise


def tell(message: str) -> None:
    """A line on standard error. The work goes on if nobody can read it."""
    try:
        print(message, file=sys.stderr)
    except OSError:
        _give_up(sys.stderr)


def _give_up(stream: TextIO) -> None:
    """Sends a broken stream to the null device, or Python would flush it again at exit, and complain."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
