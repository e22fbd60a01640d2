"""The job that runs once for each submission. It needs no disk in common with whoever sent it."""

import hashlib
import json
import pickle
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from importlib.metadata import version

from hingecheck.checking import pipeline
from hingecheck.checking.options import Options
from hingecheck.errors import HingecheckError
from hingecheck.grading import confinement
from hingecheck.grading.assignment import Assignment
from hingecheck.grading.confinement import Walls
from hingecheck.grading.marking import Flag, Marked, Marker
from hingecheck.grading.submissions import candidates
from hingecheck.reference import Array
from hingecheck.reports.report import Report
from hingecheck.solvers.running import Running
from hingecheck.solvers.setup import Setup
from hingecheck.verdict.bracket import Bracket, bracket
from hingecheck.verdict.formulation import Formulation
from hingecheck.verdict.problem import Problem

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Paper:
    """A student's two reports."""

    record: dict[str, object]
    page: str


@dataclass(frozen=True)
class Exam:
    assignment: Assignment
    seed: int
    walls: Walls = Walls.NONE
    release: str = field(default_factory=lambda: version("hingecheck"))
    brackets: bytes = b""  # pickled, so that passing them on costs only a copy

    def digest(self, files: Files) -> str:
        """Changes with anything that could change the grade."""
        hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        terms = self.assignment.model_dump(mode="json"), self.seed, self.walls, self.release, hashes
        return hashlib.sha256(json.dumps(terms, sort_keys=True).encode()).hexdigest()

    def certified(self) -> "Exam":
        """The exam, with the optimum of every problem that a correct solver will meet."""
        self.require_a_working_judge()
        asked, found = self.assignment.options(self.seed), dict[Problem, Bracket]()
        if self.assignment.solver.points:
            plain = Options.of(asked.model_dump(include={"accuracy", "seed", "loss", "bias"}))
            pipeline.check(partial(_optimum, asked.form), plain, brackets=found)
        return replace(self, brackets=pickle.dumps(found))

    def require_a_working_judge(self) -> None:
        """If our own solver does not load here, a student's failing to says nothing."""
        options = Options(memory=self.assignment.limits.memory_mb)
        with confinement.scratch({}, self.walls) as place:
            try:
                with Running("hingecheck.reference.smo:fit", Setup(), options.limits, place):
                    pass
            except HingecheckError as error:
                walled = "" if self.walls is Walls.NONE else f" under {self.walls}"
                raise HingecheckError(f"No solver can run{walled} here. {error}") from None

    def mark(self, files: Files) -> Marked:
        """The submission's marks. A failure of ours comes back as a flag."""
        try:
            if version("hingecheck") != self.release:
                raise HingecheckError(f"This machine lacks hingecheck {self.release}.")
            with confinement.scratch(files, self.walls) as place:
                marker = Marker(self.assignment, self.seed, place, dict(_unpickled(self.brackets)))
                marked = marker.mark(candidates(files, self.assignment.solver.file))
            if Flag.UNLOADABLE in marked.flags:
                self.require_a_working_judge()
            assert place.cwd
            return self._fit_to_hand_back(marked, str(place.cwd))
        except Exception as error:
            return self.unmarked(Flag.ERROR, error)

    def sit(self, student: str, files: Files) -> Paper:
        return self.paper(student, self.mark(files))

    def paper(self, student: str, marked: Marked) -> Paper:
        return Paper(marked.to_dict(), marked.to_html(student))

    def unmarked(self, flag: Flag, error: BaseException) -> Marked:
        ours = isinstance(error, HingecheckError)
        cause = str(error) if ours else traceback.format_exception_only(error)[-1].strip()
        return Marked(self.assignment, flags={flag: cause})

    def _fit_to_hand_back(self, marked: Marked, folder: str) -> Marked:
        """Without the grading seed, and without the scratch folder's passing name."""

        def tidy(text: str) -> str:
            return text.replace(f"{folder}/", "").replace(folder, ".")

        flags = {flag: tidy(text) for flag, text in marked.flags.items()}
        marks = [replace(mark, reason=tidy(mark.reason)) for mark in marked.marks]
        report: Report | None = marked.report
        if report is not None:
            claims = []
            for claim in report.claims:
                if found := claim.failure:
                    found = replace(
                        found,
                        message=tidy(found.message),
                        traceback=tidy(found.traceback),
                        output=tidy(found.output),
                        snippet="" if f"seed={self.seed}" in found.snippet else found.snippet,
                    )
                claims.append(replace(claim, failure=found))
            seed = self.seed if self.seed == self.assignment.seed else "withheld"
            notes = tuple(map(tidy, report.notes))
            report = replace(report, claims=tuple(claims), notes=notes, seed=seed)
        return Marked(self.assignment, marks, flags, report)


@lru_cache(maxsize=1)
def _unpickled(brackets: bytes) -> dict[Problem, Bracket]:
    return dict(pickle.loads(brackets)) if brackets else {}


def _optimum(form: Formulation, X: Array, y: Array, C: float) -> tuple[Array, float, Array | None]:
    best = bracket(Problem(X, y, C, form=form)).best
    return best.w, best.b, best.alpha
