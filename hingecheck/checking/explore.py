"""Put an exploring suite to the solver: it chooses each problem by what came of the last."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from hingecheck.checking.blame import excuse
from hingecheck.checking.harness import Harness
from hingecheck.checking.known import Entry, hangs_on
from hingecheck.checking.log import Log, Trial
from hingecheck.checking.plan import Plan
from hingecheck.claims.claim import Claim, law_of
from hingecheck.claims.suite import SEARCH
from hingecheck.errors import OutOfTime
from hingecheck.problems.clouds import Cloud
from hingecheck.problems.exploring import Explorer, Result
from hingecheck.reports.report import Outcome, Reach
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Rule
from hingecheck.worker.symptom import TOO_LARGE

_MOST_HELD = 5_000_000  # entries of the problems that are remembered
_OVERHEAD = 1000  # what is kept about a problem beside its entries


def explore(claim: Claim, explorer: Explorer, plan: Plan, log: Log, harness: Harness) -> Log:
    walk, cut_short = _Walk(claim, plan, harness, log.still_failing), True
    with suppress(OutOfTime):  # of the time for the whole check, which is no failure here either
        cut_short = explorer(plan.options.scope, walk.attempt)
    reach = replace(walk.reach, cut_short=cut_short)
    return replace(log.then(walk.trials), reached={**log.reached, claim.id: reach})


class _Walk:
    def __init__(
        self, claim: Claim, plan: Plan, harness: Harness, known: Collection[Entry]
    ) -> None:
        self._claim, self._plan, self._harness, self._known = claim, plan, harness, known
        self._held: dict[Problem, Result] = {}
        self._entries = 0
        self.trials: list[Trial] = []
        self.reach = Reach()

    def attempt(self, source: Cloud | Problem, seconds: float) -> Result:
        plain = source.problem() if isinstance(source, Cloud) else source
        problem = self._plan.pose(plain)
        if problem.obstacle or hangs_on(self._known, self._harness.rulebook, problem):
            return Result()
        if problem not in self._held:  # many draws give the same one, which counts once
            self._make_room(problem)
            self._held[problem] = self._judge(problem, seconds, source)
        return self._held[problem]

    def _judge(self, problem: Problem, seconds: float, source: Cloud | Problem) -> Result:
        harness, claim, before = self._harness, self._claim, self._harness.seconds
        with harness.stage(claim.id, within=seconds):
            trial = excuse(harness.attempt(claim, problem), self._known, harness.rulebook)
        cloud = source if trial.findings and isinstance(source, Cloud) else None
        # A user's own problem is posed as it stands, so only then would the cloud repeat this one.
        if cloud and self._plan.pose(cloud.problem(), False) == problem:
            trial = replace(trial, cloud=cloud)
        self.trials.append(trial)
        reply = harness.reply(problem)
        if reply.symptom in TOO_LARGE:
            self.reach = self.reach.without_answer(problem)
            return Result(over_a_limit=True)
        self.reach = self.reach.including(problem)
        passed = trial.outcomes.get(claim.id) is Outcome.PASSED
        is_search = law_of(claim).suite is SEARCH  # which alone steers by the gap
        gap = _gap(harness.rulebook(problem), reply.usable) if passed and is_search else 0
        return Result(bool(trial.findings), seconds=harness.seconds - before, gap=gap)

    def _make_room(self, problem: Problem) -> None:
        """A long search would otherwise remember every problem."""
        if self._entries > _MOST_HELD:
            self._harness.restart()
            self._harness.rulebook.forget(self._held)
            self._held, self._entries = {}, 0
        self._entries += problem.features.size + _OVERHEAD


def _gap(rule: Rule, answer: Answer | None) -> float:
    return rule.excess(answer) / float(rule.t) if answer and rule.size else 0
