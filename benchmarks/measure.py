"""Times commands in processes of their own, so that each has its own peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

GLOVEC = [sys.executable, "-m", "glovec"]
DEMO = {"min_count": 5, "window": 15, "dim": 50, "x_max": 10, "epochs": 15}


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str = ""
    processor_seconds: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:9.2f} s {self.megabytes:7.0f} MB"


def run(
    command: list[Any], stdin: Path | None = None, stdout: Path | None = None, cwd: Path | None = None
) -> Run:
    """A child starts with this process's peak, so callers keep large data out of this one."""
    with (
        open(stdin or os.devnull, "rb") as source,
        open(stdout, "wb") if stdout else tempfile.TemporaryFile() as sink,
        tempfile.TemporaryFile() as errors,
    ):
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdin=source, stdout=sink, stderr=errors, cwd=cwd)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read().decode()}")
        megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        sink.seek(0)
        return Run(
            seconds, megabytes, "" if stdout else sink.read().decode(), usage.ru_utime + usage.ru_stime
        )


def median_runs(*commands: list[Any], repeats: int = 3) -> list[Run]:
    """Each command's median time and highest peak. They take turns, so that noise hits them alike."""
    os.sync()  # or writing back an earlier step's files would take a core
    rounds = [[run(command) for command in commands] for _ in range(repeats)]
    return [
        sorted(runs)[repeats // 2]._replace(megabytes=max(one.megabytes for one in runs))
        for runs in zip(*rounds, strict=True)
    ]


def python(code: str, *arguments: Any) -> list[Any]:
    return [sys.executable, "-c", code, *arguments]


def timed(action: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = action()
    return time.perf_counter() - started, result


def flags(settings: dict[str, Any]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
