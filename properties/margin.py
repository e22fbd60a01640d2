"""The margin.

On separable data the SVM is the separator that stays furthest from every point.
"""

from fractions import Fraction

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import require
from hingecheck.claims.solver import Solver
from hingecheck.properties._exact import Exact, Optimum, example, fractions
from hingecheck.properties._plots import Figure, lines
from hingecheck.properties._sampling import for_all, hard_margins, optima, positives, shown, steps
from hingecheck.properties._tolerance import (
    PLAIN_SVM,
    assume_hard_margin,
    margin_leeway,
    margins_of,
)
from hingecheck.reference import Array, hard_margin, perceptron, primal
from hingecheck.reference.primal import margins
from hingecheck.reports.wording import number
from hingecheck.verdict.problem import Problem

CHAPTER = 4

functional_vs_geometric = Claim(
    "functional-vs-geometric",
    Status.HOLDS_IF,
    "If w ≠ 0, then m/‖w‖ is the signed distance to the boundary, and scaling (w, b) by a "
    "positive factor keeps it.",
    "Scaling by c > 0 multiplies every margin by c and moves no point across the boundary, so m "
    "alone measures nothing. The distance is negative for a mistake. And w = 0 can be optimal: "
    "then there is no boundary to be far from.",
    usually="The functional margin divided by ‖w‖ is the distance to the boundary.",
    formula=r"\frac{y (c\,w \cdot x + c\,b)}{\Vert c\,w \Vert} = \frac{m}{\Vert w \Vert}",
    where="The factor c is any positive number. The margin m is also called the functional margin.",
)


@functional_vs_geometric.proof
def a_step_along_w_reaches_the_boundary() -> None:
    """The step has the length |m|/‖w‖, and scaling (w, b) changes neither it nor the sign of m."""
    from hingecheck.properties._algebra import equal, p, real, rows, run

    for X, y, w, b in rows(real("t")):
        (m,) = run(primal.margins, X, y, w, b)
        step = y[0] * m * w / w.dot(w)
        assert equal(w.dot(X - step.T) + b, 0)
        assert equal(run(primal.margins, X, y, p * w, p * b)[0], p * m)


@functional_vs_geometric.property
@for_all(optima, positives)
def scaling_scales_every_margin(fit: Optimum, c: Exact) -> None:
    scaled = margins(fit.X, fit.y, c * fit.w, c * fit.b)
    assert list(scaled) == list(c * fit.margins())
    assert list(scaled > 0) == list(np.sign(fit.X @ fit.w + fit.b) == fit.y)


@functional_vs_geometric.counterexample
@shown("swamped")
def the_optimum_may_have_no_boundary(fit: Optimum) -> None:
    """A negative at 0 among positives at −3, −1, 1 and 3 gives w = 0, so there is no boundary."""
    assert not fit.w.any()


unit_margin_normalisation = Claim(
    "unit-margin-normalisation",
    Status.HOLDS_IF,
    "A strict separator can be scaled so that its least margin is 1. Any other target c > 0 only "
    "scales the solution, if C is scaled by c too.",
    "Divide (w, b) by the least margin, which has to be positive. With a soft margin the norm "
    "scales by c² and the slack by c, so C must supply the other c.",
    usually="The 1 in the margin is only a choice of scale.",
    formula=r"\frac{1}{2} \Vert c\,w \Vert^2 + c\,C \sum_i \max(0,\ c - c\,m_i) = c^2 P",
    where="The target c is any positive number. A strict separator gives every row m > 0.",
)


@unit_margin_normalisation.proof
def the_objective_scales_by_c_squared() -> None:
    from hingecheck.properties._algebra import C, equal, least_slack, objective, pieces, q, rows

    c = q
    for t in pieces():
        for row in rows(t):
            scaled = (c * row.w).dot(c * row.w) / 2 + c * C * least_slack(c * t, target=c)
            assert equal(scaled, c**2 * objective(row))


