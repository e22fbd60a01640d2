"""The margin.

On separable data the SVM is the separator that stays furthest from every point.
"""

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import require
from hingecheck.claims.solver import Solver
from hingecheck.properties._tolerance import (
    PLAIN_SVM,
    assume_hard_margin,
    margin_leeway,
    margins_of,
)
from hingecheck.reports.wording import number
from hingecheck.verdict.problem import Problem

CHAPTER = 4

margin_width = Claim(
    "margin-width",
    Status.HOLDS_IF,
    "At the hard-margin optimum the empty band is 2/‖w‖ wide, and the nearest point is 1/‖w‖ away.",
    "The band runs from f = −1 to f = +1, and f changes by ‖w‖ for each unit of distance. The "
    "margin in the sense of a distance to the boundary is half of that.",
    usually="The geometric margin is 2/‖w‖.",
    formula=r"\min_i \frac{m_i}{\Vert w \Vert} = \frac{1}{\Vert w \Vert}",
    shown=("pair",),
)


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
