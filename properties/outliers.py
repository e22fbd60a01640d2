"""Outliers.

A far point on its own side costs the hinge nothing. A far point on the wrong side pulls with a
bounded force, but on a long lever.
"""

from fractions import Fraction
from random import Random

import numpy as np

from hingecheck.claims.claim import Claim, Status, Table
from hingecheck.claims.law import Given, assume, require
from hingecheck.claims.solver import Solver
from hingecheck.problems.families import REACH
from hingecheck.problems.worked import examples
from hingecheck.properties._exact import Exact, Optimum, count, example, fractions
from hingecheck.properties._plots import Figure, curves, lines
from hingecheck.properties._sampling import for_all, optima, small_optima, steps
from hingecheck.properties._tolerance import (
    LINEAR_SVM,
    assume_textbook,
    length,
    margin_leeway,
    margins_of,
    require_carried_back,
    which_example,
)
from hingecheck.reference import Array, losses, primal, squared_loss
from hingecheck.reference.primal import margins
from hingecheck.reports.wording import number
from hingecheck.verdict.problem import Problem

CHAPTER = 7

DISTANCES = (6, 10, 20, 40, 80)
FAR_POSITIVE = tuple(f"far-positive-{distance}" for distance in DISTANCES)


def _with_far_point(problem: Problem, w: Array, right_side: bool, distance: float) -> Problem:
    """One more row, in the corner to which w or −w points."""
    side = Random(problem.seed).choice((1, -1))
    corner = side * distance * np.sign(np.round(w, 6)) + 0.0
    label = side if right_side else -side
    return problem.but(X=np.vstack([problem.X, corner]), y=np.append(problem.y, label))


outlier_table = Claim(
    "outlier-table",
    Status.FIGURE,
    "A far point on its own side moves the squared-loss boundary, and not the hinge's. Add a "
    "positive at (L, 0) to EIGHT: the hinge boundary stays at x₁ = 2, while the other follows the "
    "point, and makes two errors once L > 401/24.",
    "The squared fit minimises ½‖w‖² + Σ(1 − m)², with b unpenalised, and is charged for a margin "
    "above 1. At the hinge fit with L = 80, the new point's squared loss is 77² and its hinge is "
    "0.",
    formula=r"x_1 = \frac{72 L + 463}{16 (L + 18)} \rightarrow \frac{9}{2}",
    where="The added point is at (L, 0), and the squared-loss boundary crosses the first axis at "
    "x₁.",
)


def _boundaries(distance: Exact) -> tuple[Exact, float, int]:
    """Where the hinge fit and the squared fit cross the first axis, and the latter's errors."""
    fit = example("eight-c-1").plus([distance, 0], 1)
    X, y = fit.rounded.X, fit.rounded.y
    w, b = squared_loss.fit(X, y)
    return -fit.b / fit.w[0], -b / w[0], count(margins(X, y, w, b) <= 0)


@outlier_table.table
def the_boundary_at_each_distance() -> Table:
    """The boundary's x₁, at C = 1."""
    found = {distance: _boundaries(distance) for distance in DISTANCES}
    rows = [[L, kept, f"{moved:.6f}", errors] for L, (kept, moved, errors) in found.items()]
    return [["L", "hinge", "squared", "errors of squared"], *rows]


@outlier_table.plot
def the_boundary_against_the_distance() -> Figure:
    """The squared-loss boundary drifts past the positives at x₁ = 3. The hinge's does not move."""
    distances = np.arange(6, 81, 2)
    kept, moved, _ = zip(*map(_boundaries, distances.tolist()), strict=True)
    both = {"squared loss": moved, "hinge": kept}
    figure = curves(distances, both, xlabel="distance L of the far positive", ylabel="boundary x₁")
    figure.axes[0].axhline(3, color="0.5", linestyle="--", linewidth=1)
    return figure


@outlier_table.figure
def the_boundaries_are_as_recorded() -> None:
    for name, row in zip(FAR_POSITIVE, the_boundary_at_each_distance()[1:], strict=True):
        fit, facts = example(name), examples()[name]
        squared = facts["squared_fit"]
        assert row[1:] == [2, f"{float(squared['boundary']):.6f}", squared["errors"]]
        assert losses.squared(fit.margins())[-1] == facts["outlier_squared_loss_at_hinge_fit"]
        assert fit.at(Fraction(1, 2)).agrees_with(fit) and fit.errors() == 0
        softer = fit.at(Fraction(49, 100))
        assert -softer.b / softer.w[0] == Fraction(97, 49)


