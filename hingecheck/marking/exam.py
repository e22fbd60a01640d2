"""The job that runs once for each submission. It needs no disk in common with whoever sent it."""

import errno
import hashlib
import json
import os
import pickle
import traceback
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import PurePosixPath

from hingecheck.checking import pipeline
from hingecheck.checking.options import Options
from hingecheck.course import model_answer, starter
from hingecheck.course.assignment import Assignment
from hingecheck.errors import ExerciseError, HingecheckError
from hingecheck.exercises.model import Mistake
from hingecheck.kinds import KernelName
from hingecheck.marking.choice import candidates
from hingecheck.marking.marker import Marked, Marker
from hingecheck.marking.paper import Paper
from hingecheck.marking.score import Flag
from hingecheck.reference import Array
from hingecheck.solvers import confinement
from hingecheck.solvers.confinement import Sandbox, Walls
from hingecheck.solvers.process import SolverProcess
from hingecheck.solvers.target import Place
from hingecheck.verdict.bracket import Bracket, bracket
from hingecheck.verdict.formulation import Formulation
from hingecheck.verdict.problem import Problem
from hingecheck.worker.setup import Setup

Files = Mapping[str, bytes]


_OUR_SOLVER = "hingecheck.reference.smo:fit"
# What the system says when it is the machine that has run out, and not the submission.
_SHORTAGES = (
    *(os.strerror(code) for code in (errno.ENOSPC, errno.ENFILE, errno.EIO)),
    "Disk quota exceeded",
    "No usable temporary directory",
    "killed by signal 9",  # by the system, for want of memory: our own limits say so themselves
    "exited with code 137",  # the same, seen through the sandbox
)


