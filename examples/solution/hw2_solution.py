"""Homework 2: the hinge loss, its gradient, a step of Pegasos and a kernel."""

import numpy as np


def objective(X, y, w, b, lam):
    """The mean hinge loss plus (lam/2)·‖w‖²."""
    ### BEGIN SOLUTION
    return np.maximum(0, 1 - y * (X @ w + b)).mean() + lam / 2 * w @ w
    ### END SOLUTION


def gradient(X, y, w, b, lam):
    """A subgradient of the objective, as the pair (dw, db)."""
    ### BEGIN SOLUTION
    pull = y * (y * (X @ w + b) < 1) / len(y)
    return lam * w - pull @ X, -pull.sum()
    ### END SOLUTION


def pegasos_step(x, label, w, lam, t):
    """The next w, after a subgradient step of size 1/(lam·t) on this one point, with no b."""
    ### BEGIN SOLUTION
    return w - (lam * w - (label * (x @ w) < 1) * label * x) / (lam * t)
    ### END SOLUTION


def rbf_kernel(X, Z, gamma):
    """exp(−gamma·‖x − z‖²) for each row x of X and each row z of Z."""
    ### BEGIN SOLUTION
    return np.exp(-gamma * ((X[:, None] - Z[None]) ** 2).sum(axis=2))
    ### END SOLUTION


if __name__ == "__main__":
    X = np.array([[0.0, 2.0], [1.0, 3.0], [2.0, 0.0], [3.0, 1.0], [2.0, 2.5]])
    y, w = np.array([1, 1, -1, -1, 1]), np.zeros(2)
    for t in range(1, 11):
        w = pegasos_step(X[t % 5], y[t % 5], w, 0.1, t)
    print(objective(X, y, w, 0.0, 0.1), gradient(X, y, w, 0.0, 0.1))
    print(rbf_kernel(X, X[:3], 0.5))
