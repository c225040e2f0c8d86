"""Standard streams that may be closed, full or no longer read."""

import errno
import io
import os
import stat
import sys
from typing import TextIO

from glovec._cli.guard import STANDARD_OUTPUT


def prepare_streams() -> None:
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:
            # Or the next file to be opened would get its number, and whatever a library prints.
            os.open(os.devnull, os.O_RDWR)
    if sys.stderr is None:  # which print takes for standard output
        sys.stderr = open(os.devnull, "w", errors="replace")  # noqa: SIM115
    # Windows gives a pipe or a file its ANSI code page, which lacks most of the world's letters.
    encoding = "utf-8" if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING") else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def is_closed_pipe(error: Exception) -> bool:
    """Whether the program that read our output has ended. Windows calls that an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename in (None, STANDARD_OUTPUT) and stat.S_ISFIFO(os.fstat(1).st_mode)
    return isinstance(error, BrokenPipeError)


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
