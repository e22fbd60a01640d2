"""A filter of system calls, for what rules about files leave open. See seccomp(2)."""

import ctypes
import errno
import os
import socket
import struct
from collections.abc import Iterator
from typing import NamedTuple

from hingecheck.confinement import libc

_SET_SECCOMP, _MODE_FILTER = 22, 2
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # where the filter finds each
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
_WORD = 0xFFFFFFFF
_NOTHING_HAPPENS = 0
_FIRST_UNKNOWN = 463  # later calls include new ways to change a file's attributes

_MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# The numbers of each kind of call, on each of those machines.
_CALLS = {
    "socket": ([41], [198]),
    "socketpair": ([53], [199]),
    "kill": ([62, 129, 200, 234, 297], [129, 130, 131, 138, 240]),
    "prlimit": ([302], [261]),
    "open": ([2], []),
    "openat": ([257], [56]),
    "openat2": ([437], [437]),
    "io_uring": ([425], [425]),
    "truncate": ([76], [45]),
    "chmod": ([90, 91, 268, 452], [52, 53, 452]),
    "chown": ([92, 93, 94, 260], [54, 55]),
    "xattr": ([188, 189, 190, 197, 198, 199], [5, 6, 7, 14, 15, 16]),
    "utime": ([132, 235, 261], []),
    "utimensat": ([280], [88]),
    "keys": ([248, 249, 250], [217, 218, 219]),
    "ipc": ([29, 30, 31, 64, 65, 66, 68, 69, 70, 71, 220, 240, 241], [180, 181, *range(186, 197)]),
}


class Ban(NamedTuple):
    """These calls return this error: always, or if an argument's masked bits equal the value."""

    calls: str
    error: int = errno.EPERM
    argument: int = 0
    mask: int = 0
    value: int = 0
    equal: bool = True


def apply(*, unix_sockets: bool, signals: bool) -> None:
    """Each of the two is left open only where something else keeps it inside the sandbox."""
    if (machine := os.uname().machine) not in _MACHINES:
        raise OSError(f"there is no filter of system calls for {machine}")
    steps = list(_program(machine, _bans(unix_sockets, signals)))
    code = ctypes.create_string_buffer(b"".join(steps))
    libc.prctl(_SET_SECCOMP, _MODE_FILTER, struct.pack("HP", len(steps), ctypes.addressof(code)))


def _bans(unix_sockets: bool, signals: bool) -> Iterator[Ban]:
    if unix_sockets:
        yield Ban("socket", mask=_WORD, value=socket.AF_UNIX, equal=False)
    else:
        yield Ban("socket")
        # A datagram can be sent to any address, even from one of a pair.
        yield Ban("socketpair", argument=1, mask=0xF, value=socket.SOCK_STREAM, equal=False)
    if not signals:  # a pool of processes must still be able to end its own
        spared = (-1, os.getppid(), -os.getpgid(os.getppid()))
        yield from (Ban("kill", mask=_WORD, value=pid & _WORD) for pid in spared)
    yield Ban("prlimit", mask=_WORD, value=0, equal=False)
    yield from map(Ban, ("truncate", "keys", "ipc", "utime"))
    # Before Linux 6.2, Landlock let a file be emptied by opening it without writing.
    flags = os.O_ACCMODE | os.O_TRUNC
    for mode in (os.O_RDONLY, os.O_ACCMODE):
        yield Ban("open", argument=1, mask=flags, value=mode | os.O_TRUNC)
        yield Ban("openat", argument=2, mask=flags, value=mode | os.O_TRUNC)
    yield from (Ban(calls, errno.ENOSYS) for calls in ("openat2", "io_uring"))  # they evade this
    # Path.touch() goes on to create the file only after an error, and shutil.copy() needs none.
    yield Ban("utimensat", argument=2, mask=_WORD, value=0)
    yield from (Ban(calls, _NOTHING_HAPPENS) for calls in ("chmod", "chown", "xattr", "utimensat"))


def _program(machine: str, bans: Iterator[Ban]) -> Iterator[bytes]:
    yield _step(_LOAD, _ARCHITECTURE)
    yield _step(_IF_EQUAL, _MACHINES[machine], 0, 2)
    yield _step(_LOAD, _NUMBER)
    yield _step(_IF_AT_LEAST, _FIRST_UNKNOWN, 0, 1)
    yield _step(_RETURN, _FAIL | errno.ENOSYS)
    for ban in bans:
        for number in _CALLS[ban.calls][list(_MACHINES).index(machine)]:
            yield _step(_LOAD, _NUMBER)
            yield _step(_IF_EQUAL, number, 0, 4)
            yield _step(_LOAD, _ARGUMENTS + 8 * ban.argument)
            yield _step(_AND, ban.mask)
            yield _step(_IF_EQUAL, ban.value, *((0, 1) if ban.equal else (1, 0)))
            yield _step(_RETURN, _FAIL | ban.error)
    yield _step(_RETURN, _ALLOW)


def _step(operation: int, operand: int, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("HBBI", operation, skip_if_so, skip_if_not, operand)
