"""Families beyond the default range, where real libraries break. Every number is still exact."""

from random import Random

from hingecheck.problems.families import Family, blobs, labels
from hingecheck.verdict.problem import Problem


def _tame(rng: Random, least: int = 2) -> Problem:
    y = labels(rng, rng.randint(least, 8))
    return Problem(blobs(rng, y, rng.randint(1, 2), 3, 2), y, rng.choice((1, 0.1, 10)))


def large_scale(rng: Random) -> Problem:
    problem = _tame(rng)
    return problem.but(X=problem.X * rng.choice((1000, 10_000)))


def tiny_scale(rng: Random) -> Problem:
    problem = _tame(rng)
    return problem.but(X=problem.X / rng.choice((2**10, 2**20)), C=rng.choice((1, 1e3, 1e6)))


def far_from_origin(rng: Random) -> Problem:
    problem = _tame(rng)
    return problem.but(X=problem.X + rng.choice((4096, -10_000, 100_000)))


def huge_cost(rng: Random) -> Problem:
    """Enough rows that the classes often overlap, since only then does any α reach C."""
    return _tame(rng, least=6).but(C=rng.choice((1e4, 1e6, 1e9)))


def tiny_cost(rng: Random) -> Problem:
    return _tame(rng).but(C=rng.choice((1e-4, 1e-6, 1e-9)))


STRESS: tuple[Family, ...] = (large_scale, tiny_scale, far_from_origin, huge_cost, tiny_cost)
