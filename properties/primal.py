"""The primal problem.

The soft-margin SVM can be written with slack variables (12.26) or with the hinge (12.31). The two
are one problem. Its w is unique, and its b is anywhere in an interval B.
"""

import math
from fractions import Fraction
from itertools import permutations, product
from random import Random

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import assume, require
from hingecheck.claims.solver import Solver
from hingecheck.problems.worked import examples
from hingecheck.properties._exact import Optimum, count, example, fractions, is_accepted, solve
from hingecheck.properties._sampling import for_all, optima, positives, shown, small_optima, steps
from hingecheck.properties._tolerance import (
    PLAIN_SVM,
    bias_leeway,
    length,
    margins_of,
    reach,
    require_carried_back,
)
from hingecheck.reference import Array, interior_point, losses, primal, smo
from hingecheck.reference.primal import bias_interval, margins, slack_objective, subgradient
from hingecheck.reports.wording import number
from hingecheck.verdict.formulation import STANDARD
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Accuracy

CHAPTER = 3

slack_equals_hinge = Claim(
    "slack-equals-hinge",
    Status.HOLDS,
    "For a fixed (w, b), the least feasible slack of a row is the hinge of its margin.",
    "A slack has two floors, 0 and 1 − t, and the objective presses it down onto the higher "
    "(12.32, 12.33). So the slacks are not really variables: (w, b) fixes them.",
    formula=r"\min \{ \xi : \xi \geq 0,\ \xi \geq 1 - t \} = h(t)",
)


@slack_equals_hinge.proof
def it_is_feasible_and_nothing_smaller_is() -> None:
    from hingecheck.properties._algebra import (
        equal,
        h,
        least_slack,
        pieces,
        q,
        rows,
        share,
        slack_objective,
    )

    for t in pieces():
        assert equal(least_slack(t), h(t))
        for row in rows(t):
            assert slack_objective(row, h(t)) != math.inf
            # Less than that: below 0, at 0, and between 0 and the hinge.
            for smaller in {-q, 0 * q, share * h(t)} - {h(t)}:
                assert slack_objective(row, smaller) == math.inf


@slack_equals_hinge.property
@for_all(small_optima, positives)
def any_other_slack_costs_more(fit: Optimum, change: Fraction) -> None:
    for nudge in np.eye(fit.n, dtype=int) * change:
        more, less = fit.slack() + nudge, fit.slack() - nudge
        assert slack_objective(fit.X, fit.y, fit.w, fit.b, more, fit.C) > fit.P
        assert slack_objective(fit.X, fit.y, fit.w, fit.b, less, fit.C) == math.inf


two_forms_agree = Claim(
    "two-forms-agree",
    Status.HOLDS,
    "The constrained form (12.26) and the hinge form (12.31) have the same optimum.",
    "Eliminating the slacks turns n + d + 1 variables and 2n constraints into d + 1 variables and "
    "none. What was the margin term is then a regulariser, beside a loss.",
    formula=r"P(w, b) = \frac{1}{2} \Vert w \Vert^2 + C \sum_i h(y_i (w \cdot x_i + b))",
)


@two_forms_agree.proof
def each_row_costs_its_hinge_at_best() -> None:
    """12.26 at the least slack that its constraints allow is 12.31, and more slack costs more."""
    from hingecheck.properties._algebra import (
        C,
        equal,
        least_slack,
        objective,
        pieces,
        q,
        rows,
        slack_objective,
    )

    for t in pieces():
        for row in rows(t):
            assert equal(slack_objective(row, least_slack(t)), objective(row))
            assert equal(slack_objective(row, least_slack(t) + q), objective(row) + C * q)


@two_forms_agree.property
@for_all(optima, steps)
def they_give_any_line_the_same_value(fit: Optimum, step: Array) -> None:
    w, b = fit.moved(step)
    slack = losses.hinge(margins(fit.X, fit.y, w, b))
    assert slack_objective(fit.X, fit.y, w, b, slack, fit.C) == fit.value(w, b)


