"""A course's own files: its exercises, what it hands out, and its private model answer."""

import hashlib
import re
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import ModuleType

from hingecheck import archives
from hingecheck.claims.claim import Claim, law_of
from hingecheck.claims.law import Exercise
from hingecheck.errors import ExerciseError
from hingecheck.exercises.definition import SolverTask
from hingecheck.exercises.explaining import slug
from hingecheck.files import write

RECORDING_FILE = "recording.json"
MOST_MEGABYTES = 200

Task = Claim | SolverTask
_Files = tuple[tuple[str, bytes], ...]
_LOADING = threading.Lock()  # it changes the folder and the path of the whole process


@dataclass(frozen=True)
class Materials:
    """Their contents, so that a submission can be graded on any machine."""

    exercises: tuple[str, bytes] = ("", b"")
    handed_out: _Files = ()
    model: bytes | None = None  # which a student does not have
    recording: bytes = b""

    @property
    def digest(self) -> str:
        digest = hashlib.sha256(self.model or b"")
        for name, content in (self.exercises, *self.handed_out):
            digest.update(name.encode() + content)
        return digest.hexdigest()

    @property
    def mistakes(self) -> set[str]:
        """The ids that typical mistakes may have. A student has the recording to tell by."""
        defined = re.findall(rb"def +(\w+)", self.model or b"")
        recorded = re.findall(rb'"name": *"(\w+)"', self.recording)
        return {slug(name.decode()) for name in defined + recorded}

    @property
    def tasks(self) -> Mapping[str, Task]:
        """By name, in the order of the file."""
        return _load(*self.exercises, self.handed_out) if self.exercises[0] else {}


def claim_of(task: Task) -> Claim:
    return task.claim if isinstance(task, SolverTask) else task


def exercise_of(task: Task) -> Exercise:
    found = task.judge.exercise if isinstance(task, SolverTask) else law_of(task).exercise
    assert found
    return found


def read(
    folder: Path, exercises: str, handed_out: Iterable[str], model: str, private: str
) -> Materials:
    files = dict(file for name in handed_out for file in _under(folder, name))
    for secret in (folder / model, folder / private):
        if secret.exists() and any(secret.samefile(folder / n) for n in [*files, exercises]):
            raise ExerciseError(f"{secret.name} is private, and cannot be handed out")
    if sum(map(len, files.values())) > MOST_MEGABYTES << 20:
        raise ExerciseError(f"the files to hand out are over the limit of {MOST_MEGABYTES} MB")
    answer, recording = (_if_there(folder / name) for name in (model, RECORDING_FILE))
    return Materials(next(_under(folder, exercises)), (*files.items(),), answer, recording or b"")


def _under(folder: Path, name: str) -> Iterator[tuple[str, bytes]]:
    path = folder / name
    if not path.exists():
        raise ExerciseError(f"there is no file {path}")
    if path.is_dir():
        yield from (
            (f"{Path(name, e.path).as_posix()}", e.read()) for e in archives.in_folder(path)
        )
    else:
        yield name, path.read_bytes()


def _if_there(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


@contextmanager
def laid_out(files: Iterable[tuple[str, bytes]]) -> Iterator[Path]:
    """The files in a folder that no other user can read."""
    with tempfile.TemporaryDirectory(prefix="hingecheck-", ignore_cleanup_errors=True) as folder:
        for name, content in files:
            write(Path(folder, name), content)
        yield Path(folder)


@lru_cache(maxsize=4)
def _load(name: str, source: bytes, handed_out: _Files) -> dict[str, Task]:
    module = ModuleType("exercises_of_a_course")
    with _LOADING, laid_out(handed_out) as folder, chdir(folder), _importing_from(folder):
        module.__file__, sys.modules[module.__name__] = str(folder / name), module
        try:
            exec(compile(source, name, "exec", dont_inherit=True), vars(module))
        except ExerciseError:
            raise
        except (Exception, SystemExit) as error:
            raise ExerciseError(_located(error, name)) from None
    tasks = [value for value in vars(module).values() if isinstance(value, Claim | SolverTask)]
    named = {exercise_of(task).name: task for task in tasks}
    if len({name.lower().replace("_", "-") for name in named}) < len(set(map(id, tasks))):
        raise ExerciseError(f"{name} has two exercises of one name")
    if not named:
        raise ExerciseError(f"{name} has no function marked @exercise(...) or @solver(...)")
    return named


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """The next assignment may have helpers of the same names, so these are forgotten after."""
    sys.path.insert(0, str(folder))
    before = set(sys.modules)
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - before:
            if Path(getattr(sys.modules[name], "__file__", None) or "").is_relative_to(folder):
                del sys.modules[name]


def _located(error: BaseException, name: str) -> str:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == name]
    if isinstance(error, SyntaxError) and not lines:
        return f"{name}, line {error.lineno}: SyntaxError: {error.msg}"
    return f"{name}, line {lines[-1] if lines else 1}: {type(error).__name__}: {error}"
