"""What the user named as the solver, and how to start it."""

import base64
import inspect
import re
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hingecheck.confinement.cell import Cell
from hingecheck.errors import HingecheckError
from hingecheck.worker.setup import FILE_TYPES, Setup, Surroundings

LARGEST_FILE = 50 << 20


@dataclass(frozen=True)
class Command:
    """A program that speaks the JSON-lines protocol: a command line, or its list of words."""

    line: str | Sequence[str]

    @property
    def words(self) -> list[str]:
        try:
            words = shlex.split(self.line) if isinstance(self.line, str) else list(self.line)
        except ValueError as error:
            raise HingecheckError(f"The command cannot be read: {error}.") from None
        if not words:
            raise HingecheckError("The command is empty.")
        return [str(word) for word in words]


@dataclass(frozen=True)
class Place:
    """Where the child runs. By default, where the judge does."""

    cwd: Path | None = None
    env: Mapping[str, str] | None = None
    surroundings: Surroundings = field(default_factory=Surroundings)
    cell: Cell | None = None  # to which a Python solver is confined
    largest_file: int = 0  # in bytes, if there is a limit
    check_disk: Callable[[], None] = lambda: None  # raises once it has written too much

    def opening(self, job: object) -> dict[str, str]:
        """The first message to a worker."""
        return {"opening": base64.b64encode(pickled((self.cell, self.largest_file, job))).decode()}


def label(solver: object) -> str:
    """The solver's name in a report."""
    if isinstance(solver, str | Path):
        return str(solver)
    if isinstance(solver, Command):
        return shlex.join(solver.words)
    text = getattr(solver, "__name__", None) or " ".join(repr(solver).split())
    return type(solver).__name__ if " at 0x" in text else text


def source_file(solver: object) -> str:
    """The file that the solver was named by, if it was."""
    source = _split(str(solver))[0] if isinstance(solver, str | Path) else ""
    return source if source.lower().endswith(FILE_TYPES) else ""


def _split(solver: str) -> tuple[str, str]:
    named = re.fullmatch(r"(.+):([^\W\d][\w.]*)", solver)
    return (named[1], named[2]) if named else (solver, "")


def locate(solver: object, setup: Setup, cwd: Path | None) -> Setup:
    """The setup, with the way to find this Python solver filled in."""
    if not isinstance(solver, str | Path):
        return replace(setup, pickled=pickled(solver), path=tuple(sys.path))
    source, name = _split(str(solver))
    file = (cwd or Path()) / source
    if file.suffix.lower() in FILE_TYPES:
        if not file.is_file():
            raise HingecheckError(f"There is no file {source}.")
        if file.stat().st_size > LARGEST_FILE:
            raise HingecheckError(f"{source} is over the limit of {LARGEST_FILE >> 20} MB.")
        around = setup.surroundings
        if not around.folder and (cwd or file.suffix.lower() == ".ipynb"):
            around = replace(around, folder=str(file.absolute().parent))  # as for its author
        return replace(setup, source=source, name=name, surroundings=around)
    if not all(part.isidentifier() for part in source.split(".")) or (file.exists() and not name):
        forms = "file.py, file.ipynb, file.py:name or package.module:name"
        raise HingecheckError(f"{source} is not a solver. Give one as {forms}.")
    return replace(setup, source=source, name=name, path=(*sys.path, ""))


def pickled(value: object) -> bytes:
    import cloudpickle

    # A test module may have a name that only pytest can import, so it travels by value.
    module = inspect.getmodule(getattr(value, "func", value))
    by_value = module and "_pytest" in type(getattr(module, "__loader__", None)).__module__
    try:
        if by_value:
            cloudpickle.register_pickle_by_value(module)
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise HingecheckError(
            f"The solver cannot be sent to a child process ({error}). "
            "Put it in a file, and name it as file.py:name."
        ) from None
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(module)
