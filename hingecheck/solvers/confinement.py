"""Where a submission runs: on a copy in a scratch folder, and behind walls if asked."""

import os
import shutil
import site
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path

import psutil

from hingecheck.errors import HingecheckError
from hingecheck.solvers.target import Place

# An editable install keeps these three in separate places.
PACKAGES = ("hingecheck", "hingecheck.reference", "hingecheck.properties")
_INHERITED = ("PATH", "LANG", "LD_LIBRARY_PATH", "SYSTEMROOT")
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache")
_NOBODY, _USER = 65534, "student"
_POLL = 0.1
_BLOCK = 4096  # what even an empty file costs


class Walls(StrEnum):
    NONE = "none"
    BUBBLEWRAP = "bubblewrap"
    NOBODY = "nobody"  # another user, for a judge that is root in a container


class Overfull(HingecheckError):
    """The submission wrote more than it may."""


@contextmanager
def scratch(files: Mapping[str, bytes], walls: Walls, megabytes: int) -> Iterator[Place]:
    """A copy of the files, to which the submission may add this much."""
    with tempfile.TemporaryDirectory(prefix="hingecheck-", ignore_cleanup_errors=True) as name:
        root = Path(name).resolve()
        work, home = root / "submission", root / "home"
        work.mkdir()
        home.mkdir()
        for file, content in files.items():
            (work / file).parent.mkdir(parents=True, exist_ok=True)
            (work / file).write_bytes(content)
        # The instructor's environment may hold tokens, so a submission gets little of it.
        env = {key: os.environ[key] for key in _INHERITED if key in os.environ}
        env |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(home))
        env |= dict.fromkeys(("USER", "LOGNAME", "USERNAME"), _USER)
        env |= {"PYTHONUSERBASE": site.getuserbase(), "PYTHONPATH": os.pathsep.join(_python_path())}
        # The quota sees only the scratch folder. Elsewhere, the system can limit each file.
        capped = ("prlimit", f"--fsize={2 * megabytes << 20}") if shutil.which("prlimit") else ()
        wrapper = (*capped, *_wrapper(walls, root, work))
        with _quota(root, home, megabytes):
            yield Place(work, env, wrapper)


def require_room() -> None:
    """Raise the system's error if the temporary disk is full."""
    with tempfile.TemporaryFile() as file:
        file.write(bytes(1 << 20))


@contextmanager
def _quota(root: Path, home: Path, megabytes: int) -> Iterator[None]:
    """Kill the submission while its folder is too large, and raise Overfull at the end."""
    most, done, overfull = _size(root) + (megabytes << 20), threading.Event(), threading.Event()

    def watch() -> None:
        while not done.wait(_POLL):
            if _size(root) > most:
                overfull.set()
                _kill_those_at(home)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except Exception:
        if not overfull.is_set():  # otherwise it comes of the killing
            raise
    finally:
        done.set()
        watcher.join()
    if overfull.is_set() or _size(root) > most:
        raise Overfull(f"It wrote over the limit of {megabytes} MB to disk.")


def _size(root: Path) -> int:
    total = 0
    for folder, folders, files in os.walk(root):
        for name in folders + files:
            with suppress(OSError):
                total += max(Path(folder, name).lstat().st_size, _BLOCK)
    return total


def _kill_those_at(home: Path) -> None:
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if process.environ().get("HOME") == str(home):
                process.kill()


def require_hidden(private: Iterable[Path]) -> None:
    """Refuse to promise that the sandbox hides what lies among the programs that it shows."""
    for path in private:
        for shown in _shown():
            if path.resolve().is_relative_to(shown.resolve()):
                raise HingecheckError(
                    f"The sandbox has to show {shown}, so it cannot hide {path}. Move it elsewhere."
                )


def package_folder(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


def _wrapper(walls: Walls, root: Path, work: Path) -> tuple[str, ...]:
    if walls is Walls.NONE:
        return ()
    if walls is Walls.NOBODY:
        for path in (root, *root.rglob("*")):
            os.chown(path, _NOBODY, _NOBODY)
        ids = f"--reuid={_NOBODY}", f"--regid={_NOBODY}"
        return ("setpriv", *ids, "--clear-groups", "--no-new-privs")
    if not shutil.which("bwrap"):
        raise HingecheckError("--sandbox needs Linux and bwrap, from the package bubblewrap.")
    words = ["bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    words += ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]
    # All that can be written lies in the scratch folder, under its quota.
    for path in map(Path, ("/tmp", "/dev/shm")):
        (root / path.name).mkdir()
        words += ["--bind", str(root / path.name), str(path)]
    (root / "passwd").write_text(f"{_USER}:x:{os.getuid()}:{os.getgid()}::{root}/home:/bin/sh\n")
    words += ["--ro-bind", str(root / "passwd"), "/etc/passwd"]
    for path in _shown():
        words += ["--ro-bind-try", str(path), str(path)]
    words += ["--bind", str(root), str(root), "--remount-ro", "/dev", "--remount-ro", "/"]
    return (*words, "--chdir", str(work), "--")


def _shown() -> list[Path]:
    """What Python and hingecheck need in order to run."""
    python = [sys.prefix, sys.base_prefix, site.getusersitepackages(), *_python_path()]
    python.append(str(Path(sys.executable).resolve().parent))
    # A virtual environment may reach its interpreter through a linked folder.
    python.append(str(Path(getattr(sys, "_base_executable", sys.executable)).parent))
    return list(dict.fromkeys([*map(Path, (*_SYSTEM, *python)), *map(package_folder, PACKAGES)]))


def _python_path() -> list[str]:
    folders = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return [str(Path(folder).absolute()) for folder in folders if folder]
