"""Fork a worker whenever the judge asks, from a process that has loaded numpy and nothing else.

The server receives only descriptors, so no worker inherits a secret or another's code.
"""

import gc
import importlib
import json
import os
import signal
import socket
import threading
from contextlib import suppress
from typing import NoReturn

import psutil

from hingecheck.confinement import libc

_DIE_WITH_PARENT, _ADOPT_ORPHANS = 1, 36
_LOADED_ONCE = ("numpy.random", "numpy.linalg", "hingecheck.confinement.enter", "resource")


def fork_on_request() -> None:
    """Returns only in a new worker, whose standard streams lead to the judge."""
    requests = socket.socket(fileno=os.dup(0))
    for module in _LOADED_ONCE:
        importlib.import_module(module)
    gc.freeze()  # or each worker's first collection would copy every page
    while descriptors := socket.recv_fds(requests, 1, 3)[1]:
        if not os.fork():
            requests.close()
            return _fork_a_kept_worker(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def _fork_a_kept_worker(lifeline: int, channel: int, output: int) -> None:
    """This process stays outside the sandbox, as the keeper of all that the worker starts."""
    judge = socket.socket(fileno=lifeline)
    with judge.makefile("rb") as lines:
        cwd, env = json.loads(lines.readline())
    judge.sendall(b"%d\n" % os.getpid())
    libc.prctl(_ADOPT_ORPHANS, 1)
    if worker := os.fork():
        os.close(channel)
        _keep(worker, judge)
    judge.close()
    libc.prctl(_DIE_WITH_PARENT, signal.SIGKILL)
    os.setsid()
    for standard, descriptor in enumerate((channel, channel, output)):
        os.dup2(descriptor, standard)
    os.close(channel)
    os.close(output)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)


def _keep(worker: int, judge: socket.socket) -> NoReturn:
    def follow_the_judge() -> None:
        with suppress(OSError):
            judge.recv(1)  # which returns however the judge ends
        with suppress(OSError):
            os.kill(worker, signal.SIGKILL)

    threading.Thread(target=follow_the_judge, daemon=True).start()
    while (ended := os.wait())[0] != worker:
        pass
    with suppress(OSError):
        os.killpg(worker, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:  # until no child is left, since a process may fork while its relatives die
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for process in psutil.Process().children(recursive=True):
                    with suppress(psutil.Error):
                        process.kill()
    with suppress(OSError):
        judge.sendall(b"%d\n" % os.waitstatus_to_exitcode(ended[1]))
    os._exit(0)
