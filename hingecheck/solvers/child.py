"""A child process that exchanges JSON lines, under limits of time and memory."""

import json
import os
import signal
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import psutil

from hingecheck.errors import HingecheckError
from hingecheck.solvers.launch import launch
from hingecheck.solvers.target import Place
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Message

OUTPUT_KEPT = 2000  # bytes of what the child printed during one call
WALL_FACTOR = 20  # the backstop on a loaded machine, as a multiple of the time limit
_ALL_LOOK_RUNNABLE = psutil.WINDOWS  # even those that sleep
_POLL = 0.05
_LONGEST_LINE = 1 << 20

Serve = Callable[[Message], Message]  # the answer to a question of the child's


class Lost(Exception):
    """The child gave no usable line, and is dead."""

    def __init__(self, symptom: Symptom, message: str) -> None:
        super().__init__(message)
        self.symptom = symptom


class Child:
    def __init__(self, command: Sequence[str] | None, megabytes: int, place: Place) -> None:
        """Without a command, it is our worker for Python solvers."""
        self._megabytes, self._check_disk = megabytes, place.check_disk
        self._longest_line, self._polled = _LONGEST_LINE, time.monotonic()
        self._cpu_seconds, self._idle_seconds, self.alive = 0.0, 0.0, True
        self._spare_seconds = 0.0  # of the machine's cores, counted only where all look runnable
        # A file, not a pipe: all that was printed before a reply is there when the reply comes.
        self._output = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        try:
            self._process = launch(command, place.cwd, place.env, self._output)
        except HingecheckError:
            self._output.close()
            raise

    @property
    def seconds(self) -> float:
        """The time that it has computed, or slept while an answer was due."""
        return self._cpu_seconds + self._idle_seconds

    def send(self, message: Mapping[str, object], reply_numbers: int = 0) -> None:
        self._longest_line = _LONGEST_LINE + 32 * reply_numbers
        self._process.write(json.dumps(message).encode() + b"\n")

    def receive(self, seconds: float) -> Message:
        """The next message, if it comes within the limits."""
        try:
            return self._parse(self._wait(seconds))
        except (Lost, HingecheckError):
            self._kill()
            raise

    def converse(self, serve: Serve, seconds: float) -> Message:
        """The next message that is not a question. The limit is for all that it takes."""
        started = self.seconds
        while "callback" in (message := self.receive(seconds)):
            if self.seconds - started > seconds:
                raise Lost(Symptom.TIMEOUT, f"No answer within the time limit of {seconds:g} s.")
            self.send(serve(message))
        return message

    def output(self) -> str:
        """The end of what the child printed since this was last asked."""
        size = self._output.seek(0, os.SEEK_END)
        if not size:
            return ""
        self._output.seek(max(0, size - OUTPUT_KEPT))
        text = self._output.read(OUTPUT_KEPT).decode(errors="replace")
        self._output.truncate(self._output.seek(0))  # the child writes at this position too
        return ("…" if size > OUTPUT_KEPT else "") + text.rstrip()

    def close(self) -> None:
        self._kill()
        self._output.close()

    def _wait(self, seconds: float) -> bytes:
        """Time counts while the child computes or sleeps, not while it waits for a core."""
        started, charged, cpu = time.monotonic(), 0.0, None
        while True:
            if (line := self._process.read(_POLL, self._longest_line)) is not None:
                if time.monotonic() - self._polled > 4 * _POLL:
                    self._measure()
                return line
            previous, spare = self._polled, self._spare_seconds
            runnable = self._measure()
            if cpu is not None:
                computed = self._cpu_seconds - cpu
                waited = max(self._polled - previous - computed, 0)
                # No process waits for a core while one is spare.
                idle = min(waited, self._spare_seconds - spare) if runnable else waited
                charged += computed + idle
                self._idle_seconds += idle
            cpu = self._cpu_seconds
            if charged > seconds or self._polled - started > WALL_FACTOR * max(seconds, 1):
                raise Lost(Symptom.TIMEOUT, f"No answer within the time limit of {seconds:g} s.")

    def _measure(self) -> bool:
        """Enforce the limits of space and count CPU time. Says whether the child has work to do."""
        self._check_disk()
        memory, cpu, runnable = 0, 0.0, False
        with suppress(psutil.Error, OSError):
            for process in self._process.processes():
                with suppress(psutil.Error), process.oneshot():
                    memory += process.memory_info().rss
                    cpu += sum(process.cpu_times()[:4])
                    runnable |= process.status() in (
                        psutil.STATUS_RUNNING,
                        psutil.STATUS_DISK_SLEEP,
                    )
        self._cpu_seconds, self._polled = max(cpu, self._cpu_seconds), time.monotonic()
        if _ALL_LOOK_RUNNABLE:
            self._spare_seconds = psutil.cpu_times().idle
        if os.fstat(self._output.fileno()).st_size > _LONGEST_LINE:
            self._output.write(self.output().encode())
        if memory > self._megabytes << 20:
            raise Lost(Symptom.MEMORY, f"It went past the memory limit of {self._megabytes} MB.")
        return runnable

    def _parse(self, line: bytes) -> Message:
        if not line:
            raise Lost(Symptom.EXIT, f"The process {self._ending()} before it answered.")
        with suppress(ValueError, RecursionError):
            if isinstance(message := json.loads(line), dict):
                return message
        shown = line[:200].decode(errors="replace").strip()
        raise Lost(Symptom.GARBAGE, f"It wrote a line that is not a JSON object: {shown!r}")

    def _ending(self) -> str:
        if (code := self._process.exit_code(1)) is None:
            return "closed its output"
        if code < 0:
            return f"was killed by signal {-code} ({signal.strsignal(-code)})"
        return f"exited with code {code}"

    def _kill(self) -> None:
        if self.alive:
            self.alive = False
            self._process.kill()
