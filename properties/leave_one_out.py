"""Leave-one-out and generalisation.

Fold i is the fit without row i, at the same C. Row i is a forced error if it has m ≤ 0 for every
optimal b of its fold, or if it is the only row of its class.
"""

import math
from fractions import Fraction
from itertools import product

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import Given, assume, require
from hingecheck.claims.solver import Solver
from hingecheck.problems.worked import examples
from hingecheck.properties._exact import (
    Optimum,
    count,
    example,
    solve,
)
from hingecheck.properties._plots import Figure, lines
from hingecheck.properties._sampling import (
    for_all,
    hard_margins,
    positives,
    small_optima,
)
from hingecheck.properties._tolerance import (
    PLAIN_SVM,
    SOUND_ALPHA,
    assume_hard_margin,
    assume_textbook,
    length,
    margin_ranges,
)
from hingecheck.reference import (
    Array,
    leave_one_out,
)
from hingecheck.reference.losses import hinge
from hingecheck.reference.primal import (
    bias_interval,
)
from hingecheck.reports.wording import number
from hingecheck.verdict.bracket import dual_bound
from hingecheck.verdict.problem import Problem
from hingecheck.verdict.rule import Rule

CHAPTER = 10

_MOST_FOLDS = 6


def _certain_errors(solver: Solver, problem: Problem) -> set[int]:
    """The rows that are forced errors wherever within its tolerance each fold's w lies."""
    assume_textbook(problem)
    assume(3 <= problem.n <= _MOST_FOLDS)

    def is_certain(row: int) -> bool:
        fold = problem.without(row)
        if not fold.has_both_classes:
            return True
        w = solver(fold).w
        ends = np.array(bias_interval(fold.features, fold.y, w))
        best = (problem.y[row] * (problem.features[row] @ w + ends)).max()
        return bool(best + problem.diameter * solver.rule(fold).drift <= 0)

    return set(filter(is_certain, range(problem.n)))


def _dual_gap(rule: Rule, alpha: Array) -> float:
    return float(rule.bracket.upper - dual_bound(rule.problem, alpha))


def _require_support(solver: Solver, problem: Problem, share: float) -> None:
    """Every forced error has α above this share, up to ½, of τ = min(C, 1/D²)."""
    errors, answer, rule = _certain_errors(solver, problem), solver(problem), solver.rule(problem)
    tau = problem.C / max(1, problem.C * problem.diameter**2)
    if answer.alpha is not None and _dual_gap(rule, answer.alpha) < tau / 8:
        support, meaning = answer.alpha > share * tau, f"α > {number(share * tau)}"
    else:
        _, highest = margin_ranges(problem, answer.w)
        support, meaning = highest <= 1 + problem.diameter * rule.drift, "m ≤ 1"
    counted = np.flatnonzero(support).tolist()
    require(
        errors <= set(counted),
        f"Rows {sorted(errors)} are misclassified when left out, whichever optimal b is taken. "
        f"Each must be a support vector of the full fit, but only {counted} have {meaning}.",
    )


loo_support_bound = Claim(
    "loo-support-bound",
    Status.HOLDS_IF,
    "The forced leave-one-out errors are at most the support vectors.",
    "Leaving out a row with α = 0 keeps w and keeps the old b optimal, and there the row has m ≥ "
    "1. But the fold's B can be wider, and a solver may return a b from it that gets the row "
    "wrong. All errors obey the bound if some α is free, or if w ≠ 0 and each b is the middle of "
    "its B.",
    usually="Leave-one-out errors never outnumber the support vectors.",
    formula=r"\#\{\mathrm{forced\ errors}\} \leq \#\{\alpha > 0\}",
    shown=("three", "five"),
)


@loo_support_bound.property
@for_all(small_optima)
def a_row_without_alpha_is_never_a_forced_error(fit: Optimum) -> None:
    assert np.all(fit.held_out[fit.alpha == 0, 1] >= 1)
    assert count(fit.forced) <= count(fit.alpha > 0)


