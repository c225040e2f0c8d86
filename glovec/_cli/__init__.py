"""The glovec command."""

import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence

import glovec
from glovec import _core
from glovec._cli import demo, evaluate, sentences, stanford, train, words
from glovec._cli.options import Parser, UsageError
from glovec._errors import printable
from glovec._runtime.machine import kernel_name, resolve_threads


def version() -> str:
    threads = resolve_threads(None)
    limit = "" if _core.HAS_OPENMP else ", built without OpenMP"
    return (
        f"glovec {glovec.__version__} ({kernel_name()} kernel, {threads} thread{'s' * (threads > 1)}{limit})"
    )


def _parser() -> Parser:
    parser = Parser(prog="glovec", description=(glovec.__doc__ or "").partition("\n")[0])
    parser.add_argument("--version", action="store_true", help="show the version, kernel and threads")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (demo, train, words, evaluate, sentences, stanford):
        module.add_commands(commands)
    return parser


def _run(arguments: Sequence[str] | None) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.version:
        print(version())
    elif "run" in options:
        options.run(options)
    else:
        parser.print_help()
    sys.stdout.flush()


def _say(kind: str, message: object) -> None:
    print(f"glovec: {kind}: {printable(' '.join(str(message).splitlines()))}", file=sys.stderr)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or repr(error)


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # As an exception, so that half-written files are removed.
    handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", glovec.GlovecWarning)
            warnings.showwarning = lambda message, *_, **__: _say("warning", message)
            _run(arguments)
    except KeyboardInterrupt:
        _say("error", "interrupted")
        return 128 + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        _say("error", _describe(error))
        return 2 if isinstance(error, UsageError) else 1
    finally:
        signal.signal(signal.SIGTERM, handler)
    return 0
