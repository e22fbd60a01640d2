"""Confine this process, and all that it starts, by one of the means."""

import ctypes
import json
import os
import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hingecheck.confinement import landlock, libc, seccomp
from hingecheck.confinement.cell import Cell, Means
from hingecheck.confinement.landlock import Right

_NOBODY = 65534
_NO_NEW_PRIVILEGES = 38
_NEW_USER_AND_MOUNTS, _BIND = 0x10020000, 0x1000
_NO_CAPABILITIES = struct.pack("Ii", 0x20080522, 0), bytes(24)
_SHARED_MEMORY = Path("/dev/shm")  # where multiprocessing keeps its locks


def enter(cell: Cell) -> None:
    ways = {Means.LANDLOCK: _landlock, Means.SEATBELT: _seatbelt, Means.NOBODY: _nobody}
    ways[cell.means](cell)


def _landlock(cell: Cell) -> None:
    version = landlock.version()
    readable, listable = cell.view()
    rules = dict.fromkeys(listable, Right.LIST) | dict.fromkeys(readable, Right.READ)
    rules[cell.scratch] = rules[Path(os.devnull)] = Right.ALL
    rules[_SHARED_MEMORY] = Right.OF_A_FILE | Right.MAKE_FILE | Right.REMOVE_FILE
    # Most containers refuse this, and their shared memory is their own already.
    with suppress(OSError):
        (own := cell.scratch / "shm").mkdir(exist_ok=True)
        libc.call("unshare", _NEW_USER_AND_MOUNTS)
        libc.call("mount", bytes(own), bytes(_SHARED_MEMORY), None, _BIND, None)
    libc.call("capset", *_NO_CAPABILITIES)
    libc.prctl(_NO_NEW_PRIVILEGES, 1)
    landlock.allow_only(rules)
    seccomp.apply(
        unix_sockets=version >= landlock.GUARDS_UNIX_SOCKETS,
        signals=version >= landlock.GUARDS_SIGNALS,
    )


def _nobody(cell: Cell) -> None:
    for path in (cell.scratch, *cell.scratch.rglob("*")):
        os.lchown(path, _NOBODY, _NOBODY)
    os.setgroups([])
    os.setgid(_NOBODY)
    os.setuid(_NOBODY)
    libc.prctl(_NO_NEW_PRIVILEGES, 1)
    seccomp.apply(unix_sockets=False, signals=True)


def _seatbelt(cell: Cell) -> None:
    """The call that sandbox-exec makes."""
    readable, listable = cell.view()
    system = map(Path, ("/System/Library", "/System/Volumes/Preboot/Cryptexes", "/Library/Fonts"))
    profile = f"""
        (version 1)
        (deny default)
        (allow process-fork process-exec sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm)
        (allow signal process-info* (target same-sandbox))
        (allow file-read* (literal "/"))
        (allow file-read* (require-all (vnode-type DIRECTORY) (require-any {_beneath(listable)})))
        (allow file-read* file-map-executable {_beneath([*readable, *system, cell.scratch])})
        (allow file-read* file-write* {_beneath([cell.scratch])} (literal "/dev/null"))
        (allow network-bind network-inbound network-outbound {_beneath([cell.scratch])})
    """
    error = ctypes.c_char_p()
    if ctypes.CDLL(None).sandbox_init(profile.encode(), ctypes.c_uint64(0), ctypes.byref(error)):
        raise OSError((error.value or b"").decode())


def _beneath(paths: Iterable[Path]) -> str:
    return " ".join(f"(subpath {json.dumps(str(path), ensure_ascii=False)})" for path in paths)
