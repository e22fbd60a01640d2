"""Subgradient descent on 12.31. It is the simplest solver, and only approximate."""

import numpy as np

from hingecheck.reference import Array
from hingecheck.reference.primal import objective, subgradient


def fit(X: Array, y: Array, C: float, steps: int = 1000) -> tuple[Array, float]:
    """The best (w, b) met in `steps` steps."""
    centre = X.mean(axis=0)
    X = X - centre
    w, b = np.zeros(X.shape[1]), 0.0
    least, best = np.inf, (w, b)
    for step in range(1, steps + 1):
        # A subgradient need not point downhill, so the last point need not be the best.
        value = objective(X, y, w, b, C)
        if value < least:
            least, best = value, (w, b)
        g_w, g_b = subgradient(X, y, w, b, C)
        norm = np.sqrt(g_w @ g_w + g_b**2)
        if norm == 0:
            break
        # The subgradient does not shrink near a kink, so the steps must.
        rate = 0.5 / (norm * np.sqrt(step))
        w, b = w - rate * g_w, b - rate * g_b
    w, b = best
    return w, float(b - w @ centre)
