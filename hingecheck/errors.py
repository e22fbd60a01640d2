"""The errors that users see."""

from collections.abc import Mapping, Sequence
from typing import Any


class HingecheckError(ValueError):
    """hingecheck could not run. The message names the cause; the command line exits with 2."""

    missing_module = ""  # one that the solver's file imports in vain, which may be the cause
    # If more must be declared about the code: options to try, and an adapter to finish.
    suggestions: Sequence[Mapping[str, Any]] = ()
    sketch = ""


class OutOfTime(HingecheckError):
    """The solver spent the CPU time allowed for a whole check."""


class NoSuchName(HingecheckError):
    """The file defines nothing under the name that was given for the solver."""


class Misread(HingecheckError):
    """The code may be right, but it cannot be called or read without being told more."""


class ExerciseError(HingecheckError):
    """A mistake in the instructor's files, which is never charged to a student."""
