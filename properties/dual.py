"""The dual and the KKT conditions.

Each row has a multiplier α, the force with which it pulls on w. The duality gap is a sum of terms
that are never negative, and the KKT conditions say that each of them is zero.
"""

from random import Random

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import OPTIMAL, Given, Scope, assume, require
from hingecheck.claims.solver import Solver
from hingecheck.properties._tolerance import assume_textbook, require_carried_back
from hingecheck.reports.wording import number
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import to_float

CHAPTER = 8

dual_problem = Claim(
    "dual-problem",
    Status.HOLDS,
    "The dual, over 0 ≤ α ≤ C with Σαy = 0, has the value P*, and its optimum gives w = Σαyx.",
    "The Lagrangian is linear in ξ and in b, so it is bounded below only under those constraints, "
    "and it is least at that w. The dual has n variables whatever d is, and Σα = ‖w‖² + CΣξ.",
    formula=r"\max_{\alpha}\ \sum_i \alpha_i - "
    r"\frac{1}{2} \left\Vert \sum_i \alpha_i y_i x_i \right\Vert^2",
)


@dual_problem.on_solver(scope=Scope.EVERY_CALL, given=(Given.ALPHA,))
def alpha_is_feasible_and_gives_w(solver: Solver, problem: Problem) -> None:
    answer, rule = solver(problem), solver.rule(problem)
    assume(answer.alpha is not None)
    assert answer.alpha is not None
    for row in rule.outside_box(answer):
        box = "negative" if answer.alpha[row] < 0 else f"above its bound {problem.costs[row]:g}"
        require(False, f"α[{row}] = {answer.alpha[row]:.6g} is {box}.", "alpha")
    imbalance = rule.imbalance(answer)
    require(imbalance <= rule.allowance, f"|Σαy| is {to_float(imbalance):.6g}, not 0.", "alpha")
    if rule.mismatch(answer) > rule.allowance:
        implied = Answer.from_alpha(problem, answer.alpha, 0).w
        require(False, f"Σαyx is {number(implied)}, which is not w.", "alpha")


kkt_three_cases = Claim(
    "kkt-three-cases",
    Status.HOLDS_IF,
    "m > 1 implies α = 0, m < 1 implies α = C, and 0 < α < C implies m = 1.",
    "Each row adds α(m − 1) to the duality gap if it is beyond the margin, and (C − α)(1 − m) if "
    "it is inside, and the gap is zero. At m = 1 it adds nothing, so α may be anything from 0 to C.",
    usually="α is 0 outside the margin, free on it, and C inside it.",
    formula=r"P - D(\alpha) = \frac{1}{2} \Vert w - w_\alpha \Vert^2 + "
    r"\sum_i \alpha_i (m_i - 1)_+ + \sum_i (C - \alpha_i)(1 - m_i)_+",
    shown=("duplicate", "pair-at-threshold"),
)


@kkt_three_cases.on_solver(
    scope=Scope.EVERY_CALL, needs=(OPTIMAL, "dual-problem"), given=(Given.ALPHA,)
)
def alpha_matches_the_margins(solver: Solver, problem: Problem) -> None:
    answer, rule = solver(problem), solver.rule(problem)
    assume(answer.alpha is not None)
    assert answer.alpha is not None
    beyond, inside = rule.slackness(answer)
    if (beyond + inside).sum() > rule.allowance:
        row = int(np.argmax((beyond + inside).numerators))
        margin = rule.margins(answer).floats()[row]
        due = "0" if margin > 1 else "2Cξ" if problem.form.squared else "C"
        found = f"Row {row} has margin {margin:.6g} and α = {answer.alpha[row]:.6g}"
        require(False, f"{found}; that margin calls for α = {due}.", "alpha")


kernel_dual = Claim(
    "kernel-dual",
    Status.HOLDS,
    "The dual sees only inner products, so a kernel is the linear problem on its feature map.",
    "A rotation or a column of zeros keeps every inner product: it carries w along, and keeps B "
    "and P*. Any positive semidefinite K is the Gram matrix of some features, and w lives there "
    "even when it cannot be listed.",
    formula=r"f(x) = \sum_i \alpha_i y_i K(x_i, x) + b",
)


@kernel_dual.on_solver()
def rotated_and_padded_rows_give_the_same_fit(solver: Solver, problem: Problem) -> None:
    assume_textbook(problem)
    # Swapping and negating axes rounds nothing, as a general rotation would.
    rng, d = Random(problem.seed), problem.d
    turn = np.eye(d + 1)[rng.sample(range(d + 1), d)] * rng.choices((1, -1), k=d + 1)
    turned = problem.but(
        X=problem.X @ turn + 0.0, inherited=problem.features if problem.kernel else None
    )
    answer = solver(turned)
    back = answer if problem.kernel else Answer(turn @ answer.w, answer.b)
    message = (
        "With the columns reordered, some negated and one of zeros added, no inner product "
        "changes. Yet the fit, turned back, is not optimal."
    )
    require_carried_back(solver, problem, back, solved=turned, message=message)
