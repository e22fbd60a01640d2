"""Exercises.

The smaller functions that a course sets. Each is checked if the file defines it, or if it is asked
for. Inputs are multiples of 1/8, so that margins, and with them ties and kinks, are exact.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState

from hingecheck.exercises import (
    Declared,
    Problem,
    Signature,
    Theirs,
    Violation,
    assume,
    exercise,
    is_close,
    require,
    require_close,
)
from hingecheck.exercises.sitting import SITTING
from hingecheck.reference import Array, losses, primal, smo, squared_loss, zero_one
from hingecheck.reports.wording import number
from hingecheck.worker.symptom import Symptom

CHAPTER = 30
_OF_A_LINE = ("X", "y", "w", "b", "C")


def _numbers(value: Theirs, *counts: int) -> Array:
    """All that was returned, in order, if that is one of these counts of finite numbers."""
    found = _flattened(value)
    fits = len(found) in counts and all(isinstance(x, int | float) for x in found)
    require(fits, f"It returned {str(value)[:200]}, which has the wrong form.", Symptom.SHAPE)
    numbers = np.array(found, dtype=float)
    require(np.isfinite(numbers).all(), "It returned NaN or an infinity.", Symptom.NOT_FINITE)
    return numbers


def _flattened(value: Theirs) -> list[Theirs]:
    value = value.tolist() if isinstance(value, np.ndarray) else value
    several = isinstance(value, list | tuple)
    return [x for item in value for x in _flattened(item)] if several else [value]


def _losses(loss: Theirs, X: Array) -> Iterator[tuple[float, float]]:
    """At the points where pieces meet, beside them, far away, and at one of the data's.

    One margin at a time, so that a loss may be scalar, vectorised, or summed over its input.
    """
    margins = (-2, -0.5, -(2**-10), 0, 2**-10, 0.5, 1 - 2**-10, 1, 1 + 2**-10, 3, -1000, 1000)
    for t in map(float, (*margins, X[0, 0])):
        try:
            value = loss(t=np.array([t]))
        except Violation as violation:
            if violation.symptom in list(Symptom):  # and so no exception that an array caused
                raise
            value = loss(t=t)
        yield t, _numbers(value, 1)[0]


@exercise(count=8, in_place=True, signature=Signature("hinge", r"hinge(_loss)?", ("t",)))
def hinge(work: Theirs, X: Array) -> None:
    """hinge(t) is max(0, 1 − t).

    t is the margin y·f(x). The loss is linear below 1 and flat from there on: see hinge-pieces.
    """
    for t, found in _losses(work.hinge, X):
        require_close(found, losses.hinge(t), "the loss")


_ZERO_ONE = Signature("zero_one", r"(zero_?one|loss_?01)(_loss)?", ("t",))


@exercise(name="zero-one", count=8, in_place=True, signature=_ZERO_ONE)
def zero_one_loss(work: Theirs, X: Array) -> None:
    """zero_one(t) is 1 for t < 0 and 0 for t > 0.

    At t = 0 either value is accepted, because courses differ: see hinge-tight.
    """
    for t, found in _losses(work.zero_one, X):
        accepted = found == losses.zero_one(t) or (t, found) == (0, 0)
        require(accepted, f"It returned {number(found)}; the loss is {losses.zero_one(t)}.")


_OBJECTIVE = Signature("objective", r"(svm_|primal_|hinge_)*objective", _OF_A_LINE)


@exercise(count=30, in_place=True, signature=_OBJECTIVE)
def objective(work: Theirs, X: Array, y: Array, w: Array, b: float, objective: Declared) -> None:
    """objective(X, y, w, b, C) is the objective, by default ½‖w‖² + C·Σ max(0, 1 − y(w·x + b)).

    The hinge loss of each row may be returned after it. See two-forms-agree.
    """
    value = work.objective(X=X, y=y, w=w, b=b, C=objective.cost)
    if isinstance(value, list | tuple | np.ndarray):  # the total, and the rows' losses beside it
        items = [_flattened(item) for item in value]
        totals, rows = ([i for i in items if len(i) == size] for size in (1, len(y)))
        value = totals[:1] + rows[:1]
    found = _numbers(value, 1, 1 + len(y))
    require_close(found[0], objective(w, b), "the objective")
    if len(found) > 1:
        each = objective.losses(w, b)
        wrong = f"It gave the rows {number(found[1:])}; their losses are {number(each)}."
        require(is_close(found[1:], each) or is_close(found[1:], objective.margins(w, b)), wrong)


_SUBGRADIENT = Signature("subgradient", r"(svm_|hinge_|objective_)*sub_?grad(ient)?", _OF_A_LINE)


@exercise(count=30, in_place=True, signature=_SUBGRADIENT)
def subgradient(work: Theirs, X: Array, y: Array, w: Array, b: float, objective: Declared) -> None:
    """subgradient(X, y, w, b, C) is a subgradient (g_w, g_b) of the objective.

    A row with m = 1 may contribute any share of −Cy(x, 1), from none to all, and each choice is
    accepted. See subgradient-valid.
    """
    value = work.subgradient(X=X, y=y, w=w, b=b, C=objective.cost)
    objective.require_subgradient(_numbers(value, len(w) + 1, len(w) + objective.form.has_b), w, b)


_LOO = Signature(
    "loo_bound", r"(loo|leave_one_out)(_error)?_bound", ("alpha", "C", "y", "X", "w", "b")
)


@exercise(name="loo-bound", count=30, in_place=True, signature=_LOO)
def loo_bound(work: Theirs, X: Array, y: Array, C: float) -> None:
    """loo_bound(alpha, C, y, X, w, b) is the share of rows that are support vectors.

    This bound counts every support vector, on the margin or inside it, and it bounds the forced
    leave-one-out errors: see loo-support-bound and loo-narrow-counts.
    """
    w, b, alpha = smo.fit(X, y, C)
    # Only where every sensible cut-off, on α or on the margin, counts the same rows.
    support = alpha > 1e-3 * max(1, C / 10)
    assume(np.all(support | ((alpha == 0) & (primal.margins(X, y, w, b) > 1.01))))
    (found,) = _numbers(work.loo_bound(alpha=alpha, C=C, y=y, X=X, w=w, b=b), 1)
    right = f"{support.sum()}/{len(y)} = {number(support.mean())}"
    require(is_close(found, support.mean()), f"It returned {number(found)}; the bound is {right}.")


def _in_the_plane(problem: Problem) -> Problem:
    rows = [*range(min(problem.n, 7)), int(problem.y.argmin()), int(problem.y.argmax())]
    few = problem.take(list(dict.fromkeys(rows)))
    return few.but(X=np.column_stack([few.X, np.zeros(few.n)])[:, :2])


_BEST = Signature(
    "best_zero_one", r"(best|min\w*|exact)_zero_one\w*|zero_one_(min|opt|fit)\w*", ("X", "y")
)


@exercise(name="zero-one-minimum", count=30, problems=_in_the_plane, in_place=True, signature=_BEST)
def zero_one_minimum(work: Theirs, X: Array, y: Array) -> None:
    """best_zero_one(X, y) is the fewest training errors of a line in the plane, with such a (w, b).

    Either convention for points on the line is accepted. See zero-one-pair-normals.
    """
    assume(X.shape[1] == 2)
    value = work.best_zero_one(X=X, y=y)
    found = _numbers(value, 1, 3, 4)
    if len(found) == 4 and len(_flattened(value[0])) in (2, 3):  # (w, b, errors)
        found = np.roll(found, 1)
    fewest, best_w, best_b = zero_one.minimise(X, y)
    best = f"w = {number(best_w)}, b = {number(best_b)} makes {fewest}, and no line makes fewer"
    require(len(found) == 3 or found[0] == fewest, f"It counts {number(found[0])} errors; {best}.")
    if len(found) > 1:
        scores = X @ found[-3:-1] + found[-1]
        # A point that was meant to lie on the line may have been rounded to either side.
        errors = min(np.sum((scores >= nudge) != (y > 0)) for nudge in (-1e-12, 0, 1e-12))
        line = f"w = {number(found[-3:-1])}, b = {number(found[-1])}"
        require(errors <= fewest, f"Its line, {line}, makes {errors} errors; {best}.")


_SQUARED = Signature("squared_fit", r"squared(_loss)?_fit|fit_squared(_loss)?", ("X", "y"), ("C",))


@exercise(name="squared-fit", count=30, in_place=True, signature=_SQUARED)
def squared_fit(work: Theirs, X: Array, y: Array, tolerance: float) -> None:
    """squared_fit(X, y) is the (w, b) that minimises ½‖w‖² + Σ(1 − y(w·x + b))².

    b is not penalised, and plain least squares is another problem. See outlier-table.
    """
    found = _numbers(work.squared_fit(X=X, y=y, C=1.0), X.shape[1] + 1)
    lines = found, np.append(*squared_loss.fit(X, y))
    values = [
        z[:-1] @ z[:-1] / 2 + losses.squared(primal.margins(X, y, z[:-1], z[-1])).sum()
        for z in lines
    ]
    yours, better = (
        f"w = {number(z[:-1])}, b = {number(z[-1])} with objective {number(value)}"
        for z, value in zip(lines, values, strict=True)
    )
    optimal = values[0] <= (1 + 2 * tolerance) * values[1]
    require(optimal, f"It returned {yours}; better is {better}.")


_METRIC = Signature("hinge_loss", r"hinge_loss", ("y_true", "scores"), ("labels",), unasked=False)


@exercise(name="hinge-metric", count=60, signature=_METRIC)
def hinge_metric(work: Theirs, X: Array, y: Array, w: Array, b: float, rng: RandomState) -> None:
    """hinge_loss(y_true, scores) is the mean hinge loss of a classifier's scores.

    With two classes the scores are a vector, and the larger label is positive. With more they are
    a matrix, and a row's margin is its own class's score less the largest of the others.
    """
    labels = y.astype(int) if rng.randint(2) else (y > 0).astype(int)
    found = work.hinge_loss(y_true=labels, scores=X @ w + b, labels=None)
    require_close(found, losses.hinge(primal.margins(X, y, w, b)).mean())
    k = rng.randint(3, 3 + X.shape[1])
    classes = rng.permutation(np.arange(max(len(y), k)) % k)
    scores = rng.randint(-12, 13, (len(classes), k)) / 4 + rng.choice((0, -4, 4))
    found = work.hinge_loss(y_true=classes, scores=scores, labels=None)
    require_close(found, _mean_hinge(classes, scores))
    if not (call := SITTING.get().last_call) or "labels" not in call.arguments:
        return
    # With `labels` to say what each column is, some classes may be absent from y_true.
    labels, present = np.sort(rng.choice(12, k, replace=False)), rng.randint(2, k)
    classes = rng.permutation(k)[classes % present]
    found = work.hinge_loss(y_true=labels[classes], scores=scores, labels=labels)
    require_close(found, _mean_hinge(classes, scores))


def _mean_hinge(classes: Array, scores: Array) -> float:
    own = classes[:, None] == np.arange(scores.shape[1])
    return float(losses.hinge(scores[own] - np.where(own, -np.inf, scores).max(axis=1)).mean())
