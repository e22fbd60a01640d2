"""Landlock: Linux lets any process give up files for itself. See landlock(7)."""

import os
import struct
from collections.abc import Mapping
from contextlib import suppress
from enum import IntFlag
from pathlib import Path

from hingecheck.confinement import libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # on every architecture
_ASK_VERSION = _PATH_BENEATH = 1
_SCOPES = 0b11  # abstract sockets and signals
_RIGHTS_SINCE = {1: 13, 2: 14, 3: 15, 5: 16, 9: 17}  # how many each version knows
GUARDS_SIGNALS, GUARDS_UNIX_SOCKETS = 6, 9  # the first versions that do


class Right(IntFlag):
    EXECUTE = 1 << 0
    WRITE_FILE = 1 << 1
    READ_FILE = 1 << 2
    LIST = 1 << 3
    REMOVE_FILE = 1 << 5
    MAKE_FILE = 1 << 8
    TRUNCATE = 1 << 14

    READ = EXECUTE | READ_FILE | LIST
    OF_A_FILE = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
    ALL = (1 << 17) - 1


def version() -> int:
    return libc.call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)


def allow_only(rules: Mapping[Path, Right]) -> None:
    known = version()
    handled = (1 << max(count for since, count in _RIGHTS_SINCE.items() if since <= known)) - 1
    attributes = struct.pack("QQQ", handled, 0, _SCOPES if known >= GUARDS_SIGNALS else 0)
    ruleset = libc.call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    for path, rights in rules.items():
        with suppress(OSError):  # a path that takes no rule stays out of reach
            allowed = handled & (rights if path.is_dir() else rights & Right.OF_A_FILE)
            descriptor = os.open(path, os.O_PATH)
            try:
                rule = struct.pack("=Qi", allowed, descriptor)
                libc.call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
            finally:
                os.close(descriptor)
    libc.call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
