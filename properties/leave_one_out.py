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
from hingecheck.properties._exact import Optimum, count, example, fractions, solve
from hingecheck.properties._plots import Figure, lines
from hingecheck.properties._sampling import for_all, hard_margins, positives, small_optima
from hingecheck.properties._tolerance import (
    PLAIN_SVM,
    SOUND_ALPHA,
    assume_hard_margin,
    assume_textbook,
    length,
    margin_ranges,
)
from hingecheck.reference import Array, leave_one_out, losses, primal
from hingecheck.reference.primal import bias_interval, margins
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
def the_forced_errors_are_the_rows_that_no_fold_b_gets_right(fit: Optimum) -> None:
    def is_forced(row: int) -> bool:
        if count(fit.y == fit.y[row]) == 1:
            return True
        fold = fit.without(row)
        return all(margins(fit.X, fit.y, fold.w, Fraction(b))[row] <= 0 for b in fold.B)

    assert fit.forced_errors == sum(map(is_forced, range(fit.n)))


@loo_support_bound.figure
def every_support_vector_may_be_a_forced_error() -> None:
    for fit in map(example, ("pair", "tetrahedron", "eight-c-1-over-1000")):
        assert fit.forced_errors == count(fit.alpha > 0) == fit.n


@loo_support_bound.property
@for_all(small_optima)
def a_row_without_alpha_is_never_a_forced_error(fit: Optimum) -> None:
    assert np.all(fit.held_out[fit.alpha == 0, 1] >= 1)
    assert fit.forced_errors <= count(fit.alpha > 0)


@loo_support_bound.property
@for_all(small_optima)
def with_a_free_alpha_or_a_central_b_it_is_no_error_at_all(fit: Optimum) -> None:
    for least, most in fit.held_out[fit.alpha == 0]:
        assert least >= 1 or not fit.free.any()
        assert (least + most) / 2 >= fit.w @ fit.w / fit.alpha.sum()


@loo_support_bound.counterexample
def an_unkind_b_makes_more_errors_than_support_vectors() -> None:
    """On x = 0, 1, 2 with y = −, +, + and C = 1/10 there are 2 support vectors, and optimal folds
    can make 3 errors.
    """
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
    "The leave-one-out bound has to count every support vector: on the margin or inside it, free "
    "or not.",
    "A row on the margin may be all that holds the boundary away from itself. With negatives at 0 "
    "and 2 and positives at 3 and 4, no row is inside, yet 2 is misclassified when left out. No "
    "support vector is beyond the margin, and at a small C none is free.",
    usually="To bound the leave-one-out errors, count only the support vectors inside the margin, "
    "or only the free ones.",
    formula=r"\#\{\mathrm{forced\ errors}\} \leq \#\{\alpha > 0\}",
)


@loo_narrow_counts.counterexample
def narrower_counts_are_zero_and_there_are_errors() -> None:
    """On x = 0, 2, 3, 4 with y = −, −, +, + and C = 10, no row is inside the margin, yet x = 2 has
    m = −1/3 when it is left out. EIGHT at C = 1/1000 has no free α and 8 errors.
    """
    wide, soft = example("gap"), example("eight-c-1-over-1000")
    assert not np.any(wide.margins() < 1) and list(wide.held_out[1]) == [Fraction(-1, 3)] * 2
    assert not soft.free.any() and soft.forced_errors == 8


@loo_narrow_counts.property
@for_all(small_optima)
def the_full_count_is_a_bound(fit: Optimum) -> None:
    for m in map(fit.margins, fit.B):
        assert fit.forced_errors <= count(fit.alpha > 0) == count((fit.alpha > 0) & (m <= 1))


@loo_narrow_counts.plot
def the_fold_that_errs() -> Figure:
    """Row 1 is on the margin of the full fit, and on the wrong side of its own fold."""
    fit = example("gap")
    fold = fit.without(1)
    return lines(fit, {"all rows": (fit.w, fit.b), "without row 1": (fold.w, fold.b)})


loo_alpha_threshold = Claim(
    "loo-alpha-threshold",
    Status.HOLDS_IF,
    "The leave-one-out bound need count only the α above a cut-off, if that is below min(C, 1/D²).",
    "A row pulling with α < C moves its own margin by at most αD², and a forced error has to "
    "travel from 0 to 1. A fixed cut-off fails because α scales as 1/D², and one in proportion to "
    "C fails because α stops growing with C. Testing m ≤ 1 as well adds nothing at an optimum.",
    usually="To bound the leave-one-out errors, count the rows with α > 1e-8.",
    formula=r"\mathrm{forced\ error} \Rightarrow \alpha_i \geq \min(C,\ 1 / D^2)",
    shown=("gap-scaled", "gap-huge-c"),
)


