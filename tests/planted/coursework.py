"""What a class hands in: textbook solutions with a setting to turn, slips in them, and junk."""

import engines
import iterative
import numpy as np


def slsqp_dual(X, y, C):
    """The dual at SciPy's defaults. b is from the free rows, or the middle of its range."""
    from scipy.optimize import minimize

    Q = (X @ X.T) * np.outer(y, y)
    alpha = minimize(
        lambda a: a @ Q @ a / 2 - a.sum(),
        np.zeros(len(y)),
        jac=lambda a: Q @ a - 1,
        bounds=[(0, C)] * len(y),
        constraints={"type": "eq", "fun": lambda a: a @ y, "jac": lambda _: y},
        method="SLSQP",
    ).x
    w, above, below = (alpha * y) @ X, alpha > 1e-6 * C, alpha < (1 - 1e-6) * C
    wanted = y - X @ w
    if (above & below).any():
        return w, wanted[above & below].mean()
    rises = np.where(y > 0, below, above)
    return w, (wanted[rises].max() + wanted[~rises].min()) / 2


def slsqp_primal(X, y, C):
    """The primal with slacks, at SciPy's defaults."""
    from scipy.optimize import minimize

    n, d = X.shape
    A = np.column_stack([y[:, None] * X, y, np.eye(n)])
    z = minimize(
        lambda z: z[:d] @ z[:d] / 2 + C * z[d + 1 :].sum(),
        np.zeros(d + 1 + n),
        jac=lambda z: np.r_[z[:d], 0, np.full(n, C)],
        bounds=[(None, None)] * (d + 1) + [(0, None)] * n,
        constraints={"type": "ineq", "fun": lambda z: A @ z - 1, "jac": lambda _: A},
    ).x
    return z[:d], z[d]


def smo(X, y, C, tol=1e-3, steps=2_000_000):
    """The pair that violates the KKT conditions most, as the handout advises."""
    K, low, high = X @ X.T, np.minimum(0, C * y), np.maximum(0, C * y)
    beta, slope = np.zeros(len(y)), y.copy()
    for taken in range(steps + 1):
        i = np.where(beta < high, slope, -np.inf).argmax()
        j = np.where(beta > low, slope, np.inf).argmin()
        if slope[i] - slope[j] < tol or taken == steps:
            break
        curvature = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        step = min((slope[i] - slope[j]) / curvature, high[i] - beta[i], beta[j] - low[j])
        beta[i] += step
        beta[j] -= step
        slope -= step * (K[i] - K[j])
    return beta @ X, (slope[i] + slope[j]) / 2


def descent(X, y, C, steps=2000):
    """Steps of 0.1/√t along the subgradient, and the best point met, as the handout advises."""
    A = y[:, None] * np.column_stack([X, np.ones(len(y))])
    penalised = np.append(np.ones(X.shape[1]), 0)
    z, least = np.zeros(A.shape[1]), np.inf
    for t in range(1, steps + 1):
        slack, decay = np.maximum(0, 1 - A @ z), penalised * z
        if (value := decay @ z / 2 + C * slack.sum()) < least:
            least, best = value, z
        z = z - 0.1 / t**0.5 * (decay - C * (slack > 0) @ A)
    return best[:-1], best[-1]


def pegasos(X, y, C, steps=1500):
    """One random row a step, and the mean of the second half of the iterates."""
    return iterative.pegasos(X, y, C, steps)


def pegasos_doubling_c(X, y, C):
    return pegasos(X, y, 2 * C)


def pegasos_on_the_mean(X, y, C):
    return pegasos(X, y, C / len(y))


def descent_negating_b(X, y, C):
    w, b = descent(X, y, C)
    return w, -b


def descent_on_the_mean(X, y, C):
    return descent(X, y, C / len(y))


def descent_halving_c(X, y, C):
    return descent(X, y, C / 2)


def descent_decaying_b(X, y, C):
    return engines.descend(X, y, C, decay_b=True)


def descent_on_squares(X, y, C):
    return engines.descend(X, y, C, squared=True)


def noise(X, y, C):
    return np.random.randn(X.shape[1]), np.random.randn()


def class_means(X, y, C):
    plus, minus = X[y > 0].mean(0), X[y < 0].mean(0)
    return plus - minus, (minus @ minus - plus @ plus) / 2


def perceptron(X, y, C):
    w, b = np.zeros(X.shape[1]), 0.0
    for row in list(range(len(y))) * 20:
        if y[row] * (X[row] @ w + b) <= 0:
            w, b = w + y[row] * X[row], b + y[row]
    return w, b
