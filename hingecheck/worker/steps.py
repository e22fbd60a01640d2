"""Stop the author's code after a count of steps, which unlike the clock is the same every time."""

import sys
from collections.abc import Container, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType

from hingecheck.worker.values import Message, Theirs


class OutOfSteps(BaseException):
    """Not an Exception, so that the code's own handlers let it through."""


class Steps:
    """A step is a line of these files, or any call of Python code."""

    def __init__(self, files: Container[str], most: float, keeps_variables: bool = False) -> None:
        self._files, self._most, self._keeps_variables = files, most, keeps_variables
        self.taken = 0
        self.lines: dict[CodeType, set[int]] = {}  # that were run
        self.variables: dict[CodeType, Message] = {}  # as each function left them

    @contextmanager
    def counting(self) -> Iterator[None]:
        before = sys.gettrace()
        sys.settrace(self._called)
        try:
            yield
        finally:
            sys.settrace(before)

    def _called(self, frame: FrameType, *_: object) -> Theirs:
        self.taken += 1
        if frame.f_code.co_filename not in self._files:
            return None
        lines, last = self.lines.setdefault(frame.f_code, set()), -1

        def stepped(frame: FrameType, event: str, _: object) -> Theirs:
            nonlocal last
            if event == "line":
                self.taken += 1
                lines.add(frame.f_lineno)
                # Only where one of its own loops turns, so that no library is left half way.
                if self.taken > self._most and frame.f_lasti <= last:
                    raise OutOfSteps
                last = frame.f_lasti
            elif self._keeps_variables:
                self.variables.setdefault(frame.f_code, {}).update(frame.f_locals)
            return stepped

        return stepped
