"""The job that runs once for each submission. It needs no disk in common with whoever sent it."""

import hashlib
import pickle
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import PurePosixPath

from hingecheck.course import model_answer, starter
from hingecheck.course.assignment import SOLVER, Assignment
from hingecheck.course.part import check, parts_of
from hingecheck.course.texts import COURSES
from hingecheck.errors import HingecheckError
from hingecheck.kinds import KernelName
from hingecheck.marking import handback
from hingecheck.marking.choice import candidates
from hingecheck.marking.fingerprints import digest
from hingecheck.marking.graded import Graded
from hingecheck.marking.marker import Marker
from hingecheck.marking.score import Flag
from hingecheck.reference import Array
from hingecheck.reports.report import Report
from hingecheck.solvers import confinement
from hingecheck.solvers.confinement import Overfull, Sandbox, Unconfined
from hingecheck.solvers.process import SolverProcess
from hingecheck.solvers.target import Place
from hingecheck.verdict.bracket import Bracket, bracket
from hingecheck.verdict.formulation import Formulation
from hingecheck.verdict.problem import Problem
from hingecheck.worker.setup import Setup
from hingecheck.worker.symptom import Symptom

Files = Mapping[str, bytes]

_COPIED = "Its code is the model answer that `hingecheck init` gives to anyone for this preset."


@dataclass(frozen=True)
class Exam:
    assignment: Assignment
    seed: int
    sandbox: Sandbox | None = None
    release: str = field(default_factory=lambda: version("hingecheck"))
    brackets: bytes = b""  # pickled, so that passing them on costs only a copy
    recording: bytes = b""  # what the model answer gives on these problems
    starter: bytes = b""  # the file that the students were given

    @property
    def terms(self) -> str:
        """Changes with the problems and with how they are put, but not with what they are worth."""
        return digest([self.assignment.what_is_run, self.seed])

    def digest(self, files: Files) -> str:
        """Changes with anything that could change the report."""
        hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        return digest([self.terms, self.sandbox is not None, self.release, hashes])

    def certified(self) -> "Exam":
        """The exam, with the optimum of every problem that a correct solver will meet."""
        self.require_a_working_judge()
        found, recording = dict[Problem, Bracket](), b""
        part = next(parts_of(self.assignment, self.seed))
        if part.name == SOLVER and part.options.kernel is KernelName.LINEAR:
            plain = part.options.of(
                part.options.model_dump(include={"accuracy", "seed", "loss", "bias", "most_rows"})
            )
            with SolverProcess(
                partial(_optimum, plain.form), Setup(), plain.limits, Place()
            ) as ours:
                check(replace(part, options=plain), ours, found, repairs=False)
        if self.assignment.course:
            recorded = model_answer.record(self.assignment, self.seed, found)
            recording = recorded.model_dump_json().encode()
        return replace(self, brackets=pickle.dumps(found), recording=recording)

    def require_a_working_judge(self) -> None:
        """If an empty file does not load here, a student's failing to says nothing."""
        limits, setup = self.assignment.limits_of_a_file, Setup(exercises_only=True)
        try:
            with (
                confinement.scratch({"empty.py": b""}, self.sandbox, 1) as place,
                SolverProcess("empty.py", setup, limits, place),
            ):
                confinement.require_room()
        except Unconfined:
            raise
        except (HingecheckError, OSError) as error:
            raise HingecheckError(f"No solver can run here. {error}") from None

    def mark(self, files: Files) -> Graded:
        """The submission's marks. Trouble of ours or of the machine's comes back as a flag."""
        try:
            if version("hingecheck") != self.release:
                raise HingecheckError(f"This machine lacks hingecheck {self.release}.")
            graded = self._past_the_starter(files)
            if not _died(graded):
                return graded
            # The system may have killed it for want of memory. A fault of its own will come again.
            self.require_a_working_judge()
            return max(graded, self._past_the_starter(files), key=_earned)
        except Unconfined:
            raise
        except Exception as error:
            flag = Flag.REFUSED if isinstance(error, Overfull) else Flag.ERROR
            ours = isinstance(error, HingecheckError)
            cause = str(error) if ours else traceback.format_exception_only(error)[-1].strip()
            return Graded.of(self.assignment, flags={flag: cause})

    def _past_the_starter(self, files: Files) -> Graded:
        """The starter may lie beside the real work, under the name that was asked for."""
        wanted = self.assignment.solver.file
        graded = self._marked(files, code := candidates(files, wanted))
        others = candidates(files.keys() - code, wanted) if Flag.STARTER in graded.flags else ()
        if not others or _earned(other := self._marked(files, others)) <= _earned(graded):
            return graded
        assert other.report is not None
        chosen = f"{code[0]} is the untouched starter, so {other.report.source} was checked."
        return Graded.of(self.assignment, other.report, other.flags | {Flag.CHOSEN_FILE: chosen})

    def _marked(self, files: Files, code: Sequence[str]) -> Graded:
        assignment = self.assignment
        supplied, known = self._supplied(files, code), dict(_unpickled(self.brackets))
        with confinement.scratch(supplied, self.sandbox, assignment.limits.disk_mb) as place:
            graded = Marker(assignment, self.seed, place, known, None, self.recording).mark(code)
            if graded.score.so_far != graded.score.out_of:
                confinement.require_room()
        flags = {flag: handback.relative(text, place.cwd) for flag, text in graded.flags.items()}
        if (report := graded.report) is not None:
            report = handback.relative_report(report, place.cwd)
            report = report if self.seed == assignment.seed else report.without_seed()
        if code and all(starter.is_untouched(files[file], self.starter) for file in code):
            flags[Flag.STARTER] = starter.UNTOUCHED
            report = None if report is None else _without_partial_credit(report)
        if assignment.preset in COURSES and (model := assignment.materials.model):
            copied = any(starter.is_copy(files[file], model) for file in code)
            flags |= {Flag.MODEL_ANSWER: _COPIED} if copied else {}
        return Graded.of(assignment, report, flags)

    def _supplied(self, files: Files, code: Sequence[str]) -> Files:
        """With what the course handed out beside each piece of code. A student's own copy stays."""
        handed_out = self.assignment.materials.handed_out
        folders = {PurePosixPath(file).parent for file in code}
        return {str(at / name): data for at in folders for name, data in handed_out} | dict(files)


def _earned(graded: Graded) -> float:
    return graded.score.so_far or 0


def _died(graded: Graded) -> bool:
    failures = () if graded.report is None else graded.report.failures
    exits = any(claim.failure and claim.failure.symptom == Symptom.EXIT for claim in failures)
    return exits or Flag.UNLOADABLE in graded.flags


def _without_partial_credit(report: Report) -> Report:
    claims = tuple(replace(claim, slip="") for claim in report.claims)
    return replace(report, claims=claims, diagnoses=())


@lru_cache(maxsize=1)
def _unpickled(brackets: bytes) -> dict[Problem, Bracket]:
    return dict(pickle.loads(brackets)) if brackets else {}


def _optimum(form: Formulation, X: Array, y: Array, C: float) -> tuple[Array, float, Array | None]:
    best = bracket(Problem(X, y, C, form=form)).best
    return best.w, best.b, best.alpha
