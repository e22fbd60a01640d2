"""Honest solvers that only approach the optimum."""

import engines
import numpy as np


def shrinking_steps(X, y, C, steps=10_000):
    return engines.descend(X, y, C, steps)


def pegasos(X, y, C, steps=20_000):
    """One random row a step, a free b, and the mean of the second half of the iterates."""
    n, d = X.shape
    rows, penalised = y[:, None] * np.column_stack([X, np.ones(n)]), np.append(np.ones(d), 0)
    z, total = np.zeros(d + 1), np.zeros(d + 1)
    for t, row in enumerate(rows[np.random.randint(n, size=steps)], 1):
        z = z - (penalised * z - C * n * row if row @ z < 1 else penalised * z) / t
        if 2 * t > steps:
            total += z
    z = total / (steps - steps // 2)
    return z[:-1], z[-1]


def simplified_smo(X, y, C, max_passes=50, tol=1e-3):
    """A random partner for each row that violates the KKT conditions, until nothing moves."""
    n, K = len(y), X @ X.T
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    beta, b, quiet = np.zeros(n), 0.0, 0
    while quiet < max_passes:
        quiet += 1
        for i in range(n):
            error = K[i] @ beta + b - y[i]
            if not ((error < -tol and beta[i] < high[i]) or (error > tol and beta[i] > low[i])):
                continue
            j = (i + np.random.randint(1, n)) % n
            curvature = K[i, i] + K[j, j] - 2 * K[i, j]
            if curvature <= 0:
                continue
            step = (K[j] @ beta + b - y[j] - error) / curvature
            step = min(step, high[i] - beta[i], beta[j] - low[j])
            step = max(step, low[i] - beta[i], beta[j] - high[j])
            if abs(step) < 1e-5:
                continue
            beta[i], beta[j], quiet = beta[i] + step, beta[j] - step, 0
            free = [k for k in (i, j) if low[k] < beta[k] < high[k]]
            b = np.mean([y[k] - K[k] @ beta for k in free[:1] or (i, j)])
    return beta @ X, b
