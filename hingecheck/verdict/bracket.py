"""Exact bounds on the optimum P*. Floating point proposes; rational arithmetic decides."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hingecheck.reference import Array
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import Rationals

NARROW = Fraction(1, 10**9)  # a relative width that decides every accuracy level
_LARGEST_REMEMBERED = 1000


@dataclass(frozen=True)
class Bracket:
    """lower ≤ P* ≤ upper, where `best` attains `upper` and its α attains `lower`."""

    lower: Fraction
    upper: Fraction
    best: Answer


def objective(problem: Problem, answer: Answer, at: Rationals | None = None) -> Fraction:
    """P(w, b), an upper bound on P*. `at` replaces the answer's own margins."""
    return problem.form.objective(problem, answer, at or problem.form.margins(problem, answer))


def dual_bound(problem: Problem, alpha: Array) -> Fraction:
    """The dual objective of α made feasible: a lower bound on P*, whatever α is given."""
    return problem.form.dual_bound(problem, alpha)


def size(problem: Problem, bound: Fraction, alpha: Array | None) -> Fraction:
    """S, which tolerances scale with, from a bound on P* and the best α that is known."""
    return max(
        abs(bound), Fraction(0) if alpha is None else problem.form.least_size(problem, alpha)
    )


def is_small(problem: Problem) -> bool:
    return not problem.is_large and problem.features.size <= _LARGEST_REMEMBERED


def bracket(problem: Problem) -> Bracket:
    """The first narrow bracket that the proposals give, or else the narrowest."""
    alpha = np.zeros(problem.form.signs(problem).shape)
    scores = alpha.shape[:-1]
    best = Answer.of(np.zeros((*scores, problem.features.shape[1])), np.zeros(scores), alpha)
    lower, upper = problem.form.trivial_bounds(problem, best)
    proposed: Fraction | float = -math.inf  # the best α is a proposed one, since it must give w
    for proposal in _proposals(problem):
        if not proposal.finite:
            continue
        if (value := objective(problem, proposal)) < upper:
            upper, best = value, proposal
        if proposal.alpha is not None and (value := dual_bound(problem, proposal.alpha)) > proposed:
            proposed, lower, alpha = value, max(lower, value), proposal.alpha
        if upper - lower <= NARROW * size(problem, lower, alpha):
            break
    return Bracket(lower, upper, Answer.of(best.w, best.intercept, alpha))


def _proposals(problem: Problem) -> Iterator[Answer]:
    for w, b, alpha in problem.form.solutions(problem):
        yield Answer.of(w, b, alpha)
        # A large C charges dearly for a margin that rounding left a hair short of 1.
        for stretch in (1 + 1e-14, 1 + 1e-11, 1 + 1e-8):
            yield Answer.of(w * stretch, b * stretch)
