"""Where a submission runs: on a copy in a scratch folder, and in a sandbox that has been proved."""

import os
import socket
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from hingecheck.confinement.cell import CHILD_PARTS, Cell, Means
from hingecheck.confinement.probe import Probe
from hingecheck.errors import HingecheckError
from hingecheck.solvers.child import Child, Lost
from hingecheck.solvers.launch import bare_environment
from hingecheck.solvers.target import Place

# An editable install keeps these three in separate places.
PACKAGES = ("hingecheck", "hingecheck.reference", "hingecheck.properties")
_MEANS = {"linux": [Means.LANDLOCK], "darwin": [Means.SEATBELT]}
_WAYS_FORWARD = (
    "Grade on Linux 5.13 or later with Landlock switched on (WSL 2 and Docker will do), or on "
    "Gradescope. If you trust every submission with your files, pass --no-sandbox."
)
_PROBE_SECONDS, _PROBE_MEGABYTES = 60, 1024
_BLOCK = 4096  # what even an empty file costs


class Overfull(HingecheckError):
    """The submission wrote more than it may."""


class Unconfined(HingecheckError):
    """No means of confinement works on this machine."""


@dataclass(frozen=True)
class Sandbox:
    """It hides all but Python and the system's libraries, and is proved to hide `private`."""

    private: tuple[Path, ...] = ()
    own_machine: bool = False  # one that exists only to grade, whose permissions we may change

    def prove(self) -> Means:
        """The first means that stops the probe on all counts. Each process finds out once."""
        return _proved(self)


@contextmanager
def scratch(files: Mapping[str, bytes], sandbox: Sandbox | None, megabytes: int) -> Iterator[Place]:
    """A copy of the files, to which the submission may add this much."""
    means, private = (sandbox.prove(), _private(sandbox)) if sandbox else (None, ())
    with _scratch(files, megabytes, means, private) as place:
        yield place


def require_room() -> None:
    """Raise the system's error if the temporary disk is full."""
    with tempfile.TemporaryFile() as file:
        file.write(bytes(1 << 20))


def package_folder(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).resolve().parent


@contextmanager
def _scratch(
    files: Mapping[str, bytes], megabytes: int, means: Means | None, private: tuple[Path, ...]
) -> Iterator[Place]:
    with tempfile.TemporaryDirectory(prefix="hingecheck-", ignore_cleanup_errors=True) as name:
        root = Path(name).resolve()
        own, inbox = root / "own", root / "inbox"
        work, home = own / "submission", own / "home"
        for folder in (work, home, inbox):
            folder.mkdir(parents=True)
        if means is Means.NOBODY:
            root.chmod(0o711)
        for file, content in files.items():
            (work / file).parent.mkdir(parents=True, exist_ok=True)
            (work / file).write_bytes(content)
        env = bare_environment()
        env |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(home))
        env |= dict.fromkeys(("USER", "LOGNAME", "USERNAME"), "student")
        env["JOBLIB_MULTIPROCESSING"] = "0"  # its workers read /proc, which is hidden from them
        packages = tuple(map(package_folder, PACKAGES))
        cell = Cell(means, own, inbox, private, packages) if means else None
        quota = _Quota(own, megabytes)
        try:
            yield Place(work, env, cell=cell, largest_file=2 * megabytes << 20, check_disk=quota)
        finally:
            quota()  # whatever else went wrong, this was the cause


class _Quota:
    def __init__(self, folder: Path, megabytes: int) -> None:
        self._folder, self._megabytes, self._was_over = folder, megabytes, False
        self._most = self._size() + (megabytes << 20)

    def __call__(self) -> None:
        self._was_over = self._was_over or self._size() > self._most
        if self._was_over:
            raise Overfull(f"It wrote over the limit of {self._megabytes} MB to disk.")

    def _size(self) -> int:
        total, errors = 0, list[OSError]()
        for folder, folders, files in os.walk(self._folder, onerror=errors.append):
            for name in folders + files:
                with suppress(OSError):
                    total += max(Path(folder, name).lstat().st_size, _BLOCK)
        # A folder that we may not look into could hold any amount.
        return sys.maxsize if any(type(error) is PermissionError for error in errors) else total


@cache
def _proved(sandbox: Sandbox) -> Means:
    last_resort = [Means.NOBODY] if sandbox.own_machine and sys.platform == "linux" else []
    reasons = []
    for means in _MEANS.get(sys.platform, []) + last_resort:
        if not (reason := _weakness(means, sandbox)):
            return means
        reasons.append(f"With {means}, {reason}")
    why = " ".join(reasons) or "This system has no sandbox that hingecheck can use."
    raise Unconfined(f"Students' code cannot be confined here. {why}\n{_WAYS_FORWARD}")


def _private(sandbox: Sandbox) -> tuple[Path, ...]:
    return tuple(Path(os.path.realpath(path)) for path in (*sandbox.private, Path.home()))


def _answer_key() -> list[Path]:
    top, *others = map(package_folder, PACKAGES)
    return [*(part for part in top.iterdir() if part.name not in CHILD_PARTS), *others]


def _weakness(means: Means, sandbox: Sandbox) -> str:
    if means is Means.NOBODY:
        for path in (*sandbox.private, *_answer_key()):
            with suppress(OSError):
                path.chmod(path.stat().st_mode & 0o700)
    private = _private(sandbox)
    key = package_folder("hingecheck.reference") / "smo.py"
    with (
        _decoys((*private, key)) as probe,
        _scratch({}, 1, means, private) as place,
        closing(Child(None, _PROBE_MEGABYTES, place)) as child,
    ):
        child.send(place.opening(probe))
        try:
            reply = child.receive(_PROBE_SECONDS)
        except Lost as lost:
            reply = {"error": str(lost)}
    if "error" in reply:
        return f"a process could not start ({reply['error'].splitlines()[-1]})."
    return f"a probe could still {', '.join(reply['breaches'])}." if reply["breaches"] else ""


@contextmanager
def _decoys(private: tuple[Path, ...]) -> Iterator[Probe]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hingecheck-")))
        (decoy := folder / "private.toml").write_text("seed = 0\n")
        sockets = {}
        for name, family, kind, address in (
            ("TCP", socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            ("UDP", socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            ("Unix", socket.AF_UNIX, socket.SOCK_STREAM, str(folder / "s")),
        ):
            with suppress(OSError):  # what the judge cannot open, it cannot try
                server = stack.enter_context(socket.socket(family, kind))
                server.bind(address)
                sockets[name] = int(family), int(kind), server.getsockname()
                if kind is socket.SOCK_STREAM:
                    server.listen()
        yield Probe(decoy, private, sockets)
