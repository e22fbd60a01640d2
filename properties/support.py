"""Support vectors.

A support vector is a row with α > 0. It is free if α < C, and at the bound otherwise.
"""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import Given, assume, require
from hingecheck.claims.solver import Solver
from hingecheck.properties._exact import Optimum, count, example, fractions, solve
from hingecheck.properties._plots import Figure, lines
from hingecheck.properties._sampling import for_all, optima, shown, small_optima
from hingecheck.properties._tolerance import SOUND_ALPHA, assume_textbook, length, margins_of, reach
from hingecheck.reference import Array, primal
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
    formula=r"m_i \geq 1 \Rightarrow \xi_i = 0, \quad m_i > 1 \Rightarrow \alpha_i = 0",
)


@beyond_margin_zero.proof
def flat_beyond_and_kinked_on_the_margin() -> None:
    from hingecheck.properties._algebra import C, gap_term, h, p, positive, rows, run, share

    assert h(1) == h(1 + p) == 0
    assert all(run(primal.subgradient, *row, C) == (row.w, 0) for row in rows(1 + p))
    assert positive(gap_term(share * C, 1 + p)) and gap_term(share * C, 1) == 0


@beyond_margin_zero.property
@for_all(optima)
def rows_beyond_the_margin_are_idle(fit: Optimum) -> None:
    for b in fit.B:
        m = fit.margins(b)
        assert not fit.slack(b)[m >= 1].any() and not fit.alpha[m > 1].any()


@beyond_margin_zero.counterexample
@shown("pair")
def rows_on_the_margin_pull_at_no_cost(pair: Optimum) -> None:
    """On x = −1, 1 with y = −, + and C = 1, neither row has any loss, and yet α = (½, ½)."""
    assert not pair.slack().any() and pair.alpha.all()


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
    "So they count the violations, which are the rows with m < 1, unless some row has both α = C "
    "and m = 1.",
    usually="The number of α at C is the number of margin violations.",
    formula=r"\#\{m < 1\} \leq \#\{\alpha = C\} \leq \#\{m \leq 1\}",
)


@bound_count_is_violations.property
@for_all(optima)
def the_count_lies_between_the_two(fit: Optimum) -> None:
    for m in map(fit.margins, fit.B):
        assert count(m < 1) <= count(fit.alpha == fit.C) <= count(m <= 1)


@bound_count_is_violations.counterexample
@shown("pair-at-threshold")
def two_at_the_bound_and_no_violation(pair: Optimum) -> None:
    """On x = −1, 1 with y = −, + and C = ½, both α are at C, and no row has m < 1."""
    assert (count(pair.alpha == pair.C), count(pair.margins() < 1)) == (2, 0)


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
    "Some optimal α has at most d + 1 free entries. Every one does if w ≠ 0 and no d + 2 rows "
    "satisfy one equation u·x + c = y with u ≠ 0.",
    "Free rows lie on the margin, where w·x + b = y, and more than d + 1 of them can trade their "
    "α against each other. The condition is the general position that is needed, and it involves "
    "the labels, so it is not enough that no three points are on a line. Twins and grids can "
    "break it too, and at w = 0 a whole class can be on the margin. So judge convergence by the "
    "duality gap.",
    usually="Many free α mean that the solver has not converged.",
    formula=r"\#\{0 < \alpha < C\} \leq d + 1",
    where="In the condition, u is any vector and c is any number.",
)


@many_free_means_unconverged.property
@for_all(optima)
def free_alpha_can_be_traded_down_to_d_plus_one(fit: Optimum) -> None:
    from sympy import Matrix

    traded = fit
    while count(traded.free) > fit.d + 1:
        free, alpha = traded.free, traded.alpha.copy()
        assert np.all(traded.margins()[free] == 1)  # so they are not in general position, or w = 0
        equations = np.vstack([fit.X[free].T, np.ones(count(free), dtype=int)]) * fit.y[free]
        trade = fractions([str(entry) for entry in Matrix(equations).nullspace()[0]])
        room = np.where(trade > 0, fit.C - alpha[free], alpha[free])
        alpha[free] += trade * min(room[trade != 0] / abs(trade[trade != 0]))
        traded = Optimum(fit.X, fit.y, fit.C, alpha)
    assert traded.agrees_with(fit)


