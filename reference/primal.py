"""The primal problem: its objective in both forms, a subgradient, and the best b for a given w."""

import math

import numpy as np

from hingecheck.reference import Array, Real, losses


def margins(X: Array, y: Array, w: Array, b: Real) -> Array:
    """mᵢ = yᵢ(w·xᵢ + b): positive on the right side, at least 1 outside the band."""
    return np.asarray(y * (X @ w + b))


def objective(X: Array, y: Array, w: Array, b: Real, C: Real) -> Real:
    """P = ½‖w‖² + C·Σ hinge(mᵢ), equation 12.31."""
    value: Real = w @ w / 2 + C * losses.hinge(margins(X, y, w, b)).sum()
    return value


def slack_objective(X: Array, y: Array, w: Array, b: Real, slack: Array, C: Real) -> Real | float:
    """½‖w‖² + C·Σξᵢ where ξᵢ ≥ 0 and mᵢ ≥ 1 − ξᵢ, and ∞ elsewhere: equation 12.26."""
    feasible = np.all(slack >= 0) and np.all(margins(X, y, w, b) >= 1 - slack)
    return w @ w / 2 + C * slack.sum() if feasible else math.inf


def subgradient(X: Array, y: Array, w: Array, b: Real, C: Real) -> tuple[Array, Real]:
    """A subgradient of P in (w, b). A row at the kink, mᵢ = 1, contributes nothing."""
    pull = C * y * (margins(X, y, w, b) < 1)
    return w - pull @ X, -pull.sum()


def bias_interval(X: Array, y: Array, w: Array) -> tuple[float, float]:
    """The ends of the interval of b that minimises P for this w.

    Row i has its kink at b = yᵢ − w·xᵢ. Left of all kinks the slope of P in b is −C·n₊, and each
    kink adds C, so P is flat between the n₊-th kink and the next.
    """
    kinks = np.sort(y - X @ w)
    positives = np.count_nonzero(y > 0)
    return kinks[positives - 1], kinks[positives]
