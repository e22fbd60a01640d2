"""Exact bounds on the optimum P*. Floating point proposes; rational arithmetic decides."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hingecheck.reference import Array
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import Rationals

NARROW = Fraction(1, 10**9)  # a relative width that decides every accuracy level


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


def bracket(problem: Problem) -> Bracket:
    """The first narrow bracket that the proposals give, or else the narrowest."""
    best = Answer(np.zeros(problem.features.shape[1]), 0.0, np.zeros(problem.n))
    lower, upper, alpha = Fraction(0), Rationals.of(problem.costs).sum(), best.alpha
    for proposal in _proposals(problem):
        if not proposal.finite:
            continue
        if (value := objective(problem, proposal)) < upper:
            upper, best = value, proposal
        if proposal.alpha is not None and (value := dual_bound(problem, proposal.alpha)) > lower:
            lower, alpha = value, proposal.alpha
        if upper - lower <= NARROW * lower:
            break
    return Bracket(lower, upper, Answer(best.w, best.b, alpha))


def _proposals(problem: Problem) -> Iterator[Answer]:
    for w, b, alpha in problem.form.solutions(problem):
        yield Answer(w, b, alpha)
        # A large C charges dearly for a margin that rounding left a hair short of 1.
        for stretch in (1 + 1e-14, 1 + 1e-11, 1 + 1e-8):
            yield Answer(w * stretch, b * stretch)
