"""Leave-one-out and generalisation.

Fold i is the fit without row i, at the same C. Row i is a forced error if it has m ≤ 0 for every
optimal b of its fold, or if it is the only row of its class. A solver can make more leave-one-out
errors than those, by choosing its b badly. Neither kind is a training error, which is a mistake of
the fit to all the rows.
"""

import math
from fractions import Fraction
from itertools import product

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import Given, assume, require
from hingecheck.claims.solver import Solver
from hingecheck.properties._exact import Optimum, count, example, fractions, solve
from hingecheck.properties._plots import Figure, lines
from hingecheck.properties._sampling import for_all, hard_margins, positives, shown, small_optima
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
    "Only support vectors can be forced leave-one-out errors, so their number bounds those errors.",
    "Leaving out a row with α = 0 keeps w and keeps the old b optimal, and there the row has m ≥ "
    "1. But the fold's B can be wider, and a solver may return a b from it that gets the row "
    "wrong. The bound covers all the leave-one-out errors if some α of the full fit is free, or "
    "if w ≠ 0 and each fold takes the middle of its B.",
    usually="Leave-one-out errors never outnumber the support vectors.",
    formula=r"\#\{\mathrm{forced\ errors}\} \leq \#\{\alpha > 0\}",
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
@shown("three")
def a_bad_b_makes_more_errors_than_support_vectors(fit: Optimum) -> None:
    """On x = 0, 1, 2 with y = −, +, + and C = 1/10 there are 2 support vectors and 1 forced error.
    But if each fold takes its worst optimal b, there are 3 leave-one-out errors.
    """
    assert (count(fit.alpha), fit.forced_errors, fit.possible_errors) == (2, 1, 3)


@loo_support_bound.counterexample
@shown("five")
def it_takes_no_fold_of_one_class(fit: Optimum) -> None:
    """On x = 0, 0, 0, 1, 1 with y = −, −, +, +, + and C = 1/10 every fold has both classes. There
    are 4 support vectors, and up to 5 leave-one-out errors.
    """
    assert (count(fit.alpha), fit.possible_errors) == (4, 5)


@loo_support_bound.figure
def if_w_is_zero_the_middle_of_b_does_not_help() -> None:
    flat = example("coincident")
    assert (count(flat.alpha), count(flat.held_out.sum(axis=1) <= 0)) == (2, 3)


@loo_support_bound.on_solver(
    needs=SOUND_ALPHA, given=PLAIN_SVM, examples=("three", "five", "gap", "coincident"), count=5
)
def forced_errors_are_support_vectors(solver: Solver, problem: Problem) -> None:
    _require_support(solver, problem, share=0)


loo_narrow_counts = Claim(
    "loo-narrow-counts",
    Status.FALSE,
    "A support vector can be a forced leave-one-out error wherever it lies: on the margin or "
    "inside it, free or not.",
    "A row on the margin may be all that holds the boundary away from itself, and at a small C "
    "there may be no free α at all. So neither narrower count is a bound, while the count of all "
    "the support vectors is. To leave some of them out safely, use the size of α and ξ, as "
    "`xi-alpha` does.",
    usually="To bound the leave-one-out errors, count only the support vectors inside the margin, "
    "or only the free ones.",
    formula=r"\#\{\mathrm{forced\ errors}\} \leq \#\{\alpha > 0\}",
)


@loo_narrow_counts.counterexample
@shown("gap")
def no_row_is_inside_and_there_are_errors(fit: Optimum) -> None:
    """On x = 0, 2, 3, 4 with y = −, −, +, + and C = 10, no row is inside the margin, yet there are
    2 forced errors. Row 1 has m = −1/3 when it is left out.
    """
    assert not np.any(fit.margins() < 1) and fit.forced_errors == 2
    assert list(fit.held_out[1]) == [Fraction(-1, 3)] * 2


