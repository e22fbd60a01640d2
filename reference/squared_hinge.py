"""Newton's method for the squared hinge: minimise ½‖w‖² + Σcᵢ·hinge(mᵢ)².

The objective is quadratic while the set of rows inside the margin stays the same, so each step
solves a ridge regression on those rows.
"""

import numpy as np

from hingecheck.reference import Array, losses


def solve(
    X: Array, y: Array, costs: Array, *, intercept: bool = True
) -> tuple[Array, float, Array]:
    """The optimal (w, b, α), where αᵢ = 2cᵢξᵢ, and b = 0 without an intercept."""
    n, d = X.shape
    centre = X.mean(axis=0) if intercept else np.zeros(d)
    A = y[:, None] * np.hstack([X - centre, np.ones((n, int(intercept)))])
    penalised = (np.arange(A.shape[1]) < d).astype(float)

    def gradient(z: Array) -> Array:
        return np.asarray(penalised * z - 2 * (costs * losses.hinge(A @ z)) @ A)

    z = np.zeros(A.shape[1])
    for _ in range(200):
        inside = A @ z < 1
        hessian = 2 * (A[inside].T * costs[inside]) @ A[inside]
        hessian += np.diag(penalised + 1e-15 * hessian.diagonal() + 1e-300)
        step = -np.linalg.solve(hessian, gradient(z))
        if np.array_equal(A @ (z + step) < 1, inside):
            z = z + step
            break
        # The set changes on the way: bisect for the point where the slope turns upward.
        short, long = 0.0, 1.0
        for _ in range(50):
            middle = (short + long) / 2
            downhill = gradient(z + middle * step) @ step < 0
            short, long = (middle, long) if downhill else (short, middle)
        z, moved = z + long * step, long * np.abs(step).max()
        if moved <= 1e-15 * np.abs(z).max():
            break
    return z[:d], float(z[d:].sum() - z[:d] @ centre), 2 * costs * losses.hinge(A @ z)
