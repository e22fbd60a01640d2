"""Leave-one-out and generalisation.

Fold i is the fit without row i, at the same C. Row i is a forced error if it has m ≤ 0 for every
optimal b of its fold, or if it is the only row of its class.
"""

import math

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import Given, assume, require
from hingecheck.claims.solver import Solver
from hingecheck.properties._tolerance import (
    PLAIN_SVM,
    SOUND_ALPHA,
    assume_hard_margin,
    assume_textbook,
    length,
    margin_ranges,
)
from hingecheck.reference import (
    Array,
)
from hingecheck.reference.losses import hinge
from hingecheck.reference.primal import (
    bias_interval,
)
from hingecheck.reports.wording import number
from hingecheck.verdict.bracket import dual_bound
from hingecheck.verdict.problem import Problem
from hingecheck.verdict.rule import Rule

CHAPTER = 10

_MOST_FOLDS = 6


def _certain_errors(solver: Solver, problem: Problem) -> set[int]:
    """The rows that are forced errors wherever within its tolerance each fold's w lies."""
    assume_textbook(problem)
    assume(3 <= problem.n <= _MOST_FOLDS)

    def is_certain(row: int) -> bool:
        fold = problem.without(row)
        if not fold.has_both_classes:
            return True
        w = solver(fold).w
        ends = np.array(bias_interval(fold.features, fold.y, w))
        best = (problem.y[row] * (problem.features[row] @ w + ends)).max()
        return bool(best + problem.diameter * solver.rule(fold).drift <= 0)

    return set(filter(is_certain, range(problem.n)))


def _dual_gap(rule: Rule, alpha: Array) -> float:
    return float(rule.bracket.upper - dual_bound(rule.problem, alpha))


def _require_support(solver: Solver, problem: Problem, share: float) -> None:
    """Every forced error has α above this share, up to ½, of τ = min(C, 1/D²)."""
    errors, answer, rule = _certain_errors(solver, problem), solver(problem), solver.rule(problem)
    tau = problem.C / max(1, problem.C * problem.diameter**2)
    if answer.alpha is not None and _dual_gap(rule, answer.alpha) < tau / 8:
        support, meaning = answer.alpha > share * tau, f"α > {number(share * tau)}"
    else:
        _, highest = margin_ranges(problem, answer.w)
        support, meaning = highest <= 1 + problem.diameter * rule.drift, "m ≤ 1"
    counted = np.flatnonzero(support).tolist()
    require(
        errors <= set(counted),
        f"Rows {sorted(errors)} are misclassified when left out, whichever optimal b is taken. "
        f"Each of them must be a support vector of the full fit, but only {counted} have {meaning}.",
    )


loo_support_bound = Claim(
    "loo-support-bound",
    Status.HOLDS_IF,
    "The forced leave-one-out errors are at most the support vectors.",
    "Leaving out a row with α = 0 keeps w and keeps the old b optimal, and there the row has m ≥ 1. "
    "But the fold's B can be wider, and a solver may return a b from it that gets the row wrong. "
    "All errors obey the bound if some α is free, or if w ≠ 0 and each b is the middle of its B.",
    usually="Leave-one-out errors never outnumber the support vectors.",
    formula=r"\#\{\mathrm{forced\ errors}\} \leq \#\{\alpha > 0\}",
    shown=("three", "five"),
)


@loo_support_bound.on_solver(
    needs=SOUND_ALPHA, given=PLAIN_SVM, examples=("three", "five", "gap", "coincident"), count=5
)
def forced_errors_are_support_vectors(solver: Solver, problem: Problem) -> None:
    _require_support(solver, problem, share=0)


