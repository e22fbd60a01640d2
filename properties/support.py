"""Support vectors.

A support vector is a row with α > 0. It is free if α < C, and at the bound otherwise.
"""

import math

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import Given, assume, require
from hingecheck.claims.solver import Solver
from hingecheck.properties._tolerance import (
    SOUND_ALPHA,
    assume_textbook,
    length,
    margins_of,
    reach,
)
from hingecheck.reference import (
    Array,
)
from hingecheck.reports.wording import number
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Rule

CHAPTER = 9

beyond_margin_zero = Claim(
    "beyond-margin-zero",
    Status.HOLDS_IF,
    "A row with m ≥ 1 has no loss. With m > 1 it also has no gradient and no multiplier.",
    "The hinge is flat to the right of 1, but at 1 it has every slope from −1 to 0. Rows exactly "
    "on the margin cost nothing and may carry all of w.",
    usually="Points past the margin have zero loss, gradient and multiplier.",
    shown=("pair",),
)


@beyond_margin_zero.on_solver(needs=SOUND_ALPHA, given=(Given.ALPHA,), examples=("gap",))
def far_rows_have_no_alpha(solver: Solver, problem: Problem) -> None:
    answer, rule = solver(problem), solver.rule(problem)
    alpha, m = _alpha(answer), margins_of(problem, answer)
    wasted, _ = rule.slackness(answer)
    row = int(np.argmax(wasted.numerators))
    require(
        wasted.sum() <= rule.allowance,
        f"Row {row} is beyond the margin, at m = {number(m[row])}, so its α should be 0. "
        f"It is {number(alpha[row])}.",
        "alpha",
    )


bound_count_is_violations = Claim(
    "bound-count-is-violations",
    Status.HOLDS_IF,
    "The rows with α = C include those with m < 1, and are among those with m ≤ 1.",
    "So they count the violations unless some row has both α = C and m = 1. That is rare on "
    "continuous data, and easy to arrange: −1 and +1 at C = ½ are both at the bound, with no slack.",
    usually="The number of α at C is the number of margin violations.",
    formula=r"\#\{m < 1\} \leq \#\{\alpha = C\} \leq \#\{m \leq 1\}",
    shown=("pair-at-threshold",),
)


@bound_count_is_violations.on_solver(
    needs=SOUND_ALPHA, given=(Given.ALPHA, Given.HINGE), examples=("pair-at-threshold", "nine-c-1")
)
def the_count_at_the_bound_is_bracketed(solver: Solver, problem: Problem) -> None:
    share, band = _resolution(solver.rule(problem))
    answer = solver(problem)
    m, at_bound = margins_of(problem, answer), np.sum(_alpha(answer) > (1 - share) * problem.C)
    inside, not_beyond = np.sum(m < 1 - band), np.sum(m <= 1 + band)
    require(
        inside <= at_bound <= not_beyond,
        f"{at_bound} rows have α = C. That should be at least the {inside} inside the margin, "
        f"and at most the {not_beyond} inside it or on it.",
        "alpha",
    )


many_free_means_unconverged = Claim(
    "many-free-means-unconverged",
    Status.HOLDS_IF,
    "Some optimal α has at most d + 1 free entries. Every one does if w ≠ 0 and the rows are in "
    "general position. Judge convergence by the duality gap.",
    "Free rows lie on the margin, and w = Σαyx with Σαy = 0 is d + 1 equations, so more free α than "
    "that can be traded against each other. Twins and grids put many rows on the margin. So does "
    "w = 0, on any data: the whole larger class then has m = 1.",
    usually="Many free α mean that the solver has not converged.",
    shown=("grid", "swamped"),
)


@many_free_means_unconverged.on_solver(
    needs=SOUND_ALPHA, given=(Given.ALPHA, Given.HINGE), examples=("duplicate", "grid", "swamped")
)
def free_rows_however_many_are_on_the_margin(solver: Solver, problem: Problem) -> None:
    share, band = _resolution(solver.rule(problem))
    answer = solver(problem)
    alpha, m = _alpha(answer), margins_of(problem, answer)
    free = np.minimum(alpha, problem.C - alpha) > share * problem.C
    astray = np.flatnonzero(free & (abs(m - 1) > band))
    require(
        not astray.size,
        f"Any number of α may be free, but only on the margin. Rows {astray.tolist()} are free "
        f"with margins {number(m[astray])}, so the fit has not converged.",
        "alpha",
    )


drop_non_support = Claim(
    "drop-non-support",
    Status.HOLDS_IF,
    "Deleting rows with α = 0 keeps w and P*, and the old b stays optimal. But B can widen.",
    "The same α still proves the same lower bound. Yet such a row may be what ends B, by having "
    "m = 1 there. B is kept if some α is free, or if the row has m > 1 throughout B.",
    usually="Only the support vectors matter: deleting any other row changes nothing.",
    shown=("three",),
)


@drop_non_support.on_solver()
def the_support_vectors_alone_give_the_same_w(solver: Solver, problem: Problem) -> None:
    best = solver.optimum(problem)
    # Any choice of rows is sound, since `reach` grows by whatever the dropped ones mattered.
    kept = np.flatnonzero(margins_of(problem, best) < 1.125)
    core = problem.take(kept)
    assume(core.n < problem.n and core.has_both_classes)
    w = solver(core).w
    require(
        length(w - best.w) <= reach(solver.rule(core), fuller=solver.rule(problem)),
        f"Only rows {kept.tolist()} can be support vectors, so they alone should give "
        f"w = {number(best.w)}. They gave {number(w)}. Is the loss a mean and not a sum?",
    )


def _alpha(answer: Answer) -> Array:
    assume(answer.alpha is not None)
    assert answer.alpha is not None
    return answer.alpha


def _resolution(rule: Rule) -> tuple[float, float]:
    """A share of C and a distance from the margin. No accepted row is astray by more than both."""
    assume_textbook(rule.problem)
    share = math.sqrt(rule.allowance / rule.problem.C)
    assume(share <= 1 / 2)
    return share, float(rule.t) + share
