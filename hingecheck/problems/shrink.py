"""Make a failing problem small enough to check on paper.

The steps act on the problem and not on the draws that made it. So they apply to worked examples and
derived problems too, and cross from one family to another.
"""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from hingecheck.problems import edges
from hingecheck.reference import Array
from hingecheck.verdict.problem import Problem

_MANY_ROWS, _MANY_COLUMNS = 40, 16  # more than any problem that is made from the pool has
_CUTS = 4  # of each size, that are tried on many rows


def complexity(problem: Problem) -> tuple[float, ...]:
    """Smaller is simpler: fewer rows, then columns, then fractions, then smaller numbers.

    Distinct points come before all that. Coinciding ones make a common fault look like a freak.
    """
    X, C = problem.X, problem.C
    coinciding = problem.n <= _MANY_ROWS and len(set(map(tuple, X.tolist()))) < problem.n
    numbers = np.append(X, problem.y)
    fractions = int(np.count_nonzero(numbers % 1) + np.count_nonzero(numbers % 0.5))
    weights = 0 if problem.weights is None else np.abs(problem.weights - 1).sum()
    awkward_cost = len(f"{C:g}") + abs(np.log10(C)) / 100
    size = (len(problem.delivery.params), coinciding, problem.n, problem.d)
    return *size, fractions, _decimals(X), awkward_cost, weights, np.abs(numbers).sum()


def _decimals(X: Array) -> int:
    """How many the entries have in all, leaving out the binary fractions."""
    real = X[X * 2**30 % 1 != 0]
    return sum(int(np.count_nonzero(real != np.round(real, places))) for places in range(6))


def shrink(
    problem: Problem, fails: Callable[[Problem], bool], spent: Callable[[], bool]
) -> Problem:
    """A problem that still `fails` and that no step simplifies, unless the budget is `spent`."""
    tried = {problem}
    while True:
        steps = (edges.fewer, _smaller, problem.form.simpler, _rounder, _with_one_simpler_entry)
        for candidate in chain.from_iterable(step(problem) for step in steps):
            if spent():
                return problem
            if candidate in tried or complexity(candidate) >= complexity(problem):
                continue
            tried.add(candidate)
            if not candidate.obstacle and fails(candidate):
                problem = candidate
                break
        else:
            return problem


def _smaller(problem: Problem) -> Iterator[Problem]:
    n, d = problem.n, problem.d
    large = n > _MANY_ROWS or d > _MANY_COLUMNS
    for kept in _without_a_stretch(d, 2 * large):
        yield problem.but(X=problem.X[:, kept])
    for kept in _without_a_stretch(n, _CUTS if large else n):
        yield problem.take(kept).but(inherited=None)
    for column in range(d if 1 < d <= _MANY_COLUMNS else 0):
        yield problem.but(X=np.delete(problem.X, column, axis=1))


def _without_a_stretch(count: int, cuts: int) -> Iterator[Array]:
    """The indices less a half, then less a quarter, and so on, in up to `cuts` ways each."""
    size = count // 2
    while size:
        for start in range(0, count, size)[:cuts]:
            yield np.r_[0:start, min(start + size, count) : count]
        size //= 2


def _rounder(problem: Problem) -> Iterator[Problem]:
    X = problem.X
    for rounded in (np.round(X), np.round(X / 2), np.round(2 * X) / 2, np.sign(X)):
        yield problem.but(X=rounded + 0.0)
    for places in range(1, 5) if _decimals(X) else ():
        yield problem.but(X=np.round(X, places) + 0.0)
    for C in (1, 2, 10, 0.5, 0.1, 100):
        yield problem.but(C=C)
    for moved in (X - np.round(np.median(X, axis=0)), X - X.min(axis=0)):
        if np.abs(moved).max() <= np.abs(X).max():
            yield problem.but(X=moved)


def _with_one_simpler_entry(problem: Problem) -> Iterator[Problem]:
    X, n = problem.X, problem.n
    if problem.weights is not None:
        for row in range(n):
            yield problem.but(weights=np.where(np.arange(n) == row, 1.0, problem.weights))
    for index in np.ndindex(X.shape) if n <= _MANY_ROWS else ():
        value = X[index]
        for simple in (0, np.sign(value), np.trunc(value / 2), np.floor(value), np.ceil(value)):
            changed = X.copy()
            changed[index] = simple + 0.0
            yield problem.but(X=changed)
