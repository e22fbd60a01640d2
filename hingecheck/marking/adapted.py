"""A course's own solver: reached through the instructor's function, and then checked as any is."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from hingecheck.claims.law import Spared, Unsuitable, Violation
from hingecheck.claims.solver import Solver
from hingecheck.errors import ExerciseError
from hingecheck.exercises.judging import Judge
from hingecheck.exercises.model import Unrecorded
from hingecheck.exercises.requirements import shaped
from hingecheck.reports.report import ClaimResult, Outcome, Report
from hingecheck.solvers.process import Limits, Profile, SolverProcess
from hingecheck.solvers.protocol import Fault, Reply
from hingecheck.solvers.target import Place
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Accuracy
from hingecheck.worker.setup import Convention, Experiment, Setup
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Message, Theirs

_MOST_STAND_IN_CALLS = 50_000  # in one check, which take about half a minute


class Adapted(SolverProcess):
    def __init__(
        self,
        judge: Judge,
        stand_ins: Sequence[str],
        shown: dict[Problem, str],
        kept: dict[Problem, Reply] | None,
        solver: object,
        setup: Setup,
        limits: Limits,
        place: Place,
    ) -> None:
        super().__init__(solver, replace(setup, exercises_only=True), limits, place)
        self._judge, self._stand_ins, self._shown, self._helps = judge, tuple(stand_ins), shown, 0
        self._kept = kept  # the replies, if they are too costly to ask for twice

    def fit(
        self,
        problem: Problem,
        seconds: float,
        experiment: Experiment | None = None,
        meanwhile: Callable[[], object] | None = None,
        conventions: tuple[Convention, ...] = (),
    ) -> Reply:
        """The instructor's function settles the conventions, so no other is tried."""
        if self._kept is None or experiment or conventions:
            return self._fit(problem, seconds)
        if problem not in self._kept:
            self._kept[problem] = self._fit(problem, seconds)
        return self._kept[problem]

    def _fit(self, problem: Problem, seconds: float) -> Reply:
        for earlier in problem.delivery.earlier:
            if (reply := self._fit(earlier, seconds)).fault:
                return reply
        self.history.append(problem.plain)
        channel = partial(self.call, seconds=seconds)
        asked = problem.delivered(stand_ins=self._stand_ins)
        sitting = self._judge.sitting(Solver(lambda _: Reply(), Accuracy.STANDARD, channel), asked)
        try:
            answer = self._answer(self._judge.run(sitting, asked), problem)
            return replace(
                sitting.work.calls[-1].reply if sitting.work.calls else Reply(), answer=answer
            )
        except Violation as violation:
            return _faulty(violation, sitting.work.shown)
        except Unrecorded:
            raise Spared from None
        except Unsuitable:
            raise ExerciseError(f"{self._judge.place}: a solver must take every problem.") from None
        finally:
            self._shown[problem.plain] = sitting.work.shown
            self._helps += len(sitting.work.helped_by)
            if self._helps > _MOST_STAND_IN_CALLS or sitting.work.ran_out_of_help:
                raise Spared

    def _answer(self, found: Theirs, problem: Problem) -> Answer:
        if not isinstance(found, tuple) or len(found) not in (2, 3):
            raise ExerciseError(f"{self._judge.place}: return (w, b), (w, b, α) or (α, b).")
        b = float(shaped(found[1], (), "b"))
        if problem.kernel:
            return Answer.from_alpha(problem, shaped(found[0], (problem.n,), "α"), b)
        alpha = shaped(found[2], (problem.n,), "α") if len(found) == 3 else None
        return Answer(shaped(found[0], (problem.d,), "w"), b, alpha)

    def _greet(self, message: Message) -> None:
        super()._greet(message)
        self.profile = Profile(reading=self._judge.exercise.name, notes=self.profile.notes)


def _faulty(violation: Violation, call: str) -> Reply:
    reply = violation.reply or Reply()
    symptom = Symptom.ERROR if violation.symptom == Symptom.WRONG else violation.symptom
    message = violation.message.removesuffix(f"\n{call}")
    return replace(reply, fault=reply.fault or Fault(symptom, message))


def folded(claim: ClaimResult, part: Report, shown: dict[Problem, str]) -> ClaimResult:
    """A solver's whole report as one claim of the submission's: its root cause, and the call."""
    claim = replace(claim, part=part, checked=part.tally.tried)
    if not (failure := next((c.failure for c in part.failures), None)):
        return replace(claim, outcome=Outcome.PASSED if part.passed else Outcome.INCONCLUSIVE)
    lines = [failure.message, shown.get(failure.problem.plain, "")]
    lines += [str(part.tally)] * bool(part.tally.failed)
    lines += [f"Hint: {diagnosis.text} {diagnosis.hint}" for diagnosis in part.diagnoses]
    told = replace(failure, message="\n".join(filter(None, lines)), snippet="", is_exercise=True)
    return replace(claim, outcome=Outcome.FAILED, failure=told)
