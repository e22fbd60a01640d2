"""The relatives of the binary SVM, each as a translation into the one program.

A translation takes a cost for each row, and puts b after w in z. The scalings are LIBSVM's.
"""

from itertools import combinations

import numpy as np

from hingecheck.reference import Array, interior_point
from hingecheck.reference.program import Program, solve


def regression(X: Array, y: Array, costs: Array, epsilon: float) -> Program:
    """ε-SVR. A row has a piece for a score that is too low, and one for a score too high."""
    rows = _with_ones(X)
    A, r = np.stack([rows, -rows], axis=1), np.column_stack([y, -y]) - epsilon
    return Program(A, r, costs, np.zeros(rows.shape[1]), X.shape[1])


def nu_regression(X: Array, y: Array, costs: Array, nu: float) -> Program:
    """ν-SVR, with z = (w, b, ε). The tube costs C·νn for each unit of ε, and ν is below 1."""
    plain = regression(X, y, costs, 0)
    A = np.concatenate([plain.A, np.ones((len(X), 2, 1))], axis=2)
    return Program(A, plain.r, costs, np.append(plain.q, nu * costs.sum()), plain.d)


def classification(X: Array, y: Array, costs: Array) -> Program:
    """The binary C-SVM. A row pays for a margin below 1."""
    A = y[:, None] * _with_ones(X)
    return Program(A[:, None], np.ones((len(X), 1)), costs, np.zeros(A.shape[1]), X.shape[1])


def one_class(X: Array, costs: Array, nu: float) -> Program:
    """A row pays for scoring below 0, and b, which is −ρ, pays νn for each unit."""
    n, d = X.shape
    q = np.append(np.zeros(d), nu * costs.sum())
    return Program(_with_ones(X)[:, None], np.zeros((n, 1)), costs, q, d)


def nu_classification(X: Array, y: Array, costs: Array, nu: float) -> Program:
    """ν-SVC, with z = (w, b, ρ). A row pays for a margin below ρ, and ρ earns νn for each unit."""
    n, d = X.shape
    A = np.column_stack([y[:, None] * _with_ones(X), -np.ones(n)])
    q = np.append(np.zeros(d + 1), -nu * costs.sum())
    return Program(A[:, None], np.zeros((n, 1)), costs, q, d)


def crammer_singer(X: Array, labels: Array, costs: Array) -> Program:
    """With labels from 0, and z = (W, b). A row's own class must lead each of its rivals by 1."""
    own = np.eye(int(labels.max()) + 1)
    leads = own[labels.astype(int), None] - own[rivals(labels)]
    in_w = np.einsum("gjk,gd->gjkd", leads, X).reshape(*leads.shape[:2], -1)
    A = np.concatenate([in_w, leads], axis=2)
    return Program(A, np.ones(A.shape[:2]), costs, np.zeros(A.shape[2]), in_w.shape[2])


def rivals(labels: Array) -> Array:
    """For each row, the classes other than its own."""
    others = np.arange(int(labels.max()))
    return np.asarray(others + (others >= labels[:, None]))


def fit_class_weighted(
    X: Array, y: Array, C: float, class_weight: tuple[float, float] | str, weights: Array | None
) -> tuple[Array, float, Array]:
    """The optimal (w, b, α), given the weights of the classes −1 and +1, or "balanced"."""
    weights, classes = np.ones(len(y)) if weights is None else weights, (y > 0).astype(int)
    masses = np.bincount(classes, weights)
    by_class = masses.mean() / masses if class_weight == "balanced" else np.array(class_weight)
    costs, alpha = C * weights * by_class[classes], np.zeros(len(y))
    counted = costs > 0
    w, b, alpha[counted] = interior_point.solve(X[counted], y[counted], costs[counted])
    return w, b, alpha


def fit_svr(X: Array, y: Array, C: float, epsilon: float) -> tuple[Array, float, Array]:
    """The optimal (w, b, α), where α has a sign and w = Σαx."""
    z, alpha = solve(regression(X, y, np.full(len(y), float(C)), epsilon))
    return z[:-1], float(z[-1]), alpha[:, 0] - alpha[:, 1]


def fit_one_class(X: Array, nu: float) -> tuple[Array, float, Array]:
    """The optimal (w, b, α), where Σα = νn. An outlier has w·x + b < 0."""
    z, alpha = solve(one_class(X, np.ones(len(X)), nu))
    return z[:-1], float(z[-1]), alpha[:, 0]


def fit_nu_svc(X: Array, y: Array, nu: float) -> tuple[Array, float, Array]:
    """The optimal (w, b, α) divided by ρ, which puts the margins at ±1. It needs w* ≠ 0."""
    z, alpha = solve(nu_classification(X, y, np.ones(len(y)), nu))
    return z[:-2] / z[-1], float(z[-2] / z[-1]), alpha[:, 0] / z[-1]


def fit_crammer_singer(X: Array, labels: Array, C: float) -> tuple[Array, Array]:
    """The optimal W, with a row for each class, and a free b."""
    program = crammer_singer(X, labels, np.full(len(labels), float(C)))
    z, _ = solve(program)
    return z[: program.d].reshape(-1, X.shape[1]), z[program.d :]


def fit_one_vs_one(X: Array, labels: Array, C: float) -> tuple[Array, Array]:
    """A row of W and an entry of b for each pair of classes. The first of a pair is positive."""
    fits = []
    for first, second in combinations(np.unique(labels), 2):
        y = (labels == first).astype(float) - (labels == second)
        fits.append(interior_point.fit(X[y != 0], y[y != 0], C))
    return np.array([w for w, _, _ in fits]), np.array([b for _, b, _ in fits])


def _with_ones(X: Array) -> Array:
    return np.column_stack([X, np.ones(len(X))])
