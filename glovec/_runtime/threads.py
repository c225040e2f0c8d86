"""Threads for Python code that releases the GIL: reading files, and the loops of NumPy and the core.

concurrent.futures refuses work once the main thread has ended, though a thread of the user's may train on.
"""

import queue
import threading
from collections.abc import Callable, Iterator, Sized
from typing import Generic, TypeVar

from glovec import _core
from glovec._runtime.ragged import SLICE_LENGTH, slices_of

Result = TypeVar("Result")


class Background(Generic[Result]):
    """Calls a function on a thread of its own."""

    def __init__(self, function: Callable[[], Result], *, daemon: bool | None = None) -> None:
        self._error: BaseException | None = None
        self._thread = threading.Thread(target=self._run, args=(function,), daemon=daemon)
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
    wanted, made = queue.SimpleQueue[bool](), queue.SimpleQueue[Result | None]()

    def make_each() -> None:
        try:
            while wanted.get():
                made.put(next(items, None))
        finally:
            made.put(None)

    # A daemon, since a reader that is dropped half way may never tell it to stop.
    maker = Background(make_each, daemon=True)
    try:
        wanted.put(True)
        while (item := made.get()) is not None:
            wanted.put(True)
            yield item
    finally:
        wanted.put(False)
        maker.wait()
    maker.result()  # raises what the items did


def in_threads(function: Callable[[int], Result], count: int, threads: int) -> list[Result]:
    """`function` of each number below `count`. A loop of the core that it calls gets only one thread.

    It runs on the core's threads. New ones would be slow to start, and compete with those as they spin.
    """
    return _core.call_in_threads(function, count, threads)


def each_slice(
    function: Callable[[slice], Result], items: Sized, threads: int, length: int = SLICE_LENGTH
) -> list[Result]:
    """`function` of slices that cover the items, as by `in_threads`."""
    slices = list(slices_of(items, length))
    return in_threads(lambda number: function(slices[number]), len(slices), threads)
