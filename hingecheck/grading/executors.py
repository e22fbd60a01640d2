"""Where jobs run: on this machine's cores, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any, Protocol, TypeVar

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
        self._latest: dict[ProcessPoolExecutor, Future[Any]] = {}
        self._others = set(multiprocessing.active_children())

    def room(self) -> int:
        return self._jobs

    def submit(self, job: Callable[[], Result]) -> Future[Result]:
        pool = next((pool for pool, latest in self._latest.items() if latest.done()), None)
        pool = pool or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _serve)
        try:
            future = self._latest[pool] = pool.submit(job)
        except BrokenExecutor:
            del self._latest[pool]
            return self.submit(job)
        return future

    def close(self) -> None:
        if not all(latest.done() for latest in self._latest.values()):
            for process in set(multiprocessing.active_children()) - self._others:
                process.terminate()
        for pool in self._latest:
            pool.shutdown(cancel_futures=True)


class Cluster:
    """Dask runs a job again on another worker if the first one dies."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise HingecheckError("--scheduler needs the extra: hingecheck[dask].") from None
        connect: Any = Client
        try:
            self._client = connect(address, timeout=10, set_as_default=False)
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


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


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
