"""A worked example.

EIGHT has positives at (3, ±1) and (6, ±1), and negatives at (1, 0), (0, ±1) and (−1, 0). NINE adds
a negative at (9/2, 0), among the positives, so that no line separates it.
"""

from fractions import Fraction
from itertools import permutations

import numpy as np

from hingecheck.claims.claim import Cells, Claim, Status
from hingecheck.claims.law import require
from hingecheck.claims.solver import Solver
from hingecheck.problems.worked import examples
from hingecheck.properties._exact import Optimum, example, fractions, signed_errors
from hingecheck.properties._sampling import shown
from hingecheck.properties._tolerance import (
    LINEAR_SVM,
    bias_leeway,
    gap,
    margin_ranges,
    margins_of,
    which_example,
)
from hingecheck.reference import losses, zero_one
from hingecheck.reference.primal import objective, slack_objective
from hingecheck.reports.wording import number
from hingecheck.verdict.problem import Problem
from hingecheck.verdict.rationals import to_float

CHAPTER = 6

NINE = tuple(f"nine-c-{C}" for C in ("1-over-100", "1-over-10", "1-over-2", 1, 2, 10, 100))
# At C = 1/10, ½ and 1, points lie on an optimal boundary and rounding decides their side.
CLEAR_CUT = ("nine-c-1-over-100", "nine-c-10", "nine-c-100")

nine_objectives = Claim(
    "nine-objectives",
    Status.FIGURE,
    "On NINE, both forms of the problem reach the tabulated objective at each C.",
    "The data are symmetric about the first axis, so w = (w₁, 0). At C = 1/100 and C = 1 no α is "
    "free, and b is a whole interval.",
    formula=r"P^* = \min_{w, b}\, \frac{1}{2} \Vert w \Vert^2 + C \sum_i h(m_i)",
)


@nine_objectives.table
def the_optimum_at_each_c() -> Cells:
    """Both forms by cvxpy, beside the exact optimum."""
    rows = []
    for fit in map(_recomputed, NINE):
        values = [f"{value:.10f}" for value in _both_forms(fit)]
        low, high = fit.B
        rows.append([fit.C, fit.P, *values, fit.w[0], low if low == high else f"[{low}, {high}]"])
    return [["C", "P*", "12.26", "12.31", "w₁", "B"], *rows]


@nine_objectives.figure
def both_forms_reach_the_recorded_values() -> None:
    for name in NINE:
        fit, facts = _recomputed(name), examples()[name]
        assert [fit.P, list(fit.w), list(fit.B)] == [
            facts["objective"],
            facts["w"],
            facts["b_interval"],
        ]
        assert (fit.B[0] < fit.B[1]) == (fit.C in (Fraction(1, 100), 1))
        assert np.allclose(_both_forms(fit), float(fit.P), rtol=1e-10, atol=0)


def _recomputed(name: str) -> Optimum:
    return example(name).at(example(name).C)


def _both_forms(fit: Optimum) -> tuple[float, float]:
    """Each model's own objective, the first with its own slack variables."""
    from hingecheck.reference import oracle

    X, y, C = fit.rounded.X, fit.rounded.y, fit.rounded.C
    w, _, _, slack = oracle.constrained(X, y, C)
    return w @ w / 2 + C * slack.sum(), objective(X, y, *oracle.unconstrained(X, y, C), C)


@nine_objectives.on_solver(examples=NINE, count=0, given=LINEAR_SVM)
def reaches_the_tabulated_objective(solver: Solver, problem: Problem) -> None:
    exact = example(which_example(problem, NINE))
    answer, rule = solver(problem), solver.rule(problem)
    require(
        rule.charged(answer) <= exact.P + rule.allowance,
        f"On NINE at C = {exact.C} the least objective is {exact.P}, "
        f"and this answer's is {number(to_float(rule.objective(answer)))}.",
    )


nine_error_table = Claim(
    "nine-error-table",
    Status.FIGURE,
    "On NINE the fit makes 4, 1, 1 and 1 training errors at C = 1/100, 1, 10 and 100, if a score "
    "of 0 counts as positive.",
    "The best line makes 1. At C = 1 and b = −3/2 two points lie on the boundary, so a correct "
    "solver may show 3 after rounding.",
    formula=r"\mathrm{errors} = \#\{y = +1,\ f < 0\} \quad +\ \#\{y = -1,\ f \geq 0\}",
)


@nine_error_table.table
def the_errors_at_each_c() -> Cells:
    """Errors at the low end, the middle and the high end of B."""
    rows = []
    for fit in map(_recomputed, NINE):
        places = (fit.B[0], fit.b, fit.B[1])
        by_sign = [signed_errors(fit.X, fit.y, fit.w, b) for b in places]
        with_ties = [fit.errors(b) for b in places]
        excess = by_sign[1] - zero_one.minimise(fit.X, fit.y)[0]
        rows.append([fit.C, *(", ".join(map(str, row)) for row in (by_sign, with_ties)), excess])
    return [["C", "f = 0 is positive", "f = 0 is wrong", "above the best"], *rows]


@nine_error_table.figure
def the_errors_are_as_recorded() -> None:
    on_the_boundary = _recomputed("nine-c-1").errors(Fraction(-3, 2))
    assert on_the_boundary == 3
    assert [row[-1] for row in the_errors_at_each_c()[1:]] == [3, 0, 0, 0, 0, 0, 0]
    for name in NINE:
        fit = _recomputed(name)
        for at in examples()[name]["at_b"]:
            assert signed_errors(fit.X, fit.y, fit.w, at["b"]) == at["errors_sign_rule"]
            assert fit.errors(at["b"]) == at["errors_ties_wrong"]


