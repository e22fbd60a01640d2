"""Correct solvers that use every freedom that the problem leaves."""

import numpy as np

from hingecheck.reference import interior_point, smo
from hingecheck.reference.primal import bias_interval


def lowest_b(X, y, C):
    w, _, alpha = smo.fit(X, y, C)
    return w, bias_interval(X, y, w)[0], alpha


def highest_b(X, y, C):
    w, _, alpha = interior_point.fit(X, y, C)
    return w, bias_interval(X, y, w)[1], alpha


def random_b(X, y, C):
    w, _, _ = smo.fit(X, y, C)
    low, high = bias_interval(X, y, w)
    return w, low + np.random.default_rng().random() * (high - low)


def any_alpha(X, y, C):
    """A random point between two vertices of the optimal α and their centre."""
    alphas = [interior_point.fit(X, y, C)[2]]
    for _ in range(2):
        order = np.random.permutation(len(y))
        w, b, alpha = smo.fit(X[order], y[order], C)
        alphas.append(alpha[np.argsort(order)])
    return w, b, np.random.dirichlet([0.2] * 3) @ np.array(alphas)


def mirrored(X, y, C):
    """Solves the problem with the classes swapped and the rows reversed."""
    w, b, alpha = smo.fit(X[::-1], -y[::-1], C)
    return -w, -b, alpha[::-1]


def single_precision(X, y, C):
    w, b, alpha = interior_point.fit(X, y, C)
    return w.astype(np.float32), np.float32(b), alpha.astype(np.float32)


def loosest(X, y, C):
    """Stops as early as libsvm may."""
    alpha, b = smo.solve_dual(X @ X.T, y, C, tol=1e-3)
    return (alpha * y) @ X, b, alpha


def alpha_only(X, y, C):
    alpha, b = smo.solve_dual(X @ X.T, y, C)
    return alpha, b


class SupportOnly:
    """Keeps only the support vectors, in columns, and talks."""

    def __init__(self, cost=1.0):
        self.cost = cost

    def train(self, data, labels):
        w, b, alpha = smo.fit(data, labels, self.cost)
        print("trained on", len(labels), "rows")
        self.weights, self.bias = np.asmatrix(w).T, np.array([[b]])
        self.alphas, self.support_vectors = alpha[alpha > 0], data[alpha > 0]
        self.support_vector_labels = labels[alpha > 0]


def clarabel(X, y, C):
    """12.26 as a student would write it, at Clarabel's defaults."""
    import cvxpy as cp

    w, b, slack = cp.Variable(X.shape[1]), cp.Variable(), cp.Variable(len(y))
    constraints = [cp.multiply(y, X @ w + b) >= 1 - slack, slack >= 0]
    model = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + C * cp.sum(slack)), constraints)
    model.solve(solver=cp.CLARABEL)
    return w.value, b.value, constraints[0].dual_value


NAMES = (
    *("lowest_b", "highest_b", "random_b", "any_alpha", "mirrored", "single_precision"),
    *("loosest", "alpha_only", "SupportOnly", "clarabel"),
)
