"""What one job is given: threads, a memory budget, a place for temporary files, progress bars."""

import numbers
import os
import re
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from glovec._runtime.machine import available_memory, resolve_threads
from glovec._runtime.progress import Bar, wants_bars
from glovec._types import PathLike

DEFAULT_MEMORY_SHARE = 0.75
LEAST_DEFAULT_MEMORY = 16_000_000  # a container may be past memory.high, and still run small jobs
MIN_MEMORY = 64_000


def default_budget(available: int) -> int:
    return max(int(DEFAULT_MEMORY_SHARE * available), LEAST_DEFAULT_MEMORY)


def parse_size(size: int | float | str) -> int:
    """Bytes, from a number or from text such as "4GB" (powers of 1000) or "4GiB" (of 1024)."""
    if isinstance(size, numbers.Real) and MIN_MEMORY <= float(size) < 2**63:
        return int(size)
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *(?:([KMGT])(I?))?B?", str(size).strip().upper())
    if match:
        amount, prefix, binary = match.groups()
        amount = float(amount) * (1024 if binary else 1000) ** " KMGT".index(prefix or " ")
        if amount >= MIN_MEMORY:
            return int(amount)
    raise ValueError(
        f"memory must be a number of bytes or a size such as '4GB', and at least "
        f"{format_size(MIN_MEMORY)}, not {size!r}"
    )


def format_size(size: float) -> str:
    for unit in ("bytes", "KB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:,.1f} TB"


class Asked(NamedTuple):
    """The user's own settings, which each worker of a cluster resolves for itself."""

    threads: int | None
    memory: int | str | None
    temp_dir: PathLike | None


@dataclass(frozen=True)
class Resources:
    threads: int
    memory: int
    temp_dir: PathLike | None
    progress: bool
    asked: Asked

    @classmethod
    def resolve(
        cls,
        threads: int | None = None,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
        progress: bool | None = False,
    ) -> Self:
        if temp_dir is not None and not os.path.isdir(temp_dir):
            raise NotADirectoryError(f"temp_dir {os.fspath(temp_dir)!r} is not a folder")
        budget = default_budget(available_memory()) if memory is None else parse_size(memory)
        return cls(
            resolve_threads(threads), budget, temp_dir, wants_bars(progress), Asked(threads, memory, temp_dir)
        )

    def without(self, held: int) -> Self:
        """The same resources, with `held` bytes taken off the memory budget."""
        return replace(self, memory=max(self.memory - held, MIN_MEMORY // 2))

    def bar(self, stage: str, total: int | None, unit: str) -> Bar:
        return Bar(stage, total, unit, shown=self.progress)
