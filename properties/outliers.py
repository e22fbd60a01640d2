"""Outliers.

A far point on its own side costs the hinge nothing. A far point on the wrong side pulls with a
bounded force, but on a long lever.
"""

from random import Random

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import Given, assume, require
from hingecheck.claims.solver import Solver
from hingecheck.problems.families import REACH
from hingecheck.properties._tolerance import (
    LINEAR_SVM,
    assume_textbook,
    length,
    margin_leeway,
    margins_of,
    require_carried_back,
    which_example,
)
from hingecheck.reference import Array
from hingecheck.reports.wording import number
from hingecheck.verdict.problem import Problem

CHAPTER = 7

FAR_POSITIVE = tuple(f"far-positive-{distance}" for distance in (6, 10, 20, 40, 80))


def _with_far_point(problem: Problem, w: Array, right_side: bool, distance: float) -> Problem:
    """One more row, in the corner to which w or −w points."""
    side = Random(problem.seed).choice((1, -1))
    corner = side * distance * np.sign(np.round(w, 6)) + 0.0
    label = side if right_side else -side
    return problem.but(X=np.vstack([problem.X, corner]), y=np.append(problem.y, label))


outlier_table = Claim(
    "outlier-table",
    Status.FIGURE,
    "Add a positive at (L, 0) to EIGHT. The hinge boundary stays at x₁ = 2, while the squared-loss "
    "boundary follows the point, and makes two errors once L > 401/24.",
    "The squared fit minimises ½‖w‖² + Σ(1 − m)², with b unpenalised, and is charged for a margin "
    "above 1. At the hinge fit with L = 80, the new point's squared loss is 77² and its hinge is 0.",
    formula=r"x_1 = \frac{72 L + 463}{16 (L + 18)} \rightarrow \frac{9}{2}",
)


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
    "A new point with m ≥ 1 at some optimum keeps w and P*, and cuts B down to the b that keep it so.",
    "It adds a cost that is never negative, and zero at that optimum. B survives whole only if the "
    "point has m ≥ 1 at both its ends. If no optimum gives it m ≥ 1, P* rises.",
    usually="A point beyond the margin cannot affect the fit.",
    formula=r"B' = \{ b \in B : y (w \cdot x + b) \geq 1 \}",
    shown=("three",),
)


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
    "Its multiplier is capped, but its leverage αx grows with its distance. One negative at (20, 0) "
    "takes EIGHT at C = 1 from w = (1, 0) to w = 0, with its α below C.",
    usually="An outlier's pull is capped at C.",
    formula=r"\Vert w - w_{-i} \Vert \leq \alpha_i D \leq C D",
    shown=("far-negative-20",),
)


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
