"""Start a child process, pass lines to and from it, and end it with all that it started."""

import atexit
import json
import os
import queue
import secrets
import select
import site
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Protocol

import psutil

from hingecheck.errors import HingecheckError
from hingecheck.solvers import reaper

_WORKER = (sys.executable, "-P", "-m", "hingecheck.worker")
_FORKS = sys.platform == "linux"  # on macOS, numpy's libraries do not survive a fork
_INHERITED = (
    *("PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "LD_PRELOAD", "SYSTEMROOT"),
    *("PYTHONHOME", "PYTHONNOUSERSITE", "PYTHONDONTWRITEBYTECODE", "PYTHONWARNINGS"),
)
_FIXED = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",
    # Idle threads spin, and their CPU time would be charged to the solver.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


class Launched(Protocol):
    def write(self, line: bytes) -> None:
        """Never blocks, even if the child does not read."""

    def read(self, seconds: float, longest: int) -> bytes | None:
        """The next line. None if it is not there yet, and empty if none will come."""

    def processes(self) -> list[psutil.Process]: ...

    def exit_code(self, seconds: float) -> int | None: ...

    def kill(self) -> None: ...


def launch(
    command: Sequence[str] | None, cwd: Path | None, env: Mapping[str, str] | None, log: IO[bytes]
) -> Launched:
    """A command or, without one, our worker for Python solvers."""
    env = {**(os.environ if env is None else env), **_FIXED}
    if _FORKS and not command:
        return _Forked(cwd or Path.cwd(), env, log)
    return _Spawned(command or _WORKER, cwd, env, log)


def warm_up() -> None:
    """Let the server load numpy while the judge does its own imports."""
    if _FORKS:
        _server()


def bare_environment() -> dict[str, str]:
    """What Python needs in order to start. The rest of a user's environment may hold tokens."""
    path = [Path(name).absolute() for name in os.getenv("PYTHONPATH", "").split(os.pathsep) if name]
    python = {"PYTHONUSERBASE": site.getuserbase(), "PYTHONPATH": os.pathsep.join(map(str, path))}
    return {key: os.environ[key] for key in _INHERITED if key in os.environ} | python


def _descendants(pid: int) -> list[psutil.Process]:
    """Linux lists each thread's children, which saves a scan of every process on the machine."""
    if not (lists := list(Path(f"/proc/{pid}/task").glob("*/children"))):
        return psutil.Process(pid).children(recursive=True)
    found = []
    for child in (int(word) for each in lists for word in _read(each).split()):
        with suppress(psutil.Error, OSError):
            found += [psutil.Process(child), *_descendants(child)]
    return found


def _read(file: Path) -> bytes:
    with suppress(OSError):  # the thread has ended
        return file.read_bytes()
    return b""


class _Server:
    def __init__(self, env: Mapping[str, str]) -> None:
        self.requests, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [*_WORKER, "serve"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={**env, **_FIXED},
                start_new_session=True,
            )
        atexit.register(self._close)

    def _close(self) -> None:
        self.requests.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)


@cache
def _server_for(env: tuple[tuple[str, str], ...], owner: int) -> _Server:
    return _Server(dict(env))


def _server() -> _Server:
    key = tuple(bare_environment().items()), os.getpid()
    if _server_for(*key).process.poll() is not None:
        _server_for.cache_clear()
    return _server_for(*key)


