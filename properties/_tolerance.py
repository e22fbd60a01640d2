"""What follows from an answer being accepted. docs/tolerances.md derives each bound."""

import math

import numpy as np

from hingecheck.claims.law import OPTIMAL, Given, Violation, assume
from hingecheck.claims.solver import Solver
from hingecheck.problems.worked import worked
from hingecheck.reference import Array
from hingecheck.reference.primal import bias_interval, margins
from hingecheck.verdict import bracket
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Rule

PLAIN_SVM = (Given.HINGE, Given.FREE_BIAS)
LINEAR_SVM = (Given.LINEAR, *PLAIN_SVM)
SOUND_ALPHA = (OPTIMAL, "dual-problem", "kkt-three-cases")

_MOST_ROWS = 200  # the diameter takes n² memory


def assume_textbook(problem: Problem) -> None:
    """Skip a problem that has row weights, or too many rows to find its diameter."""
    assume(problem.weights is None and problem.n <= _MOST_ROWS)


def assume_hard_margin(rule: Rule) -> None:
    """Skip a problem unless C ≥ 2P*. No α exceeds P*, so none then nears C or has slack."""
    assume_textbook(rule.problem)
    assume(2 * rule.bracket.upper <= rule.problem.C and rule.bracket.lower > 0)


def which_example(problem: Problem, names: tuple[str, ...]) -> str:
    """The name of the worked example that this problem is. Any other problem is skipped."""
    found = [name for name in names if worked(name) == problem.plain]
    assume(found)
    return found[0]


def gap(rule: Rule) -> float:
    """The most that P − P* can be, once an accepted (w, b) is divided by 1 − t."""
    return float(rule.worst_objective - rule.bracket.lower)


def bias_leeway(rule: Rule) -> float:
    """How far an accepted b can be from the interval that is best for its own w."""
    return float(rule.t) + gap(rule) / rule.problem.C


def margin_leeway(rule: Rule) -> float:
    """How far from 1 a class's least margin can be, if the margin is hard."""
    return float(rule.t) + gap(rule) / float(rule.bracket.lower)


def reach(rule: Rule, fuller: Rule | None = None) -> float:
    """How far an accepted w can be from our own, or from ours for a problem with more rows."""
    return rule.drift + math.sqrt(2 * ((fuller or rule).bracket.upper - rule.bracket.lower))


def penalised(problem: Problem, answer: Answer) -> Array:
    """The vector whose norm the objective charges."""
    return np.append(answer.w, answer.b) if problem.form.b_weight else answer.w


def length(vector: Array) -> float:
    return math.hypot(*vector)


def margins_of(problem: Problem, answer: Answer) -> Array:
    return margins(problem.features, problem.y, answer.w, answer.b)


def margin_ranges(problem: Problem, w: Array) -> tuple[Array, Array]:
    """Each row's least and greatest margin over the b that are best for w. Both are D-Lipschitz."""
    X, y = problem.features, problem.y
    ends = [margins(X, y, w, b) for b in bias_interval(X, y, w)]
    return np.minimum(*ends), np.maximum(*ends)


def require_carried_back(
    solver: Solver, problem: Problem, answer: Answer, *, solved: Problem, message: str
) -> None:
    """An answer to `solved`, mapped back, is optimal here at the tolerance that it was given there.

    The mapping must not raise the objective, and `solved` must have no higher an optimum.
    """
    rule, t = solver.rule(problem), solver.rule(solved).t
    charged = bracket.objective(problem, answer, at=rule.margins(answer) + t)
    if charged > (1 + 2 * t) * rule.bracket.upper:
        raise Violation(message, "not-optimal", on=(problem, answer))