@two_forms_agree.property
@for_all(small_optima)
def two_separate_models_reach_the_optimum(fit: Optimum) -> None:
    from hingecheck.reference import oracle

    problem = fit.rounded
    for model in (oracle.constrained, oracle.unconstrained):
        w, b = model(problem.X, problem.y, problem.C)[:2]
        assert is_accepted(fit, w, b, Accuracy.STRICT)


slack_reading = Claim(
    "slack-reading",
    Status.HOLDS,
    "A slack above 1 is a point on the wrong side, 1 is on the boundary, and between 0 and 1 is "
    "correct but inside the band.",
    "A positive slack is 1 − m. Charging the correct points inside the band is what makes a "
    "margin: otherwise every separator would be free, and w could shrink to nothing.",
    formula=r"\xi > 0 \Rightarrow m = 1 - \xi",
)


@slack_reading.proof
def the_slack_on_every_piece() -> None:
    from hingecheck.properties._algebra import h, pieces, positive

    wrong, on_boundary, inside, on_margin, beyond = map(h, pieces())
    assert positive(wrong - 1) and on_boundary == 1
    assert positive(inside) and positive(1 - inside)
    assert on_margin == beyond == 0


@slack_reading.property
@for_all(optima)
def the_slack_tells_where_a_row_is(fit: Optimum) -> None:
    for m, slack in zip(fit.margins(), fit.slack(), strict=True):
        assert (slack > 1, slack == 1, 0 < slack < 1) == (m < 0, m == 0, 0 < m < 1)


solution_unique = Claim(
    "solution-unique",
    Status.HOLDS_IF,
    "The optimal w is unique, but the optimal b can be anywhere in an interval B. The minimum P* "
    "and the total slack are unique too.",
    "P is strictly convex in w, so ½‖w − w*‖² ≤ P − P*. In b it is piecewise linear, and flat from "
    "the n₊-th to the next smallest of yᵢ − w·xᵢ. A free α pins b to a point. α itself ranges over "
    "a polytope: twin rows may share their weight in any proportion.",
    usually="The solution is unique.",
    formula=r"B = \left[k_{(n_+)},\ k_{(n_+ + 1)}\right], \quad k_i = y_i - w \cdot x_i",
    where="Row i is exactly on the margin when b = kᵢ. A subscript in brackets gives the rank of "
    "a k, counted from the smallest.",
)


@solution_unique.proof
def the_midpoint_of_two_different_w_is_better() -> None:
    """Whichever line of the hinge the midpoint is on, it beats the mean by ‖u − v‖²/8 or more."""
    from hingecheck.properties._algebra import C, nonnegative, objective, p, pieces, q, rows

    for s, t in product(pieces(p), pieces(q)):
        for one, other in zip(rows(s, "u"), rows(t, "v"), strict=True):
            middle, apart = (one.w + other.w) / 2, one.w - other.w
            mean = (objective(one) + objective(other)) / 2
            left = mean - middle.dot(middle) / 2 - apart.dot(apart) / 8
            assert nonnegative(left) and nonnegative(left - C * (1 - (s + t) / 2))


@solution_unique.property
@for_all(optima, steps)
def the_objective_grows_away_from_w(fit: Optimum, step: Array) -> None:
    w, b = fit.moved(step)
    assert (w - fit.w) @ (w - fit.w) / 2 <= fit.value(w, b) - fit.P


@solution_unique.figure
def it_may_grow_no_faster() -> None:
    """While every row stays inside the margin, the loss is linear and adds no curvature."""
    pair = example("pair-small-c")
    assert pair.value(pair.w + Fraction(1, 2), 0) - pair.P == Fraction(1, 8)


@solution_unique.property
@for_all(optima, positives)
def b_is_optimal_exactly_on_the_interval(fit: Optimum, beyond: Fraction) -> None:
    low, high = fit.B
    assert fit.value(fit.w, low) == fit.value(fit.w, high) == fit.P
    for outside in (low - beyond, high + beyond):
        assert fit.value(fit.w, outside) >= fit.P + fit.C * beyond
    assert fit.slack(low).sum() == fit.slack(high).sum()
    assert low == high or not fit.free.any()


