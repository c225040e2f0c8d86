import threading

import pytest

from glovec import _core
from glovec._runtime.threads import each_slice, in_threads, read_ahead


@pytest.mark.parametrize("threads", [1, 5])
def test_results_come_in_order(threads):
    assert in_threads(lambda number: number**2, 100, threads) == [number**2 for number in range(100)]
    assert each_slice(lambda some: "abcdefg"[some], "abcdefg", threads, 3) == ["abc", "def", "g"]


@pytest.mark.skipif(not _core.THREAD_KIND, reason="built without threads")
def test_calls_run_side_by_side():
    meeting = threading.Barrier(3, timeout=60)
    assert sorted(in_threads(lambda _: meeting.wait(), 3, 3)) == [0, 1, 2]


@pytest.mark.parametrize("kind", [MemoryError, KeyboardInterrupt])
def test_an_error_reaches_the_caller_and_stops_the_rest(kind):
    begun = []

    def fail(number):
        begun.append(number)
        raise kind

    with pytest.raises(kind):
        in_threads(fail, 1000, 4)
    assert len(begun) <= 4


def test_reading_ahead_raises_after_the_items_that_were_whole():
    def items():
        yield from "ab"
        raise OSError("cut short")

    seen = []
    with pytest.raises(OSError, match="cut short"):
        seen.extend(read_ahead(items()))
    assert seen == ["a", "b"]


def test_reading_ahead_keeps_one_item_ahead_and_ends_its_thread():
    items, before = iter(range(9)), set(threading.enumerate())
    reading = read_ahead(items)
    assert next(reading) == 0
    reading.close()
    assert next(items) == 2
    assert set(threading.enumerate()) <= before
