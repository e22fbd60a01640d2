"""One solver under test: its process, the laws that apply to it, and the time that it gets."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from hingecheck.checking.options import Options
from hingecheck.checking.trial import Bench
from hingecheck.claims import catalogue
from hingecheck.claims.claim import Claim
from hingecheck.claims.law import OPTIMAL, Given, Law, Scope
from hingecheck.claims.solver import Solver
from hingecheck.errors import HingecheckError
from hingecheck.problems.pool import Posing
from hingecheck.solvers.protocol import Fault, Reply
from hingecheck.solvers.running import Running
from hingecheck.solvers.setup import Objective
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.formulation import Bias, KernelName
from hingecheck.verdict.problem import Problem
from hingecheck.verdict.rule import Accuracy

Progress = Callable[[str, int], None]  # what is being done, and the calls so far


def law_of(claim: Claim) -> Law:
    assert claim.law
    return claim.law


def selected(options: Options) -> list[Claim]:
    """The claims about solvers that these options ask for, in the order in which they run."""
    laws = [claim for claim in catalogue.claims().values() if claim.law]
    exercises = [law_of(claim).exercise for claim in laws if law_of(claim).exercise]
    if unknown := options.exercises.keys() - exercises:
        choices = ", ".join(exercises)
        raise HingecheckError(f"There is no exercise {min(unknown)!r}. There are: {choices}.")
    named = [catalogue.named(claim_id) for claim_id in options.claims]
    if theory := [claim.id for claim in named if not claim.law]:
        raise HingecheckError(f"{theory[0]} is about the mathematics, and not about a solver.")
    everything = not (named or options.problems or options.data)
    wanted = {
        Scope.EVERY_CALL: not named or any(not law_of(claim).exercise for claim in named),
        Scope.SAMPLE: everything,
        Scope.LIBRARY: everything and options.library,
        Scope.STRESS: everything and options.stress,
        Scope.EXERCISE: everything,
    }
    chosen = [claim for claim in laws if wanted[law_of(claim).scope] or claim in named]
    return sorted(chosen, key=lambda claim: list(wanted).index(law_of(claim).scope))


class Session:
    def __init__(
        self,
        running: Running,
        options: Options,
        certified: Mapping[Problem, Bracket] | None,
        progress: Progress | None,
    ) -> None:
        self.running, self.options = running, options
        self.pose = options.posing(running.profile)
        self.stage = ""
        self.timeouts = 0
        self._progress, self._hurried, self._slowest = progress, False, 0.0
        self.solver = Solver(
            self.fit,
            options.accuracy,
            self._exercise,
            certified,
            forgives_rounding=not options.data,
        )
        # A solver of another problem has helpers of its own, which are no attempts at ours.
        ours = self.pose == Posing() and options.objective is Objective.C_SUM
        found = running.profile.exercises.keys() if ours and not options.conventions else set()
        self.claims = [
            claim
            for claim in selected(options)
            if law_of(claim).exercise in {*options.exercises, *found}
            or (running.profile.has_solver and not law_of(claim).exercise)
        ]
        every_call = [claim for claim in self.claims if law_of(claim).scope is Scope.EVERY_CALL]
        self.bench = Bench(self.solver, [c for c in every_call if not self._out_of_reach(c)])

    @property
    def approximate(self) -> bool:
        return self.options.accuracy is Accuracy.APPROXIMATE

    @property
    def gives_alpha(self) -> bool:
        answers = [reply.answer for reply in self.solver.replies.values() if reply.answer]
        return not answers or any(answer.alpha is not None for answer in answers)

    def fit(self, problem: Problem, **more: str) -> Reply:
        return self._timed(self.running.fit, problem, **more)

    def restart(self) -> None:
        """A fresh process, and no memory of what the last one answered."""
        self.running.stop()
        self.bench.forget()

    @contextmanager
    def hurried(self, hurry: bool = True) -> Iterator[None]:
        """Once a hang is proved, further ones are not worth the full wait."""
        before, self._hurried = self._hurried, hurry
        try:
            yield
        finally:
            self._hurried = before

    def why_skipped(self, claim: Claim) -> str:
        if claim.id != OPTIMAL and self._out_of_reach(claim):
            return "approximate answers are judged on the objective alone"
        pose = self.pose
        holds = {
            Given.ALPHA: self.gives_alpha,
            Given.LINEAR: pose.kernel is KernelName.LINEAR,
            Given.ROWS: pose.kernel is not KernelName.PRECOMPUTED,
            Given.HINGE: not pose.form.squared,
            Given.FREE_BIAS: pose.form.bias is Bias.FREE,
            Given.SUMMED: not self.options.objective.averages,
        }
        features = self.running.profile.features
        unmet = [g for g in law_of(claim).given if not holds.get(g, g.name.lower() in features)]
        return str(unmet[0].value) if unmet else ""

    def _out_of_reach(self, claim: Claim) -> bool:
        """Whether the law judges a single answer by the rule, which `approximate` does not."""
        return self.approximate and OPTIMAL in (claim.id, *law_of(claim).needs)

    def _exercise(self, name: str, arguments: Mapping[str, object]) -> Reply:
        if name not in self.running.profile.exercises:
            function = self.options.exercises.get(name) or "function for it"
            return Reply(fault=Fault("missing", f"The file defines no {function}."))
        return self._timed(self.running.exercise, name, arguments)

    def _timed(self, call: Callable[..., Reply], *arguments: object, **more: str) -> Reply:
        limit = self.running.limits.seconds
        if self._hurried:
            limit = min(limit, max(limit / 10, 0.5, round(2 * self._slowest, 1)))
        warm, started = bool(self.running.history), time.monotonic()
        reply = call(*arguments, limit, **more)
        if reply.fault and reply.fault.symptom == "timeout":
            self.timeouts += 1
        elif warm and self.stage == "checking":  # a near-stall under stress is no guide
            self._slowest = max(self._slowest, time.monotonic() - started)
        if self._progress:
            self._progress(self.stage, self.running.calls)
        return reply
