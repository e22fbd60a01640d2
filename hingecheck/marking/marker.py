"""Check one student's files against an assignment, and say what they earn."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from hingecheck.checking import pipeline
from hingecheck.checking.harness import Progress
from hingecheck.course.assignment import Assignment
from hingecheck.course.model_answer import model_for
from hingecheck.errors import HingecheckError, Misread, OutOfTime
from hingecheck.exercises.model import Mistake
from hingecheck.marking import handback
from hingecheck.marking.checks import Checks, has_solver
from hingecheck.marking.paper import Paper
from hingecheck.marking.score import Flag, Score
from hingecheck.reports import page, terminal
from hingecheck.reports.report import Outcome, Report
from hingecheck.solvers.target import Place
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.problem import Problem


@dataclass(frozen=True)
class Marked:
    assignment: Assignment
    flags: Mapping[Flag, str] = field(default_factory=dict)
    report: Report | None = None

    @property
    def score(self) -> Score:
        stored = None if self.report is None else self.report.to_dict()
        return Paper(stored, self.flags).score(self.assignment)

    @property
    def paper(self) -> Paper:
        if (report := self.report) is None:
            return Paper(flags=self.flags)
        shown = page.fragment(report, styled=False), terminal.whole(report).plain
        return Paper(report.to_dict(), self.flags, *shown)

    def to_dict(self) -> dict[str, object]:
        return Paper(None if self.report is None else self.report.to_dict()).to_dict(self.score)

    def to_html(self) -> str:
        return self.paper.to_html(self.score, self.assignment.title)

    def reworded(self, ours: Callable[[str], str], theirs: Callable[[str], str] = str) -> "Marked":
        report = None if self.report is None else handback.reworded(self.report, ours, theirs)
        return Marked(self.assignment, {f: ours(text) for f, text in self.flags.items()}, report)


@dataclass(frozen=True)
class Marker:
    assignment: Assignment
    seed: int
    place: Place = field(default_factory=Place)
    brackets: dict[Problem, Bracket] | None = None
    progress: Progress | None = None
    recording: bytes = b""  # of the model answer on this seed, if there is one already
    trying: Mistake | None = None

    def mark(self, files: Sequence[str]) -> Marked:
        try:
            with model_for(self.assignment, self.seed, self.recording) as model:
                check = partial(pipeline.check, brackets=self.brackets, progress=self.progress)
                checks = Checks(self.assignment, self.seed, self.place, check, model, self.trying)
                report, errors = checks.best_of(files)
        except OutOfTime as error:
            return Marked(self.assignment, flags={Flag.TOO_SLOW: str(error)})
        marked = Marked(self.assignment, self._flags(report, files, errors), report)
        return marked.reworded(handback.without_flags)

    def _flags(
        self, report: Report | None, files: Sequence[str], errors: Sequence[HingecheckError]
    ) -> dict[Flag, str]:
        flags = {} if report is None else dict(_remarks(report, files))
        unsolved = report is None or (self.assignment.solver.points and not has_solver(report))
        if module := _missing_module(report, errors, bool(unsolved)):
            return flags | {Flag.MISSING_MODULE: f"It needs {module}, which is not installed here."}
        return self._why_unsolved(files, errors) | flags if unsolved else flags

    def _why_unsolved(
        self, files: Sequence[str], errors: Sequence[HingecheckError]
    ) -> dict[Flag, str]:
        misread = [error for error in errors if isinstance(error, Misread)]
        if misread and self.assignment.by_closeness:  # schema 1 gave such work 0, and still must
            return {Flag.MISREAD: str(misread[0])}
        absent = "It holds no solver." if files else "It holds no .py or .ipynb file."
        return {Flag.UNLOADABLE: str(next(iter(errors), absent))}


def _missing_module(
    report: Report | None, errors: Sequence[HingecheckError], unsolved: bool
) -> str:
    """One for want of which marks were lost."""
    modules = [error.missing_module for error in errors if unsolved]
    if report is not None and (unsolved or report.failures):
        modules.append(report.missing_module)
    return next(filter(None, modules), "")


def _remarks(report: Report, files: Sequence[str]) -> Iterator[tuple[Flag, str]]:
    if report.forbidden_calls:
        yield Flag.FORBIDDEN, f"It calls {', '.join(report.forbidden_calls)}."
    if len(files) > 1:
        yield Flag.CHOSEN_FILE, f"Of {', '.join(files)}, {report.source} was checked."
    if undecided := [claim for claim in report.claims if claim.outcome is Outcome.INCONCLUSIVE]:
        said = (f"{c.id} ({c.reason})" if c.exercise and c.reason else c.id for c in undecided)
        yield Flag.UNDECIDED, f"hingecheck could not decide {', '.join(said)}."
