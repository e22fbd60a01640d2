"""Check one student's files against an assignment, and say what they earn."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

from hingecheck.checking.examination import examine
from hingecheck.checking.options import Options
from hingecheck.checking.session import Progress
from hingecheck.errors import HingecheckError, OutOfTime
from hingecheck.grading import scoring
from hingecheck.grading.assignment import Assignment
from hingecheck.grading.scoring import Mark, Spread
from hingecheck.reports import html, page
from hingecheck.reports.data import SCHEMA
from hingecheck.reports.findings import Outcome
from hingecheck.reports.report import Report
from hingecheck.solvers.target import Place, source_file
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.problem import Problem


class Flag(StrEnum):
    """Why the instructor should look at a submission."""

    FORBIDDEN = "forbidden-call"
    CHOSEN_FILE = "chosen-file"
    UNLOADABLE = "unloadable"
    # The rest prove nothing about the work, so they leave it without a score.
    MISSING_MODULE = "missing-module"
    TOO_SLOW = "too-slow"
    REFUSED = "refused"
    UNDECIDED = "undecided"
    ERROR = "grader-error"


@dataclass(frozen=True)
class Marked:
    max_score: float
    marks: Sequence[Mark] = ()  # none if it is left for the instructor
    flags: Mapping[Flag, str] = field(default_factory=dict)
    report: Report | None = None

    @property
    def score(self) -> float | None:
        return round(sum(mark.score for mark in self.marks), 2) if self.marks else None

    @property
    def headline(self) -> str:
        return "Not graded" if self.score is None else f"{self.score:g} of {self.max_score:g}"

    def to_dict(self) -> dict[str, Any]:
        unchecked = {"schema": SCHEMA, "passed": False, "claims": [], "diagnoses": []}
        return (self.report.to_dict() if self.report is not None else unchecked) | {
            "score": self.score,
            "max_score": self.max_score,
            "marks": [asdict(mark) for mark in self.marks],
            "flags": {str(flag): text for flag, text in self.flags.items()},
        }

    def to_html(self, title: str, student: str = "") -> str:
        findings = page.fragment(self.report, styled=False) if self.report is not None else ""
        context = {"title": title, "student": student, "findings": findings}
        return html.render(__package__, "student.html", marked=self, **context)

    def __str__(self) -> str:
        lines = [f"  {m.part}: {m.score:g} of {m.max_score:g}. {m.reason}" for m in self.marks]
        lines += [f"  {flag}: {text}" for flag, text in self.flags.items()]
        return "\n".join([f"Score: {self.headline}", *lines])


@dataclass(frozen=True)
class Marker:
    assignment: Assignment
    seed: int
    place: Place = field(default_factory=Place)
    certified: Mapping[Problem, Bracket] | None = None
    progress: Progress | None = None

    def mark(self, files: Sequence[str]) -> Marked:
        """The first of these files that holds a solver or, failing that, the exercises."""
        assignment, errors = self.assignment, []
        options = assignment.options(self.seed)
        found: list[tuple[Report, Spread]] = []
        try:
            for file in files:
                try:
                    found.append(self._by_any_name(file, options))
                except OutOfTime:
                    raise
                except HingecheckError as error:
                    errors.append(str(error))
                    found += self._exercises_alone(file, options)
                if found and scoring.has_solver(found[-1][0]):
                    break
        except OutOfTime as error:
            return Marked(assignment.max_score, flags={Flag.TOO_SLOW: str(error)})
        report, spread = max(found, key=_promise, default=(None, Spread()))
        flags = self._flags(report, files, errors)
        withheld = flags.keys() & {Flag.MISSING_MODULE, Flag.UNDECIDED}
        marks = () if withheld else scoring.marks(assignment, report, spread)
        return Marked(assignment.max_score, marks, flags, report)

    def _by_any_name(self, file: str, options: Options) -> tuple[Report, Spread]:
        """Another name for the solver is no reason to fail it."""
        name = self.assignment.solver.name
        if name and source_file(file) == file:
            try:
                return self._examine(f"{file}:{name}", options)
            except HingecheckError as error:
                if f"has no {name}." not in str(error):
                    raise
        return self._examine(file, options)

    def _exercises_alone(self, file: str, options: Options) -> list[tuple[Report, Spread]]:
        """An unfinished solver does not cost the exercises beside it."""
        claims = self.assignment.exercise_claims
        try:
            return [self._examine(file, replace(options, claims=claims))] if claims else []
        except HingecheckError:
            return []

    def _examine(self, solver: str, options: Options) -> tuple[Report, Spread]:
        spreads = []
        report = examine(
            solver,
            options,
            place=self.place,
            certified=self.certified,
            progress=self.progress,
            observer=lambda session, survey: spreads.append(Spread.of(session, survey)),
        )
        return report, spreads[0]

    def _flags(
        self, report: Report | None, files: Sequence[str], errors: Sequence[str]
    ) -> dict[Flag, str]:
        flags, causes = {}, []
        if report is None or (self.assignment.solver.points and not scoring.has_solver(report)):
            absent = "It holds no solver." if files else "It holds no .py or .ipynb file."
            flags[Flag.UNLOADABLE] = errors[0] if errors else absent
            causes = [*errors, *(report.notes if report is not None else ())]
        if report is not None:
            causes += [claim.failure.message for claim in report.failures if claim.failure]
            if report.forbidden_calls:
                flags[Flag.FORBIDDEN] = f"It calls {', '.join(report.forbidden_calls)}."
            if len(files) > 1:
                flags[Flag.CHOSEN_FILE] = f"Of {', '.join(files)}, {report.source} was checked."
            if undecided := [c.id for c in report.claims if c.outcome is Outcome.INCONCLUSIVE]:
                flags[Flag.UNDECIDED] = f"hingecheck could not decide {', '.join(undecided)}."
        if missing := re.search(r"No module named '([\w.]+)'", "\n".join(causes)):
            flags.pop(Flag.UNLOADABLE, None)
            flags[Flag.MISSING_MODULE] = f"It needs {missing[1]}, which is not installed here."
        return flags


def _promise(found: tuple[Report, Spread]) -> tuple[bool, int]:
    report = found[0]
    return scoring.has_solver(report), sum(c.outcome is Outcome.PASSED for c in report.claims)