@solution_unique.counterexample
@shown("pair-small-c")
def b_is_not_unique(pair: Optimum) -> None:
    """On x = −1, 1 with y = −, + and C = 1/10, every b in [−4/5, 4/5] is optimal."""
    assert (Fraction(-4, 5), Fraction(4, 5)) == pair.B


@solution_unique.counterexample
@shown("duplicate", lambda: example("duplicate").with_alpha(["1/2", "1/2", 0]))
def alpha_is_not_unique(even: Optimum, lopsided: Optimum) -> None:
    """On x = −1, 1, 1 with y = −, +, + and C = 1, α = (½, ¼, ¼) is optimal, and so is
    α = (½, ½, 0). The twins share their weight in any proportion.
    """
    assert lopsided.agrees_with(even) and (count(lopsided.alpha), count(even.alpha)) == (2, 3)


@solution_unique.on_solver(examples=("pair-small-c", "duplicate"))
def finds_the_one_w_and_a_b_in_the_interval(solver: Solver, problem: Problem) -> None:
    answer, rule, best = solver(problem), solver.rule(problem), solver.optimum(problem)
    require(
        length(answer.w - best.w) <= reach(rule),
        f"Only one w is optimal, {number(best.w)}, and this is {number(answer.w)}.",
    )
    if problem.form == STANDARD and problem.weights is None:
        low, high = bias_interval(problem.features, problem.y, answer.w)
        require(
            low - bias_leeway(rule) <= answer.b <= high + bias_leeway(rule),
            f"For this w the best b runs from {number(low)} to {number(high)}, "
            f"and b is {number(answer.b)}.",
        )


objective_well_defined = Claim(
    "objective-well-defined",
    Status.HOLDS,
    "Correct solvers agree on the objective, even when their b differ.",
    "A minimum has one value however many points attain it. Swapping the labels negates the "
    "optimum, so it sends a solver that favours one end of B to the other, at the same P*.",
    formula=r"b \in B \Rightarrow P(w^*, b) = P^*",
)


@objective_well_defined.property
@for_all(small_optima)
def unrelated_solvers_reach_it(fit: Optimum) -> None:
    problem = fit.rounded
    for solver in (interior_point, smo):
        assert is_accepted(fit, *solver.fit(problem.X, problem.y, problem.C)[:2])
    assert solve(fit.X, -fit.y, fit.C).P == fit.P


@objective_well_defined.figure
def every_worked_example_has_its_recorded_optimum() -> None:
    for name, facts in examples().items():
        fit = example(name).at(facts["C"])
        assert [list(fit.w), list(fit.B), fit.P] == [
            facts["w"],
            facts["b_interval"],
            facts["objective"],
        ]


@objective_well_defined.on_solver(examples=("nine-c-1",), count=5)
def swapped_labels_reach_the_same_objective(solver: Solver, problem: Problem) -> None:
    swapped = problem.but(y=-problem.y)
    answer = solver(swapped)
    message = "The fit to the swapped labels, negated, should be optimal for these. It is not."
    require_carried_back(
        solver, problem, Answer(-answer.w, -answer.b), solved=swapped, message=message
    )


row_order_free = Claim(
    "row-order-free",
    Status.HOLDS,
    "Permuting the rows keeps w, P* and B.",
    "P is a sum over the rows. A solver may move within B when they are shuffled, and no further.",
    formula=r"\sum_i h(m_i) = \sum_i h(m_{s(i)})",
    where="Here s is any reordering of the rows.",
)


@row_order_free.property
@for_all(small_optima, steps)
def any_order_gives_the_same_optimum(fit: Optimum, keys: Array) -> None:
    assert fit.take(np.argsort(keys[: fit.n])).agrees_with(fit)


@row_order_free.on_solver(count=8)
def shuffled_rows_give_an_optimum(solver: Solver, problem: Problem) -> None:
    order = Random(problem.seed).sample(range(problem.n), problem.n)
    shuffled = problem.take(order[::-1] if order == sorted(order) else order)
    message = "With the rows shuffled, the answer is not optimal. Does the fit stop too early?"
    require_carried_back(solver, problem, solver(shuffled), solved=shuffled, message=message)


