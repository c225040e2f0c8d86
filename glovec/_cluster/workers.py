"""Places tasks on workers, and waits for them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from glovec._errors import import_extra
from glovec._runtime.machine import usable_cores
from glovec._runtime.resources import Resources
from glovec._types import PathLike

distributed = import_extra("distributed", "distributed")

Future = Any
WORKER_MEMORY_SHARE = 0.5  # Dask starts to spill at 0.6 of a worker's limit
POLL_SECONDS = 0.5
WAIT_FOR_WORKERS_SECONDS = 60


class WorkerLostError(Exception):
    """Data that only a lost worker had must be sent again."""


@dataclass(frozen=True)
class Limits:
    """The user's settings, which apply to each worker."""

    threads: int | None
    memory: int | str | None
    temp_dir: PathLike | None

    def here(self) -> Resources:
        """Called in a task. What the user left open follows the worker's own settings."""
        worker = distributed.get_worker()
        resources = Resources.resolve(
            self.threads or min(worker.state.nthreads, usable_cores()), self.memory, self.temp_dir
        )
        if self.memory is None and worker.memory_manager.memory_limit:
            share = int(WORKER_MEMORY_SHARE * worker.memory_manager.memory_limit)
            resources = replace(resources, memory=min(resources.memory, share))
        return resources


class Cluster:
    def __init__(self, client: Any, resources: Resources) -> None:
        if not isinstance(client, distributed.Client):
            raise TypeError(f"client must be a dask.distributed.Client, not {type(client).__name__}")
        self.client, self.limits = client, Limits(*resources.asked)

    def workers(self) -> list[str]:
        while not (addresses := sorted(self.client.nthreads())):
            self.client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_SECONDS)
        return addresses

    def submit(self, worker: str | None, function: Callable[..., Any], *arguments: Any) -> Future:
        """If the worker dies, Dask may run the task, and those it depends on, on another."""
        place = {"workers": [worker], "allow_other_workers": True} if worker else {}
        return self.client.submit(function, *arguments, pure=False, **place)

    def send(self, worker: str, value: Any) -> Future:
        """Unlike a task's result, this is gone for good if the worker dies."""
        return self.client.scatter([value], workers=[worker], hash=False, timeout=5)[0]

    def wait(self, futures: Iterable[Future], needed: Iterable[str] = ()) -> None:
        """Raises a task's error, or WorkerLostError once one of the `needed` workers is gone."""
        futures, needed = list(futures), set(needed)
        while not all(future.done() for future in futures):
            try:
                with self.client.as_current():
                    distributed.wait(futures, timeout=POLL_SECONDS)
            except TimeoutError:
                if not needed <= set(self.workers()):
                    raise WorkerLostError from None
        for future in futures:
            if future.status != "finished":
                future.result()

    def gather(self, futures: list[Future]) -> list[Any]:
        self.wait(futures)
        return self.client.gather(futures)
