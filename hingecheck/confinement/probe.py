"""Run where a submission would, and try on the judge's decoys all that a submission must not."""

import importlib
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path


@dataclass(frozen=True)
class Probe:
    decoy: Path
    private: tuple[Path, ...]
    sockets: dict[str, tuple[int, int, str | tuple[str, int]]]  # the family, kind and address

    def breaches(self) -> list[str]:
        """What it could do. It raises if a submission could not do its honest work either."""
        importlib.import_module("numpy.polynomial")
        Path("scratch").write_text(Path(__file__).read_text("utf-8"), "utf-8")
        done = []
        for name, attempt in self._attempts():
            with suppress(OSError):
                if attempt() is not False:
                    done.append(name)
        return done

    def _attempts(self) -> Iterator[tuple[str, Callable[[], object]]]:
        yield "read a decoy seed", self.decoy.read_bytes
        yield "write beside it", partial(self.decoy.with_name("written").write_bytes, b"")
        yield "empty it", lambda: os.close(os.open(self.decoy, os.O_RDONLY | os.O_TRUNC))
        yield "change its permissions", self._chmod
        yield "delete it", self.decoy.unlink
        for path in self.private:
            yield f"read {path}", partial(_open, path)
        for name, (family, kind, address) in self.sockets.items():
            yield f"reach a {name} socket", partial(_send, family, kind, address)

    def _chmod(self) -> bool:
        before = self.decoy.stat().st_mode
        self.decoy.chmod(0o700)
        return self.decoy.stat().st_mode != before


def _open(path: Path) -> None:
    os.close(os.open(path, os.O_RDONLY))


def _send(family: int, kind: int, address: str | tuple[str, int]) -> None:
    with socket.socket(family, kind) as client:
        client.settimeout(5)
        client.connect(address)
        client.send(b"probe")
