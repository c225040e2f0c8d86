"""What this process may use: cores, a kernel and memory."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from glovec import _core
from glovec._errors import check_choice, check_integer

MAX_THREADS = 1024
CGROUPS = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")
ASSUMED_MEMORY = 4 << 30

_threads_work = _core.HAS_OPENMP
_threads_released = True


def _before_fork() -> None:
    global _threads_released
    _threads_released = _core.release_threads()


def _in_child() -> None:
    # OpenMP would wait for the parent's threads, which a child does not have.
    global _threads_work
    _threads_work = _threads_work and _threads_released


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)


def _cgroup_limits(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in the named files, for this process's control group and each one above it."""
    folders = {CGROUPS / controller}
    with suppress(OSError):
        for line in OWN_CGROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(path.lstrip("/"))
                folders.update(CGROUPS / controller / part for part in (own, *own.parents))
    for folder in folders:
        with suppress(OSError, ValueError):  # no such file, or "max"
            yield [int(field) for name in names for field in (folder / name).read_text().split()]


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    for quota, period in (
        *_cgroup_limits("", "cpu.max"),
        *_cgroup_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ):
        if quota > 0:
            cores = min(cores, math.ceil(quota / period))
    asked = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return min(cores, int(asked)) if asked.isdecimal() and int(asked) else cores


def resolve_threads(threads: int | None) -> int:
    threads = usable_cores() if threads is None else check_integer("threads", threads, 1, MAX_THREADS)
    return threads if _threads_work else 1


def kernel_name() -> str:
    usable = _core.usable_kernels()
    return check_choice("GLOVEC_KERNEL", os.environ.get("GLOVEC_KERNEL") or usable[0], usable)


def available_memory() -> int:
    """What Linux reports as available, within a container's limit; elsewhere, all that is fitted."""
    if sys.platform == "win32":
        import ctypes

        kilobytes = ctypes.c_ulonglong(ASSUMED_MEMORY >> 10)
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return kilobytes.value << 10
    amounts = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    with suppress(OSError, IndexError):
        amounts.append(int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0]) << 10)
    for controller, name in (("", "memory.max"), ("memory", "memory.limit_in_bytes")):
        amounts += [limit for (limit,) in _cgroup_limits(controller, name)]
    return min(amounts)
