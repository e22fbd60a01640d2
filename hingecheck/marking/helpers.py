"""A wrong helper is charged once: a failed part is tried again with a right one in its place."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from hingecheck.claims.claim import law_of
from hingecheck.claims.law import Undecided, Unsuitable, Violation
from hingecheck.claims.solver import Solver
from hingecheck.course.assignment import SOLVER
from hingecheck.course.own_answer import HELPERS
from hingecheck.course.part import Part
from hingecheck.course.subjects import MOST_STAND_IN_CALLS, Helped, OutOfHelp
from hingecheck.errors import HingecheckError
from hingecheck.exercises.definition import judge_of
from hingecheck.exercises.manner import MANNER
from hingecheck.exercises.model import ModelAnswer
from hingecheck.marking.student_file import Check, StudentFile
from hingecheck.problems.records import to_record
from hingecheck.reports.report import ClaimResult, Outcome, Report
from hingecheck.solvers.protocol import Reply

_FEWEST_PROBLEMS = 8  # on which a solver with right helpers can be scored


@dataclass(frozen=True)
class Helping:
    file: StudentFile
    model: ModelAnswer | None
    check: Check

    def charged_once(
        self, parts: Sequence[Part], reports: Mapping[str, Report]
    ) -> dict[str, Report]:
        """A part that is spared is no wrong helper itself, so each mistake is charged somewhere."""
        reports = dict(reports)
        failing = [part for part in parts if part.name in reports and reports[part.name].failures]
        wrong = {part.name: _function(reports[part.name]) for part in failing if part.exercise}
        for part in reversed(failing):
            later = (each.name for each in failing[failing.index(part) + 1 :] if part.exercise)
            unfit = {name for name in later if not self._may_come_later(name, part, reports, wrong)}
            usable = {name: function for name, function in wrong.items() if name not in unfit}
            helpers = self._helpers(part, reports[part.name], usable)
            if helpers or self._is_unsearched(part):
                with suppress(HingecheckError):
                    reports[part.name] = self._again(part, reports[part.name], helpers)
                if not reports[part.name].failures:
                    wrong.pop(part.name, None)
        return reports

    def _helpers(self, part: Part, report: Report, wrong: Mapping[str, str]) -> dict[str, str]:
        """The wrong functions that can be replaced for this part, by the exercise of each."""
        if not part.may_be_helped or any(map(_is_of_manner, report.failures)):
            return {}
        manner = part.exercise and judge_of(part.exercise).manner
        barred = {"", wrong.get(part.name, ""), *(manner.without if manner else ())}
        of_the_course = () if part.name == SOLVER else self.file.assignment.materials.tasks
        return {
            name: function
            for name, function in wrong.items()
            if function not in barred and (name in of_the_course or self._is_ours(name))
        }

    def _may_come_later(
        self, name: str, part: Part, reports: Mapping[str, Report], wrong: Mapping[str, str]
    ) -> bool:
        """A later exercise may be built on this one, whose marks could then be had by calling it.

        So it stands in only if the model answer calls it too, or if it is proved nearly right.
        """
        built_from = self.model.recording.helpers.get(part.name, ()) if self.model else ()
        mended = (claim.failure and claim.failure.repair for claim in reports[name].failures)
        accounted = (cause.cost and cause.cost < 1 for cause in reports[name].diagnoses)
        return wrong.get(name) in built_from or any(mended) or any(accounted)

    def _is_unsearched(self, part: Part) -> bool:
        """Only an exercise's marks rest on the search for a line. A solver is slow to repeat."""
        return bool(part.exercise) and part.name in self.file.unsearched

    def _is_ours(self, name: str) -> bool:
        return name in HELPERS and name not in self.file.assignment.materials.tasks

    def _again(self, part: Part, report: Report, helpers: Mapping[str, str]) -> Report:
        ours = {name: function for name, function in helpers.items() if self._is_ours(name)}
        theirs = {function for name, function in helpers.items() if name not in ours}
        with self.file.opened(part, ours) as subject:
            most = math.inf if part.exercise else MOST_STAND_IN_CALLS
            anew = partial(Helped, subject, self.model, theirs, most)
            helped = anew()
            try:
                if not (ours or self._is_unsearched(part) or _may_call_one(part, report, helped)):
                    return report
                again = self._checked(part, helped, anew)
            except OutOfHelp as stop:
                return self._undecided(part, report, str(stop))
        # A solver's own fit does not pass through `helped`, so its use of them goes unseen.
        if not (used := " and ".join(ours.values() if part.name == SOLVER else helped.used)):
            return again if again.failures else report  # a second try alone clears nothing
        if not part.exercise:
            return _beside(report, again)
        return replace(again, claims=tuple(_given(claim, used) for claim in again.claims))

    def _checked(self, part: Part, helped: Helped, anew: Callable[[], Helped]) -> Report:
        """A stand-in is slow, so a solver that calls it often is judged on the first problems."""
        try:
            return self.check(part, helped, bool(part.exercise))
        except OutOfHelp as stop:
            if len(stop.answered) < _FEWEST_PROBLEMS:
                raise
            first = stop.answered[: max(_FEWEST_PROBLEMS, len(stop.answered) // 2)]
        options = part.options.model_copy(update={"problems": tuple(map(to_record, first))})
        return self.check(replace(part, options=options), anew(), False)

    def _undecided(self, part: Part, report: Report, helpers: str) -> Report:
        """A student's own check has no model answer, and so does not charge the caller."""
        outcome = Outcome.BLOCKED
        reason = f"it calls {helpers}, so mend that first; grading tries it with a right one"
        if self.model and self.model.channel:
            outcome = Outcome.INCONCLUSIVE
            reason = f"it calls {helpers} too often to be tried with a right one in its place"
        claim = ClaimResult(
            part.claim.id, part.claim.statement, outcome, reason, exercise=part.name
        )
        return replace(report, claims=(claim,), diagnoses=())


def _beside(report: Report, helped: Report) -> Report:
    """A solver's own report, with all that came to light only once it had right helpers."""
    forbidden = tuple(sorted({*report.forbidden_calls, *helped.forbidden_calls}))
    missing = report.missing_module or helped.missing_module
    is_decided = helped.passed or helped.failures
    both = replace(report, helped=helped) if is_decided else helped
    return replace(both, forbidden_calls=forbidden, missing_module=missing)


def _function(report: Report) -> str:
    """The student's function that gave a wrong value."""
    return next((c.failure.function for c in report.failures if c.failure), "")


def _is_of_manner(claim: ClaimResult) -> bool:
    return bool(claim.failure and claim.failure.symptom == MANNER)


def _may_call_one(part: Part, report: Report, helped: Helped) -> bool:
    """An exercise's failure stands if it comes about without any of the helpers."""
    failure = report.failures[0].failure
    if not (part.exercise and failure):
        return True
    channel = partial(helped.call, seconds=helped.limits.seconds)
    with suppress(Violation, Unsuitable, Undecided):
        solver = Solver(lambda _: Reply(), part.options.accuracy, channel)
        law_of(part.exercise).check(solver, failure.problem)
    return bool(helped.used)


def _given(claim: ClaimResult, helpers: str) -> ClaimResult:
    if claim.outcome is Outcome.PASSED:
        reason = f"it is right, given a right {helpers}"
        return replace(claim, outcome=Outcome.BLOCKED, reason=reason)
    if not (failure := claim.failure):
        return claim
    message = f"{failure.message}\nThat is with a right {helpers} in place of yours."
    return replace(claim, failure=replace(failure, message=message))