@loo_support_bound.property
@for_all(small_optima)
def with_a_free_alpha_or_a_central_b_it_is_no_error_at_all(fit: Optimum) -> None:
    for least, most in fit.held_out[fit.alpha == 0]:
        assert least >= 1 or not fit.free.any()
        assert (least + most) / 2 >= fit.w @ fit.w / fit.alpha.sum()


@loo_support_bound.counterexample
def an_unkind_b_makes_more_errors_than_support_vectors() -> None:
    for name, support, errors in (("three", 2, 3), ("five", 4, 5)):
        fit = example(name)
        assert (count(fit.alpha), count(fit.held_out[:, 0] < 0)) == (support, errors)
    flat = example("coincident")  # w = 0, where even the middle of B ties
    assert (count(flat.alpha), count(flat.held_out.sum(axis=1) <= 0)) == (2, 3)


@loo_support_bound.on_solver(
    needs=SOUND_ALPHA, given=PLAIN_SVM, examples=("three", "five", "gap", "coincident"), count=5
)
def forced_errors_are_support_vectors(solver: Solver, problem: Problem) -> None:
    _require_support(solver, problem, share=0)


loo_narrow_counts = Claim(
    "loo-narrow-counts",
    Status.FALSE,
    "The bound has to count every support vector: on the margin or inside it, free or not.",
    "A row on the margin may be all that holds the boundary away from itself. With negatives at 0 "
    "and 2 and positives at 3 and 4, no row is inside, yet 2 is misclassified when left out. No "
    "support vector is beyond the margin, and at a small C none is free.",
    usually="Count only the support vectors inside the margin, or only the free ones.",
)


@loo_narrow_counts.counterexample
def narrower_counts_are_zero_and_there_are_errors() -> None:
    wide, soft = example("gap"), example("eight-c-1-over-1000")
    assert not np.any(wide.margins() < 1) and list(wide.held_out[1]) == [Fraction(-1, 3)] * 2
    assert not soft.free.any() and count(soft.forced) == 8


@loo_narrow_counts.property
@for_all(small_optima)
def the_full_count_is_a_bound(fit: Optimum) -> None:
    for m in map(fit.margins, fit.B):
        assert count(fit.forced) <= count(fit.alpha > 0) == count((fit.alpha > 0) & (m <= 1))


@loo_narrow_counts.plot
def the_fold_that_errs() -> Figure:
    """Row 1 is on the margin of the full fit, and on the wrong side of its own fold."""
    fit = example("gap")
    fold = fit.without(1)
    return lines(fit, {"all rows": (fit.w, fit.b), "without row 1": (fold.w, fold.b)})


loo_alpha_threshold = Claim(
    "loo-alpha-threshold",
    Status.HOLDS_IF,
    "The bound survives counting only α > τ, for any τ below min(C, 1/D²).",
    "A row pulling with α < C moves its own margin by at most αD², and a forced error has to "
    "travel from 0 to 1. A fixed cut-off fails because α scales as 1/D², and one in proportion to "
    "C fails because α stops growing with C. Testing m ≤ 1 as well adds nothing at an optimum.",
    usually="Count the rows with α > 1e-8.",
    formula=r"\mathrm{forced\ error} \Rightarrow \alpha_i \geq \min(C,\ 1 / D^2)",
    shown=("gap-scaled", "gap-huge-c"),
)


@loo_alpha_threshold.property
@for_all(small_optima)
def a_forced_error_reaches_the_threshold(fit: Optimum) -> None:
    assert all(alpha == fit.C or alpha * fit.D2 >= 1 for alpha in fit.alpha[fit.forced])
    assert count(fit.forced) <= leave_one_out.support_bound(fit.X, fit.alpha, fit.C)


@loo_alpha_threshold.counterexample
def the_usual_cut_offs_count_nothing() -> None:
    scaled, huge_c, tiny = example("gap-scaled"), example("gap-huge-c"), Fraction("1e-8")
    assert not np.any(scaled.alpha > tiny) and scaled.held_out[1, 1] < 0
    assert not np.any(huge_c.alpha > tiny * huge_c.C) and huge_c.held_out[1, 1] < 0