@unit_margin_normalisation.property
@for_all(hard_margins, steps)
def a_strict_separator_can_be_normalised(fit: Optimum, step: Array) -> None:
    """The least margin is worked out apart from the reference, which then has to agree."""
    w, b = fit.moved(step / 100)
    scores = fit.X @ w + b
    if (least := min(scores[fit.y > 0].min(), -scores[fit.y < 0].max())) > 0:
        w, b = w / least, b / least
        assert margins(fit.X, fit.y, w, b).min() == 1
        assert fit.value(w, b) == w @ w / 2  # it pays for no slack


@unit_margin_normalisation.counterexample
@shown("pair-small-c")
def a_touching_separator_cannot_and_c_must_follow(pair: Optimum) -> None:
    """On x = −1, 1 with y = −, +, the line w = 1, b = 1 has a margin of 0 at every scale. And if
    C = 1/10 is held fixed, asking for a margin of 2 does not double w.
    """
    assert margins(pair.X, pair.y, fractions([1]), 1).min() == 0  # at any scale

    def with_target_two(w: Array) -> Fraction:
        slack = np.maximum(0, 2 - margins(pair.X, pair.y, w, 0))
        return Fraction(w @ w / 2 + pair.C * slack.sum())

    assert with_target_two(pair.w) < with_target_two(2 * pair.w)


@unit_margin_normalisation.plot
def a_separator_that_touches() -> Figure:
    """Row 0 is on the boundary, and no scaling lifts its margin from 0."""
    return lines(example("pair-small-c"), {"w = 1, b = 1": ([1], 1), "doubled": ([2], 2)})


hard_margin_problem = Claim(
    "hard-margin-problem",
    Status.HOLDS,
    "On separable data, the shortest w with every m ≥ 1 maximises the least distance to the "
    "boundary.",
    "Once the least margin is 1, that distance is 1/‖w‖. If no hyperplane separates the classes, "
    "there is no such w.",
    formula=r"\min\ \frac{1}{2} \Vert w \Vert^2 \quad \mathrm{subject\ to} \quad m_i \geq 1",
)


@hard_margin_problem.property
@for_all(hard_margins, steps)
def no_other_line_stays_further_away(fit: Optimum, step: Array) -> None:
    w, b = fit.moved(step / 10)
    least = margins(fit.X, fit.y, w, b).min()
    assert least <= 0 or least**2 / (w @ w) <= 1 / (fit.w @ fit.w)


@hard_margin_problem.counterexample
@shown("nine-c-100")
def nine_has_no_hard_margin(nine: Optimum) -> None:
    """In NINE the negative at (9/2, 0) is the mean of the positives, so no line separates them."""
    w, b = nine.moved(fractions([2, 3, 5]))
    m = margins(nine.X, nine.y, w, b)
    assert m[8] == -m[nine.y > 0].mean()  # as for any line, so they cannot all be positive
    assert nine.at(10**9).slack().any()


margin_width = Claim(
    "margin-width",
    Status.HOLDS_IF,
    "At the hard-margin optimum the empty band is 2/‖w‖ wide, and the nearest point is 1/‖w‖ away.",
    "The band runs from f = −1 to f = +1, and f changes by ‖w‖ for each unit of distance. The "
    "margin in the sense of a distance to the boundary is half of that.",
    usually="The geometric margin is 2/‖w‖.",
    formula=r"\min_i \frac{m_i}{\Vert w \Vert} = \frac{1}{\Vert w \Vert}",
)


@margin_width.property
@for_all(hard_margins)
def the_band_is_twice_the_least_distance(fit: Optimum) -> None:
    along = fit.X @ fit.w  # in units of 1/‖w‖
    assert along[fit.y > 0].min() - along[fit.y < 0].max() == 2
    assert abs(along + fit.b).min() == 1


@margin_width.counterexample
@shown("pair")
def the_nearest_point_is_half_as_far(pair: Optimum) -> None:
    """On x = −1, 1 with y = −, +, the band 2/‖w‖ is 2 wide, and the nearest point is 1 from the
    boundary.
    """
    assert 2 / pair.w[0] == 2 and pair.margins().min() / pair.w[0] == 1


