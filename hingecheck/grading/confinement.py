"""Where a submission runs: on a copy in a scratch folder, and behind walls if asked."""

import os
import shutil
import site
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path

from hingecheck.errors import HingecheckError
from hingecheck.solvers.target import Place

# An editable install keeps these three in separate places.
PACKAGES = ("hingecheck", "hingecheck.reference", "hingecheck.properties")
_INHERITED = ("PATH", "LANG", "LD_LIBRARY_PATH", "SYSTEMROOT")
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache")
_NOBODY = 65534


class Walls(StrEnum):
    NONE = "none"
    BUBBLEWRAP = "bubblewrap"
    NOBODY = "nobody"  # another user, for a judge that is root in a container


@contextmanager
def scratch(files: Mapping[str, bytes], walls: Walls) -> Iterator[Place]:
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
        env |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(home))
        env |= {"PYTHONUSERBASE": site.getuserbase(), "PYTHONPATH": os.pathsep.join(_python_path())}
        yield Place(work, env, _wrapper(walls, root, work))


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
    words += ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for path in _shown():
        words += ["--ro-bind-try", str(path), str(path)]
    return (*words, "--bind", str(root), str(root), "--chdir", str(work), "--")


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