@loo_alpha_threshold.property
@for_all(small_optima)
def a_forced_error_reaches_the_threshold(fit: Optimum) -> None:
    assert all(alpha == fit.C or alpha * fit.D2 >= 1 for alpha in fit.alpha[fit.forced])
    bound = leave_one_out.support_bound(fit.X, fit.alpha, fit.C)
    # It counts every row that reaches the threshold, and none that stays below half of it.
    share = np.maximum(fit.alpha / fit.C, fit.alpha * fit.D2)
    assert fit.forced_errors <= count(share >= 1) <= bound <= count(2 * share > 1)


@loo_alpha_threshold.figure
def the_bound_keeps_its_value_at_any_scale_and_is_attained() -> None:
    def counts(name: str) -> tuple[int, int]:
        fit = example(name)
        return fit.forced_errors, leave_one_out.support_bound(fit.X, fit.alpha, fit.C)

    assert counts("gap") == counts("gap-scaled") == counts("gap-huge-c") == (2, 2)
    assert counts("tetrahedron") == (4, 4) and counts("long-tetrahedron") == (0, 4)
    # D = 4, so half the threshold is 1/32 at a large C, and C/2 at a small one.
    X, shares = example("gap").X, fractions([0, 100, 101, 199]) / 100
    for C, half in fractions([[10, "1/32"], ["1/100", "1/200"]]):
        assert leave_one_out.support_bound(X, shares * half, C) == 2


@loo_alpha_threshold.counterexample
def the_usual_cut_offs_count_nothing() -> None:
    """On x = 0, 200000, 300000, 400000 with y = −, −, +, +, no α is above 2e-10, yet the second row
    is an error when it is left out.
    """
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
    formula=r"0 \leq \#\{\mathrm{forced\ errors}\} \leq \#\{\alpha > 0\}",
    shown=("tetrahedron", "long-tetrahedron"),
)


@loo_closed_form.property
@for_all(small_optima)
def only_the_folds_of_support_vectors_need_fitting(fit: Optimum) -> None:
    assert count(fit.forced[fit.alpha > 0]) == fit.forced_errors


@loo_closed_form.counterexample
def the_same_count_with_different_errors() -> None:
    """A regular tetrahedron and a long one each have 4 free support vectors. The first has 4 leave-
    one-out errors, and the second has none.
    """
    regular, long = example("tetrahedron"), example("long-tetrahedron")
    assert count(regular.free) == count(long.free) == 4
    assert (regular.forced_errors, count(long.held_out[:, 0] <= 0)) == (4, 0)


all_support_means_overfit = Claim(
    "all-support-means-overfit",
    Status.FALSE,
    "If every row is a support vector, the leave-one-out bound says nothing. That is all that "
    "follows.",
    "A large upper bound is no evidence of a large error. Positives at (2, ±1, 0) and negatives at "
    "(−2, 0, ±1) are all support vectors, with no error in training or in any fold.",
    usually="If every row is a support vector, the model has overfitted.",
    formula=r"\#\{\mathrm{forced\ errors}\} \leq \#\{\alpha > 0\} = n",
    shown=("long-tetrahedron",),
)


@all_support_means_overfit.counterexample
def all_support_and_no_error() -> None:
    """Positives at (2, ±1, 0) and negatives at (−2, 0, ±1) all have α = 1/16, with no error in
    training or in any fold.
    """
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
    assert fit.forced_errors == (4 if 2 * stretch**2 <= 3 else 0)


radius_margin = Claim(
    "radius-margin",
    Status.HOLDS_IF,
    "With a hard margin, the leave-one-out errors are at most D²‖w‖² ≤ 4R²‖w‖².",
    "Each error has α ≥ 1/D², and Σα = ‖w‖². R is the radius of a ball that holds the rows, and "
    "the 4 is needed: the regular tetrahedron has R²‖w‖² = 3 and four errors. The √n comes from "
    "another fact, that randomly signed rows have a mean no longer than R/√n on average.",
    usually="The error scales like (radius / margin) / √n.",
    formula=r"\#\{\mathrm{errors}\} \leq D^2 \Vert w \Vert^2 \leq 4 R^2 \Vert w \Vert^2",
    where="R is the radius of a ball that holds all the points.",
    shown=("tetrahedron",),
)


