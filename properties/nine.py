"""A worked example.

EIGHT has positives at (3, ±1) and (6, ±1), and negatives at (1, 0), (0, ±1) and (−1, 0). NINE adds
a negative at (9/2, 0), among the positives, so that no line separates it.
"""

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import require
from hingecheck.claims.solver import Solver
from hingecheck.properties._exact import Example
from hingecheck.properties._tolerance import (
    LINEAR_SVM,
    bias_leeway,
    gap,
    margin_ranges,
    margins_of,
    which_example,
)
from hingecheck.reference.losses import hinge
from hingecheck.reports.wording import number
from hingecheck.verdict.problem import Problem
from hingecheck.verdict.rationals import to_float

CHAPTER = 6

NINE = tuple(f"nine-c-{C}" for C in ("1-over-100", "1-over-10", "1-over-2", 1, 2, 10, 100))
# At the other three, points lie on an optimal boundary and rounding decides their side.
CLEAR_CUT = ("nine-c-1-over-100", "nine-c-10", "nine-c-100")

nine_objectives = Claim(
    "nine-objectives",
    Status.FIGURE,
    "On NINE, both forms of the problem reach the tabulated objective at each C.",
    "The data are symmetric about the first axis, so w = (w₁, 0). At C = 1/100 and C = 1 no α is "
    "free, and b is a whole interval.",
)


@nine_objectives.on_solver(examples=NINE, count=0, given=LINEAR_SVM)
def reaches_the_tabulated_objective(solver: Solver, problem: Problem) -> None:
    exact = Example.named(which_example(problem, NINE))
    answer, rule = solver(problem), solver.rule(problem)
    require(
        rule.charged(answer) <= exact.objective + rule.allowance,
        f"On NINE at C = {exact.C} the least objective is {exact.objective}, "
        f"and this answer's is {number(to_float(rule.objective(answer)))}.",
    )


nine_error_table = Claim(
    "nine-error-table",
    Status.FIGURE,
    "On NINE the fit makes 4, 1, 1 and 1 errors at C = 1/100, 1, 10 and 100.",
    "The best line makes 1. These counts give a score of 0 to the positive class. At C = 1 and "
    "b = −3/2 two points lie on the boundary, so a correct solver may show 3 after rounding.",
)


@nine_error_table.on_solver(examples=CLEAR_CUT, count=0, given=LINEAR_SVM)
def errs_on_the_tabulated_rows(solver: Solver, problem: Problem) -> None:
    exact, rule = Example.named(which_example(problem, CLEAR_CUT)), solver.rule(problem)
    least, most = margin_ranges(problem, exact.w.astype(float))
    leeway = problem.diameter * rule.drift + bias_leeway(rule)
    surely_right = (least > leeway) | (exact.C - exact.alpha > gap(rule))
    surely_wrong = most < -leeway
    right = margins_of(problem, solver(problem)) > 0
    differing = np.flatnonzero(np.where(right, surely_wrong, surely_right)).tolist()
    require(
        not differing,
        f"On NINE at C = {exact.C}, rows {differing} are not on the side where the optimum has them.",
    )


nine_slacks = Claim(
    "nine-slacks",
    Status.FIGURE,
    "On NINE at C = 1 the slacks sum to 15/4, and the ninth exceeds 1.",
    "Each slack moves with b, anywhere in [−3/2, −1], so a printed list of them is one optimum "
    "among many. The first two points are strictly right only for b > −3/2.",
    formula=r"\xi_1 = \xi_2 = -\frac{1}{2} - b, \quad \xi_5 = \frac{3}{2} + b, \quad "
    r"\xi_9 = \frac{13}{4} + b",
    shown=("nine-c-1",),
)


@nine_slacks.on_solver(examples=("nine-c-1",), count=0, given=LINEAR_SVM)
def has_the_tabulated_total_slack(solver: Solver, problem: Problem) -> None:
    which_example(problem, ("nine-c-1",))
    slack, rule = hinge(margins_of(problem, solver(problem))), solver.rule(problem)
    in_the_norm = rule.drift * (1 + rule.drift) / 2  # how far ½‖w‖² can be from ⅛
    require(
        abs(slack.sum() - 15 / 4) <= gap(rule) + in_the_norm + problem.n * rule.t,
        f"On NINE at C = 1 the slacks sum to 3.75 at every optimum, not {number(slack.sum())}.",
    )
    require(slack[8] > 1, "On NINE at C = 1 every optimum gives up the negative at (9/2, 0).")
