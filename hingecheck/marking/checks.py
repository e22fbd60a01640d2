"""The checks that an assignment makes of one student's files, joined into one report."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from hingecheck.checking.options import Options
from hingecheck.claims.law import OPTIMAL, Spared
from hingecheck.course import own_answer
from hingecheck.course.assignment import Assignment
from hingecheck.course.materials import laid_out
from hingecheck.errors import ExerciseError, HingecheckError, NoSuchName, OutOfTime
from hingecheck.exercises.definition import SolverTask
from hingecheck.exercises.judging import Judge, left_to_grading
from hingecheck.exercises.model import Mistake, Model
from hingecheck.marking.adapted import Adapted, folded
from hingecheck.problems.records import to_record
from hingecheck.reports.report import ClaimResult, Outcome, Report
from hingecheck.solvers.protocol import Reply
from hingecheck.solvers.target import Place, source_file
from hingecheck.verdict.problem import Problem

_FEWEST_HELPED = 8  # problems, on which a solver with right helpers can be scored


@dataclass(frozen=True)
class Checks:
    assignment: Assignment
    seed: int
    place: Place
    check: Callable[..., Report]  # the pipeline's
    model: Model | None
    trying: Mistake | None = None

    def best_of(self, files: Sequence[str]) -> tuple[Report | None, list[HingecheckError]]:
        """The first file that holds a solver or else the best at the exercises, and the errors."""
        reports, errors = [], list[HingecheckError]()
        for file in files:
            with self._placed(file) as checks:
                reports += checks._of(file, errors)
            if reports and has_solver(reports[-1]):
                return reports[-1], errors
        return max(reports, key=_passes, default=None), errors

    @contextmanager
    def _placed(self, file: str) -> Iterator["Checks"]:
        """A file runs in its own folder, unless that lacks what the course handed out."""
        handed_out = self.assignment.materials.handed_out
        own = (self.place.cwd or Path()) / Path(source_file(file)).parent
        lacking = not all((own / name).exists() for name, _ in handed_out)
        with laid_out(handed_out if lacking else ()) as folder:
            around = self.assignment.surroundings(folder if lacking else own)
            yield replace(self, place=replace(self.place, surroundings=around))

    def _of(self, file: str, errors: list[HingecheckError]) -> list[Report]:
        """An unfinished solver does not cost the exercises beside it."""
        options, claims = self.assignment.options(self.seed), self.assignment.exercise_claims
        with _noted_in(errors):
            return [self._with_solvers(self._helped(self._by_any_name(file, options)))]
        if self.assignment.solver.points and self.assignment.points:
            alone = {"claims": claims, "exercises_only": self.assignment.by_closeness}
            with _noted_in([]):
                return [self._with_solvers(self._check(file, options.model_copy(update=alone)))]
        return []

    def _by_any_name(self, file: str, options: Options) -> Report:
        """Another name for the solver is no reason to fail it."""
        if self.assignment.solver.name and source_file(file) == file:
            with suppress(NoSuchName):
                return self._check(f"{file}:{self.assignment.solver.name}", options)
        return self._check(file, options)

    def _check(self, solver: str, options: Options) -> Report:
        catalogue = self.assignment.catalogue(self.model, self.trying)
        return self.check(solver, options, catalogue, place=self.place)

    def _helped(self, report: Report) -> Report:
        """With a check of the solver in which our own answers replace its wrong helpers."""
        failed = {claim.exercise for claim in report.failures}
        wrong = failed & self.assignment.functions.keys() - self.assignment.materials.tasks.keys()
        if not (self.assignment.by_closeness and wrong and "" in failed):
            return report
        epilogue = own_answer.source(self.assignment, only=wrong)
        place = replace(
            self.place, surroundings=replace(self.place.surroundings, epilogue=epilogue)
        )
        options = self.assignment.options(self.seed).model_copy(update={"exercises": {}})
        with suppress(HingecheckError):
            return replace(report, helped=self.check(report.solver, options, place=place))
        return report

    def _with_solvers(self, report: Report) -> Report:
        wrong = [claim.failure.function for claim in report.failures if claim.failure]
        for task in self.assignment.solvers.values():
            claim = self._solver(task, report.source, [*filter(None, wrong)])
            assert claim.part is not None
            report = replace(
                report,
                claims=(*report.claims, claim),
                solver_calls=report.solver_calls + claim.part.solver_calls,
                forbidden_calls=tuple(
                    sorted({*report.forbidden_calls, *claim.part.forbidden_calls})
                ),
                missing_module=report.missing_module or claim.part.missing_module,
            )
        return report

    def _solver(self, task: SolverTask, file: str, wrong: Sequence[str]) -> ClaimResult:
        judge = replace(task.judge, course=self.assignment.setting(self.model, self.trying))
        options = self.assignment.options_of(task, self.seed)
        check, shown = partial(self.check, file, options, place=self.place), dict[Problem, str]()
        part = check(start=partial(Adapted, judge, (), shown, None))
        name = judge.exercise.name
        claim = ClaimResult(task.claim.id, task.claim.statement, Outcome.PASSED, exercise=name)
        if not (part.failures and wrong and judge.course.helps):
            return folded(claim, part, shown)
        if (helped := self._with_stand_ins(judge, file, options, wrong)) is not None:
            return folded(claim, replace(part, helped=helped), shown)
        helpers = " or ".join(dict.fromkeys(wrong))
        if self.model and self.model.channel:
            reason = f"it calls {helpers} too often to be tried with a right one in its place"
            return replace(claim, outcome=Outcome.INCONCLUSIVE, reason=reason, part=part)
        return replace(claim, outcome=Outcome.BLOCKED, reason=left_to_grading(helpers), part=part)

    def _with_stand_ins(
        self, judge: Judge, file: str, options: Options, wrong: Sequence[str]
    ) -> Report | None:
        """A stand-in is slow, so a solver that calls it often is judged on the first problems."""
        replies = dict[Problem, Reply]()
        start = partial(Adapted, judge, wrong, {}, replies)
        with suppress(Spared, OutOfTime):
            return self.check(file, options, place=self.place, start=start)
        if len(replies) >= _FEWEST_HELPED:
            first = Options.of(options.model_dump() | {"problems": [*map(to_record, replies)]})
            with suppress(Spared, OutOfTime):
                return self.check(file, first, place=self.place, start=start)
        return None


@contextmanager
def _noted_in(errors: list[HingecheckError]) -> Iterator[None]:
    """An error that is about the file is kept, and another file may do better."""
    try:
        yield
    except (OutOfTime, ExerciseError):
        raise
    except HingecheckError as error:
        errors.append(error)


def has_solver(report: Report) -> bool:
    return any(claim.id == OPTIMAL for claim in report.claims)


def _passes(report: Report) -> int:
    return sum(claim.outcome is Outcome.PASSED for claim in report.claims)
