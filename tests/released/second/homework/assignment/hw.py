"""Homework 3. J(theta) is the mean hinge loss plus (lam / 2)·‖w‖², where theta is w and then b."""


def margins(theta, X, y):
    """Return y·(w·x + b) for each row."""
    raise NotImplementedError


def loss(theta, X, y, lam):
    """Return J(theta)."""
    raise NotImplementedError


def gradient(theta, X, y, lam):
    """Return the gradient of J at theta."""
    raise NotImplementedError
