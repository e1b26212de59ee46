"""Runs trials on this machine's cores, or on a Dask cluster."""

import logging
import os
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from glovebench.app.studies.sweep.trial import Job, Point, Trial, run_trials
from glovebench.core.errors import InputError, LinkError, needs_extra
from glovebench.hil.builtin import code_digest

_NO_WORKERS_S = 120.0  # a batch system may take a while to start more
Task = tuple[Point, Sequence[int]]
# Yields each task's trials as it finishes, in any order.
Runner = Callable[[Sequence[Task]], Iterator[list[Trial]]]


@contextmanager
def local_workers(job: Job, count: int | None = None) -> Iterator[Runner]:
    from joblib import Parallel, delayed

    def run(tasks: Sequence[Task]) -> Iterator[list[Trial]]:
        workers = 1 if len(tasks) < 2 else count or -1
        parallel = Parallel(workers, return_as="generator_unordered", batch_size=1, max_nbytes=None)
        yield from parallel(delayed(_while_wanted)(os.getpid(), job, task) for task in tasks)

    yield run


def _while_wanted(parent: int, job: Job, task: Task) -> list[Trial]:
    if parent != os.getpid():
        _end_with(parent)
    return run_trials(job, *task)


@cache
def _end_with(parent: int) -> None:
    """A sweep that is killed cannot stop its workers, so each watches for that itself."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _arrived(job: Job, digest: str) -> Job:
    if digest != code_digest():
        raise InputError("a worker has another version of glovebench: install the same one there")
    return job


@contextmanager
def cluster_workers(job: Job, scheduler: str, say: Callable[[str], None]) -> Iterator[Runner]:
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise needs_extra("--scheduler", "cluster") from error
    logging.getLogger("distributed.client").disabled = True  # a loss is told in one line
    try:
        client = Client(scheduler, timeout=5)
    except (OSError, ValueError) as error:
        raise LinkError(f"no Dask scheduler answers at {scheduler}") from error

    def run(tasks: Sequence[Task]) -> Iterator[list[Trial]]:
        done: queue.SimpleQueue[Any] = queue.SimpleQueue()
        futures = [client.submit(run_trials, shared, *task, pure=False) for task in tasks]
        for future in futures:
            future.add_done_callback(done.put)
        try:
            for _ in futures:
                yield next_done(done).result()
        except KilledWorker as error:
            raise LinkError(f"workers keep dying: {error}") from error
        except (CancelledError, ConnectionError, TimeoutError, CommClosedError) as error:
            raise LinkError(
                f"{scheduler}: the scheduler was lost; run it again to resume"
            ) from error

    def next_done(done: queue.SimpleQueue[Any]) -> Any:
        idle_s = 0.0
        while True:
            with suppress(queue.Empty):
                return done.get(timeout=2)
            if client.status != "running":
                raise ConnectionError
            idle_s = 0.0 if client.nthreads() else idle_s + 2
            if idle_s == 2:
                say(f"{scheduler} has no workers. Waiting {_NO_WORKERS_S:g} s for one.")
            if idle_s > _NO_WORKERS_S:
                raise LinkError(
                    f"{scheduler} has no workers: start some, and run it again to resume"
                )

    with client:
        # A task rather than scattered data, so that Dask can make it again if its worker dies.
        shared = client.submit(_arrived, job, code_digest(), pure=False)
        yield run
