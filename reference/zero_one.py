"""The fewest mistakes that any line can make, by exact search in the plane.

As w turns, the order of the scores w·xᵢ changes only where w is normal to a pair of points. So one
direction from each sector between those normals, with every threshold, meets every labelling that
a line can make: O(n²) directions, each with a sort.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, groupby, pairwise
from typing import NamedTuple

import numpy as np

from hingecheck.reference import Array

Vector = tuple[int, int]


class _Candidate(NamedTuple):
    errors: int
    gap: float  # between the scores on either side of it
    w: tuple[float, float]
    b: float


def minimise(X: Array, y: Array) -> tuple[int, Array, float]:
    """(errors, w, b) for X with one or two columns. No point lies on the boundary."""
    if X.shape[1] > 2:
        raise ValueError(f"The search is for one or two columns, and X has {X.shape[1]}.")
    # Among equals, the widest gap survives rounding best.
    best = min(_lines(X, y), key=lambda line: (line.errors, -line.gap))
    return best.errors, np.array(best.w[: X.shape[1]]), best.b


def _lines(X: Array, y: Array) -> Iterator[_Candidate]:
    """The better constant rule, and then a line for every other labelling that a line can make."""
    positives = int(np.count_nonzero(y > 0))
    majority = 1.0 if 2 * positives >= len(y) else -1.0
    yield _Candidate(min(positives, len(y) - positives), math.inf, (0.0, 0.0), majority)

    # In whole numbers no rounding can hide a tie.
    rows = [[Fraction(value) for value in (*row, 0)[:2]] for row in X.tolist()]
    unit = math.lcm(*(value.denominator for row in rows for value in row))
    points = [(int(u * unit), int(v * unit)) for u, v in rows]
    for p, q in directions(points):
        size = max(abs(p), abs(q))
        w, scale = (p / size, q / size), size * unit
        for errors, below, above in _thresholds([p * u + q * v for u, v in points], y):
            yield _Candidate(errors, (above - below) / scale, w, -(below + above) / (2 * scale))


def directions(points: list[Vector]) -> Iterator[Vector]:
    """±(1, s) in whole numbers, for one slope s in each sector."""
    pairs = combinations(points, 2)
    ties = sorted({Fraction(c - a, b - d) for (a, b), (c, d) in pairs if b != d})
    fences = [ties[0] - 2, *ties, ties[-1] + 2] if ties else [Fraction(-1), Fraction(1)]
    for low, high in pairwise(fences):
        rise, run = ((low + high) / 2).as_integer_ratio()
        yield from ((run, rise), (-run, -rise))


def _thresholds(scores: list[int], y: Array) -> Iterator[tuple[int, int, int]]:
    """The errors of a threshold between each score and the next, and those two scores."""
    ranked = sorted(zip(scores, np.where(y > 0, 1, -1).tolist(), strict=True))
    levels = [
        (score, sum(label for _, label in rows))
        for score, rows in groupby(ranked, key=lambda row: row[0])
    ]
    errors = int(np.count_nonzero(y <= 0))
    for (below, balance), (above, _) in pairwise(levels):
        errors += balance
        yield errors, below, above