@margin_width.on_solver(examples=("gap",), given=PLAIN_SVM)
def the_classes_are_two_score_units_apart(solver: Solver, problem: Problem) -> None:
    rule = solver.rule(problem)
    assume_hard_margin(rule)
    m = margins_of(problem, solver(problem))
    width = m[problem.y > 0].min() + m[problem.y < 0].min()
    require(
        abs(width - 2) <= 2 * margin_leeway(rule),
        f"The margin is hard here, so the classes should be 2/‖w‖ apart, not {number(width)}/‖w‖. "
        "Was w rescaled after the fit?",
    )


hard_margin_unique = Claim(
    "hard-margin-unique",
    Status.HOLDS,
    "On separable data the hard margin has one w and one b, each class touches it, and Σα = ‖w‖².",
    "If one class had room to spare, b could move towards it and w shrink. With both touching, w "
    "fixes b. Summing αᵢ(mᵢ − 1) = 0 over the rows gives Σα = ‖w‖².",
    formula=r"\min_{y_i = +1} m_i = \min_{y_i = -1} m_i = 1, \quad "
    r"\sum_i \alpha_i = \Vert w \Vert^2",
)


@hard_margin_unique.property
@for_all(hard_margins)
def both_classes_touch_and_fix_b(fit: Optimum) -> None:
    m, (low, high) = fit.margins(), fit.B
    assert m[fit.y > 0].min() == m[fit.y < 0].min() == 1 and low == high
    assert fit.alpha.sum() == fit.w @ fit.w
    w, b, _ = hard_margin.fit(fit.rounded.X, fit.rounded.y)
    assert np.allclose(margins(fit.rounded.X, fit.rounded.y, w, b), m.astype(float))


@hard_margin_unique.on_solver(examples=("gap",), given=PLAIN_SVM)
def each_class_touches_the_margin(solver: Solver, problem: Problem) -> None:
    rule = solver.rule(problem)
    assume_hard_margin(rule)
    m = margins_of(problem, solver(problem))
    for label in (1, -1):
        least = m[problem.y == label].min()
        require(
            abs(least - 1) <= margin_leeway(rule),
            f"The margin is hard here, so the nearest row of class {label:+} should have m = 1. "
            f"It has {number(least)}.",
        )


perceptron_order = Claim(
    "perceptron-order",
    Status.HOLDS,
    "The perceptron ends on separable data, at a separator that can depend on the order of the "
    "rows.",
    "It asks only for m > 0, which many lines satisfy, and stops at the first. Asking for the "
    "widest margin is what singles one out.",
    formula=r"m_i \leq 0 \Rightarrow w \rightarrow w + y_i x_i, \quad b \rightarrow b + y_i",
)


@perceptron_order.property
@for_all(hard_margins)
def it_ends_at_a_separator(fit: Optimum) -> None:
    X, y = fit.rounded.X, fit.rounded.y
    # Near unit size, or b would take too long in its steps of 1. A power of two rounds nothing,
    # and rounding could pass a margin of 0 off as positive.
    X = np.ldexp(X, -np.frexp(np.abs(X).max())[1])
    assert margins(X, y, *perceptron.fit(X, y)).min() > 0


@perceptron_order.counterexample
def two_orders_give_two_separators() -> None:
    """With a negative at −1 and a positive at 2, it ends at (w, b) = (1, −1) or at (2, 1)."""
    pair = example("perceptron-order")
    ends = [perceptron.fit(pair.X[order], pair.y[order]) for order in ([0, 1], [1, 0])]
    assert [(*w, b) for w, b in ends] == [(1, -1), (2, 1)]


@perceptron_order.plot
def the_two_separators() -> Figure:
    """The perceptron in both orders, and the one SVM."""
    pair = example("perceptron-order")
    forward, back = perceptron.fit(pair.X, pair.y), perceptron.fit(pair.X[::-1], pair.y[::-1])
    return lines(pair, {"in order": forward, "reversed": back, "SVM": (pair.w, pair.b)})
