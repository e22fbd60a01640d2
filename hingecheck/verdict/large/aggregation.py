"""The hinge loss on many rows of few columns, by solving for the rows near the margin.

The loss is linear on each side of the margin, so rows that stay on one side act as their mean
does. An eighth of the rows tells roughly where the margin is.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csc_array

from hingecheck.reference import Array
from hingecheck.verdict.formulation import Formulation
from hingecheck.verdict.problem import Answer, Problem

_FEW_ROWS = 2000
_NEGLIGIBLE = 1e-12  # as a share of the objective


def proposals(problem: Problem) -> Iterator[Answer]:
    unweighted = Formulation(problem.form.loss, problem.form.bias)  # the costs hold every weight
    found = _solve(problem.X, problem.y, problem.costs, unweighted)
    yield found
    # A large C charges dearly for a margin that rounding leaves in doubt.
    for stretch in (1 + 1e-11, 1 + 1e-8):
        yield Answer(found.w * stretch, found.b * stretch)


def _solve(X: Array, y: Array, costs: Array, form: Formulation) -> Answer:
    n, d = X.shape
    count = max(_FEW_ROWS, 4 * math.isqrt(n * d))
    if 2 * count >= n:
        return _whole(X, y, costs, form)
    classes = [np.flatnonzero((y == sign) & (costs > 0)) for sign in (-1, 1)]
    sample = np.concatenate([rows[::8] for rows in classes])
    guess = _solve(X[sample], y[sample], 8 * costs[sample], form)
    guessed = y * (X @ guess.w + guess.b)
    inside, near = guessed < 1, np.zeros(n, bool)
    near[np.argpartition(np.abs(guessed - 1), count)[:count]] = True
    while True:
        found = _merged(X, y, costs, form, near, inside)
        shortfall = 1 - y * (X @ found.w + found.b)
        crossed = ~near & (inside != (shortfall > 0))
        objective = found.w @ found.w / 2 + costs @ np.maximum(shortfall, 0)
        if not costs[crossed] @ np.abs(shortfall[crossed]) > _NEGLIGIBLE * objective:
            return found
        rows = np.flatnonzero(crossed)  # those that crossed furthest will hold the rest back
        near[rows[np.argsort(-np.abs(shortfall[rows]))[:count]]] = True


def _merged(
    X: Array, y: Array, costs: Array, form: Formulation, near: Array, inside: Array
) -> Answer:
    """The optimum when the rows that are not near are one mean row for each class and side."""
    signs, group = np.array([-1.0, -1, 1, 1]), 2 * (y > 0) + inside
    far = np.where(near, 0, costs)
    masses = np.bincount(group, far, minlength=4)
    shares = far / np.where(masses > 0, masses, 1)[group]
    means = csc_array((shares, group, np.arange(len(y) + 1)), (4, len(y))) @ X
    rows = np.vstack([X[near], means])
    found = _whole(rows, np.append(y[near], signs), np.append(costs[near], masses), form)
    assert found.alpha is not None
    alpha = shares * found.alpha[-4:][group]
    alpha[near] = found.alpha[:-4]
    return Answer(found.w, found.b, alpha)


def _whole(X: Array, y: Array, costs: Array, form: Formulation) -> Answer:
    for solution in form.solutions(Problem(X, y, 1, costs, form)):
        return Answer.of(*solution)
    raise np.linalg.LinAlgError
