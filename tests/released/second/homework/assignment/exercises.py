import numpy as np

from hingecheck.exercises import exercise, require_close, same_as_model


@exercise(points=20)
def margins(X, y, w, b):
    """margins(theta, X, y) is y·(w·x + b) for each row."""
    same_as_model("margins", np.append(w, b), X, y)


@exercise(points=30)
def loss(work, X, y, w, b, objective):
    """loss(theta, X, y, lam) is J(theta)."""
    require_close(work.loss(np.append(w, b), X, y, objective.cost), objective(w, b))


@exercise(points=50)
def gradient(work, X, y, w, b, objective):
    """gradient(theta, X, y, lam) is a subgradient of J at theta."""
    objective.require_subgradient(work.gradient(np.append(w, b), X, y, objective.cost), w, b)