@loo_alpha_threshold.on_solver(
    needs=SOUND_ALPHA, given=(Given.ALPHA, *PLAIN_SVM), examples=("gap", "five"), count=2
)
def forced_errors_have_a_sizeable_alpha(solver: Solver, problem: Problem) -> None:
    _require_support(solver, problem, share=1 / 2)


loo_closed_form = Claim(
    "loo-closed-form",
    Status.HOLDS_IF,
    "One fit gives an upper bound on the leave-one-out errors, and not their number.",
    "Only the folds of support vectors can err, and the fit does not say which of them will. Two "
    "tetrahedra each have four free support vectors. One has four errors and the other none.",
    usually="The support vectors give the leave-one-out error in closed form.",
    shown=("tetrahedron", "long-tetrahedron"),
)


@loo_closed_form.property
@for_all(small_optima)
def only_the_folds_of_support_vectors_need_fitting(fit: Optimum) -> None:
    assert count(fit.forced[fit.alpha > 0]) == count(fit.forced)


@loo_closed_form.counterexample
def the_same_count_with_different_errors() -> None:
    regular, long = example("tetrahedron"), example("long-tetrahedron")
    assert count(regular.free) == count(long.free) == 4
    assert (count(regular.forced), count(long.held_out[:, 0] <= 0)) == (4, 0)


all_support_means_overfit = Claim(
    "all-support-means-overfit",
    Status.FALSE,
    "If every row is a support vector, the bound is vacuous. That is all that follows.",
    "A large upper bound is no evidence of a large error. Positives at (2, ±1, 0) and negatives at "
    "(−2, 0, ±1) are all support vectors, with no error in training or in any fold.",
    usually="If every row is a support vector, the model has overfitted.",
    shown=("long-tetrahedron",),
)


@all_support_means_overfit.counterexample
def all_support_and_no_error() -> None:
    fit = example("long-tetrahedron")
    assert list(fit.alpha) == [Fraction(1, 16)] * 4
    assert fit.errors() == count(fit.held_out[:, 0] <= 0) == 0


@all_support_means_overfit.property
@for_all(positives)
def the_bound_is_n_whatever_the_errors(stretch: Fraction) -> None:
    """Stretching the regular tetrahedron keeps all four α, and past √(3/2) ends its errors."""
    regular = example("tetrahedron")
    fit = solve(regular.X * [stretch, 1, 1], regular.y, 10**4)
    assert count(fit.alpha > 0) == fit.n
    assert count(fit.forced) == (4 if 2 * stretch**2 <= 3 else 0)


radius_margin = Claim(
    "radius-margin",
    Status.HOLDS_IF,
    "With a hard margin, the leave-one-out errors are at most D²‖w‖² ≤ 4R²‖w‖².",
    "Each error has α ≥ 1/D², and Σα = ‖w‖². R is the radius of a ball that holds the rows, and "
    "the 4 is needed: the regular tetrahedron has R²‖w‖² = 3 and four errors. The √n comes from "
    "another fact, that randomly signed rows have a mean no longer than R/√n on average.",
    usually="The error scales like (radius / margin) / √n.",
    formula=r"\#\{\mathrm{errors}\} \leq D^2 \Vert w \Vert^2 \leq 4 R^2 \Vert w \Vert^2",
    shown=("tetrahedron",),
)


@radius_margin.property
@for_all(hard_margins)
def the_errors_are_within_the_bound(fit: Optimum) -> None:
    bound = leave_one_out.radius_margin_bound(fit.X, fit.w)
    squared_radius = ((fit.X - fit.X.mean(axis=0)) ** 2).sum(axis=1).max()
    assert count(fit.held_out[:, 0] <= 0) <= bound <= 4 * squared_radius * (fit.w @ fit.w)


@radius_margin.property
@for_all(small_optima)
def randomly_signed_rows_mostly_cancel(fit: Optimum) -> None:
    """The mean square is Σ‖x‖² ≤ nR², and a mean is at most the root of the mean square."""
    sums = np.array(list(product((1, -1), repeat=fit.n))) @ fit.X
    squares = (fit.X**2).sum(axis=1)
    assert (sums**2).sum(axis=1).mean() == squares.sum() <= fit.n * squares.max()


