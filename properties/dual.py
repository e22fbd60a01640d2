"""The dual and the KKT conditions."""

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import OPTIMAL, Given, Scope, assume, require
from hingecheck.claims.solver import Solver
from hingecheck.reports.wording import number
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import to_float

CHAPTER = 7

dual_problem = Claim(
    "dual-problem",
    Status.HOLDS,
    "α is feasible, 0 ≤ α ≤ C with Σαy = 0, and w = Σαyx.",
    "These are the conditions under which the Lagrangian is bounded below in ξ, b and w.",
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
    "These are implications and not equivalences: at m = 1, α may be anything from 0 to C.",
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
