"""Sequential minimal optimisation: coordinate ascent on the dual, two rows at a time.

In the signed multipliers β = αy the dual reads: maximise y·β − ½βᵀKβ subject to Σβ = 0, with βᵢ
between 0 and Cyᵢ. Its gradient, yᵢ − w·xᵢ, is the b that would put row i on the margin. So β is
optimal when no row that can rise asks for a larger b than a row that can fall.
"""

import numpy as np

from hingecheck.reference import Array


def fit(X: Array, y: Array, C: float) -> tuple[Array, float, Array]:
    """The optimal (w, b, α)."""
    centre = X.mean(axis=0)
    centred = X - centre
    alpha, b = solve_dual(centred @ centred.T, y, C)
    w = (alpha * y) @ centred
    return w, float(b - w @ centre), alpha


def solve_dual(K: Array, y: Array, C: float, tol: float = 1e-10) -> tuple[Array, float]:
    """The optimal α and b for the Gram matrix K, to within `tol` in the margins."""
    if not np.isin(y, (-1, 1)).all():  # with a label 0 the loop would never end
        raise ValueError("The labels must be -1 and +1.")
    low, high = np.minimum(0.0, C * y), np.maximum(0.0, C * y)
    beta = np.zeros(len(y))
    while True:
        gradient = y - K @ beta
        rising = np.where(beta < high, gradient, -np.inf).argmax()
        falling = np.where(beta > low, gradient, np.inf).argmin()
        rounding = np.finfo(float).eps * (np.abs(K) @ np.abs(beta)).max()
        if gradient[rising] - gradient[falling] <= tol + 2 * rounding:
            return np.abs(beta), float(gradient[rising] + gradient[falling]) / 2

        pair = np.zeros(len(y))
        pair[rising], pair[falling] = 1, -1
        beta = _ascend(K, y, beta, pair, low, high)

        # Pairs alone zigzag for millions of steps when C is large. Moving all the free rows at
        # once, until no more of them reach a bound, takes the same valley in one stride.
        moved = len(y) + 1
        while 2 < (free := np.flatnonzero((low < beta) & (beta < high))).size < moved:
            beta = _ascend(K, y, beta, _newton_direction(K, y - K @ beta, free), low, high)
            moved = free.size


def _ascend(K: Array, y: Array, beta: Array, direction: Array, low: Array, high: Array) -> Array:
    """The best point along a direction that stays in the box."""
    slope, curvature = (y - K @ beta) @ direction, direction @ K @ direction
    if slope <= 0:
        return beta
    wall = np.where(direction > 0, high, low)
    room = np.divide(wall - beta, direction, out=np.full(len(y), np.inf), where=direction != 0)
    length = min(room.min(), slope / curvature if curvature > 0 else np.inf)
    # A row that reaches its bound lands on it exactly, or it would still count as free.
    return np.where(room <= length * (1 + 1e-14), wall, beta + length * direction)


def _newton_direction(K: Array, gradient: Array, free: Array) -> Array:
    """Newton's direction for the free rows, within Σβ = 0."""
    centring = np.eye(free.size) - 1 / free.size
    curvature = centring @ K[np.ix_(free, free)] @ centring
    ridge = 1e-12 * (K.diagonal().max() or 1) * np.eye(free.size)
    direction = np.zeros(len(gradient))
    direction[free] = centring @ np.linalg.solve(curvature + ridge, centring @ gradient[free])
    direction[free] -= direction[free].mean()
    return direction