@dataclass(frozen=True)
class Exam:
    assignment: Assignment
    seed: int
    walls: Sandbox | Walls | None = None
    release: str = field(default_factory=lambda: version("hingecheck"))
    brackets: bytes = b""  # pickled, so that passing them on costs only a copy
    recording: bytes = b""  # what the model answer gives on these problems
    starter: bytes = b""  # the file that the students were given

    @property
    def terms(self) -> str:
        """Changes with the problems and with how they are put, but not with what they are worth."""
        return _hash([self.assignment.what_is_run, self.seed])

    def digest(self, files: Files) -> str:
        """Changes with anything that could change the report."""
        hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        return _hash([self.terms, self.walls not in (None, Walls.NONE), self.release, hashes])

    def certified(self) -> "Exam":
        """The exam, with the optimum of every problem that a correct solver will meet."""
        self.require_a_working_judge()
        asked, found = self.assignment.options(self.seed), dict[Problem, Bracket]()
        if self.assignment.solver.points and asked.kernel is KernelName.LINEAR:
            plain = Options.of(
                asked.model_dump(
                    include={"accuracy", "seed", "loss", "bias", "scored", "most_rows"}
                )
            )
            pipeline.check(partial(_optimum, asked.form), plain, brackets=found)
        recording = self._recorded(found) if self.assignment.course else b""
        return replace(self, brackets=pickle.dumps(found), recording=recording)

    def _recorded(self, brackets: dict[Problem, Bracket]) -> bytes:
        """A part that the model answer fails would be charged to everyone, so that is an error."""
        assignment = self.assignment
        recording = model_answer.record(assignment, self.seed, brackets).model_dump_json().encode()
        if assignment.solvers:
            with self._scratch(self._supplied(self.model_answer)) as place:
                marker = Marker(assignment, self.seed, place, brackets, recording=recording)
                report = marker.mark([*self.model_answer]).report
            for claim in report.failures if report is not None else ():
                if (task := assignment.solvers.get(claim.exercise)) and claim.failure:
                    cause = f"the model answer fails this solver.\n{claim.failure.message}"
                    raise ExerciseError(f"{task.judge.place}: {cause}")
        return recording

    @property
    def model_answer(self) -> Files:
        """As a student would hand it in."""
        name = PurePosixPath(self.assignment.solver.file).with_suffix(".py").name
        return {name: model_answer.required(self.assignment)}

    def require_a_working_judge(self) -> None:
        """If our own solver does not load here, a student's failing to says nothing."""
        if isinstance(self.walls, Sandbox):
            self.walls.prove()
            return
        options = Options(memory=self.assignment.limits.memory_mb)
        try:
            with (
                self._scratch({}) as place,
                SolverProcess(_OUR_SOLVER, Setup(), options.limits, place),
            ):
                confinement.require_room()
        except (HingecheckError, OSError) as error:
            walled = "" if self.walls is Walls.NONE else f" under {self.walls}"
            raise HingecheckError(f"No solver can run{walled} here. {error}") from None

    def mark(self, files: Files, trying: Mistake | None = None) -> Marked:
        """The submission's marks. Trouble of ours or of the machine's comes back as a flag."""
        try:
            if version("hingecheck") != self.release:
                raise HingecheckError(f"This machine lacks hingecheck {self.release}.")
            code = candidates(files, self.assignment.solver.file)
            with self._scratch(self._supplied(files, code)) as place:
                known = dict(_unpickled(self.brackets))
                marker = Marker(self.assignment, self.seed, place, known, None, self.recording)
                marked = replace(marker, trying=trying).mark(code)
                if marked.score.total == self.assignment.max_score:
                    return self._fit_to_hand_back(marked, place)
                confinement.require_room()
            self._require_no_trouble(marked)
            if code and all(starter.is_untouched(files[file], self.starter) for file in code):
                marked = replace(marked, flags={**marked.flags, Flag.STARTER: starter.UNTOUCHED})
            return self._fit_to_hand_back(marked, place)
        except Exception as error:
            flag = Flag.REFUSED if isinstance(error, confinement.Overfull) else Flag.ERROR
            return Marked(self.assignment, unmarked(flag, error).flags)

    def sit(self, files: Files) -> Paper:
        return self.mark(files).paper

    def _supplied(self, files: Files, code: Sequence[str] = ("",)) -> Files:
        """With what the course handed out beside each piece of code. A student's own copy stays."""
        handed_out = self.assignment.materials.handed_out
        folders = {PurePosixPath(file).parent for file in code}
        return {str(at / name): data for at in folders for name, data in handed_out} | dict(files)

    def _scratch(self, files: Files) -> AbstractContextManager[Place]:
        return confinement.scratch(files, self.walls, self.assignment.limits.disk_mb)

    def _require_no_trouble(self, marked: Marked) -> None:
        """Marks are lost only to the submission's own faults."""
        said = json.dumps(marked.to_dict())
        if shortage := next((words for words in _SHORTAGES if words in said), None):
            raise HingecheckError(f"The grading machine was in trouble ({shortage}).")
        if Flag.UNLOADABLE in marked.flags:
            self.require_a_working_judge()

    def _fit_to_hand_back(self, marked: Marked, place: Place) -> Marked:
        """Without the grading seed, and without the scratch folder's passing name."""

        def tidy(text: str) -> str:
            return text.replace(f"{place.cwd}/", "").replace(str(place.cwd), ".")

        marked = marked.reworded(tidy, tidy)
        if marked.report is None or self.seed == self.assignment.seed:
            return marked
        return replace(marked, report=marked.report.without_seed())


def unmarked(flag: Flag, error: BaseException) -> Paper:
    ours = isinstance(error, HingecheckError)
    cause = str(error) if ours else traceback.format_exception_only(error)[-1].strip()
    return Paper(flags={flag: cause})


def _hash(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


@lru_cache(maxsize=1)
def _unpickled(brackets: bytes) -> dict[Problem, Bracket]:
    return dict(pickle.loads(brackets)) if brackets else {}


def _optimum(form: Formulation, X: Array, y: Array, C: float) -> tuple[Array, float, Array | None]:
    best = bracket(Problem(X, y, C, form=form)).best
    return best.w, best.b, best.alpha
