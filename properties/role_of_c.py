"""The role of C.

C is the price of a unit of slack. It runs the fit from the difference of the class means, when
slack is nearly free, to the hard margin.
"""

from fractions import Fraction
from itertools import product

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import assume, require
from hingecheck.claims.solver import Solver
from hingecheck.problems.families import COSTS
from hingecheck.properties._exact import Optimum, count, example
from hingecheck.properties._plots import Figure, lines
from hingecheck.properties._sampling import (
    for_all,
    hard_margins,
    optima,
    positives,
    shown,
    small_optima,
)
from hingecheck.properties._tolerance import (
    PLAIN_SVM,
    assume_hard_margin,
    assume_textbook,
    bias_leeway,
    gap,
    length,
    margins_of,
    penalised,
    require_carried_back,
)
from hingecheck.reference import Array, losses
from hingecheck.reports.wording import number
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Rule

CHAPTER = 5

LEAST_C, MOST_C = min(COSTS), max(COSTS)

c_trades_margin = Claim(
    "c-trades-margin",
    Status.HOLDS,
    "As C grows, ‖w‖ and P* never fall, and the total slack never rises.",
    "1/C weighs the regulariser. Each of two optima beats the other at its own C, and adding the "
    "two inequalities orders their slacks, and then their norms. Counts of errors obey no such "
    "law.",
    formula=r"\frac{P}{C} = \sum_i \xi_i + \frac{1}{2C} \Vert w \Vert^2",
)


@c_trades_margin.proof
def two_optima_order_each_other() -> None:
    """Each optimum's regret at the other's C is at least 0, and so each left side is."""
    from hingecheck.properties._algebra import (
        C,
        equal,
        h,
        nonnegative,
        objective,
        p,
        pieces,
        q,
        r,
        rows,
    )

    dearer = C + r
    for s, t in product(pieces(p), pieces(q)):
        cheap, dear = next(rows(s, "u")), next(rows(t, "v"))
        regret = objective(dear, C) - objective(cheap, C)
        regret_if_dear = objective(cheap, dearer) - objective(dear, dearer)
        assert equal(h(s) - h(t), (regret + regret_if_dear) / r)
        assert equal((dear.w.dot(dear.w) - cheap.w.dot(cheap.w)) / 2, regret + C * (h(s) - h(t)))
        assert nonnegative(objective(dear, dearer) - objective(cheap, C) - regret)


@c_trades_margin.property
@for_all(small_optima, positives)
def all_three_are_monotone(cheap: Optimum, more: Fraction) -> None:
    dear = cheap.at(cheap.C * (1 + more))
    assert dear.w @ dear.w >= cheap.w @ cheap.w and dear.P >= cheap.P
    assert dear.slack().sum() <= cheap.slack().sum()


@c_trades_margin.on_solver(count=8)
def a_larger_c_buys_less_slack_with_a_longer_w(solver: Solver, problem: Problem) -> None:
    assume_textbook(problem)
    other = problem.but(C=problem.C * 4 if problem.C * 4 <= MOST_C else problem.C / 4)
    low, high = sorted((problem, other), key=lambda posed: posed.C)
    cheap, dear = solver.rule(low), solver.rule(high)
    change = f"From C = {low.C:g} to C = {high.C:g}"

    short, long = (length(penalised(posed, solver(posed))) for posed in (low, high))
    require(
        short <= long + cheap.drift + dear.drift,
        f"{change}, ‖w‖ fell from {number(short)} to {number(long)}. Does C weigh the wrong term?",
    )
    more, less = _total_loss(cheap, solver(low)), _total_loss(dear, solver(high))
    require(
        less <= more + (gap(cheap) + gap(dear)) / (high.C - low.C),
        f"{change}, the total loss rose from {number(more)} to {number(less)}.",
    )
    require(
        cheap.charged(solver(low)) <= (1 + 2 * cheap.t) * dear.objective(solver(high)),
        f"{change}, the objective fell, although every (w, b) costs at least as much as before.",
    )


def _total_loss(rule: Rule, answer: Answer) -> float:
    """Of the answer divided by 1 − t, whose objective the rule bounds."""
    slack = losses.hinge(margins_of(rule.problem, answer) / float(1 - rule.t))
    return float((slack**rule.problem.form.loss_function.power).sum())


large_c_is_hard_margin = Claim(
    "large-c-is-hard-margin",
    Status.HOLDS,
    "On separable data, every C from a finite C* up gives exactly the hard-margin solution.",
    "C only caps α. Once the cap clears some hard-margin α it changes nothing, so C* is the least "
    "max αᵢ among those. Each class's α sum to ½‖w‖², so that much is always enough.",
    formula=r"C^* = \min_{\alpha} \max_i \alpha_i \leq \frac{1}{2} \Vert w_{\mathrm{hard}} \Vert^2",
    where="C* is the least C that gives the hard margin, and α ranges over the hard margin's "
    "multipliers.",
)


@large_c_is_hard_margin.property
@for_all(hard_margins)
def a_finite_c_is_enough(hard: Optimum) -> None:
    assert hard.alpha.max() <= hard.w @ hard.w / 2
    assert hard.at(hard.alpha.max()).agrees_with(hard)
    # Some α is at least the mean of its class, so anything less is too little.
    too_little = hard.w @ hard.w / (2 * hard.n)
    assert hard.at(too_little).slack().any()


@large_c_is_hard_margin.figure
@shown("eight-c-1-over-2", "eight-c-49-over-100")
def on_eight_the_threshold_is_one_half(at: Optimum, below: Optimum) -> None:
    """EIGHT has its hard margin, w = (1, 0), from C = ½ up. At C = 49/100, w is (49/50, 0)."""
    assert (list(at.w), at.B, at.P) == ([1, 0], (-2, -2), Fraction(1, 2))
    assert list(below.w) == [Fraction(49, 50), 0]


