"""The model answer, and a typical mistake with its hint."""

import numpy as np

from hingecheck.exercises import mistake


def margins(theta, X, y):
    return y * (X @ theta[:-1] + theta[-1])


def loss(theta, X, y, lam):
    return np.maximum(0, 1 - margins(theta, X, y)).mean() + lam / 2 * theta[:-1] @ theta[:-1]


def gradient(theta, X, y, lam):
    pull = y * (margins(theta, X, y) < 1) / len(y)
    return np.append(lam * theta[:-1] - pull @ X, -pull.sum())


@mistake(gradient)
def penalised_bias(theta, X, y, lam):
    """J has no penalty on b, so the last entry of the gradient has no term in lam."""
    return gradient(theta, X, y, 0) + lam * theta
