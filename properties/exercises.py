"""Exercises.

The smaller functions that a course sets. Each is checked if the file defines it, or if it is asked
for. Inputs are multiples of 1/8, so that margins, and with them ties and kinks, are exact.
"""

from random import Random
from typing import NoReturn

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import Exercise, Law, Violation, assume
from hingecheck.claims.solver import Solver
from hingecheck.claims.suite import EXERCISES
from hingecheck.problems.families import eighths
from hingecheck.problems.records import plain
from hingecheck.properties._accepted import is_accepted
from hingecheck.reference import Array, losses, primal, smo, squared_loss, zero_one
from hingecheck.reports.wording import number
from hingecheck.solvers.setup import Signature
from hingecheck.solvers.symptom import Symptom
from hingecheck.solvers.worker.values import Theirs
from hingecheck.verdict.problem import Problem
from hingecheck.verdict.rule import LEVELS

CHAPTER = 22


class Attempt:
    """One call of the student's function, with what it returned as a list of arrays."""

    def __init__(self, solver: Solver, exercise: str, **arguments: Theirs) -> None:
        self.tolerance = LEVELS[solver.accuracy][0]
        self.reply = solver.exercise(exercise, **arguments)
        self.given = "   ".join(f"{name} = {plain(value)}" for name, value in arguments.items())
        if fault := self.reply.fault:
            shown = "" if fault.symptom == Symptom.MISSING else f"\n{self.given}"
            raise Violation(f"{fault.message}{shown}", fault.symptom, reply=self.reply)
        self.value: Theirs = self.reply.extras.get("value")

    def numbers(self, *counts: int) -> Array:
        """All that was returned, in order, if that is one of these counts of finite numbers."""
        found = _flattened(self.value)
        if len(found) not in counts or not all(isinstance(x, int | float) for x in found):
            self.fail(
                f"It returned {str(self.value)[:200]}, which has the wrong form.", Symptom.SHAPE
            )
        if not np.isfinite(found).all():
            self.fail("It returned NaN or an infinity.", Symptom.NOT_FINITE)
        return np.array(found, dtype=float)

    def differs(self, found: Theirs, right: Theirs) -> bool:
        return bool(
            np.any(np.abs(found - right) > self.tolerance * (np.abs(right) + self.tolerance))
        )

    def fail(self, message: str, symptom: str = Symptom.WRONG) -> NoReturn:
        raise Violation(f"{message}\n{self.given}", symptom, reply=self.reply)


def _flattened(value: object) -> list[Theirs]:
    return [x for item in value for x in _flattened(item)] if isinstance(value, list) else [value]


def _claim(exercise: Exercise, why: str) -> Claim:
    statement = f"{exercise.call()} is {exercise.returns}."
    law = Law(is_accepted, EXERCISES, needs=(), exercise=exercise)
    return Claim(f"exercise-{exercise.name}", Status.HOLDS, statement, why, law=law)


def _some_line(problem: Problem) -> tuple[Array, float]:
    """A (w, b) that, for every other problem, puts the first row exactly on the margin."""
    rng = Random(problem.seed)
    w = eighths(rng, 1, problem.d, 0.5)[0] * 2
    on_margin = problem.y[0] - w @ problem.X[0]
    return w, float(on_margin if rng.randint(0, 1) else rng.randint(-8, 8) / 4)


def _losses(solver: Solver, problem: Problem, name: str) -> list[tuple[Attempt, float, float]]:
    """The loss at the points where pieces meet, beside them, far away, and at one of the data's."""
    margins = (-2, -0.5, -(2**-10), 0, 2**-10, 0.5, 1 - 2**-10, 1, 1 + 2**-10, 3, -1000, 1000)
    attempts = {float(t): Attempt(solver, name, t=float(t)) for t in (*margins, problem.X[0, 0])}
    return [(attempt, t, attempt.numbers(1)[0]) for t, attempt in attempts.items()]


hinge = _claim(
    Exercise("hinge", "hinge", Signature(r"hinge(_loss)?", ("t",)), "max(0, 1 − t)"),
    "t is the margin y·f(x). The loss is linear below 1 and flat from there on: see hinge-pieces.",
)


