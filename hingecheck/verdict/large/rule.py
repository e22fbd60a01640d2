"""The acceptance rule on a large problem, which seeks the optimum only as far as it must."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from hingecheck.verdict.bracket import NARROW, Bracket, bracket
from hingecheck.verdict.large import aggregation, bounds
from hingecheck.verdict.large.problem import LargeProblem, suits_rationals
from hingecheck.verdict.large.rounding import Ball, total
from hingecheck.verdict.large.spaces import Features
from hingecheck.verdict.problem import Answer
from hingecheck.verdict.rationals import Rationals, to_float
from hingecheck.verdict.rule import Accuracy, Rule

_BEYOND_FLOATS = Fraction(10) ** 9999


@dataclass(frozen=True)
class LargeRule(Rule):
    """Each quantity is taken at whichever of its bounds makes the verdict a proof."""

    problem: LargeProblem
    _primals: dict[Answer, bounds.Primal] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def blur(self) -> float:
        return float(np.nan_to_num(4 * to_float(self.size) * self.problem.space.rounding))

    def margins(self, answer: Answer) -> Rationals:
        return Rationals.of(self._primal(answer).margins.centre)

    def objective(self, answer: Answer) -> Fraction:
        return self.objective_bounds(answer)[0]

    @np.errstate(all="ignore")
    def objective_bounds(self, answer: Answer) -> tuple[Fraction, Fraction]:
        low, high = map(_exactly, self._primal(answer).objective())
        return low, high

    @np.errstate(all="ignore")
    def optimal(self, answer: Answer) -> bool | None:
        if not self.problem.form.has_b and answer.b != 0:
            return False
        low, high = self._primal(answer).objective(float(self.t))
        if high <= (1 + 2 * self.t) * self.bracket.lower:
            return True
        return False if low > self.bracket.upper + self.allowance else None

    @np.errstate(all="ignore")
    def mismatch(self, answer: Answer) -> Fraction:
        assert answer.alpha is not None
        alpha = Ball(answer.alpha, np.zeros(self.problem.n))
        return _exactly(bounds.mismatch(self.problem, alpha, answer).low)

    def slackness(self, answer: Answer) -> tuple[Rationals, Rationals]:
        assert answer.alpha is not None
        problem, t = self.problem, self.t + _exactly(self._primal(answer).margins.radius.max())
        shortfall = 1 - self.margins(answer)
        return problem.form.loss_function.slackness(shortfall, answer.alpha, problem.costs, t)

    def knowing(self, answer: Answer) -> "LargeRule":
        """The rule whose bracket has learnt from this answer and its α."""
        lower, upper, best = self.bracket.lower, self.bracket.upper, self.bracket.best
        primal = self._primals.get(answer) or bounds.Primal(self.problem, answer)
        value = _exactly(primal.objective().high)
        if value < upper and (self.problem.form.has_b or answer.b == 0):
            upper, best = value, answer
        if answer.alpha is not None:
            lower = max(lower, Fraction(bounds.dual_bound(self.problem, answer.alpha)))
        return replace(self, bracket=Bracket(lower, upper, best))

    def _primal(self, answer: Answer) -> bounds.Primal:
        if answer not in self._primals:
            self._primals[answer] = bounds.Primal(self.problem, answer)
        return self._primals[answer]


@np.errstate(all="ignore")
def rule_for(problem: LargeProblem, answer: Answer | None, accuracy: Accuracy) -> Rule:
    """A rule whose bracket is narrow enough to judge this answer, if one can be had."""
    zero = Answer(np.zeros(problem.features.shape[1]), 0.0, np.zeros(problem.n))
    widest = Bracket(Fraction(0), Fraction(total(problem.costs, problem.costs).high), zero)
    rule = LargeRule(problem, widest, accuracy, forgives_rounding=False)
    if answer is None or not answer.finite:
        return rule
    rule.objective(answer)  # keeps its margins
    rule = rule.knowing(answer)
    if rule.optimal(answer):
        return rule
    with suppress(np.linalg.LinAlgError):
        for proposal in _proposals(problem, rule.bracket.best):
            rule = rule.knowing(proposal) if proposal.finite else rule
            if _is_settled(rule, answer):
                break
    if rule.optimal(answer) is None and not problem.kernel and suits_rationals(problem.X):
        return Rule(problem, bracket(problem), accuracy, forgives_rounding=False)
    return rule


def _is_settled(rule: LargeRule, answer: Answer) -> bool:
    """Narrow rows get their optimum. Elsewhere a rejection waits for the gap to within 1%."""
    lower, upper = rule.bracket.lower, rule.bracket.upper
    if upper - lower <= NARROW * lower:
        return True
    if rule.problem.is_narrow:
        return False
    verdict = rule.optimal(answer)
    return verdict or (verdict is False and 100 * (upper - lower) <= rule.objective(answer) - upper)


def _proposals(problem: LargeProblem, best: Answer) -> Iterator[Answer]:
    if problem.is_narrow and problem.form.loss_function.power == 1:
        return aggregation.proposals(problem)
    from hingecheck.verdict.large import decomposition, newton  # scipy.optimize is slow to load

    if isinstance(problem.space, Features):
        start = bounds.feasible(problem, best.w * problem.y).centre
        return decomposition.proposals(problem, problem.space, start)
    return newton.proposals(problem, best)


def _exactly(bound: float) -> Fraction:
    return Fraction(bound) if math.isfinite(bound) else _BEYOND_FLOATS
