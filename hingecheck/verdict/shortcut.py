"""A right answer carries its own proof, which floats can check without seeking the optimum.

Its α, or one recovered from its margins, bounds the minimum from below. The tests here ask for
half of what the rule allows and bound their own rounding, so they accept only what the rule would.
They never reject: whatever they do not accept is left to the rule.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hingecheck.reference import Array
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.formulation import Formulation, Loss
from hingecheck.verdict.problem import Answer, Problem

_ON_THE_MARGIN = 1e-5
_NARROW = 1e-4  # of the tolerance
_SMALLEST = 1e-100  # of a bound, so that underflow cannot matter


@dataclass(frozen=True)
class Evident:
    optimal: bool = False  # (w, b) is accepted
    alpha: bool = False  # and so is the answer's own α
    bracket: Bracket | None = None  # if it proves one that is narrow enough to derive bounds from


@np.errstate(all="ignore")
def evident(problem: Problem, answer: Answer, tau: float) -> Evident:
    form = problem.form
    if type(form) is not Formulation or form.loss is not Loss.HINGE or problem.is_large:
        return Evident()
    if not (problem.is_convex and answer.finite and (form.has_b or answer.b == 0)):
        return Evident()
    X, y, costs, w = problem.features, problem.y, problem.costs, answer.w
    rounding = 4 * (X.shape[0] + X.shape[1] + 8) * np.finfo(float).eps  # of any sum here
    radius, norm = math.sqrt(problem.radius_squared), math.sqrt(w @ w)
    noise = rounding * (radius * norm + abs(answer.b) + 1)  # in a margin
    if not noise <= tau / 8:
        return Evident()

    shortfall = 1 - y * (X @ w + answer.b)
    alpha = _recovered(problem, answer, shortfall) if answer.alpha is None else answer.alpha
    lower = _lower_bound(problem, alpha, rounding, radius)
    penalty = (norm**2 + form.b_weight * answer.b**2) / 2
    charged = penalty + costs @ np.maximum(shortfall - tau / 2, 0)
    if not (lower > _SMALLEST and charged <= (1 + tau) * lower):
        return Evident()
    upper = (1 + rounding) * (penalty + costs @ np.maximum(shortfall + noise, 0))
    best = Answer(w, answer.b, alpha)
    is_narrow = upper - lower <= _NARROW * tau * lower
    bracket = Bracket(Fraction(lower), Fraction(upper), best) if is_narrow else None
    if answer.alpha is None:
        return Evident(True, bracket=bracket)
    in_box = (abs(alpha - alpha.clip(0, costs)) <= tau / 2 * np.minimum(costs, lower)).all()
    if in_box and _largest_term(problem, best, shortfall, tau, rounding) <= tau * lower:
        return Evident(True, True, bracket)
    return Evident(True)


def _largest_term(
    problem: Problem, answer: Answer, shortfall: Array, tau: float, rounding: float
) -> float:
    """A bound on each term of the duality gap that the rule limits."""
    form, X, y, costs, w = problem.form, problem.features, problem.y, problem.costs, answer.w
    alpha, radius, norm = (
        np.asarray(answer.alpha),
        math.sqrt(problem.radius_squared),
        math.sqrt(w @ w),
    )
    total, blur = alpha @ y, rounding * abs(alpha).sum()
    apart = float(np.linalg.norm((alpha * y) @ X - w)) + blur * radius + rounding * norm
    mismatch = (apart**2 + form.b_weight * (abs(total - answer.b) + blur) ** 2) / 2
    beyond, inside = np.maximum(-shortfall - tau / 2, 0), np.maximum(shortfall - tau / 2, 0)
    boxed = alpha.clip(0, costs)
    terms = (abs(total) + blur) * form.free_b, mismatch, boxed @ beyond + (costs - boxed) @ inside
    return float(max(terms))


def _recovered(problem: Problem, answer: Answer, shortfall: Array) -> Array:
    """C inside the margin and 0 beyond it. On it, whatever makes w = Σαyx and Σαy = 0."""
    form, y = problem.form, problem.y
    alpha, on = problem.costs * (shortfall > _ON_THE_MARGIN), abs(shortfall) <= _ON_THE_MARGIN
    if on.any():
        rows = y[:, None] * np.column_stack([problem.features, np.full(len(y), float(form.has_b))])
        wanted = np.append(answer.w, form.b_weight * answer.b)
        alpha[on] = np.linalg.lstsq(rows[on].T, wanted - alpha @ rows)[0]
    return alpha


def _lower_bound(problem: Problem, alpha: Array, rounding: float, radius: float) -> float:
    """The dual objective of α made feasible, less all that rounding can have added."""
    form, y = problem.form, problem.y
    alpha = np.minimum(np.maximum(alpha, 0), problem.costs)
    if form.free_b:
        positive, negative = alpha @ (y > 0), alpha @ (y < 0)
        alpha = alpha * (min(positive, negative) / np.where(y > 0, positive, negative))
    total, signed = float(alpha.sum()), alpha * y
    w = signed @ problem.features
    length = math.sqrt(w @ w) + rounding * total * radius
    b = abs(signed.sum()) + rounding * total
    return float((1 - rounding) * total - (1 + rounding) * (length**2 + form.b_weight * b**2) / 2)