@hinge.on_solver(count=8)
def hinge_has_the_right_values(solver: Solver, problem: Problem) -> None:
    for attempt, t, found in _losses(solver, problem, "hinge"):
        if attempt.differs(found, losses.hinge(t)):
            attempt.fail(f"It returned {number(found)}; the loss is {number(losses.hinge(t))}.")


zero_one_loss = _claim(
    Exercise(
        "zero-one",
        "zero_one",
        Signature(r"(zero_?one|loss_?01)(_loss)?", ("t",)),
        "1 for t < 0 and 0 for t > 0",
    ),
    "At t = 0 either value is accepted, because courses differ: see hinge-tight.",
)


@zero_one_loss.on_solver(count=8)
def zero_one_has_the_right_values(solver: Solver, problem: Problem) -> None:
    for attempt, t, found in _losses(solver, problem, "zero-one"):
        if found != losses.zero_one(t) and (t, found) != (0, 0):
            attempt.fail(f"It returned {number(found)}; the loss is {losses.zero_one(t)}.")


objective = _claim(
    Exercise(
        "objective",
        "objective",
        Signature(r"(svm_|primal_|hinge_)*objective", ("X", "y", "w", "b", "C")),
        "½‖w‖² + C·Σ max(0, 1 − y(w·x + b))",
    ),
    "The hinge loss of each row may be returned after it. See two-forms-agree.",
)


@objective.on_solver(count=30)
def objective_has_the_right_value(solver: Solver, problem: Problem) -> None:
    X, y, C, (w, b) = problem.X, problem.y, problem.C, _some_line(problem)
    attempt = Attempt(solver, "objective", X=X, y=y, w=w, b=b, C=C)
    if isinstance(attempt.value, list):  # the total, with the rows' losses before or after it
        items = [_flattened(item) for item in attempt.value]
        totals, rows = ([i for i in items if len(i) == size] for size in (1, problem.n))
        attempt.value = totals[:1] + rows[:1]
    found = attempt.numbers(1, 1 + problem.n)
    margins, right = primal.margins(X, y, w, b), primal.objective(X, y, w, b, C)
    if attempt.differs(found[0], right):
        attempt.fail(f"It returned {number(found[0])}; the objective is {number(right)}.")
    if len(found) > 1 and all(
        attempt.differs(found[1:], v) for v in (losses.hinge(margins), margins)
    ):
        right_losses = number(losses.hinge(margins))
        attempt.fail(f"It gave the rows {number(found[1:])}; their losses are {right_losses}.")


subgradient = _claim(
    Exercise(
        "subgradient",
        "subgradient",
        Signature(r"(svm_|hinge_|objective_)*sub_?grad(ient)?", ("X", "y", "w", "b", "C")),
        "a subgradient (g_w, g_b) of the objective",
    ),
    "A row with m = 1 may contribute any share of −Cy(x, 1), from none to all, and each choice is "
    "accepted. See subgradient-valid.",
)


@subgradient.on_solver(count=30)
def subgradient_is_valid(solver: Solver, problem: Problem) -> None:
    from scipy.optimize import nnls

    X, y, C, (w, b) = problem.X, problem.y, problem.C, _some_line(problem)
    attempt = Attempt(solver, "subgradient", X=X, y=y, w=w, b=b, C=C)
    found = attempt.numbers(problem.d + 1)
    valid = np.append(*primal.subgradient(X, y, w, b, C))
    at_kink = primal.margins(X, y, w, b) == 1
    pulls = -C * y[at_kink] * np.vstack([X[at_kink].T, np.ones(at_kink.sum())])
    distance = float(np.linalg.norm(found - valid))
    if kinks := pulls.shape[1]:
        # Shares s and their complements, both non-negative, with pulls·s = found − valid.
        system = np.block([[pulls, np.zeros_like(pulls)], [C * np.eye(kinks), C * np.eye(kinks)]])
        distance = nnls(system, np.append(found - valid, np.full(kinks, C)), maxiter=1000)[1]
    if distance > attempt.tolerance * C:
        returned, one = (f"g_w = {number(g[:-1])}, g_b = {number(g[-1])}" for g in (found, valid))
        attempt.fail(f"It returned {returned}; {'one' if kinks else 'the'} valid answer is {one}.")


