"""The least-squares classifier: minimise ½‖w‖² + C·Σ(1 − mᵢ)², with b unpenalised.

Since y² = 1 the loss is (y − f)², so this is ridge regression on the labels.
"""

import numpy as np

from hingecheck.reference import Array


def fit(X: Array, y: Array, C: float = 1) -> tuple[Array, float]:
    """The optimal (w, b)."""
    centre = X.mean(axis=0)
    centred = X - centre
    w = np.linalg.solve(centred.T @ centred + np.eye(X.shape[1]) / (2 * C), centred.T @ y)
    return w, float(y.mean() - w @ centre)
