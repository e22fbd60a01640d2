"""Logistic regression: minimise ½‖w‖² + C·Σ log(1 + e^−mᵢ) by Newton's method, b unpenalised."""

import numpy as np

from hingecheck.reference import Array, losses


def fit(X: Array, y: Array, C: float) -> tuple[Array, float, Array]:
    """The optimal (w, b, α), where αᵢ = C / (1 + e^mᵢ) and w = Σαyx."""
    centre = X.mean(axis=0)
    A = y[:, None] * np.column_stack([X - centre, np.ones(len(y))])
    penalised = np.append(np.ones(X.shape[1]), 0)

    def pulls(z: Array) -> Array:
        return np.asarray(C * np.exp(-losses.logistic(-A @ z)))

    def gradient(z: Array) -> Array:
        return np.asarray(penalised * z - pulls(z) @ A)

    z = np.zeros(len(penalised))
    for _ in range(200):
        curvature = pulls(z) * pulls(-z) / C
        step = -np.linalg.solve(np.diag(penalised) + (A.T * curvature) @ A, gradient(z))
        if np.abs(A @ step).max() < 1e-10:
            break
        # The loss is near its parabola only for short steps, so a long one must not overshoot.
        while np.abs(A @ step).max() > 0.5 and gradient(z + step) @ step > 0:
            step /= 2
        z = z + step
    return z[:-1], float(z[-1] - z[:-1] @ centre), pulls(z)