loo_bound = _claim(
    Exercise(
        "loo-bound",
        "loo_bound",
        Signature(r"(loo|leave_one_out)(_error)?_bound", ("alpha", "C", "y", "X", "w", "b")),
        "the share of rows that are support vectors",
    ),
    "Every support vector counts, on the margin or inside it: see loo-narrow-counts.",
)


@loo_bound.on_solver(count=30)
def loo_bound_counts_the_support(solver: Solver, problem: Problem) -> None:
    X, y, C = problem.X, problem.y, problem.C
    w, b, alpha = smo.fit(X, y, C)
    # Only where every sensible cut-off, on α or on the margin, counts the same rows.
    support = alpha > 1e-3 * max(1, C / 10)
    assume(np.all(support | ((alpha == 0) & (primal.margins(X, y, w, b) > 1.01))))
    attempt = Attempt(solver, "loo-bound", alpha=alpha, C=C, y=y, X=X, w=w, b=b)
    (found,) = attempt.numbers(1)
    if attempt.differs(found, support.mean()):
        right = f"{support.sum()}/{problem.n} = {number(support.mean())}"
        attempt.fail(f"It returned {number(found)}; the bound is {right}.")


zero_one_minimum = _claim(
    Exercise(
        "zero-one-minimum",
        "best_zero_one",
        Signature(r"(best|min\w*|exact)_zero_one\w*|zero_one_(min|opt|fit)\w*", ("X", "y")),
        "the fewest errors that a line in the plane makes, with such a (w, b)",
    ),
    "Either convention for points on the line is accepted. See zero-one-pair-normals.",
)


def _in_the_plane(problem: Problem) -> Problem:
    rows = [*range(min(problem.n, 7)), int(problem.y.argmin()), int(problem.y.argmax())]
    few = problem.take(list(dict.fromkeys(rows)))
    return few.but(X=np.column_stack([few.X, np.zeros(few.n)])[:, :2])


@zero_one_minimum.on_solver(count=30, prepare=_in_the_plane)
def zero_one_minimum_is_attained(solver: Solver, problem: Problem) -> None:
    assume(problem.d == 2)
    X, y = problem.X, problem.y
    attempt = Attempt(solver, "zero-one-minimum", X=X, y=y)
    found = attempt.numbers(1, 3, 4)
    if len(found) == 4 and len(_flattened(attempt.value[0])) in (2, 3):  # (w, b, errors)
        found = np.roll(found, 1)
    fewest, best_w, best_b = zero_one.minimise(X, y)
    best = f"w = {number(best_w)}, b = {number(best_b)} makes {fewest}, and no line makes fewer"
    if len(found) != 3 and found[0] != fewest:
        attempt.fail(f"It counts {number(found[0])} errors; {best}.")
    if len(found) > 1:
        scores = X @ found[-3:-1] + found[-1]
        # A point that was meant to lie on the line may have been rounded to either side.
        errors = min(np.sum((scores >= nudge) != (y > 0)) for nudge in (-1e-12, 0, 1e-12))
        if errors > fewest:
            line = f"w = {number(found[-3:-1])}, b = {number(found[-1])}"
            attempt.fail(f"Its line, {line}, makes {errors} errors; {best}.")


squared_fit = _claim(
    Exercise(
        "squared-fit",
        "squared_fit",
        Signature(r"squared(_loss)?_fit|fit_squared(_loss)?", ("X", "y")),
        "the (w, b) that minimises ½‖w‖² + Σ(1 − y(w·x + b))²",
    ),
    "b is not penalised, and plain least squares is another problem. See outlier-table.",
)


@squared_fit.on_solver(count=30)
def squared_fit_is_optimal(solver: Solver, problem: Problem) -> None:
    X, y = problem.X, problem.y
    attempt = Attempt(solver, "squared-fit", X=X, y=y, C=1.0)
    lines = attempt.numbers(problem.d + 1), np.append(*squared_loss.fit(X, y))
    with np.errstate(all="ignore"):
        values = [
            z[:-1] @ z[:-1] / 2 + losses.squared(primal.margins(X, y, z[:-1], z[-1])).sum()
            for z in lines
        ]
    if not values[0] <= (1 + 2 * attempt.tolerance) * values[1]:
        yours, better = (
            f"w = {number(z[:-1])}, b = {number(z[-1])} with objective {number(value)}"
            for z, value in zip(lines, values, strict=True)
        )
        attempt.fail(f"It returned {yours}; better is {better}.")
