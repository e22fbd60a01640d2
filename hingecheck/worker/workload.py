"""Count what the interpreter does during a call. A count, unlike a time, is the same everywhere."""

import inspect
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType, FrameType
from typing import cast

from hingecheck.worker.values import Message, Theirs

_LIBRARIES = (sysconfig.get_path("stdlib"), str(Path(__file__).parent), "<frozen ")
_INSTALLED = ("site-packages", "dist-packages")
_LOOPS_OF_NUMPY = ("apply_along_axis",)  # it is a loop in Python, whatever it applies


@contextmanager
def counted(names: Message, told: Message) -> Iterator[None]:
    """Tell how many of the author's lines ran, whether any looped, and which names were called."""
    lines, looped, called = 0, False, set[CodeType]()

    def enter(frame: FrameType, *_: object) -> Theirs:
        code, position = frame.f_code, -1
        if not (_is_theirs(code.co_filename) or code.co_name in _LOOPS_OF_NUMPY):
            return None
        called.add(code)

        def step(frame: FrameType, event: str, _: object) -> Theirs:
            nonlocal lines, looped, position
            if event == "line":
                lines, looped = lines + 1, looped or frame.f_lasti <= position
                position = frame.f_lasti
            return step

        return step

    before = sys.gettrace()
    sys.settrace(enter)
    try:
        yield
    finally:
        sys.settrace(before)
        functions = [name for name, value in _defined(names) if _code(value) in called]
        told["work"] = {"lines": lines, "looped": looped, "called": functions}


def _is_theirs(file: str) -> bool:
    return not (file.startswith(_LIBRARIES) or any(folder in file for folder in _INSTALLED))


def _defined(names: Message) -> Iterator[tuple[str, Theirs]]:
    for name, value in list(names.items()):
        yield name, value
        for method, function in vars(value).items() if isinstance(value, type) else ():
            yield f"{name}.{method}", function


def _code(function: Theirs) -> CodeType | None:
    """Beneath any decorator, since functions that share one share its code."""
    with suppress(Exception):
        return cast(CodeType, inspect.unwrap(function).__code__)
    return None