@loo_narrow_counts.counterexample
@shown("eight-c-1-over-1000")
def no_alpha_is_free_and_there_are_errors(fit: Optimum) -> None:
    """EIGHT at C = 1/1000 has no free α, and no training error at the middle of B. Yet it has 8
    forced errors, because leaving out any row hands the majority to the other class.
    """
    assert not fit.free.any() and (fit.errors(), fit.forced_errors) == (0, 8)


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
    "A bound on the forced leave-one-out errors need count only the α above a cut-off, if that is "
    "below min(C, 1/D²).",
    "A row with α < C has no slack, so at the best b of its fold it keeps a margin of at least 1 "
    "− αD². A fixed cut-off fails because α shrinks when the points are scaled up, and one in "
    "proportion to C fails because on separable data α stops growing with C. Testing m ≤ 1 as "
    "well adds nothing at an optimum.",
    usually="To bound the leave-one-out errors, count the rows with α > 1e-8.",
    formula=r"\mathrm{forced\ error} \Rightarrow \alpha_i \geq \min(C,\ 1 / D^2)",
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
@shown("gap-scaled")
def a_fixed_cut_off_counts_nothing(fit: Optimum) -> None:
    """On x = 0, 200000, 300000, 400000 with y = −, −, +, +, no α is above 2e-10, yet there are 2
    forced errors.
    """
    assert (fit.alpha.max(), fit.forced_errors) == (Fraction("2e-10"), 2)


@loo_alpha_threshold.counterexample
@shown("gap-huge-c")
def a_cut_off_in_proportion_to_c_counts_nothing(fit: Optimum) -> None:
    """A cut-off of 1e-8·C is no better. On x = 0, 2, 3, 4 with y = −, −, +, + and C = 1e9, no α
    reaches it, yet there are 2 forced errors.
    """
    assert not np.any(fit.alpha >= Fraction("1e-8") * fit.C) and fit.forced_errors == 2


@loo_alpha_threshold.on_solver(
    needs=SOUND_ALPHA, given=(Given.ALPHA, *PLAIN_SVM), examples=("gap", "five"), count=2
)
def forced_errors_have_a_sizeable_alpha(solver: Solver, problem: Problem) -> None:
    _require_support(solver, problem, share=1 / 2)


loo_closed_form = Claim(
    "loo-closed-form",
    Status.HOLDS_IF,
    "The support vectors give an upper bound on the forced leave-one-out errors, and not their "
    "number.",
    "Only a support vector can be a forced error, and being one does not say whether it is. Two "
    "fits can have as many support vectors, with every row an error in one and none in the other.",
    usually="The support vectors give the leave-one-out error in closed form.",
    formula=r"0 \leq \#\{\mathrm{forced\ errors}\} \leq \#\{\alpha > 0\}",
)


@loo_closed_form.property
@for_all(small_optima)
def only_the_folds_of_support_vectors_need_fitting(fit: Optimum) -> None:
    assert count(fit.forced[fit.alpha > 0]) == fit.forced_errors


@loo_closed_form.counterexample
@shown("tetrahedron", "long-tetrahedron")
def the_same_count_with_different_errors(regular: Optimum, long: Optimum) -> None:
    """A regular tetrahedron and a long one each have 4 free support vectors. The first has 4 forced
    errors, and the second has no leave-one-out error at all.
    """
    assert count(regular.free) == count(long.free) == 4
    assert (regular.forced_errors, long.possible_errors) == (4, 0)


all_support_means_overfit = Claim(
    "all-support-means-overfit",
    Status.FALSE,
    "If every row is a support vector, the support-vector bound on the leave-one-out errors says "
    "nothing. Every fold may err, or none.",
    "The bound is then n, and a large upper bound is no evidence of a large error.",
    usually="If every row is a support vector, the model has overfitted.",
    formula=r"\#\{\mathrm{forced\ errors}\} \leq \#\{\alpha > 0\} = n",
)


@all_support_means_overfit.counterexample
@shown("long-tetrahedron")
def all_support_and_no_error(fit: Optimum) -> None:
    """Positives at (2, ±1, 0) and negatives at (−2, 0, ±1) all have α = 1/16, with no error in
    training or in any fold.
    """
    assert list(fit.alpha) == [Fraction(1, 16)] * 4
    assert fit.errors() == fit.possible_errors == 0


@all_support_means_overfit.property
@for_all(positives)
def the_bound_is_n_whatever_the_errors(stretch: Fraction) -> None:
    """Stretching the regular tetrahedron keeps all four α, and past √(3/2) ends its errors."""
    regular = example("tetrahedron")
    fit = solve(regular.X * [stretch, 1, 1], regular.y, 10**4)
    assert count(fit.alpha > 0) == fit.n
    assert fit.forced_errors == fit.possible_errors == (4 if 2 * stretch**2 <= 3 else 0)