loo_alpha_threshold = Claim(
    "loo-alpha-threshold",
    Status.HOLDS_IF,
    "The bound survives counting only α > τ, for any τ below min(C, 1/D²).",
    "A row pulling with α < C moves its own margin by at most αD², and a forced error has to travel "
    "from 0 to 1. A fixed cut-off fails because α scales as 1/D², and one in proportion to C fails "
    "because α stops growing with C. Testing m ≤ 1 as well adds nothing at an optimum.",
    usually="Count the rows with α > 1e-8.",
    formula=r"\mathrm{forced\ error} \Rightarrow \alpha_i \geq \min(C,\ 1 / D^2)",
    shown=("gap-scaled", "gap-huge-c"),
)


@loo_alpha_threshold.on_solver(
    needs=SOUND_ALPHA, given=(Given.ALPHA, *PLAIN_SVM), examples=("gap", "five"), count=2
)
def forced_errors_have_a_sizeable_alpha(solver: Solver, problem: Problem) -> None:
    _require_support(solver, problem, share=1 / 2)


radius_margin = Claim(
    "radius-margin",
    Status.HOLDS_IF,
    "With a hard margin, the leave-one-out errors are at most D²‖w‖² ≤ 4R²‖w‖².",
    "Each error has α ≥ 1/D², and Σα = ‖w‖². R is the radius of a ball that holds the rows, and the "
    "4 is needed: the regular tetrahedron has R²‖w‖² = 3 and four errors. The √n comes from another "
    "fact, that randomly signed rows have a mean no longer than R/√n on average.",
    usually="The error scales like (radius / margin) / √n.",
    formula=r"\#\{\mathrm{errors}\} \leq D^2 \Vert w \Vert^2 \leq 4 R^2 \Vert w \Vert^2",
    shown=("tetrahedron",),
)


@radius_margin.on_solver(given=PLAIN_SVM, examples=("tetrahedron", "gap"), count=2)
def errors_are_within_the_radius_margin_bound(solver: Solver, problem: Problem) -> None:
    rule = solver.rule(problem)
    assume_hard_margin(rule)
    errors, norm = _certain_errors(solver, problem), length(solver(problem).w)
    require(
        math.sqrt(len(errors)) <= problem.diameter * (norm + rule.drift),
        f"Rows {sorted(errors)} are misclassified when left out. The margin is hard here, so there "
        f"can be at most D²‖w‖² = {number((problem.diameter * norm) ** 2)} such rows.",
    )


xi_alpha = Claim(
    "xi-alpha",
    Status.HOLDS_IF,
    "A forced error has αD² + ξ ≥ 1, where ξ is its largest slack over B.",
    "Taking a row's pull away lowers its margin by at most αD², at the kindest b of its fold. "
    "Joachims's form has 2R² ≥ D², with R² the range of the Gram matrix, and counts all errors. It "
    "needs a free α in every fold, and not only in the full fit.",
    usually="If some α is free, leave-one-out errors are at most the rows with 2αR² + ξ ≥ 1.",
    formula=r"m_i^{\mathrm{fold}} \geq 1 - \bar{\xi}_i - \alpha_i D^2",
    shown=("stable-fit-unstable-folds", "stable-fit-nonzero-w"),
)


@xi_alpha.on_solver(
    needs=SOUND_ALPHA,
    given=(Given.ALPHA, *PLAIN_SVM),
    examples=("gap", "stable-fit-unstable-folds", "stable-fit-nonzero-w"),
    count=2,
)
def forced_errors_have_much_alpha_or_slack(solver: Solver, problem: Problem) -> None:
    errors, answer, rule = _certain_errors(solver, problem), solver(problem), solver.rule(problem)
    assume(answer.alpha is not None)
    assert answer.alpha is not None
    lowest, _ = margin_ranges(problem, answer.w)
    scores = np.maximum(answer.alpha, 0) * problem.diameter**2 + hinge(lowest)
    leeway = problem.diameter * (rule.drift + math.sqrt(2 * _dual_gap(rule, answer.alpha)))
    for row in sorted(errors):
        require(
            scores[row] >= 1 - leeway,
            f"Row {row} is misclassified when left out, whichever optimal b is taken. That takes "
            f"αD² + ξ ≥ 1 in the full fit, and it has {number(scores[row])}.",
        )
