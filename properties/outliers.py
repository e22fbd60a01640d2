"""Outliers.

A far point on its own side costs the hinge nothing. A far point on the wrong side pulls with a
bounded force, but on a long lever.
"""

from fractions import Fraction
from random import Random

import numpy as np

from hingecheck.claims.claim import Cells, Claim, Status
from hingecheck.claims.law import Given, assume, require
from hingecheck.claims.solver import Solver
from hingecheck.problems.families import REACH
from hingecheck.problems.worked import examples
from hingecheck.properties._exact import Exact, Optimum, count, example, fractions
from hingecheck.properties._plots import Figure, curves, lines
from hingecheck.properties._sampling import for_all, optima, positives, shown, small_optima, steps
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
    "positive at (L, 0) to EIGHT, with L ≥ 3 and C = 1. The hinge boundary stays at x₁ = 2, while "
    "the other follows the point, and makes two training errors once L > 401/24.",
    "The squared fit minimises ½‖w‖² + Σ(1 − m)², with b unpenalised, so it is charged for a "
    "margin above 1 too. The hinge charges nothing there.",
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
def the_boundary_at_each_distance() -> Cells:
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


@outlier_table.figure
@shown("far-positive-20", squared=True)
def the_far_positive_costs_only_the_squared_loss(fit: Optimum) -> None:
    """With the positive at (20, 0), the hinge fit charges it 0 where the squared loss would charge
    289. The squared fit gives way to it, and makes 2 training errors.
    """
    assert (fit.slack()[-1], losses.squared(fit.margins())[-1]) == (0, 289)
    assert _boundaries(fit.X[-1, 0])[2] == 2


@outlier_table.property
@for_all(positives)
def at_any_distance_only_the_squared_fit_errs(further: Fraction) -> None:
    distance = 3 + further
    kept, _, errors = _boundaries(distance)
    assert (kept, errors) == (2, 2 if distance > Fraction(401, 24) else 0)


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
@shown(lambda: example("three").without(2), "three")
def a_point_beyond_the_margin_narrows_the_interval(pair: Optimum, larger: Optimum) -> None:
    """With a negative at 0, a positive at 1 and C = 1/10, B is [−1, 9/10]. A positive at 2 is
    beyond the margin at b = 9/10, and yet it cuts B to [4/5, 9/10].
    """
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
    "Adding one row moves w by at most αD ≤ CD, where α and the diameter D are those of the fit "
    "with that row.",
    "Its multiplier is capped, but its leverage αx grows with its distance. So a single far point "
    "can flatten the whole fit.",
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
@shown("far-negative-20")
def one_far_point_flattens_the_fit(flattened: Optimum) -> None:
    """One negative at (20, 0) takes EIGHT at C = 1 from w = (1, 0) to w = 0, with its α below C."""
    eight = flattened.without(8)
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
    "A point costs nothing until its α reaches C. Its cost C·ξ then grows without limit only if "
    "(w, b) is held fixed. After a refit it is at most P* ≤ 2Ck, and it can even fall as the "
    "point moves on.",
    "Drag one point towards the wrong side. While its α is below C it has no slack, because it "
    "pushes the boundary ahead of it. Once α reaches C, which is called saturation, it can push "
    "no harder, and it crosses the margin and pays. But the fit can always give way: w = 0 with "
    "the majority label costs 2Ck, so no optimum costs more than that.",
    usually="As a point moves to the wrong side its cost C·ξ grows, until its α reaches C and the "
    "cost stops growing.",
    formula=r"(C - \alpha_i)\,\xi_i = 0; \quad C\,\xi_i \leq P^* \leq 2 C k",
    where="The smaller class has k rows.",
)


@loss_stops_at_saturation.table
def the_pull_and_then_the_cost() -> Cells:
    """A negative is added to EIGHT at (L, 0), with C = 1. Each refit takes the middle of its B."""
    eight, places = example("eight-c-1"), fractions([0, "5/4", "3/2", 2, 3, 4, 5, 6, 10, 16, 17])
    refits = [eight.plus([L, 0], -1) for L in places]
    rows = [
        [L, fit.alpha[-1], fit.C * fit.slack()[-1], fit.value(eight.w, eight.b) - eight.P]
        for L, fit in zip(places, refits, strict=True)
    ]
    return [["L", "its α", "cost, refitted", "cost, fit held"], *rows]


@loss_stops_at_saturation.counterexample
@shown("far-negative-6", "far-negative-10")
def the_cost_grows_after_saturation(near: Optimum, far: Optimum) -> None:
    """A negative added to EIGHT at (6, 0), with C = 1, has α = C and costs 2. At (10, 0) its α is
    the same, and it costs 10/3.
    """
    assert near.alpha[-1] == far.alpha[-1] == near.C
    assert (near.slack()[-1], far.slack()[-1]) == (2, Fraction(10, 3))


@loss_stops_at_saturation.figure
@shown("far-negative-20")
def further_out_the_fit_gives_way(fit: Optimum) -> None:
    """At (20, 0) the fit has given way to w = 0, and the same negative costs 0."""
    assert (list(fit.w), fit.slack()[-1]) == ([0, 0], 0)


@loss_stops_at_saturation.property
@for_all(optima)
def only_saturated_rows_cost_anything(fit: Optimum) -> None:
    assert not any(fit.slack(b)[fit.alpha < fit.C].any() for b in fit.B)


@loss_stops_at_saturation.property
@for_all(small_optima, positives)
def the_cost_is_unbounded_only_while_the_fit_is_held(fit: Optimum, budget: Fraction) -> None:
    """A negative is put so far along w that the old fit charges it more than any given budget."""
    if fit.w.any():
        k = min(count(fit.y > 0), count(fit.y < 0) + 1)
        cap = 2 * fit.C * k
        refit = fit.plus(fit.w * ((cap + budget) / fit.C - fit.b) / (fit.w @ fit.w), -1)
        assert refit.value(fit.w, fit.b) - fit.P > cap + budget
        assert all(refit.C * refit.slack(b).max() <= refit.P <= cap for b in refit.B)