radius_margin = Claim(
    "radius-margin",
    Status.HOLDS_IF,
    "With a hard margin, the leave-one-out errors are at most D²‖w‖² ≤ 4R²‖w‖².",
    "Each error has α ≥ 1/D², and Σα = ‖w‖². The diameter can be twice the radius, and the factor "
    "that this brings cannot be left out. It is also said that the error scales like (radius / "
    "margin) / √n. That comes from another fact: randomly signed rows have a mean no longer than "
    "R/√n on average.",
    usually="With a hard margin, the leave-one-out errors are at most (radius / margin)² = R²‖w‖².",
    formula=r"\#\{\mathrm{errors}\} \leq D^2 \Vert w \Vert^2 \leq 4 R^2 \Vert w \Vert^2",
    where="R is the radius of a ball that holds all the points.",
)


@radius_margin.property
@for_all(hard_margins)
def the_errors_are_within_the_bound(fit: Optimum) -> None:
    bound = leave_one_out.radius_margin_bound(fit.X, fit.w)
    squared_radius = ((fit.X - fit.X.mean(axis=0)) ** 2).sum(axis=1).max()
    assert fit.possible_errors <= bound <= 4 * squared_radius * (fit.w @ fit.w)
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
@shown("tetrahedron")
def without_the_four_it_fails(fit: Optimum) -> None:
    """The regular tetrahedron has R²‖w‖² = 3, and 4 leave-one-out errors."""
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
    "A forced leave-one-out error has αD² + ξ ≥ 1, where ξ is its largest slack over B. Counting "
    "those rows can give a smaller bound than counting the support vectors, and never gives a "
    "larger one.",
    "At the best b of its fold, a row keeps a margin of at least 1 − ξ − αD². Joachims's form "
    "has 2R² ≥ D², with R² the range of the Gram matrix, and counts all leave-one-out errors. It "
    "needs a free α in every fold, and not only in the full fit.",
    usually="If some α is free, leave-one-out errors are at most the rows with 2αR² + ξ ≥ 1.",
    formula=r"m_i^{\mathrm{fold}} \geq 1 - \bar{\xi}_i - \alpha_i D^2",
    where="On the left is the best margin that row i has in its own fold, and the bar marks its "
    "largest slack over B. R² is the largest inner product of two points less the smallest.",
)


def _joachims_count(fit: Optimum, slack: Array) -> int:
    return count(2 * fit.alpha * np.ptp(fit.X @ fit.X.T) + slack >= 1)


@xi_alpha.property
@for_all(small_optima)
def a_fold_loses_at_most_alpha_d_squared(fit: Optimum) -> None:
    slack, best = np.maximum(*map(fit.slack, fit.B)), fit.held_out[:, 1]
    assert np.all((best >= 1 - slack - fit.alpha * fit.D2) | (best == -math.inf))
    assert np.all((fit.alpha * fit.D2 + slack)[fit.forced] >= 1)
    bound = leave_one_out.xi_alpha_bound(fit.X, fit.y, fit.w, fit.alpha)
    joachims = _joachims_count(fit, slack)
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
@shown("stable-fit-unstable-folds")
def a_stable_fit_with_unstable_folds(fit: Optimum) -> None:
    """On x = 0, 0, 0, −1, 1 with y = −, −, +, +, + and C = 1/10, some α are free and Joachims's
    count is 2. Yet if each fold takes its worst optimal b, there are 5 leave-one-out errors.
    """
    assert fit.free.any() and (_joachims_count(fit, fit.slack()), fit.possible_errors) == (2, 5)


@xi_alpha.counterexample
@shown("stable-fit-nonzero-w")
def the_same_with_a_boundary(fit: Optimum) -> None:
    """That fit has w = 0, but it need not. On x = −3, −2, −1, 2 with y = −, −, +, + and C = 1/4,
    the count is 2 again, and there are up to 4 leave-one-out errors.
    """
    assert fit.free.any() and (_joachims_count(fit, fit.slack()), fit.possible_errors) == (2, 4)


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