@radius_margin.counterexample
def without_the_four_it_fails() -> None:
    fit = example("tetrahedron")
    assert (fit.X**2).sum(axis=1).max() * (fit.w @ fit.w) == 3 and count(fit.forced) == 4


@radius_margin.on_solver(given=PLAIN_SVM, examples=("tetrahedron", "gap"), count=2)
def errors_are_within_the_radius_margin_bound(solver: Solver, problem: Problem) -> None:
    rule = solver.rule(problem)
    assume_hard_margin(rule)
    errors, norm = _certain_errors(solver, problem), length(solver(problem).w)
    require(
        math.sqrt(len(errors)) <= problem.diameter * (norm + rule.drift),
        f"Rows {sorted(errors)} are misclassified when left out. The margin is hard here, so there "
        f"can be at most D²‖w‖² = {number((problem.diameter * norm) ** 2)} such rows.",
    )


xi_alpha = Claim(
    "xi-alpha",
    Status.HOLDS_IF,
    "A forced error has αD² + ξ ≥ 1, where ξ is its largest slack over B.",
    "Taking a row's pull away lowers its margin by at most αD², at the kindest b of its fold. "
    "Joachims's form has 2R² ≥ D², with R² the range of the Gram matrix, and counts all errors. It "
    "needs a free α in every fold, and not only in the full fit.",
    usually="If some α is free, leave-one-out errors are at most the rows with 2αR² + ξ ≥ 1.",
    formula=r"m_i^{\mathrm{fold}} \geq 1 - \bar{\xi}_i - \alpha_i D^2",
    shown=("stable-fit-unstable-folds", "stable-fit-nonzero-w"),
)


@xi_alpha.property
@for_all(small_optima)
def a_fold_loses_at_most_alpha_d_squared(fit: Optimum) -> None:
    slack, kindest = np.maximum(*map(fit.slack, fit.B)), fit.held_out[:, 1]
    assert np.all((kindest >= 1 - slack - fit.alpha * fit.D2) | (kindest == -math.inf))
    assert count(fit.forced) <= leave_one_out.xi_alpha_bound(fit.X, fit.y, fit.w, fit.alpha)
    assert 2 * np.ptp(fit.X @ fit.X.T) >= fit.D2


@xi_alpha.counterexample
def a_stable_fit_with_unstable_folds() -> None:
    for name, errors in (("stable-fit-unstable-folds", 4), ("stable-fit-nonzero-w", 3)):
        fit = example(name)
        counted = count(2 * fit.alpha * np.ptp(fit.X @ fit.X.T) + fit.slack() >= 1)
        assert fit.free.any() and counted == examples()[name]["xi_alpha_count"] == 2
        assert count(fit.held_out[:, 0] < 0) >= errors
    assert count(example("stable-fit-unstable-folds").held_out.sum(axis=1) < 0) == 4


@xi_alpha.on_solver(
    needs=SOUND_ALPHA,
    given=(Given.ALPHA, *PLAIN_SVM),
    examples=("gap", "stable-fit-unstable-folds", "stable-fit-nonzero-w"),
    count=2,
)
def forced_errors_have_much_alpha_or_slack(solver: Solver, problem: Problem) -> None:
    errors, answer, rule = _certain_errors(solver, problem), solver(problem), solver.rule(problem)
    assume(answer.alpha is not None)
    assert answer.alpha is not None
    lowest, _ = margin_ranges(problem, answer.w)
    scores = np.maximum(answer.alpha, 0) * problem.diameter**2 + hinge(lowest)
    leeway = problem.diameter * (rule.drift + math.sqrt(2 * _dual_gap(rule, answer.alpha)))
    for row in sorted(errors):
        require(
            scores[row] >= 1 - leeway,
            f"Row {row} is misclassified when left out, whichever optimal b is taken. That takes "
            f"αD² + ξ ≥ 1 in the full fit, and it has {number(scores[row])}.",
        )