subgradient_valid = Claim(
    "subgradient-valid",
    Status.HOLDS,
    "Summing over the rows with m < 1 gives a subgradient of P.",
    "Each such row's cost has slope −C in its margin, and so −Cy in its score: the two are often "
    "confused. At the kink any slope from −C to 0 will do, and this takes 0.",
    formula=r"g_w = w - C \sum_{m_i < 1} y_i x_i, \quad g_b = -C \sum_{m_i < 1} y_i",
    where="The subgradient g has a part g_w for the weights and a part g_b for the bias.",
)


@subgradient_valid.proof
def every_term_lies_above_its_tangent() -> None:
    """From any line to any other, P rises by at least g·step, and by ½‖step in w‖² more."""
    from hingecheck.properties._algebra import C, nonnegative, objective, p, pieces, q, rows, run

    for s, t in product(pieces(p), pieces(q)):
        for here, there in zip(rows(s, "u"), rows(t, "v"), strict=True):
            (g_w, g_b), step = run(primal.subgradient, *here, C), there.w - here.w
            tangent = objective(here) + g_w.dot(step) + g_b * (there.b - here.b)
            assert nonnegative(objective(there) - tangent - step.dot(step) / 2)


@subgradient_valid.property
@for_all(optima, steps)
def the_objective_lies_above_the_plane(fit: Optimum, step: Array) -> None:
    """Both ways round, since the optimum has rows at the kink."""
    for (w, b), (v, c) in permutations([(fit.w, Fraction(fit.B[0])), fit.moved(step)]):
        g_w, g_b = subgradient(fit.X, fit.y, w, b, fit.C)
        assert fit.value(v, c) >= fit.value(w, b) + g_w @ (v - w) + g_b * (c - b)


w_from_violators = Claim(
    "w-from-violators",
    Status.FALSE,
    "At the optimum, rows inside the margin pull on w with C, and rows on it with some α from 0 "
    "to C.",
    "A row at the kink has a whole range of slopes, so it can pull although it has no loss. The "
    "usual subgradient ignores such rows, so it need not vanish at the optimum, and a loop that "
    "waits for that may never end.",
    usually="At the optimum, w combines exactly the rows with m < 1.",
    formula=r"w = C \sum_{m_i < 1} y_i x_i + \sum_{m_i = 1} \alpha_i y_i x_i",
)


@w_from_violators.counterexample
@shown("pair")
def no_row_is_inside_and_w_is_not_zero(pair: Optimum) -> None:
    """On x = −1, 1 with y = −, + and C = 1, no row has m < 1, and yet w = 1."""
    assert list(pair.w) == [1] and not np.any(pair.margins() < 1)
    g_w, g_b = subgradient(pair.X, pair.y, pair.w, pair.b, pair.C)
    assert list(g_w) == [1] and g_b == 0


@w_from_violators.property
@for_all(optima)
def the_rows_on_the_margin_make_up_the_rest(fit: Optimum) -> None:
    for b in fit.B:
        m = fit.margins(b)
        pulls = fit.y * np.where(m < 1, fractions(fit.C), (m == 1) * fit.alpha)
        assert list(pulls @ fit.X) == list(fit.w) and pulls.sum() == 0


@w_from_violators.on_solver(examples=("pair",), given=PLAIN_SVM)
def some_pulls_add_up_to_w(solver: Solver, problem: Problem) -> None:
    """Our own α is the witness, so the solver need not give one."""
    answer, rule, best = solver(problem), solver.rule(problem), solver.optimum(problem)
    assume(rule.accepts_alpha(best))
    pulled = Answer(answer.w, answer.b, best.alpha)
    beyond, inside = rule.slackness(pulled)
    bracket_width = rule.bracket.upper - rule.bracket.lower
    require(
        rule.mismatch(pulled) + (beyond + inside).sum() <= 3 * rule.allowance + bracket_width,
        f"w should be Σαyx for α = {number(best.alpha)}: C inside the margin and 0 beyond it. "
        f"It is {number(answer.w)}, with margins {number(margins_of(problem, answer))}.",
    )