@many_free_means_unconverged.property
@for_all(small_optima)
def in_general_position_only_d_plus_one_rows_can_be_free(fit: Optimum) -> None:
    if fit.w.any() and _in_general_position(fit):
        assert count(fit.free) <= count(fit.margins() == 1) <= fit.d + 1


def _in_general_position(fit: Optimum) -> bool:
    """Whether no d + 2 rows satisfy u·x + c = s·y with both u ≠ 0 and s ≠ 0."""
    from sympy import Matrix

    equations = np.column_stack([fit.X, np.ones(fit.n, dtype=int), -fit.y])
    # If one solution has u ≠ 0 and one has s ≠ 0, some sum of the two has both.
    return not any(
        any(any(found[: fit.d]) for found in solutions) and any(found[-1] for found in solutions)
        for solutions in (Matrix(rows).nullspace() for rows in combinations(equations, fit.d + 2))
    )


def _square() -> Optimum:
    corners = fractions([[-1, -1], [-1, 1], [1, -1], [1, 1]])
    return Optimum(corners, corners[:, 0], Fraction(1), fractions(["1/4"] * 4))


@many_free_means_unconverged.counterexample
@shown(_square)
def four_corners_are_free_with_no_three_on_a_line(square: Optimum) -> None:
    """On the points (±1, ±1) with y = x₁ and C = 1, α = (¼, ¼, ¼, ¼) is optimal. That is 4 free α,
    where d + 1 is 3.
    """
    assert (_in_general_position(square), count(square.margins() == 1)) == (False, 4)
    # With one corner moved off the margin, the condition holds and d + 1 is attained.
    kite = solve(square.X + fractions([[0, 0], [0, 1], [0, 0], [1, 0]]), square.y, 1)
    assert (_in_general_position(kite), count(kite.margins() == 1)) == (True, 3)


@many_free_means_unconverged.counterexample
@shown("grid")
def a_whole_grid_is_free(grid: Optimum) -> None:
    """On a grid of 10 points, all 10 α can be free."""
    assert count(grid.free & (grid.margins() == 1)) == 10


@many_free_means_unconverged.counterexample
@shown("swamped")
def a_whole_class_is_free_if_w_is_zero(fit: Optimum) -> None:
    """On x = −3, −1, 0, 1, 3 with y = +, +, −, +, +, w is 0 and all 4 positives can be free."""
    assert not fit.w.any() and count(fit.free & (fit.margins() == 1)) == 4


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
    formula=r"\alpha_i = 0 \Rightarrow w_{-i} = w",
    where="The fit without row i has the weights w₋ᵢ.",
)


@drop_non_support.property
@for_all(optima)
def w_stays_and_the_interval_can_only_widen(fit: Optimum) -> None:
    """For all the rows with α = 0 together, and for the first of them alone."""
    idle = fit.alpha == 0
    for dropped in (idle, idle & (idle.cumsum() == 1)):
        rest = fit.take(~dropped)
        assert (list(rest.w), rest.P) == (list(fit.w), fit.P)
        assert rest.B[0] <= fit.B[0] and fit.B[1] <= rest.B[1]
        if fit.free.any() or all(np.all(fit.margins(b)[dropped] > 1) for b in fit.B):
            assert rest.B == fit.B


@drop_non_support.counterexample
@shown("three", lambda: example("three").without(2))
def a_row_without_alpha_held_b_in_place(three: Optimum, pair: Optimum) -> None:
    """On x = 0, 1, 2 with y = −, +, + and C = 1/10, the last row has α = 0. Deleting it widens B
    from [4/5, 9/10] to [−1, 9/10].
    """
    assert three.alpha[2] == 0 and (Fraction(4, 5), Fraction(9, 10)) == three.B
    assert (-1, Fraction(9, 10)) == pair.B


@drop_non_support.plot
def the_wider_interval() -> Figure:
    """Row 2 has α = 0. Without it, b = −1 is optimal too, which calls every point negative."""
    three = example("three")
    return lines(three, {"lowest b with row 2": (three.w, three.B[0]), "without": (three.w, -1)})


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
