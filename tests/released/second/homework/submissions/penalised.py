import numpy as np


def margins(theta, X, y):
    return y * (X @ theta[:-1] + theta[-1])


def loss(theta, X, y, lam):
    return np.maximum(0, 1 - margins(theta, X, y)).mean() + lam / 2 * theta[:-1] @ theta[:-1]


def gradient(theta, X, y, lam):
    pull = y * (margins(theta, X, y) < 1) / len(y)
    return np.append(lam * theta[:-1] - pull @ X, lam * theta[-1] - pull.sum())
