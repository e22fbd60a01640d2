"""Leave-one-out errors, and the bounds on them that a single fit gives.

A fold's b may be anywhere in an interval, so its mistakes depend on the solver. The bounds are on
the forced errors: the rows that every optimal b of their fold gets wrong. All are counts.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from hingecheck.reference import Array, Real, losses
from hingecheck.reference.primal import bias_interval, margins

Fit: TypeAlias = Callable[[Array, Array, Real], tuple[Array, Real] | tuple[Array, Real, Array]]


def held_out_margins(X: Array, y: Array, C: Real, fit: Fit[Real]) -> Array:
    """Each row's least and greatest margin over the optimal b of the fold that lacks it.

    A fold with one class is not fitted. It gives that class to every point, so the margin is −∞.
    """
    ranges = []
    for row in range(len(y)):
        rest, labels = np.delete(X, row, axis=0), np.delete(y, row)
        if y[row] in labels:
            w = fit(rest, labels, C)[0]
            ranges.append(sorted(y[row] * (X[row] @ w + b) for b in bias_interval(rest, labels, w)))
        else:
            ranges.append([-np.inf, -np.inf])
    return np.array(ranges)


def forced_errors(X: Array, y: Array, C: Real, fit: Fit[Real]) -> int:
    """How many held-out rows have m ≤ 0 for every optimal b of their fold."""
    return int(np.count_nonzero(held_out_margins(X, y, C, fit)[:, 1] <= 0))


def support_bound(X: Array, alpha: Array, C: Real) -> int:
    """The rows with α above half of min(C, 1/D²), which every forced error reaches."""
    threshold = C / max(1, C * _squared_diameter(X))
    return int(np.count_nonzero(alpha > threshold / 2))


def xi_alpha_bound(X: Array, y: Array, w: Array, alpha: Array) -> int:
    """The rows with αD² + ξ ≥ 1, where ξ is the row's largest slack over the optimal b."""
    slack = np.maximum(*(losses.hinge(margins(X, y, w, b)) for b in bias_interval(X, y, w)))
    return int(np.count_nonzero(alpha * _squared_diameter(X) + slack >= 1))


def radius_margin_bound(X: Array, w: Array) -> float:
    """D²‖w‖², which is a bound if w is the hard-margin solution and C ≥ ½‖w‖²."""
    return _squared_diameter(X) * (w @ w)  # type: ignore[no-any-return]


def _squared_diameter(X: Array) -> float:
    value: float = max(((X - row) ** 2).sum(axis=1).max() for row in X)
    return value
