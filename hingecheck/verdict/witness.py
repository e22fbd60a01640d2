"""The optimum in as few digits as will do, so that a reader can check it on paper."""

from fractions import Fraction

import numpy as np

from hingecheck.reference import Array
from hingecheck.verdict.problem import Answer
from hingecheck.verdict.rule import Rule

_SEARCHED_ENTRIES = 10_000  # nobody checks more than this on paper


def witness(rule: Rule, refuted: Answer | None = None) -> Answer:
    """A short near-optimal answer that, like the optimum, is enough to refute the given one."""
    problem, best = rule.problem, rule.bracket.best
    if problem.features.size > _SEARCHED_ENTRIES:
        return best
    ceiling = rule.bracket.upper * (1 + Fraction(1, 10**5))
    if refuted is not None and rule.optimal(refuted) is False:
        ceiling = min(ceiling, max(rule.charged(refuted) / (1 + 2 * rule.t), rule.bracket.upper))
    assert best.alpha is not None
    for decimals in range(17):
        alpha = _rounded(best.alpha, decimals if problem.kernel else max(decimals, 6))
        w = Answer.from_alpha(problem, alpha, 0).w if problem.kernel else _rounded(best.w, decimals)
        b = problem.form.best_b(problem, w, best.b)
        short = Answer(w, round(float(b), decimals) + 0.0, alpha)
        if rule.objective(short) < ceiling:
            return short
    return best


def _rounded(values: Array, decimals: int) -> Array:
    return np.array([round(float(value), decimals) + 0.0 for value in values])
