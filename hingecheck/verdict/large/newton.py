"""Newton's method, for the squared hinge and for rows that are sparse or wide.

It minimises a loss whose slope at margin m is −α(m), with α(m) = a + σ(1 − m) kept between 0 and a
cap. The squared hinge is a = 0 and σ = 2c. The hinge is a sequence of such losses, capped at c,
each of which takes the last one's α for a and has a larger σ: the method of multipliers.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.sparse.linalg import LinearOperator, cg

from hingecheck.reference import Array
from hingecheck.verdict.large.problem import LargeProblem
from hingecheck.verdict.large.spaces import Columns
from hingecheck.verdict.problem import Answer

MOST_STEPS = 100
MOST_PASSES = 100  # over the rows, in one step


@dataclass(frozen=True)
class _Loss:
    anchor: Array | float
    sigma: Array
    cap: Array | float

    def alpha(self, margins: Array) -> Array:
        return np.asarray(np.clip(self.anchor + self.sigma * (1 - margins), 0, self.cap))


class _Rows:
    """The rows y·(x, 1), which act on z = (w, b)."""

    def __init__(self, problem: LargeProblem) -> None:
        self._X, self._is_narrow = problem.rows, problem.is_narrow
        self._y, self._one = problem.y, float(problem.form.has_b)
        self.penalised = np.append(np.ones(problem.d), not problem.form.free_b)

    def margins(self, z: Array) -> Array:
        return np.asarray(self._y * (self._X @ z[:-1] + self._one * z[-1]))

    def combination(self, alpha: Array) -> Array:
        beta = alpha * self._y
        return np.append(beta @ self._X, self._one * beta.sum())

    def solve(self, stiffness: Array, pull: Array) -> Array:
        """The z for which the Hessian times z is `pull`."""
        X, size = self._X, len(pull)
        # A free b has no curvature while no row is near the margin.
        own = self.penalised if stiffness.any() else np.ones(size)
        if self._is_narrow:
            hessian = np.diag(own)
            for rows, block in Columns(X).blocks():
                scaled = np.column_stack([block, np.full(len(block), self._one)])
                scaled *= np.sqrt(stiffness[rows, None])
                hessian += scaled.T @ scaled
            return np.linalg.solve(hessian + np.diag(1e-15 * hessian.diagonal()), pull)
        active = np.flatnonzero(stiffness)
        X, stiffness = X[active], stiffness[active]

        def times(z: Array) -> Array:
            pulls = stiffness * (X @ z[:-1] + self._one * z[-1])
            return np.asarray(own * z + np.append(pulls @ X, self._one * pulls.sum()))

        diagonal = own + np.append(stiffness @ (X * X), self._one * stiffness.sum())
        operator = LinearOperator((size, size), times, dtype=float)
        scaling = sparse.diags_array(1 / diagonal)
        return np.asarray(cg(operator, pull, rtol=0.05, maxiter=MOST_PASSES, M=scaling)[0])


def proposals(problem: LargeProblem, start: Answer) -> Iterator[Answer]:
    rows, costs, squared = _Rows(problem), problem.costs, problem.form.loss_function.power == 2
    loss = _Loss(0.0, 2 * costs, np.inf) if squared else _Loss(0.0, costs, costs)
    z = np.append(start.w, start.b)
    for _ in range(MOST_STEPS):
        margins = rows.margins(z)
        alpha = loss.alpha(margins)
        gradient = rows.penalised * z - rows.combination(alpha)
        # The duality gap has a part that these steps remove, and one that only a new loss can.
        unsolved = gradient[:-1] @ gradient[:-1] / 2 + abs(gradient[-1])
        smoothing = 0 if squared else costs @ np.maximum(1 - margins, 0) - alpha @ (1 - margins)
        if unsolved <= max(smoothing, 1e-10 * alpha.sum()):
            yield Answer(z[:-1], float(z[-1]), alpha)
            if squared:
                return
            loss = _Loss(alpha, 2 * loss.sigma, costs)
        else:
            step = rows.solve(loss.sigma * ((alpha > 0) & (alpha < loss.cap)), -gradient)
            z = z + _length(rows, loss, z, margins, step) * step
    yield Answer(z[:-1], float(z[-1]), loss.alpha(rows.margins(z)))


def _length(rows: _Rows, loss: _Loss, z: Array, margins: Array, step: Array) -> float:
    """How much of the step goes downhill."""
    change, penalised = rows.margins(step), rows.penalised * step

    def slope(length: float) -> float:
        return float(
            (z + length * step) @ penalised - loss.alpha(margins + length * change) @ change
        )

    first = slope(0)
    if first < 0 and slope(1) > -0.01 * first:
        return float(brentq(slope, 0, 1, rtol=0.01, disp=False))
    return 1.0
