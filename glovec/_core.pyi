"""The C core. Each header in csrc/ holds the contract of the function behind a name here."""

from collections.abc import Callable
from typing import Any

from glovec._bindings.compare import *  # noqa: F403
from glovec._bindings.counting import *  # noqa: F403
from glovec._bindings.duplicates import *  # noqa: F403
from glovec._bindings.matrix import *  # noqa: F403
from glovec._bindings.numbers import *  # noqa: F403
from glovec._bindings.pairs import *  # noqa: F403
from glovec._bindings.phrases import *  # noqa: F403
from glovec._bindings.ridge import *  # noqa: F403
from glovec._bindings.search import *  # noqa: F403
from glovec._bindings.sentences import *  # noqa: F403
from glovec._bindings.subwords import *  # noqa: F403
from glovec._bindings.text import *  # noqa: F403
from glovec._bindings.training import *  # noqa: F403

THREAD_KIND: str  # "OpenMP", "POSIX", or "" where loops run on one thread

class BadData(ValueError): ...

def call_in_threads(function: Callable[[int], Any], count: int, threads: int) -> list[Any]: ...
def trim_heap() -> None: ...
def release_threads() -> bool: ...
def thread_limit() -> int: ...