@outlier_table.proof
def the_squared_boundary_in_closed_form() -> None:
    import sympy

    from hingecheck.properties._algebra import equal, limit, p, real, run

    eight, L, w, b = example("eight-c-1"), p, real("w", 2), real("b")
    X, y = sympy.Matrix([*eight.X.tolist(), [L, 0]]), sympy.Matrix([*eight.y, 1])
    cost = w.dot(w) / 2 + sum(run(losses.squared, run(primal.margins, X, y, w, b)))
    assert sympy.Poly(cost, *w, b).total_degree() == 2  # so the equations are linear
    best = sympy.solve([cost.diff(unknown) for unknown in (*w, b)], [*w, b])
    boundary = -best[b] / best[w[0]]
    assert equal(boundary, (72 * L + 463) / (16 * (L + 18)))
    assert boundary.subs(L, Fraction(401, 24)) == 3 and 2 * limit(boundary, L, "oo") == 9


@outlier_table.on_solver(examples=FAR_POSITIVE, count=0, given=LINEAR_SVM)
def the_boundary_stays_at_two(solver: Solver, problem: Problem) -> None:
    which_example(problem, FAR_POSITIVE)
    answer, rule = solver(problem), solver.rule(problem)
    score = 2 * answer.w[0] + answer.b
    require(
        abs(score) <= rule.drift + margin_leeway(rule) and margins_of(problem, answer).min() > 0,
        f"The boundary should separate the classes at x₁ = 2, where the score is {number(score)}. "
        "Is the far positive being charged for a margin above 1?",
    )


add_easy_point = Claim(
    "add-easy-point",
    Status.HOLDS_IF,
    "A new point with m ≥ 1 at some optimum keeps w and P*, and cuts B down to the b that keep it "
    "so.",
    "It adds a cost that is never negative, and zero at that optimum. B survives whole only if the "
    "point has m ≥ 1 at both its ends. If no optimum gives it m ≥ 1, P* rises.",
    usually="A point beyond the margin cannot affect the fit.",
    formula=r"B' = \{ b \in B : y (w \cdot x + b) \geq 1 \}",
    where="The new point is x, with the label y, and B' is what is left of B.",
    shown=("three",),
)


@add_easy_point.property
@for_all(small_optima, steps)
def the_interval_is_cut_or_the_objective_rises(fit: Optimum, place: Array) -> None:
    x, (low, high) = 4 * place[: fit.d], fit.B
    for label in (1, -1):
        larger, kink = fit.plus(x, label), label - fit.w @ x
        left = (max(low, kink), high) if label > 0 else (low, min(high, kink))
        if left[0] <= left[1]:
            assert (list(larger.w), larger.P, larger.B) == (list(fit.w), fit.P, left)
        else:
            assert larger.P > fit.P


@add_easy_point.counterexample
def a_point_beyond_the_margin_narrows_the_interval() -> None:
    """With a negative at 0, a positive at 1 and C = 1/10, B is [−1, 9/10]. A positive at 2 cuts it
    to [4/5, 9/10].
    """
    pair = example("three").without(2)
    larger = pair.plus([2], 1)
    assert (-1, Fraction(9, 10)) == pair.B and larger.margins(pair.B[1])[2] > 1
    assert (Fraction(4, 5), Fraction(9, 10)) == larger.B


@add_easy_point.on_solver(count=8, given=(Given.LINEAR,))
def a_far_correct_point_changes_nothing(solver: Solver, problem: Problem) -> None:
    assume_textbook(problem)
    best = solver.optimum(problem)
    larger = _with_far_point(problem, best.w, right_side=True, distance=REACH + 4)
    assume(margins_of(larger, best)[-1] >= 2)
    message = (
        f"A row {number(larger.X[-1])} of class {larger.y[-1]:+g} lies far on its own side and "
        "costs nothing, so the fit with it should be optimal without it. It is not."
    )
    require_carried_back(solver, problem, solver(larger), solved=larger, message=message)


outlier_pull_capped = Claim(
    "outlier-pull-capped",
    Status.HOLDS_IF,
    "One row moves w by at most αD ≤ CD, where the diameter D includes that row.",
    "Its multiplier is capped, but its leverage αx grows with its distance. One negative at (20, "
    "0) takes EIGHT at C = 1 from w = (1, 0) to w = 0, with its α below C.",
    usually="An outlier's pull is capped at C.",
    formula=r"\Vert w - w_{-i} \Vert \leq \alpha_i D \leq C D",
    where="The fit without row i has the weights w₋ᵢ.",
)


