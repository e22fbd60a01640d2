"""Check one student's files against an assignment, and say what they earn."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace

from hingecheck.checking.harness import Progress
from hingecheck.claims.law import OPTIMAL
from hingecheck.course.assignment import SOLVER, Assignment
from hingecheck.course.model_answer import model_for
from hingecheck.course.part import Part, check, parts_of, sittings
from hingecheck.errors import HingecheckError, Misread, OutOfTime
from hingecheck.marking.fingerprints import Watched
from hingecheck.marking.graded import Graded
from hingecheck.marking.helpers import Helping
from hingecheck.marking.joining import joined, with_absent
from hingecheck.marking.score import Flag
from hingecheck.marking.student_file import StudentFile
from hingecheck.reports.report import Outcome, Report
from hingecheck.solvers.subject import Subject
from hingecheck.solvers.target import Place
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.problem import Problem


@dataclass(frozen=True)
class Marker:
    assignment: Assignment
    seed: int
    place: Place = field(default_factory=Place)
    brackets: dict[Problem, Bracket] | None = None
    progress: Progress | None = None
    recording: bytes = b""  # of the model answer on this seed, if there is one already

    def mark(self, files: Sequence[str]) -> Graded:
        """One edition holds throughout a submission: the accepted one that suits it best."""
        graded, course, most_gained = self._mark(files), self.assignment.course, 0
        for name, edition in self.assignment.editions.items():
            if not course or (report := graded.report) is None or not report.failures:
                break
            marker = replace(self, assignment=edition)
            if name in course.accept:
                graded = _better(graded, marker._mark(files), name, self.assignment)
            elif len(gained := marker._passes_more(report)) > most_gained:
                most_gained = len(gained)
                text = f"It follows the edition {name}, under which {', '.join(gained)} would pass."
                flags = graded.flags | {Flag.OTHER_EDITION: text}
                graded = Graded.of(self.assignment, report, flags)
        return graded

    def _mark(self, files: Sequence[str]) -> Graded:
        try:
            report, errors = self._best_of(files)
        except OutOfTime as error:
            return Graded.of(self.assignment, flags={Flag.TOO_SLOW: str(error)})
        ran = set() if report is None else {claim.exercise for claim in report.claims}
        absent = [name for name in self.assignment.run_parts if name not in ran]
        flags = _why_marks_are_lost(report, errors if absent else (), bool(absent))
        cause, is_proof = " ".join(flags.values()), Flag.UNLOADABLE in flags
        if report is not None:
            flags |= dict(_remarks(report, files))
            report = with_absent(report, absent, cause, is_proof)
        return Graded.of(self.assignment, report, flags)

    def _best_of(self, files: Sequence[str]) -> tuple[Report | None, list[HingecheckError]]:
        """The first file that holds the solver or else the best at the other parts."""
        found, errors = [], []
        with model_for(self.assignment, self.seed, self.recording) as model:
            parts = list(parts_of(self.assignment, self.seed, model))
            for name in files:
                file = StudentFile(self.assignment, name, self.place)
                reports = file.checked(parts, self._check)
                errors += file.errors
                if reports:
                    reports = Helping(file, model, self._check).charged_once(parts, reports)
                    found.append(joined(parts, reports))
                if SOLVER in reports:
                    return found[-1], errors
        return max(found, key=_passes, default=None), errors

    def _check(self, part: Part, subject: Subject, repairs: bool) -> Report:
        watched = Watched(subject)
        report = check(part, watched, self.brackets, self.progress, repairs)
        if part.name == SOLVER and not _has_solver(report):
            error = HingecheckError("It holds no solver.")
            error.missing_module = report.missing_module
            raise error
        return watched.fingerprinted(part, report)

    def _passes_more(self, report: Report) -> list[str]:
        """The failed exercises that pass on these terms, if none fails that passed before."""
        file = StudentFile(self.assignment, report.source, self.place)
        outcomes, gained = {claim.id: claim.outcome for claim in report.claims}, []
        with suppress(HingecheckError), ExitStack() as stack:
            model = stack.enter_context(model_for(self.assignment, self.seed, self.recording))
            parts = [part for part in parts_of(self.assignment, self.seed, model) if part.exercise]
            subject = stack.enter_context(file.opened(parts[0])) if parts else None
            for part in parts:
                assert subject
                before = outcomes.get(part.claim.id)
                holds = not any(each.sketch for each in sittings(part, subject, self.brackets))
                if before is Outcome.PASSED and not holds:
                    return []
                if before is Outcome.FAILED and holds:
                    gained.append(part.name)
        return gained


def _why_marks_are_lost(
    report: Report | None, errors: Sequence[HingecheckError], is_incomplete: bool
) -> dict[Flag, str]:
    """If that is for any other reason than a wrong answer."""
    modules = [error.missing_module for error in errors]
    if report is not None and (errors or report.failures):
        modules.append(report.missing_module)
    if module := next(filter(None, modules), ""):
        return {Flag.MISSING_MODULE: f"It needs {module}, which is not installed here."}
    if misread := next((error for error in errors if isinstance(error, Misread)), None):
        return {Flag.MISREAD: str(misread)}
    cause = str(next(iter(errors), "It holds no .py or .ipynb file."))
    return {Flag.UNLOADABLE: cause} if is_incomplete else {}


def _better(graded: Graded, other: Graded, edition: str, assignment: Assignment) -> Graded:
    if other.report is None or (other.score.so_far or 0) <= (graded.score.so_far or 0):
        return graded
    notes = (*other.report.notes, f"It was judged by the edition {edition}, which is accepted.")
    return Graded.of(assignment, replace(other.report, notes=notes), other.flags)


def _has_solver(report: Report) -> bool:
    return any(claim.id == OPTIMAL for claim in report.claims)


def _passes(report: Report) -> int:
    return sum(claim.outcome is Outcome.PASSED for claim in report.claims)


def _remarks(report: Report, files: Sequence[str]) -> Iterator[tuple[Flag, str]]:
    if report.forbidden_calls:
        yield Flag.FORBIDDEN, f"It calls {', '.join(report.forbidden_calls)}."
    if len(files) > 1:
        yield Flag.CHOSEN_FILE, f"Of {', '.join(files)}, {report.source} was checked."
    if undecided := [claim for claim in report.claims if claim.outcome is Outcome.INCONCLUSIVE]:
        said = (f"{c.id} ({c.reason})" if c.exercise and c.reason else c.id for c in undecided)
        yield Flag.UNDECIDED, f"hingecheck could not decide {', '.join(said)}."
