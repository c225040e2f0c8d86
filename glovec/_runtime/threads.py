"""Python's threads, for work that releases the GIL outside the core: reading files, and NumPy's loops.

concurrent.futures refuses work once the main thread has ended, though a thread of the user's may train on.
"""

import threading
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Background(Generic[Result]):
    """Calls a function on a thread of its own."""

    def __init__(self, function: Callable[[], Result]) -> None:
        self._error: BaseException | None = None
        self._thread = threading.Thread(target=self._run, args=(function,))
        self._thread.start()

    def _run(self, function: Callable[[], Result]) -> None:
        try:
            self._result = function()
        except BaseException as error:
            self._error = error

    def wait(self) -> None:
        self._thread.join()

    def result(self) -> Result:
        """Waits for the function, and returns or raises what it did."""
        self.wait()
        if self._error is not None:
            raise self._error
        return self._result


def read_ahead(items: Iterator[Result]) -> Iterator[Result]:
    """The same items, none of which may be None. Each is made while the one before it is used."""
    coming = Background(lambda: next(items, None))
    try:
        while (item := coming.result()) is not None:
            coming = Background(lambda: next(items, None))
            yield item
    finally:
        coming.wait()


def in_threads(function: Callable[[int], Result], count: int, threads: int) -> list[Result]:
    """`function` of each number below `count`."""
    shares = max(min(threads, count), 1)

    def share(number: int) -> list[Result]:
        return [function(i) for i in range(count * number // shares, count * (number + 1) // shares)]

    others = [Background(lambda number=number: share(number)) for number in range(1, shares)]  # type: ignore[misc]
    try:
        results = share(0)
    finally:
        for other in others:
            other.wait()
    return results + [result for other in others for result in other.result()]
