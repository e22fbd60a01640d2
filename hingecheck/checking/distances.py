"""How far from the optimum each answer is. It is a measure for scores, and decides no verdict."""

from collections.abc import Callable

import numpy as np

from hingecheck.checking.approximate import MEDIAN
from hingecheck.checking.log import Log
from hingecheck.checking.plan import Plan
from hingecheck.claims.solver import Rulebook
from hingecheck.problems.easy import OVERLAPPING, Kind
from hingecheck.reports.report import Distances, Measure
from hingecheck.verdict.problem import Answer
from hingecheck.verdict.rule import LEVELS, Rule

_FAR = 0.1  # a tenth of the margin
_FAR_EXCESS = 0.12  # about where least squares is
_LARGEST = 10.0  # past it, nobody cares how far


def distances(plan: Plan, log: Log, rulebook: Rulebook) -> Distances:
    """Over the pool. Where w* = 0, returning zeros would count as solving the problem."""
    replies = {problem: reply for trial in log.trials for problem, reply in trial.replies.items()}
    if plan.options.approximate:
        scale, measure = (Measure.EXCESS, MEDIAN, _FAR_EXCESS), Rule.excess
    else:
        scale, measure = (Measure.TOLERANCE, LEVELS[plan.options.accuracy][0], _FAR), Rule.distance
    pairs = []
    for problem, reply in replies.items():
        if np.abs(rulebook.optimum(problem).w).max() > 1e-6:
            kind = plan.kinds.get(problem, OVERLAPPING)
            given, best = _both(rulebook(problem), reply.answer, measure, kind)
            # Even junk comes within the limit of a lenient kind, so only a miss counts there.
            if kind is OVERLAPPING or given is None or given > MEDIAN:
                pairs.append((given, best))
    return Distances(*scale, tuple(pair[0] for pair in pairs), tuple(pair[1] for pair in pairs))


def _both(
    rule: Rule, answer: Answer | None, measure: Callable[[Rule, Answer], float], kind: Kind
) -> tuple[float | None, float | None]:
    """For the answer as it is, and for its w with the best b."""
    if answer is None or not np.isfinite(answer.w).all():
        return None, None
    problem = rule.problem
    with np.errstate(all="ignore"):
        mended = Answer(answer.w, problem.form.best_b(problem, answer.w, rule.bracket.best.b))
        allowed = np.isfinite(answer.b) and (problem.form.has_b or not answer.b)
        given = measure(rule, answer) if allowed else np.inf
        best = min(given, measure(rule, mended)) if mended.finite else given
    return _rounded(given / kind.leniency), _rounded(best / kind.leniency)


def _rounded(distance: float) -> float:
    return float(f"{max(0, np.fmin(distance, _LARGEST)):.3g}")
