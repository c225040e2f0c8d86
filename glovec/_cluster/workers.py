"""Places tasks on workers, waits for them, and carries on when workers are lost.

A task is pinned to its worker. Left to itself, Dask would steal tasks from their data, and run all
that a dead worker had done side by side on another. Dask keeps a pinned task waiting for ever once
its worker is gone, so every wait here also watches the workers.
"""

import asyncio
import concurrent.futures
import gc
import math
import time
import uuid
from collections.abc import Callable, Collection, Coroutine, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from glovec._cluster.tasks import Handle, WorkerLostError, distributed, run_task
from glovec._errors import import_extra

dask = import_extra("dask", "distributed")

POLL_SECONDS = 0.25
PATIENCE_SETTING = "distributed.scheduler.no-workers-timeout"
DEFAULT_PATIENCE = "90s"  # for a first worker, or a paused one
IDLE_SPELLS = 10  # times that patience, for a result while nothing runs: it may be a long transfer
ANSWER_SECONDS = 60  # for the scheduler
REPLACEMENT_SECONDS = 10  # after a loss, before the work is shared among fewer workers
SPARE_LOSSES = 4  # that one step survives, beyond one for each worker
DASK_LOSSES = (
    concurrent.futures.CancelledError,
    distributed.KilledWorker,
    distributed.scheduler.NoWorkerError,
    distributed.scheduler.NoValidWorkerError,
)

Result = TypeVar("Result")


@dataclass(eq=False)
class Worker:
    address: str
    is_lost: bool = False
    stopped_at: float | None = None  # since when it has been paused or retiring


@dataclass(eq=False)
class Task:
    """Its result lives as long as this does, or its worker."""

    future: Any
    worker: Worker
    needs: set[Worker]  # those whose loss would keep it from finishing

    @property
    def is_lost(self) -> bool:
        return self.worker.is_lost or self.future.status not in ("pending", "finished")


