"""The primal problem.

The soft-margin SVM can be written with slack variables (12.26) or with the hinge (12.31). The two
are one problem. Its w is unique, and its b is anywhere in an interval B.
"""

from random import Random

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import assume, require
from hingecheck.claims.solver import Solver
from hingecheck.properties._tolerance import (
    PLAIN_SVM,
    bias_leeway,
    length,
    margins_of,
    reach,
    require_carried_back,
)
from hingecheck.reference.primal import bias_interval
from hingecheck.reports.wording import number
from hingecheck.verdict.formulation import STANDARD
from hingecheck.verdict.problem import Answer, Problem

CHAPTER = 3

solution_unique = Claim(
    "solution-unique",
    Status.HOLDS_IF,
    "w, P* and Σξ are unique. b is unique only if its optimal interval B is a point.",
    "P is strictly convex in w, so ½‖w − w*‖² ≤ P − P*. In b it is piecewise linear, and flat from "
    "the n₊-th to the next smallest of yᵢ − w·xᵢ. A free α pins b to a point. α itself ranges over "
    "a polytope: twin rows may share their weight in any proportion.",
    usually="The solution is unique.",
    formula=r"B = \left[k_{(n_+)},\ k_{(n_+ + 1)}\right], \quad k_i = y_i - w \cdot x_i",
    shown=("pair-small-c", "duplicate"),
)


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
)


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
)


@row_order_free.on_solver(count=8)
def shuffled_rows_give_an_optimum(solver: Solver, problem: Problem) -> None:
    order = Random(problem.seed).sample(range(problem.n), problem.n)
    shuffled = problem.take(order[::-1] if order == sorted(order) else order)
    message = "With the rows shuffled, the answer is not optimal. Does the fit stop too early?"
    require_carried_back(solver, problem, solver(shuffled), solved=shuffled, message=message)


w_from_violators = Claim(
    "w-from-violators",
    Status.FALSE,
    "At the optimum, rows inside the margin pull on w with C, and rows on it with some α in [0, C].",
    "A row at the kink has a whole range of slopes. With −1 and +1 at C = 1 no row is inside, yet "
    "w = 1: both rows pull from the margin. So the usual subgradient, which ignores them, need not "
    "vanish at the optimum, and a loop that waits for that never ends.",
    usually="At the optimum, w combines exactly the rows with m < 1.",
    formula=r"w = C \sum_{m_i < 1} y_i x_i + \sum_{m_i = 1} \alpha_i y_i x_i",
    shown=("pair",),
)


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
