"""The kinds of problem on which an iterative solver is judged, and on which readings are tried."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from random import Random

import numpy as np

from hingecheck.problems.families import Family, eighths, labels
from hingecheck.problems.pool import scored_pool, well_conditioned_pool
from hingecheck.verdict.problem import Problem

_OF_EACH = 9  # problems of each further kind


@dataclass(frozen=True)
class Kind:
    name: str
    leniency: float  # how many times the usual excess an honest solver may have here
    family: Family | None = None


def apart(rng: Random) -> Problem:
    """Most rows are safe, so a step that is wrong only for safe rows is wrong most of the time."""
    y = labels(rng, 20, positives=rng.randint(8, 12))
    direction = np.array([rng.choice((1, -1)) for _ in range(3)])
    return Problem(eighths(rng, 20, 3, 1) + 1.25 * direction * y[:, None], y, 0.5)


def wide(rng: Random) -> Problem:
    """Sparse counts, as of words. The classes are separable, and the norm of w is all the cost."""
    y = labels(rng, 12, positives=rng.randint(5, 7))
    X = [[rng.choice((0, 0, 0, 0, 1, 1, 2)) for _ in range(24)] for _ in y]
    return Problem(np.array(X), y, 1)


OVERLAPPING = Kind("problems whose classes overlap", 1)
# The minimum is so small on these that honest solvers reach a few times it. One that never shrinks
# w on a safe row stays at sixty times it or more.
FURTHER = (
    Kind("problems whose classes lie apart", 1000, apart),
    Kind("problems with more columns than rows", 1000, wide),
)


def iterative_pool(seed: int, scored: bool = False) -> dict[Problem, Kind]:
    """Mixed, so that a slow solver meets every kind. A score takes the same ones on any seed."""
    overlapping = scored_pool(seed, True) if scored else well_conditioned_pool(seed)
    rng = Random(f"further {0 if scored else seed}")
    further = [(k.family(rng), k) for _ in range(_OF_EACH) for k in FURTHER if k.family]
    mixed = zip_longest(((problem, OVERLAPPING) for problem in overlapping), further)
    return dict(filter(None, chain.from_iterable(mixed)))


def trial_problems() -> Iterator[Problem]:
    """Three that even a hard margin solves, then overlapping ones. All have a b, and n ≠ d."""
    rng = Random("trial")
    for _ in range(3):
        problem = apart(rng)
        yield problem.but(X=problem.X / 2 + 0.5, C=1)
    yield from well_conditioned_pool(0)[:3]
