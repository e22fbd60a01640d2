"""What a confined process may touch."""

import os
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from pathlib import Path

# All that a child needs of our package. The rest of it is the answer key.
CHILD_PARTS = ("__init__.py", "errors.py", "kinds.py", "confinement", "worker")

# A prefix is never shown whole, because it may be a home or a course folder.
_OF_A_PREFIX = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg", "Python", "Resources")
_SYSTEM = {
    "/usr": "share local/share",
    "/etc": "alternatives fonts group ld.so.cache localtime matplotlibrc mime.types nsswitch.conf"
    " os-release passwd ssl/openssl.cnf timezone",
    "/dev": "random urandom zero",
    "/proc": "cpuinfo loadavg meminfo self stat version",  # not other processes' command lines
    "/sys": "devices/system fs/cgroup",
    "/": "nix/store opt/homebrew/Cellar usr/local/Cellar home/linuxbrew/.linuxbrew/Cellar",
}


class Means(StrEnum):
    LANDLOCK = "Landlock"
    SEATBELT = "the macOS sandbox"
    NOBODY = "the user nobody"  # for root, on a machine that exists only to grade


@dataclass(frozen=True)
class Cell:
    means: Means
    scratch: Path  # the one folder that it may write to
    inbox: Path  # where the judge puts large problems
    private: tuple[Path, ...]
    packages: tuple[Path, ...]  # the folders of our package, the top one first

    def view(self) -> tuple[list[Path], list[Path]]:
        """What may be read, and the folders that may only be listed, as imports need to."""
        readable = [self.inbox, *(self.packages[0] / part for part in CHILD_PARTS)]
        listable = [self.packages[0]]
        installed = (prefix.glob("lib*/python*/*-packages/hingecheck") for prefix in _prefixes())
        keys = {key.resolve() for found in (self.packages, *installed) for key in found}
        for path in {path.resolve() for path in self._needed() if os.access(path, os.F_OK)}:
            readable += _without(keys, path)
            if any(key.is_relative_to(path) for key in keys):
                listable.append(path)
        return readable, listable

    def _needed(self) -> Iterator[Path]:
        yield from (Path(top, name) for top, names in _SYSTEM.items() for name in names.split())
        yield from (prefix / name for prefix, name in product(_prefixes(), _OF_A_PREFIX))
        libraries = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
        for folder in (Path(name).resolve() for name in [*sys.path, *libraries] if name):
            # A working folder on the path would show all that lies beside the private files.
            holds = any(path.is_relative_to(folder) for path in (*self.private, *self.packages))
            if folder.name.endswith("-packages") or not holds:
                yield folder


def _prefixes() -> set[Path]:
    return set(map(Path, ("/", "/usr", "/usr/local", sys.prefix, sys.base_prefix)))


def _without(hidden: Collection[Path], path: Path) -> Iterator[Path]:
    """A rule can only allow, so a folder is hidden by allowing all that lies around it."""
    if not any(each.is_relative_to(path) for each in hidden):
        yield path
    elif path not in hidden:
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _without(hidden, entry)
