"""The optimum in as few digits as will do, so that a reader can check it on paper."""

import numpy as np

from hingecheck.reference import Array
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Rule

_SEARCHED_ENTRIES = 10_000  # nobody checks more than this on paper


def witness(rule: Rule, refuted: Answer | None = None) -> Answer:
    """A short near-optimal answer that, like the optimum, is enough to refute the given one."""
    problem, best = rule.problem, rule.bracket.best
    if problem.is_large or problem.features.size > _SEARCHED_ENTRIES:
        return best
    upper = rule.bracket.upper
    ceiling = upper + rule.size / 10**5
    if refuted is not None and rule.optimal(refuted) is False:
        charged = rule.charged(refuted)
        # Where S is P*, the rule forgives a share of the objective, and elsewhere a fixed amount.
        refuting = charged / (1 + 2 * rule.t) if rule.size == upper else charged - rule.allowance
        ceiling = min(ceiling, max(refuting, upper))
    shorter = (_shortened(problem, best, decimals) for decimals in range(17))
    return next((short for short in shorter if rule.objective(short) < ceiling), best)


def _shortened(problem: Problem, best: Answer, decimals: int) -> Answer:
    assert best.alpha is not None
    alpha = _rounded(best.alpha, decimals if problem.kernel else max(decimals, 6))
    w = Answer.from_alpha(problem, alpha, 0).w if problem.kernel else _rounded(best.w, decimals)
    b = best.intercept if w.ndim > 1 else np.array(problem.form.best_b(problem, w, best.b))
    return Answer.of(w, _rounded(b, decimals), alpha)


def _rounded(values: Array, decimals: int) -> Array:
    rounded = [round(float(value), decimals) + 0.0 for value in values.flat]
    return np.reshape(rounded, values.shape)
