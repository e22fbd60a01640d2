"""What an exercise is given to work with. All of it follows from the problem."""

from random import Random

import numpy as np

from hingecheck.problems import families
from hingecheck.reference import Array
from hingecheck.verdict.problem import Problem


def in_eighths(problem: Problem) -> Problem:
    """Sums and products of such numbers are exact, so a tie is a tie in any order of adding."""
    return problem.but(X=np.round(8 * problem.X) / 8 + 0.0)


def well_conditioned(problem: Problem) -> Problem:
    """In its place, two overlapping clouds of unit size, which a stock optimiser finds easy."""
    rng = Random(problem.seed)
    return families.well_conditioned(rng).but(C=rng.choice((0.25, 0.5, 2, 4)))


def some_line(problem: Problem) -> tuple[Array, float]:
    """A (w, b) that, for every other problem, puts the first row exactly on the margin."""
    rng = Random(problem.seed)
    w = families.eighths(rng, 1, problem.d, 0.5)[0] * 2
    on_margin = problem.y[0] - w @ problem.X[0]
    return w, float(on_margin if rng.randint(0, 1) else rng.randint(-8, 8) / 4)
