"""What one point costs, as a function of its margin t = y·f(x)."""

import numpy as np
from numpy.typing import ArrayLike

from hingecheck.reference import Array


def hinge(t: ArrayLike) -> Array:
    """max(0, 1 − t), equation 12.28."""
    return np.asarray(np.maximum(0, 1 - np.asarray(t)))


def zero_one(t: ArrayLike) -> Array:
    """1 for a mistake. A point on the boundary counts as one."""
    return np.where(np.less_equal(t, 0), 1, 0)


def squared(t: ArrayLike) -> Array:
    """(y − f)², which is (1 − t)² because y² = 1."""
    return np.asarray((1 - np.asarray(t)) ** 2)


def logistic(t: ArrayLike) -> Array:
    """log(1 + e^−t)."""
    return np.asarray(np.logaddexp(0, np.negative(t)))