class _Lines:
    """Lines over a socket, with no call that blocks for longer than it is told to."""

    def __init__(self) -> None:
        self.ours, self.theirs = socket.socketpair()
        self.ours.setblocking(False)
        self._unsent, self._unread, self._ended = bytearray(), bytearray(), False

    def write(self, line: bytes = b"") -> None:
        self._unsent += line
        try:
            del self._unsent[: self.ours.send(self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent.clear()

    def read(self, seconds: float, longest: int = 100) -> bytes | None:
        deadline = time.monotonic() + seconds
        while not (end := self._unread.find(b"\n") + 1):
            if self._ended or len(self._unread) >= longest:
                end = longest
                break
            if not self._exchange(max(deadline - time.monotonic(), 0)):
                return None
        line = bytes(self._unread[:end])
        del self._unread[:end]
        return line

    def _exchange(self, seconds: float) -> bool:
        poller = select.poll()
        poller.register(self.ours, select.POLLIN | (select.POLLOUT if self._unsent else 0))
        if not poller.poll(1000 * seconds):
            return False
        if self._unsent:
            self.write()
        try:
            self._unread += (received := self.ours.recv(1 << 16))
            self._ended = not received
        except BlockingIOError:
            pass
        except OSError:
            self._ended = True
        return True


class _Forked:
    """A worker from the server. Its keeper says its own id at the start, and an exit code last."""

    def __init__(self, cwd: Path, env: Mapping[str, str], log: IO[bytes]) -> None:
        self._keeper, channel = _Lines(), _Lines()
        self._channel, self.write, self.read = channel, channel.write, channel.read
        with self._keeper.theirs as lifeline, channel.theirs as theirs, suppress(OSError):
            descriptors = [lifeline.fileno(), theirs.fileno(), log.fileno()]
            socket.send_fds(_server().requests, [b"+"], descriptors)
        self._keeper.write(json.dumps([str(cwd.absolute()), env]).encode() + b"\n")
        while (said := self._keeper.read(1)) is None:
            pass
        if not said:
            raise HingecheckError(f"Cannot start a process with {' '.join(_WORKER)}.")
        self._pid = int(said)

    def processes(self) -> list[psutil.Process]:
        return _descendants(self._pid)

    def exit_code(self, seconds: float) -> int | None:
        return int(said) if (said := self._keeper.read(seconds)) else None

    def kill(self) -> None:
        with self._keeper.ours as lifeline, self._channel.ours:
            lifeline.shutdown(socket.SHUT_WR)
            self._keeper.read(10)


class _Spawned:
    """Any program, on any system. Threads move its lines, because Windows cannot poll a pipe."""

    def __init__(
        self, argv: Sequence[str], cwd: Path | None, env: Mapping[str, str], log: IO[bytes]
    ) -> None:
        self._mark = secrets.token_hex(8)
        try:
            self._process = subprocess.Popen(
                argv,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=cwd,
                env={**env, reaper.MARK: self._mark},
                start_new_session=True,
            )
        except OSError as error:
            raise HingecheckError(f"Cannot run {argv[0]}: {error.strerror}.") from None
        self._guard = subprocess.Popen(
            [sys.executable, "-P", reaper.__file__, str(self._process.pid), self._mark],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._requests, self._lines = queue.SimpleQueue[bytes](), queue.SimpleQueue[bytes]()
        self._wanted, self._is_reading = queue.SimpleQueue[int](), False
        for pump in (self._write_all, self._read_all):
            threading.Thread(target=pump, daemon=True).start()

    def write(self, line: bytes) -> None:
        self._requests.put(line)

    def read(self, seconds: float, longest: int) -> bytes | None:
        if not self._is_reading:
            self._wanted.put(longest)
        has_ended = self._process.poll() is not None
        try:
            line: bytes | None = self._lines.get(timeout=0.5 if has_ended else seconds)
        except queue.Empty:
            line = b"" if has_ended else None  # what it started may hold the pipe open
        self._is_reading = line is None
        return line

    def processes(self) -> list[psutil.Process]:
        return [psutil.Process(self._process.pid), *_descendants(self._process.pid)]

    def exit_code(self, seconds: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(seconds)
        return None

    def kill(self) -> None:
        reaper.reap(self._process.pid, self._mark)
        self._process.kill()
        self._process.wait()
        self._guard.kill()
        self._guard.communicate()
        self._requests.put(b"")
        self._wanted.put(0)

    def _write_all(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while request := self._requests.get():
                pipe.write(request)
                pipe.flush()

    def _read_all(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while longest := self._wanted.get():
                self._lines.put(pipe.readline(longest))
