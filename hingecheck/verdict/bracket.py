"""Exact bounds on the optimum P*. Floating point proposes; rational arithmetic decides."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hingecheck.reference import Array, interior_point, squared_hinge
from hingecheck.verdict.formulation import Bias
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import Rationals, row_combination, row_products

NARROW = Fraction(1, 10**9)  # a relative width that decides every accuracy level
_FEW_COLUMNS = 50
_ORACLE_ENTRIES = 20_000  # past this size cvxpy costs more than a second opinion is worth


@dataclass(frozen=True)
class Bracket:
    """lower ≤ P* ≤ upper, where `best` attains `upper` and its α attains `lower`."""

    lower: Fraction
    upper: Fraction
    best: Answer


def margins(problem: Problem, answer: Answer) -> Rationals:
    return (row_products(problem.features, answer.w) + answer.b).signed(problem.y)


def objective(problem: Problem, answer: Answer, at: Rationals | None = None) -> Fraction:
    """P(w, b), an upper bound on P*. `at` replaces the answer's own margins."""
    slack = (1 - (margins(problem, answer) if at is None else at)).positive_part()
    w = Rationals.of(answer.w)
    norm = w @ w + (Fraction(answer.b) ** 2 if problem.form.bias is Bias.PENALISED else 0)
    return norm / 2 + (slack * slack if problem.form.squared else slack) @ problem.costs


def dual_bound(problem: Problem, alpha: Array) -> Fraction:
    """The dual objective of α made feasible: a lower bound on P*, whatever α is given."""
    costs, positive = problem.costs, problem.y > 0
    if problem.form.squared:
        # With α = 2cξ, the dual's term Σα²/4c is Σαξ/2 and needs no division.
        slack = Rationals.of(implied_slack(alpha, costs))
        feasible = slack * (2 * costs)
    else:
        slack = Rationals.of(np.zeros(problem.n))
        feasible = Rationals.of(np.clip(alpha, 0, costs))
    if problem.form.bias is Bias.FREE:
        masses = [feasible.where(side, 0).sum() for side in (positive, ~positive)]
        if masses[0] != masses[1]:
            lighter, scale = positive == (masses[0] < masses[1]), min(masses) / max(masses)
            feasible = feasible.where(lighter, feasible * scale)
            slack = slack.where(lighter, slack * scale)
    signed = feasible.signed(problem.y)
    w = row_combination(signed, problem.features)
    norm = w @ w + (signed.sum() ** 2 if problem.form.bias is Bias.PENALISED else 0)
    return feasible.sum() - norm / 2 - feasible @ slack / 2


def implied_slack(alpha: Array, costs: Array) -> Array:
    """The ξ for which α = 2cξ, as it is at the optimum of the squared hinge."""
    slack = np.zeros(len(costs))
    np.divide(np.maximum(alpha, 0), 2 * costs, out=slack, where=costs > 0)
    return slack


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
    counted = problem.costs > 0
    X = problem.features if counted.all() else problem.features[counted]
    y, costs, form = problem.y[counted], problem.costs[counted], problem.form
    if form.bias is Bias.PENALISED:
        X = np.column_stack([X, np.ones(len(y))])
    intercept = form.bias is Bias.FREE
    # w* lies in the span of the rows, and a step costs the cube of the dimension.
    basis = np.linalg.qr(X.T)[0] if X.shape[1] > max(len(X), _FEW_COLUMNS) else None
    X = X if basis is None else X @ basis

    def variants(w: Array, b: float, counted_alpha: Array) -> Iterator[Answer]:
        alpha = np.zeros(problem.n)
        alpha[counted] = counted_alpha
        w = w if basis is None else basis @ w
        if form.bias is Bias.PENALISED:
            w, b = w[:-1], float(w[-1])
        yield Answer(w, b, alpha)
        # A large C charges dearly for a margin that rounding left a hair short of 1.
        for stretch in (1 + 1e-14, 1 + 1e-11, 1 + 1e-8):
            yield Answer(w * stretch, b * stretch)

    solve = squared_hinge.solve if form.squared else interior_point.solve
    with suppress(np.linalg.LinAlgError):
        with np.errstate(all="ignore"):
            found = solve(X, y, costs, intercept=intercept)
        yield from variants(*found)

    if X.size <= _ORACLE_ENTRIES:
        from cvxpy import SolverError

        from hingecheck.reference import oracle

        with suppress(SolverError):
            power = 2 if form.squared else 1
            yield from variants(
                *oracle.constrained(X, y, costs, intercept=intercept, power=power)[:3]
            )