@nine_error_table.on_solver(examples=CLEAR_CUT, count=0, given=LINEAR_SVM)
def errs_on_the_tabulated_rows(solver: Solver, problem: Problem) -> None:
    exact, rule = example(which_example(problem, CLEAR_CUT)), solver.rule(problem)
    least, most = margin_ranges(problem, exact.w.astype(float))
    leeway = problem.diameter * rule.drift + bias_leeway(rule)
    surely_right = (least > leeway) | (exact.C - exact.alpha > gap(rule))
    surely_wrong = most < -leeway
    right = margins_of(problem, solver(problem)) > 0
    differing = np.flatnonzero(np.where(right, surely_wrong, surely_right)).tolist()
    require(
        not differing,
        f"On NINE at C = {exact.C}, the optimum has rows {differing} on the other side.",
    )


nine_slacks = Claim(
    "nine-slacks",
    Status.FIGURE,
    "On NINE at C = 1 the slacks sum to 15/4, and that of the added negative exceeds 1.",
    "Each slack moves with b, anywhere in [−3/2, −1], so a printed list of them is one optimum "
    "among many. Rows 0 and 1 are strictly right only for b > −3/2.",
    formula=r"\xi_0 = \xi_1 = -\frac{1}{2} - b, \quad \xi_4 = \frac{3}{2} + b, \quad "
    r"\xi_8 = \frac{13}{4} + b",
)


@nine_slacks.table
def the_slacks_across_the_interval() -> Cells:
    """Three optima at C = 1."""
    fit = _recomputed("nine-c-1")
    rows = [[b, *fit.slack(b), fit.slack(b).sum()] for b in (fit.B[0], fit.b, fit.B[1])]
    return [["b", *(f"ξ{index}" for index in "₀₁₂₃₄₅₆₇₈"), "Σξ"], *rows]


@nine_slacks.figure
@shown("nine-c-1")
def the_slacks_are_as_recorded(nine: Optimum) -> None:
    """On NINE at C = 1, the slacks change as b moves across B, and their sum stays 15/4."""
    assert the_slacks_across_the_interval()[1:] == [
        [at["b"], *at["slack"], Fraction(15, 4)] for at in examples()["nine-c-1"]["at_b"]
    ]
    often_printed = fractions(["0.915841", "0.915841", 0, 0, "0.084159", 0, 0, 0, "1.834159"])
    assert list(nine.slack(Fraction("-1.415841"))) == list(often_printed)


@nine_slacks.on_solver(examples=("nine-c-1",), count=0, given=LINEAR_SVM)
def has_the_tabulated_total_slack(solver: Solver, problem: Problem) -> None:
    which_example(problem, ("nine-c-1",))
    slack, rule = losses.hinge(margins_of(problem, solver(problem))), solver.rule(problem)
    in_the_norm = rule.drift * (1 + rule.drift) / 2  # how far ½‖w‖² can be from ⅛
    require(
        abs(slack.sum() - 15 / 4) <= gap(rule) + in_the_norm + problem.n * rule.t,
        f"On NINE at C = 1 the slacks sum to 3.75 at every optimum, not {number(slack.sum())}.",
    )
    require(slack[8] > 1, "On NINE at C = 1 every optimum gives up the negative at (9/2, 0).")


nine_solver_gaps = Claim(
    "nine-solver-gaps",
    Status.FIGURE,
    "Two correct solvers can return different b on NINE, and still have the same objective.",
    "Solve NINE at C = 1 once with slack variables (12.26) and once with the hinge (12.31). The "
    "two printed objectives may differ in their last digits, which is only rounding. The two b "
    "may differ by much more, and that is no error either, because every b from −3/2 to −1 is "
    "optimal and each solver stops at one of them. So compare solvers by their objectives, and "
    "never by their b.",
    formula=r"-\frac{3}{2} \leq b \leq -1 \quad \Rightarrow \quad P(w, b) = \frac{31}{8}",
    where="This is at C = 1, where w = (½, 0).",
)


@nine_solver_gaps.table
def both_objectives_across_the_interval() -> Cells:
    """Both forms in exact arithmetic, at C = 1 and w = (½, 0)."""
    fit = _recomputed("nine-c-1")
    rows = [
        [b, slack_objective(fit.X, fit.y, fit.w, b, fit.slack(b), fit.C), fit.value(fit.w, b)]
        for b in fractions([-2, "-3/2", "-5/4", -1, "-1/2"])
    ]
    return [["b", "with slack variables", "with the hinge"], *rows]


@nine_solver_gaps.figure
@shown("nine-c-1")
def the_gap_is_zero_and_the_interval_is_wide(nine: Optimum) -> None:
    """On NINE at C = 1, B is ½ wide, and the objective is 31/8 all the way across."""
    for fit in map(_recomputed, NINE):
        for b, other in permutations(map(Fraction, fit.B)):
            constrained = slack_objective(fit.X, fit.y, fit.w, b, fit.slack(b), fit.C)
            assert constrained == fit.value(fit.w, other)
    assert (nine.B[1] - nine.B[0], nine.P) == (Fraction(1, 2), Fraction(31, 8))
