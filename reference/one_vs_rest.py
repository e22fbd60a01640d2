"""Several classes, by one binary SVM for each against all the others."""

import numpy as np

from hingecheck.reference import Array, interior_point


def fit(X: Array, labels: Array, C: float) -> tuple[Array, Array, Array]:
    """The classes in order, with a row of W and an entry of b for each."""
    classes = np.unique(labels)
    fits = [interior_point.fit(X, np.where(labels == one, 1.0, -1.0), C) for one in classes]
    return classes, np.array([w for w, _, _ in fits]), np.array([b for _, b, _ in fits])


def predict(classes: Array, W: Array, b: Array, points: Array) -> Array:
    """The class with the highest score. The scores are not probabilities."""
    return np.asarray(classes[(points @ W.T + b).argmax(axis=1)])
