"""Floats that carry a bound on their error.

A sum of products, in any order, is off by at most about k·2⁻⁵³ times the sum of their magnitudes,
where k is the most roundings that one term goes through. We charge twice that. The surplus pays
for the terms of second order, and for the rounding of the bounds themselves.
"""

import math
from typing import NamedTuple

import numpy as np

from hingecheck.reference import Array

EPSILON = 2.0**-52
BLOCK = 1024  # summing by blocks keeps k near BLOCK + n/BLOCK, far below n
_UNDERFLOW = 1e-200  # more than all that can vanish, even when it is multiplied by a cost


class Bounds(NamedTuple):
    """Of a quantity that is never negative."""

    low: float
    high: float

    @staticmethod
    def between(low: float, high: float) -> "Bounds":
        """An overflow leaves NaN behind, which bounds nothing."""
        return Bounds(float(np.fmax(low, 0)), float(np.fmin(high, math.inf)))


class Ball(NamedTuple):
    """Each true value is within its radius of its centre."""

    centre: Array
    radius: Array


def error(roundings: float, magnitude: Array | float) -> Array:
    return np.asarray(roundings * EPSILON * magnitude + _UNDERFLOW)


def depth(terms: int, block: int = BLOCK) -> int:
    """The most roundings that one product goes through, in a sum by blocks."""
    return min(terms, block) + terms // block + 1


def total(lows: Array, highs: Array) -> Bounds:
    """The sum of terms that are not negative, whose bounds each took up to four roundings."""
    starts, share = np.arange(0, len(lows), BLOCK), error(depth(len(lows)) + 4, 1.0)
    low, high = (np.add.reduceat(terms, starts).sum() for terms in (lows, highs))
    return Bounds.between(low * (1 - share) - _UNDERFLOW, high * (1 + share) + _UNDERFLOW)


def sum_of_squares(values: Ball) -> Bounds:
    size = np.abs(values.centre)
    return total(np.fmax(size - values.radius, 0) ** 2, (size + values.radius) ** 2)