@radius_margin.property
@for_all(hard_margins)
def the_errors_are_within_the_bound(fit: Optimum) -> None:
    bound = leave_one_out.radius_margin_bound(fit.X, fit.w)
    squared_radius = ((fit.X - fit.X.mean(axis=0)) ** 2).sum(axis=1).max()
    assert count(fit.held_out[:, 0] <= 0) <= bound <= 4 * squared_radius * (fit.w @ fit.w)
    assert bound == fit.D2 * fit.alpha.sum() >= 4  # the classes are 2/‖w‖ apart


@radius_margin.figure
def the_bound_on_three_examples() -> None:
    """Two points attain 4R²‖w‖², and the least value that the bound can have."""
    fits = map(example, ("pair", "tetrahedron", "gap"))
    assert [leave_one_out.radius_margin_bound(fit.X, fit.w) for fit in fits] == [4, 8, 64]


@radius_margin.proof
def randomly_signed_rows_mostly_cancel() -> None:
    """Under labels σ, w = Σσx has the most total margin for its length, and that total is ‖w‖².

    Its mean over σ is Σ‖x‖² ≤ nR², and a mean is at most the root of the mean square.
    """
    from sympy import Matrix

    from hingecheck.properties._algebra import equal, real, run

    X = real("x", 3, 2)
    signs = [Matrix(labels) for labels in product((1, -1), repeat=3)]
    totals = [sum(run(primal.margins, X, labels, X.T * labels, 0)) for labels in signs]
    assert equal(sum(totals) / len(signs), sum(entry**2 for entry in X))


@radius_margin.counterexample
def without_the_four_it_fails() -> None:
    """The regular tetrahedron has R²‖w‖² = 3, and 4 leave-one-out errors."""
    fit = example("tetrahedron")
    assert (fit.X**2).sum(axis=1).max() * (fit.w @ fit.w) == 3 and fit.forced_errors == 4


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
    where="On the left is the best margin that row i has in its own fold, and the bar marks its "
    "largest slack over B. R² is the largest inner product of two points less the smallest.",
    shown=("stable-fit-unstable-folds", "stable-fit-nonzero-w"),
)


@xi_alpha.property
@for_all(small_optima)
def a_fold_loses_at_most_alpha_d_squared(fit: Optimum) -> None:
    slack, kindest = np.maximum(*map(fit.slack, fit.B)), fit.held_out[:, 1]
    assert np.all((kindest >= 1 - slack - fit.alpha * fit.D2) | (kindest == -math.inf))
    bound = leave_one_out.xi_alpha_bound(fit.X, fit.y, fit.w, fit.alpha)
    joachims = count(2 * fit.alpha * np.ptp(fit.X @ fit.X.T) + slack >= 1)
    assert fit.forced_errors <= bound <= min(joachims, count(fit.alpha > 0))
    assert bound == count(1 - slack - fit.alpha * fit.D2 <= 0)


@xi_alpha.figure
def the_bound_is_attained_and_can_beat_the_support_vectors() -> None:
    def counts(name: str) -> tuple[int, int, int]:
        fit = example(name)
        bound = leave_one_out.xi_alpha_bound(fit.X, fit.y, fit.w, fit.alpha)
        return fit.forced_errors, bound, count(fit.alpha > 0)

    assert counts("tetrahedron") == (4, 4, 4) and counts("gap") == (2, 2, 2)
    assert counts("stable-fit-unstable-folds") == (2, 2, 5)


@xi_alpha.counterexample
def a_stable_fit_with_unstable_folds() -> None:
    """On x = 0, 0, 0, −1, 1 with y = −, −, +, +, + and C = 1/10, two α are free and the count is 2,
    yet optimal folds make 4 errors.
    """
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
    scores = np.maximum(answer.alpha, 0) * problem.diameter**2 + losses.hinge(lowest)
    leeway = problem.diameter * (rule.drift + math.sqrt(2 * _dual_gap(rule, answer.alpha)))
    for row in sorted(errors):
        require(
            scores[row] >= 1 - leeway,
            f"Row {row} is misclassified when left out, whichever optimal b is taken. That takes "
            f"αD² + ξ ≥ 1 in the full fit, and it has {number(scores[row])}.",
        )
