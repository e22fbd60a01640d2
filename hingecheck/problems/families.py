"""The default families of problems.

A family builds its problem directly from a `Random`. A seeded one gives the pool, which no version
or setting of Hypothesis can change; `strategies` lends it one whose every draw Hypothesis makes.
Coordinates are multiples of 1/8 within ±12, and so exact in float32.
"""

from collections.abc import Callable
from random import Random

import numpy as np

from hingecheck.reference import Array
from hingecheck.verdict.problem import Problem

Family = Callable[[Random], Problem]

MOST_ROWS = 30
REACH = 12
COSTS = (1, 0.5, 2, 0.25, 4, 0.1, 10, 0.03, 30, 0.01, 100)


def rows(rng: Random, least: int = 2) -> int:
    """Mostly few: faults show best there, and slow solvers cost least."""
    return rng.randint(least, max(least, rng.choice((6, 12, MOST_ROWS))))


def columns(rng: Random) -> int:
    return rng.choice((1, 2, 2, 3, 4, 5))


def eighths(rng: Random, n: int, d: int, reach: float) -> Array:
    most = int(8 * reach)
    return np.array([[rng.randint(-most, most) / 8 for _ in range(d)] for _ in range(n)])


def integers(rng: Random, n: int, d: int, reach: int) -> Array:
    return 8 * eighths(rng, n, d, reach / 8)


def labels(rng: Random, n: int, positives: int | None = None) -> Array:
    """Both classes, in any order."""
    positives = positives or rng.randint(1, n - 1)
    return np.array(rng.sample([-1.0] * (n - positives) + [1.0] * positives, n))


def uneven_cost(rng: Random) -> float:
    """Large and not round, so that sums of α leave rounding errors where there should be ties."""
    return rng.randint(10, 1000) / 10


def blobs(rng: Random, y: Array, d: int, spread: float, apart: float) -> Array:
    """Two clouds of points, somewhere within reach."""
    X = eighths(rng, len(y), d, spread) + y[:, None] * eighths(rng, 1, d, apart)
    X += eighths(rng, 1, d, min(REACH - spread - apart, rng.choice((0, 2, REACH))))
    return np.asarray(X)


def shuffled(rng: Random, X: Array, y: Array) -> Problem:
    order = rng.sample(range(len(y)), len(y))
    return Problem(X[order], y[order], rng.choice(COSTS))


def overlapping(rng: Random) -> Problem:
    y, spread = labels(rng, rows(rng, 4)), rng.choice((2, 1, 4, 8))
    return Problem(blobs(rng, y, columns(rng), spread, spread / 2), y, rng.choice(COSTS))


def separable(rng: Random) -> Problem:
    """A gap along a slanted direction, narrow or wide."""
    y, d = labels(rng, rows(rng)), columns(rng)
    X = eighths(rng, len(y), d, 3)
    X[:, 0] = y * (abs(X[:, 0]) + rng.choice((1, 0.125, 0.5, 2))) + rng.randint(-4, 4)
    if d > 1:
        X[:, 0] += rng.randint(-1, 1) * X[:, 1]
    return Problem(np.roll(X * rng.choice((1, -1)), rng.randint(0, d - 1), 1), y, rng.choice(COSTS))


def integer_grid(rng: Random) -> Problem:
    """Ties everywhere: equal distances, many rows on the margin, rows at the origin."""
    y = labels(rng, rows(rng))
    X = integers(rng, len(y), rng.randint(1, 3), rng.randint(1, 3))
    X[:, 0] += rng.randint(0, 2) * y
    return Problem(X, y, rng.choice(COSTS))


def duplicates(rng: Random) -> Problem:
    return _repeat_rows(rng, sign=1)


def contradictions(rng: Random) -> Problem:
    """The same point under both labels."""
    return _repeat_rows(rng, sign=-1)