@outlier_pull_capped.property
@for_all(small_optima, steps)
def w_moves_by_at_most_alpha_d(fit: Optimum, place: Array) -> None:
    for label in (1, -1):
        larger = fit.plus(8 * place[: fit.d], label)
        moved = larger.w - fit.w
        assert moved @ moved <= larger.alpha[-1] ** 2 * larger.D2


@outlier_pull_capped.figure
def a_row_can_move_w_by_all_of_cd() -> None:
    """Two negatives and a positive at 0 give w = 0. A positive at 1 then pulls with all of C."""
    five = example("five")
    flat = five.take(np.arange(3))
    pulled = flat.plus([1], 1)
    assert pulled.w[0] - flat.w[0] == pulled.alpha[-1] == five.C  # D = 1


@outlier_pull_capped.counterexample
def one_far_point_flattens_the_fit() -> None:
    """One negative at (20, 0) takes EIGHT at C = 1 from w = (1, 0) to w = 0, with its α below C."""
    eight = example("eight-c-1")
    flattened = eight.plus([20, 0], -1)
    assert (list(eight.w), list(flattened.w), flattened.B) == ([1, 0], [0, 0], (-1, -1))
    assert Fraction(6, 7) <= flattened.alpha[-1] <= Fraction(18, 19)


@outlier_pull_capped.plot
def the_boundary_that_is_lost() -> Figure:
    """The fit to EIGHT. With row 8 it becomes w = 0 and b = −1, which calls everything negative."""
    eight = example("eight-c-1")
    return lines(example("far-negative-20"), {"without row 8": (eight.w, eight.b)})


@outlier_pull_capped.on_solver(given=LINEAR_SVM)
def a_far_wrong_point_moves_w_by_at_most_cd(solver: Solver, problem: Problem) -> None:
    assume_textbook(problem)
    assume(problem.C <= 0.1)  # above this the bound says little
    best = solver.optimum(problem)
    larger = _with_far_point(problem, best.w, right_side=False, distance=REACH)
    moved, cap = length(solver(larger).w - solver(problem).w), problem.C * larger.diameter
    require(
        moved <= cap + solver.rule(problem).drift + solver.rule(larger).drift,
        f"A row {number(larger.X[-1])} of class {larger.y[-1]:+g} moved w by {number(moved)}. "
        f"Its α is at most C, which allows {number(cap)}. Is α clipped?",
    )


loss_stops_at_saturation = Claim(
    "loss-stops-at-saturation",
    Status.FALSE,
    "C limits how hard one point can pull on the fit, and not how much that point can cost.",
    "Drag one point towards the wrong side. When it reaches the margin it starts to push the "
    "boundary ahead of it, with a growing force α. It still has no slack, so it costs nothing. "
    "Once α reaches C, which is called saturation, it can push no harder. Only then does it cross "
    "the margin and pay C·ξ, which has no upper limit.",
    usually="As a point moves to the wrong side its cost C·ξ grows, until its α reaches C and the "
    "cost stops growing.",
    formula=r"(C - \alpha_i)\,\xi_i = 0",
    shown=("far-negative-6", "far-negative-10"),
)


@loss_stops_at_saturation.table
def the_pull_and_then_the_cost() -> Table:
    """A negative is added to EIGHT at (L, 0), with C = 1, and moved towards the positives."""
    places = fractions([0, "5/4", "3/2", 2, 3, 6, 10])
    fits = [example("eight-c-1").plus([L, 0], -1) for L in places]
    return [
        ["L", *places],
        ["its α", *(fit.alpha[-1] for fit in fits)],
        ["its cost C·ξ", *(fit.C * fit.slack()[-1] for fit in fits)],
    ]


@loss_stops_at_saturation.counterexample
def the_cost_grows_after_saturation() -> None:
    """A negative added to EIGHT at (6, 0) has α = C and ξ = 2. At (10, 0) its α is the same, and ξ
    = 10/3.
    """
    near, far = (example("eight-c-1").plus([distance, 0], -1) for distance in (6, 10))
    assert near.alpha[-1] == far.alpha[-1] == near.C
    assert (list(near.w), near.B) == (list(far.w), far.B) == ([Fraction(1, 3), 0], (-1, -1))
    assert (near.slack()[-1], far.slack()[-1]) == (2, Fraction(10, 3))


@loss_stops_at_saturation.property
@for_all(optima)
def only_saturated_rows_cost_anything(fit: Optimum) -> None:
    assert not any(fit.slack(b)[fit.alpha < fit.C].any() for b in fit.B)
