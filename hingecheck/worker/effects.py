"""Keep edited code away from files, programs and the network. `check` has no sandbox to do that."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from hingecheck.worker.values import Theirs

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
# The beginnings of the names of Python's audit events.
_OUTWARD = (
    *("os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.truncate", "os.link", "os.symlink"),
    *("os.chmod", "os.chown", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.kill"),
    *("os.startfile", "shutil.", "socket.", "subprocess.", "tempfile."),
)


class Stopped(BaseException):
    """Not an Exception, so that the code's own handlers let it through."""


class Effects:
    def __init__(self) -> None:
        self.seen = self._watching = self._stopping = False
        sys.dont_write_bytecode = True
        sys.addaudithook(self._audit)

    @contextmanager
    def watched(self, stopping: bool) -> Iterator[None]:
        self.seen, self._watching, self._stopping = False, True, stopping
        try:
            yield
        finally:
            self._watching = False

    def _audit(self, event: str, arguments: tuple[Theirs, ...]) -> None:
        if not self._watching:
            return
        writes = event == "open" and arguments[2] & _WRITING and arguments[0] != os.devnull
        if writes or event.startswith(_OUTWARD):
            self.seen = True
            if self._stopping:
                raise Stopped
