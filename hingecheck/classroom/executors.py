"""Where jobs run: on this machine's cores, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Protocol, TypeVar

from hingecheck.errors import HingecheckError

Result = TypeVar("Result")

CLUSTER_LOST = "The cluster went away. The reports so far are kept, and a second run resumes."


class Executor(Protocol):
    def room(self) -> int:
        """How many jobs may be under way at once."""

    def submit(self, job: Callable[[], Result]) -> Future[Result]: ...

    def close(self) -> None: ...


class Cores:
    """A pool of one process for each job, so that a process that dies takes no other job along."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._is_idle: dict[ProcessPoolExecutor, Callable[[], bool]] = {}
        self._others = set(multiprocessing.active_children())

    def room(self) -> int:
        return self._jobs

    def submit(self, job: Callable[[], Result]) -> Future[Result]:
        pool = next((pool for pool, is_idle in self._is_idle.items() if is_idle()), None)
        pool = pool or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _serve)
        try:
            future = pool.submit(job)
        except BrokenExecutor:
            del self._is_idle[pool]
            return self.submit(job)
        self._is_idle[pool] = future.done
        return future

    def close(self) -> None:
        if not all(is_idle() for is_idle in self._is_idle.values()):
            for process in set(multiprocessing.active_children()) - self._others:
                process.terminate()
        for pool in self._is_idle:
            pool.shutdown(cancel_futures=True)


class Cluster:
    """Dask runs a job again on another worker if the first one dies."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise HingecheckError("--scheduler needs the extra: hingecheck[dask].") from None
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise HingecheckError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)

    def room(self) -> int:
        try:
            return 2 * max(1, int(sum(self._client.nthreads().values())))
        except (OSError, RuntimeError):
            raise HingecheckError(CLUSTER_LOST) from None

    def submit(self, job: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = self._executor.submit(job)
        return future

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


def chosen(jobs: int | None, scheduler: str | None) -> Callable[[], Executor]:
    if jobs is not None and (jobs < 1 or scheduler):
        raise HingecheckError("--jobs takes a number from 1 up, and does not go with --scheduler.")
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return lambda: Cluster(scheduler) if scheduler else Cores(jobs or cores)


def _serve() -> None:
    """Stop with the run, however it ends, and by an exception so that scratch folders go too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(2)
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