class Cluster:
    def __init__(self, client: Any) -> None:
        if not isinstance(client, distributed.Client):
            raise TypeError(f"client must be a dask.distributed.Client, not {type(client).__name__}")
        if client.asynchronous:
            raise TypeError("client must be a blocking Client; make one without asynchronous=True")
        self.client = client
        self._patience = dask.utils.parse_timedelta(
            dask.config.get(PATIENCE_SETTING, None) or DEFAULT_PATIENCE
        )
        self._known: dict[str, Worker] = {}
        self._strength = 0  # how many workers the work was last shared among

    def workers(self) -> list[Worker]:
        """Those that take tasks now. Waits until there is one."""
        if not (running := self._running()):
            # An adaptive cluster starts a worker only when a task is waiting for one.
            demand = self.client.submit(int, pure=False)
            running = self._wait_for(1, self._patience)
            demand.release()
        if not running:
            raise TimeoutError(
                f"the cluster has had no running worker for {self._patience:g} s; start some, or give "
                f"paused ones more memory; to wait longer, set Dask's {PATIENCE_SETTING}"
            )
        self._strength = len(running)
        return running

    def submit(self, worker: Worker, function: Callable[..., Any], *arguments: Any) -> Task:
        """An argument that is a Task arrives as its result."""
        future = self.client.submit(
            run_task,
            function,
            *(one.future if isinstance(one, Task) else one for one in arguments),
            key=f"{function.__name__.lstrip('_')}-{uuid.uuid4().hex}",
            workers=[worker.address],
        )
        return Task(future, worker, {worker}.union(*(t.needs for t in arguments if isinstance(t, Task))))

    def send(self, worker: Worker, value: Any) -> Task:
        """For a large argument, which the scheduler would otherwise keep."""
        sending = self.client.scatter(
            [value], workers=[worker.address], hash=False, timeout=math.inf, asynchronous=True
        )
        try:
            (future,) = self._watch(sending, [worker])
        except (KeyError, OSError) as error:  # the scheduler no longer knows it, or cannot reach it
            raise WorkerLostError from error
        return Task(future, worker, {worker})

    def gather(self, tasks: Sequence[Task]) -> list[Any]:
        """Raises a task's own error as it is. Call it within `surviving`, which handles lost workers."""
        results = self._watch(self._results(tasks), set().union(*(task.needs for task in tasks)))
        for task in tasks:
            task.needs = {task.worker}
        return [result.note if isinstance(result, Handle) else result for result in results]

    def surviving(self, step: Callable[[], Result]) -> Result:
        """Repeats `step` while it loses workers. It must make again whatever it finds lost."""
        losses = most_workers = 0
        while True:
            try:
                return step()
            except (WorkerLostError, *DASK_LOSSES) as error:
                losses, most_workers = losses + 1, max(most_workers, self._strength)
                if losses > most_workers + SPARE_LOSSES:
                    raise RuntimeError(
                        f"workers were lost {losses} times in one step; see their logs, and if they ran "
                        "out of memory, raise their limit or lower memory= (--memory)"
                    ) from error
                if isinstance(error, WorkerLostError):
                    self._write_off(error.args)
            gc.collect()  # the error's frames hold tasks, which hold memory on the workers
            self._regroup()

    async def _results(self, tasks: Sequence[Task]) -> Any:
        futures = [task.future for task in tasks]
        with self.client.as_current():
            finishing = distributed.wait(futures)
        await finishing  # unlike `gather`, it logs no errors when it is given up
        return await self.client.gather(futures)

    def _regroup(self) -> None:
        strength = self._strength
        time.sleep(POLL_SECONDS)  # for the scheduler to notice too
        self.workers()
        self._wait_for(strength, REPLACEMENT_SECONDS)

    def _watch(self, waiting: Coroutine[Any, Any, Result], needed: Collection[Worker]) -> Result:
        outcome = asyncio.run_coroutine_threadsafe(waiting, self.client.loop.asyncio_loop)
        active_at = time.monotonic()
        try:
            while not any(worker.is_lost for worker in needed):
                if concurrent.futures.wait([outcome], POLL_SECONDS).done:
                    return outcome.result()
                self._running()
                active_at = self._check_progress(needed, active_at)
            raise WorkerLostError
        finally:
            outcome.cancel()

    def _check_progress(self, needed: Collection[Worker], active_at: float) -> float:
        """Gives up on what has stood still for too long. Returns when a task was last seen running."""
        now = time.monotonic()
        if now - active_at < self._patience:
            return active_at
        active = self._ask("call_stack")
        idle = [worker for worker in needed if worker.address not in active]
        # A paused worker goes on with a task that it has begun, so only an idle one is stuck.
        self._write_off([w.address for w in idle if w.stopped_at and now - w.stopped_at > self._patience])
        if len(idle) < len(needed):
            return now
        if now - active_at > IDLE_SPELLS * self._patience:
            raise TimeoutError(
                f"no task has run and no result has come for {now - active_at:.0f} s; check that the "
                "workers and the scheduler can all reach one another"
            )
        return active_at

    def _wait_for(self, count: int, seconds: float) -> list[Worker]:
        deadline = time.monotonic() + seconds
        while len(running := self._running()) < count and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        return running

    def _running(self) -> list[Worker]:
        """Also notes which workers have gone or stopped."""
        running, present = self._ask("ncores_running"), self._ask("ncores")
        self._write_off(self._known.keys() - present)
        for address in present:
            worker = self._known.setdefault(address, Worker(address))
            worker.stopped_at = None if address in running else worker.stopped_at or time.monotonic()
        return [worker for _, worker in sorted(self._known.items()) if worker.stopped_at is None]

    def _write_off(self, addresses: Collection[str]) -> None:
        """One that comes back at the same address is a new worker, which holds nothing."""
        for address in addresses:
            if worker := self._known.pop(address, None):
                worker.is_lost = True

    def _ask(self, question: str) -> Any:
        if self.client.status != "running":
            raise ConnectionError("the Dask client is closed, or has lost its scheduler")
        try:
            return self.client.sync(getattr(self.client.scheduler, question), callback_timeout=ANSWER_SECONDS)
        except OSError as error:
            raise ConnectionError(f"the Dask scheduler does not answer: {error}") from None