@large_c_is_hard_margin.figure
def two_points_need_all_of_half_the_squared_norm() -> None:
    pair = example("pair")
    enough = pair.w @ pair.w / 2
    assert pair.at(enough).agrees_with(pair) and pair.at(enough * 99 / 100).slack().all()


@large_c_is_hard_margin.on_solver(given=PLAIN_SVM)
def raising_c_further_changes_nothing(solver: Solver, problem: Problem) -> None:
    assume_hard_margin(solver.rule(problem))
    assume(problem.C < MOST_C)
    harder = problem.but(C=MOST_C)
    message = f"The margin is already hard, so the fit at C = {MOST_C} should be optimal here too."
    require_carried_back(solver, problem, solver(harder), solved=harder, message=message)


tiny_c_ignores_data = Claim(
    "tiny-c-ignores-data",
    Status.HOLDS_IF,
    "As C falls to 0, w shrinks to 0. With unbalanced classes every training point then gets the "
    "majority label, while with balanced ones w keeps the direction between the class means.",
    "With k rows in the smaller class, ‖w‖ ≤ CkD and P* ≤ 2Ck. If the classes are unbalanced, "
    "some row of the larger one has α < C and so m ≥ 1. Once CkD² < 1, every training point "
    "scores on that side, though a new point far enough away need not. If they are balanced, "
    "every α reaches C and w = C·Σyx: short, but pointing the right way.",
    usually="As C → 0 the boundary ignores the data.",
    formula=r"\Vert w \Vert \leq C k D, \quad P^* \leq 2 C k",
    where="The smaller class has k rows.",
)


@tiny_c_ignores_data.property
@for_all(optima)
def w_and_the_objective_shrink_with_c(fit: Optimum) -> None:
    k = min(count(fit.y > 0), count(fit.y < 0))
    assert fit.w @ fit.w <= (fit.C * k) ** 2 * fit.D2 and 2 * fit.C * k >= fit.P


@tiny_c_ignores_data.figure
def both_bounds_are_attained() -> None:
    pair, one_point = example("pair-small-c"), example("coincident")  # k = 1 in both
    assert pair.w @ pair.w == pair.C**2 * pair.D2
    assert one_point.value(one_point.w, one_point.b) == 2 * one_point.C


@tiny_c_ignores_data.property
@for_all(small_optima, positives)
def the_balance_of_the_classes_decides_the_rest(fit: Optimum, smaller: Fraction) -> None:
    share = min(Fraction(1), smaller)  # of the largest C for which the claim is made
    X, y, k = fit.X, fit.y, min(count(fit.y > 0), count(fit.y < 0))
    if y.sum() == 0:
        tiny = fit.at(2 * share / Fraction(max(1, _spread_along_the_means(X, y))))
        assert np.all(tiny.alpha == tiny.C) and list(tiny.w) == list(tiny.C * y @ X)
    else:
        tiny = fit.at(share / (k * fit.D2 + 1))
        assert all(np.all((X @ tiny.w + b) * y.sum() > 0) for b in tiny.B)


@tiny_c_ignores_data.counterexample
@shown("eight-c-1-over-1000")
def eight_is_still_separated(tiny: Optimum) -> None:
    """On EIGHT at C = 1/1000, the middle of B puts the boundary at x₁ = 5/2 and makes no training
    error. Either end of B makes 4.
    """
    for fit in (tiny, tiny.at(Fraction(1, 63))):
        assert list(fit.w) == [18 * fit.C, 0]
        assert -fit.b / fit.w[0] == Fraction(5, 2) and fit.errors() == 0
    assert [tiny.errors(b) for b in tiny.B] == [4, 4]


@tiny_c_ignores_data.plot
def the_boundary_at_a_tiny_c() -> Figure:
    """EIGHT at C = 1/1000, with b in the middle of B. The margins are far out of view."""
    tiny = example("eight-c-1-over-1000")
    return lines(tiny, {"C = 1/1000": (tiny.w, tiny.b)})


@tiny_c_ignores_data.on_solver(
    examples=("pair-small-c", "eight-c-1-over-1000", "nine-c-1-over-1000"),
    prepare=lambda problem: problem.but(C=LEAST_C),
    count=5,
    given=PLAIN_SVM,
)
def a_small_c_gives_a_short_w(solver: Solver, problem: Problem) -> None:
    assume_textbook(problem)
    answer, rule = solver(problem), solver.rule(problem)
    X, y, C, D = problem.features, problem.y, problem.C, problem.diameter
    longest = C * min(np.sum(y > 0), np.sum(y < 0)) * D
    require(
        length(answer.w) <= longest + rule.drift,
        f"‖w‖ is {number(length(answer.w))}. No α exceeds C, so it is at most {number(longest)}.",
    )
    if y.sum() == 0 and C * _spread_along_the_means(X, y) <= 2:
        require(
            length(answer.w - C * y @ X) <= rule.drift,
            f"C is so small that every α is C, so w should be C·Σyx = {number(C * y @ X)}.",
        )
    if y.sum() != 0 and (longest + rule.drift) * D + bias_leeway(rule) < 1:
        require(
            np.all((X @ answer.w + answer.b) * y.sum() > 0),
            "C is so small that every row should get the label of the larger class.",
        )


def _spread_along_the_means(X: Array, y: Array) -> float:
    scores = X @ (y @ X)
    spread: float = scores[y > 0].max() - scores[y < 0].min()
    return spread
