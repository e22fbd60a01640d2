"""The hard margin: minimise ½‖w‖² subject to mᵢ ≥ 1 for every row.

Each class's α sum to at most P*. So once C > P* no α is at its bound, no slack is used, and the
soft margin is the hard one.
"""

import numpy as np

from hingecheck.reference import Array, interior_point
from hingecheck.reference.primal import objective


def fit(X: Array, y: Array) -> tuple[Array, float, Array]:
    """The optimal (w, b, α). Classes closer than about 1e-5 of their spread count as touching."""
    spread = ((X - X.mean(axis=0)) ** 2).sum(axis=1).max() or 1.0
    for C in np.logspace(1, 11, 6) / spread:
        w, b, alpha = interior_point.fit(X, y, C)
        if objective(X, y, w, b, C) <= C / 2:
            return w, b, alpha
    raise ValueError("No hyperplane separates the classes, so there is no hard margin.")