def _repeat_rows(rng: Random, sign: int) -> Problem:
    y = labels(rng, rng.randint(2, rng.choice((4, MOST_ROWS // 2))))
    X = blobs(rng, y, columns(rng), 3, 2)
    again = [rng.randint(0, len(y) - 1) for _ in range(rng.randint(1, len(y)))]
    return shuffled(rng, np.vstack([X, X[again]]), np.append(y, sign * y[again]))


def collinear_columns(rng: Random) -> Problem:
    y = labels(rng, rows(rng, 3))
    X = blobs(rng, y, rng.randint(1, 2), 3, 2) // 0.25 / 8
    return Problem(np.column_stack([X, rng.choice((1, -1, 2)) * X[:, 0]]), y, rng.choice(COSTS))


def constant_column(rng: Random) -> Problem:
    y, d = labels(rng, rows(rng)), columns(rng)
    X = blobs(rng, y, d, 3, 2)
    X[:, rng.randint(0, d - 1)] = rng.choice((0, 1, -3, 8))
    return Problem(X, y, rng.choice(COSTS))


def imbalanced(rng: Random) -> Problem:
    y = rng.choice((1, -1)) * labels(rng, rng.randint(5, MOST_ROWS), positives=rng.randint(1, 2))
    return Problem(blobs(rng, y, columns(rng), 3, 4), y, rng.choice(COSTS))


def zero_optimum(rng: Random) -> Problem:
    """w* = 0: each row of one class lies midway between two of the other."""
    n, d, minority = rng.randint(1, 4), columns(rng), rng.choice((1, -1))
    middles, reaches = eighths(rng, n, d, 6), eighths(rng, n, d, 4)
    X = np.vstack([middles, middles + reaches, middles - reaches])
    return shuffled(rng, X, minority * np.repeat([1.0, -1.0, -1.0], n))


def no_free_support(rng: Random) -> Problem:
    """Balanced classes and a C so small that every α is C, and b is a whole interval."""
    half = rng.randint(1, 5)
    y = labels(rng, 2 * half, positives=half)
    X = blobs(rng, y, rng.randint(1, 2), 1, 0.5)
    scores = X @ (y @ X)
    width = scores[y > 0].max() - scores[y < 0].min()
    return Problem(X, y, rng.choice([C for C in COSTS if C * width < 2]))


def small_shapes(rng: Random) -> Problem:
    y = labels(rng, rng.randint(2, 4))
    X = rng.choice((integers, eighths))(rng, len(y), rng.randint(1, 4), rng.choice((2, 5, REACH)))
    return Problem(X, y, rng.choice(COSTS))


def wide(rng: Random) -> Problem:
    """At least as many columns as rows."""
    y = labels(rng, rng.randint(2, 8))
    return Problem(blobs(rng, y, rng.randint(len(y), 12), 2, 1), y, rng.choice(COSTS))


def close_together(rng: Random) -> Problem:
    """A small cloud and a large C, so that w, b and α are large and the size of C matters."""
    y = labels(rng, rows(rng))
    X = blobs(rng, y, columns(rng), 0.25, 0.125)
    return Problem(X, y, rng.choice([C for C in COSTS if C >= 10]))


def sorted_classes(rng: Random) -> Problem:
    """One class after the other, as data sets often come, and as many rows as there may be."""
    y = rng.choice((1, -1)) * np.sort(labels(rng, rng.randint(MOST_ROWS - 6, MOST_ROWS)))
    return Problem(blobs(rng, y, columns(rng), 3, 2), y, rng.choice(COSTS))


def indicators(rng: Random) -> Problem:
    """Columns of 0 and 1. Few distinct points and many ties make a solver's systems singular."""
    y, d = labels(rng, rows(rng)), rng.randint(1, 6)
    X = np.array([[rng.randint(0, 1) for _ in range(d)] for _ in y], dtype=float)
    return Problem(X + integers(rng, 1, d, rng.choice((0, 8))), y, uneven_cost(rng))


def crowded(rng: Random) -> Problem:
    """Many rows on a handful of points."""
    y = labels(rng, rng.randint(12, MOST_ROWS))
    return Problem(integers(rng, len(y), rng.randint(1, 2), 1), y, uneven_cost(rng))


GENERAL: tuple[Family, ...] = (overlapping, separable)
DEFAULT: tuple[Family, ...] = (
    *GENERAL,
    integer_grid,
    duplicates,
    contradictions,
    collinear_columns,
    constant_column,
    imbalanced,
    zero_optimum,
    no_free_support,
    small_shapes,
    wide,
    close_together,
    sorted_classes,
    indicators,
    crowded,
)


def well_conditioned(rng: Random) -> Problem:
    """For `approximate`: unit-sized clouds, off the origin so that b matters, and a modest C."""
    n, d = rng.randint(8, 20), rng.randint(2, 3)
    y = labels(rng, n, positives=rng.randint(n // 3, n - n // 3))
    direction = np.array([rng.choice((1, -1)) for _ in range(d)])
    X = eighths(rng, n, d, 1) + direction * (y[:, None] * rng.choice((0.25, 0.5)))
    X += direction * rng.choice((1, -1)) * rng.choice((0.5, 0.75))
    return Problem(X, y, rng.choice((0.1, 0.2, 0.4)))
