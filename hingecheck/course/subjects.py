"""A student's process as a course sees it: through an adapter, or with functions replaced."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial

from hingecheck.claims.law import Unsuitable, Violation
from hingecheck.claims.solver import Solver
from hingecheck.errors import ExerciseError
from hingecheck.exercises.judging import Judge
from hingecheck.exercises.model import ModelAnswer
from hingecheck.exercises.requirements import shaped
from hingecheck.exercises.shown import brief
from hingecheck.reports.report import ClaimResult, Report
from hingecheck.solvers.child import Serve
from hingecheck.solvers.process import Account, Editing, Limits, Profile
from hingecheck.solvers.protocol import Fault, Reply
from hingecheck.solvers.subject import Subject
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Accuracy
from hingecheck.worker.setup import Feature
from hingecheck.worker.symptom import DEATHS, Symptom
from hingecheck.worker.values import Message, Theirs

MOST_STAND_IN_CALLS = 50_000  # in a solver's check, which take about half a minute
_MOST_IN_ONE_CALL = 5_000  # so that they never use up the call's own time


class Forwarding:
    """A subject that is another one but for what a subclass changes."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject

    def __getattr__(self, name: str) -> Theirs:
        return getattr(self._subject, name)


class Adapted(Forwarding):
    """A course's own solver, which the instructor's function calls."""

    def __init__(self, subject: Subject, judge: Judge, limits: Limits) -> None:
        super().__init__(subject)
        self._judge, self._calls = judge, dict[Problem, str]()
        self.limits, self.history = limits, list[Problem]()
        # The instructor's function decides what form X takes, so a sparse one is no obstacle.
        self.profile = Profile(features=Profile.features | {Feature.CSR})

    @property
    def account(self) -> Account:
        return replace(self._subject.account, reading=self._judge.exercise.name)

    def restart(self) -> None:
        self._subject.restart()
        self.history = []

    def fit(self, problem: Problem, seconds: float, *_: object, **__: object) -> Reply:
        """The instructor's function settles the conventions, so no other is tried."""
        for earlier in problem.delivery.earlier:
            if (reply := self.fit(earlier, seconds)).fault:
                return reply
        self.history.append(problem.plain)
        channel = partial(self._subject.call, seconds=seconds)
        solver = Solver(lambda _: Reply(), Accuracy.STANDARD, channel)
        sitting = self._judge.sitting(solver, problem)
        try:
            answer = _answer(self._judge.run(sitting), problem)
            return replace(call.reply if (call := sitting.last_call) else Reply(), answer=answer)
        except Violation as violation:
            if violation.symptom in DEATHS:
                self.history = []
            return _faulty(violation, sitting.work.shown)
        except OutOfHelp as stop:
            stop.answered = list(self._calls)
            raise
        except Unsuitable:
            if not sitting.last_call:
                cause = f"{self._judge.place}: a solver must take every problem."
                raise ExerciseError(cause) from None
            return Reply(fault=Fault(Symptom.SHAPE, "What it returned cannot be used."))
        finally:
            self._calls.setdefault(problem.plain, sitting.work.shown)

    def with_calls(self, report: Report) -> Report:
        """Each failure gets the student's own call, whose arguments are not our X, y and C."""

        def shown(claim: ClaimResult) -> ClaimResult:
            if not (failure := claim.failure):
                return claim
            lines = filter(None, [failure.message, self._calls.get(failure.problem.plain)])
            return replace(claim, failure=replace(failure, message="\n".join(lines), snippet=""))

        return replace(report, claims=tuple(map(shown, report.claims)))


def _answer(found: Theirs, problem: Problem) -> Answer:
    if not isinstance(found, tuple | list) or len(found) not in (2, 3):
        wanted = "(α, b)" if problem.kernel else "(w, b) or (w, b, α)"
        raise Violation(f"It gave {brief(found)}, and not {wanted}.", Symptom.SHAPE)
    b = float(shaped(found[1], (), "b", finite=False))
    if problem.kernel:
        return Answer.from_alpha(problem, shaped(found[0], (problem.n,), "α"), b)
    alpha = shaped(found[2], (problem.n,), "α") if len(found) == 3 else None
    return Answer(shaped(found[0], (problem.d,), "w"), b, alpha)


def _faulty(violation: Violation, call: str) -> Reply:
    reply = violation.reply or Reply()
    symptom = Symptom.ERROR if violation.symptom == Symptom.WRONG else violation.symptom
    message = violation.message.removesuffix(f"\n{call}")
    return replace(reply, fault=reply.fault or Fault(symptom, message))


class OutOfHelp(BaseException):
    """These stand-ins could not answer. It is no Exception, so that no exercise catches it."""

    answered: Sequence[Problem] = ()  # by a solver, before that


class Helped(Forwarding):
    """The model answer stands in for some of the file's functions and methods, so many times."""

    def __init__(
        self, subject: Subject, model: ModelAnswer | None, helpers: Collection[str], most: float
    ) -> None:
        super().__init__(subject)
        self._model, self._helpers = model, sorted(helpers)
        self._left, self._is_editing = most if model and model.channel else 0, False
        self.used: dict[str, None] = {}  # the helpers that were called, in order

    def editing(self) -> AbstractContextManager[Editing]:
        """The verdict is in by now. An edit that runs out of help merely fails."""
        self._left, self._is_editing = min(self._left, MOST_STAND_IN_CALLS), True
        return self._subject.editing()

    def call(self, call: Message, serve: Serve, seconds: float) -> Reply:
        self._left_now = min(max(self._left, 0), _MOST_IN_ONE_CALL)
        standing_in = call | {"stand_ins": self._helpers}
        reply = self._subject.call(standing_in, partial(self._serve, serve), seconds)
        with suppress(Exception):  # nothing in a reply is trusted
            told: Theirs = reply.extras["call"]
            self.used |= dict.fromkeys(map(str, told["stood_in"]))
        if self._left_now < 0 and not self._is_editing:
            raise OutOfHelp(" or ".join(self.used))
        return reply

    def _serve(self, serve: Serve, question: Message) -> Message:
        """Nothing but a value goes back, because the cause of an error may be private."""
        if (name := question["callback"]) not in self._helpers:
            return serve(question)
        self.used[name] = None
        self._left, self._left_now = self._left - 1, self._left_now - 1
        if self._model and self._left_now >= 0:
            with suppress(Exception):
                return self._model.answer(name, question["arguments"])
        return {}


class Mistaken(Forwarding):
    """The model answer, with wrong variants called in place of some of its functions."""

    def __init__(self, subject: Subject, variants: Mapping[str, str]) -> None:
        super().__init__(subject)
        self._variants = dict(variants)

    def call(self, call: Message, serve: Serve, seconds: float) -> Reply:
        return self._subject.call(call | {"instead": self._variants}, serve, seconds)
