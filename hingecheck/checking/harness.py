"""The one way in which the steps of a check call the code that is judged."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import Protocol

from hingecheck.checking import alpha
from hingecheck.checking.blame import attribute, first_breaches
from hingecheck.checking.log import Finding, Trial
from hingecheck.checking.plan import Plan
from hingecheck.claims.claim import Claim, law_of
from hingecheck.claims.law import Given, Undecided, Unsuitable, Violation, assume
from hingecheck.claims.solver import NoAnswer, Rulebook, Solver
from hingecheck.claims.suite import CONTRACT
from hingecheck.errors import OutOfTime
from hingecheck.problems.pool import posable
from hingecheck.reports.report import Outcome
from hingecheck.solvers.child import Serve
from hingecheck.solvers.protocol import Reply, texts
from hingecheck.solvers.subject import Subject
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.worker.conventions import Convention
from hingecheck.worker.setup import Experiment, Guessed
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Message


class Progress(Protocol):
    def __call__(self, stage: str, calls: int, news: str = "") -> None:
        """What is being done, the calls so far, and any news that cannot wait for the report."""


Avoid = Callable[[Problem], bool]


class Harness:
    def __init__(
        self,
        plan: Plan,
        subject: Subject,
        progress: Progress | None = None,
        brackets: dict[Problem, Bracket] | None = None,
    ) -> None:
        options = plan.options
        self.rulebook = Rulebook(options.accuracy, brackets, forgives_rounding=not options.data)
        self._plan, self.subject, self._progress = plan, subject, progress
        self._replies: dict[Problem, Reply] = {}  # no problem is posed twice
        self._audits: dict[Problem, Trial] = {}
        self._stage, self._hurried, self._paced, self._slowest = "", False, False, 0.0
        self._within, self._share = math.inf, 1.0
        self.notes: list[str] = []  # for the report
        self.seconds = 0.0  # that the solver has taken, leaving out each first call of a process
        self._has_hung = False

    @property
    def features(self) -> frozenset[str]:
        return self.subject.profile.features

    @property
    def offered(self) -> set[Given]:
        """What the solver can be asked for. A command says so with its first answer."""
        answers = [reply.answer for reply in self._replies.values() if reply.answer]
        gives_alpha = not answers or any(answer.alpha is not None for answer in answers)
        offered = {given for given in Given if given.feature in self.features}
        return offered | {Given.ALPHA} if gives_alpha else offered

    @property
    def history(self) -> tuple[Problem, ...]:
        return tuple(self.subject.history)

    @contextmanager
    def stage(
        self, name: str, hurried: bool = False, paced: bool = False, within: float = math.inf
    ) -> Iterator[None]:
        """`hurried` calls get a short limit, which is set by the slowest of the `paced` ones."""
        before = self._stage, self._hurried, self._paced, self._within
        self._stage, self._hurried, self._paced, self._within = name, hurried, paced, within
        try:
            yield
        finally:
            self._stage, self._hurried, self._paced, self._within = before

    @contextmanager
    def until(self, share: float) -> Iterator[None]:
        """A call raises `OutOfTime` once this share of the time for the whole check is spent."""
        before, self._share = self._share, share
        try:
            yield
        finally:
            self._share = before

    def restart(self) -> None:
        """A fresh process, and no memory of what the last one answered."""
        self.subject.restart()
        self._replies, self._audits = {}, {}

    @contextmanager
    def forgetting(self) -> Iterator[None]:
        """For calls to code that has been changed, whose replies must not mix with the others."""
        before = self._replies, self._audits
        self._replies, self._audits = {}, {}
        try:
            with self.until(math.inf):  # they are bounded by counts
                yield
        finally:
            self._replies, self._audits = before

    def reply(self, problem: Problem) -> Reply:
        if problem not in self._replies:
            self._replies[problem] = self._fit(partial(self.subject.fit, problem))
            self._tell_of_the_first_hang(problem)
            self.rulebook.prepare(problem, self._replies[problem].usable)
        return self._replies[problem]

    def experiment(self, problem: Problem, name: Experiment) -> Reply:
        return self._fit(partial(self.subject.fit, problem, experiment=name))

    def under(self, conventions: tuple[Convention, ...], problem: Problem) -> Reply:
        return self._fit(partial(self.subject.fit, problem, conventions=conventions))

    def audit(self, problem: Problem) -> Trial:
        """What the contract says of the answer to the problem."""
        if problem not in self._audits:
            trial = first_breaches(self._plan.contract, partial(self._try, self.solver(), problem))
            self._audits[problem] = replace(trial, replies={problem: self.reply(problem)})
        return self._audits[problem]

    def attempt(
        self, claim: Claim | None, problem: Problem, avoid: Avoid = lambda _: False
    ) -> Trial:
        """The claim's law, with the contract on each call. It gives up at one it is to `avoid`."""
        if not claim or law_of(claim).suite is CONTRACT:
            return self.audit(problem)
        solver = self.solver(avoid)
        own = self._try(solver, problem, claim)
        return replace(attribute(claim, problem, own, solver.replies, self.audit), posed_by=claim)

    def _try(self, solver: Solver, problem: Problem, claim: Claim) -> Trial:
        try:
            assume(law_of(claim).is_about(problem.form))
            assume(law_of(claim).any_model or problem.is_convex)
            law_of(claim).check(solver, problem)
        except Violation as violation:
            reply = violation.reply or self._to_show(violation, solver, problem)
            finding = Finding(claim, problem, violation.with_traceback(None), reply)
            return Trial({claim.id: Outcome.FAILED}, (finding,))
        except (Unsuitable, NoAnswer):
            return Trial({claim.id: Outcome.SKIPPED})
        except Undecided:
            return Trial({claim.id: Outcome.INCONCLUSIVE})
        return Trial({claim.id: Outcome.PASSED})

    def _to_show(self, violation: Violation, solver: Solver, problem: Problem) -> Reply | None:
        """A law may fit only problems made from its own, and the report shows its own."""
        if violation.on:
            return self._replies.get(violation.on[0])
        return self.reply(problem) if solver.replies else None

    def _tell_of_the_first_hang(self, problem: Problem) -> None:
        had_the_full_limit = not self._hurried and self._within == math.inf
        hung = self._replies[problem].symptom == Symptom.TIMEOUT and had_the_full_limit
        if hung and self._progress and not self._has_hung:
            news = (
                f"The solver hangs: no answer within {self.subject.limits.seconds:g} s when X has "
                f"shape ({problem.n}, {problem.d}) and C = {problem.C:g}. The check goes on."
            )
            self._progress(self._stage, self.subject.calls, news)
        self._has_hung |= hung

    def solver(self, avoid: Avoid = lambda _: False) -> Solver:
        def reply(problem: Problem) -> Reply:
            assume(not avoid(problem))
            return self.reply(problem)

        return Solver(reply, self.rulebook, self._call)

    def _call(self, call: Message, serve: Serve) -> Reply:
        return self._timed(partial(self.subject.call, call, serve))

    def _fit(self, call: Callable[[float], Reply]) -> Reply:
        reply = self._timed(call)
        if reply.answer and Guessed.ALPHA in texts(reply.extras.get("guessed")):
            return reply if self._extra_is_alpha else replace(reply, answer=_primal(reply.answer))
        return reply

    @cached_property
    def _extra_is_alpha(self) -> bool:
        problems = posable(map(self._plan.pose, alpha.telling_problems()))
        probes = ((p, self._timed(partial(self.subject.fit, p)).answer) for p in problems)
        is_alpha = alpha.behaves_like_alpha(probes, self.rulebook)
        if not is_alpha:
            self.notes.append(
                "A further array that it gives does not behave like α, so it is not judged."
            )
        return is_alpha

    def _timed(self, call: Callable[[float], Reply]) -> Reply:
        total = self.subject.limits.total_seconds
        if total and self.subject.calls and self.subject.seconds > self._share * total:
            raise OutOfTime(f"The solver used up its {total:g} s for the whole check.")
        warm, started = bool(self.subject.history), time.monotonic()
        # The first call of a process may have to import or compile.
        limit = min(self.subject.limits.seconds, self._within if warm else math.inf)
        if self._hurried:
            limit = min(limit, max(limit / 10, 0.5, round(2 * self._slowest, 1)))
        spent = self.subject.seconds
        reply = call(limit)
        self.seconds += warm * (self.subject.seconds - spent)
        if warm and self._paced and reply.symptom != Symptom.TIMEOUT:
            self._slowest = max(self._slowest, time.monotonic() - started)
        if self._progress:
            self._progress(self._stage, self.subject.calls)
        return reply


def _primal(answer: Answer) -> Answer:
    return replace(answer, alpha=None)
