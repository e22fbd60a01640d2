"""Hypothesis strategies for SVM problems, to write properties of your own with.

Every problem has both classes and C > 0, so it has an optimum. Each shrinks to few rows.
"""

from typing import NamedTuple

from hypothesis import strategies as st

from hingecheck.errors import HingecheckError
from hingecheck.problems import families, search, strategies
from hingecheck.problems.clouds import Cloud
from hingecheck.reference import Array
from hingecheck.verdict import problem as verdict

__all__ = ["Problem", "cloud", "clouds", "problems", "separable_problems", "small_problems"]


class Problem(NamedTuple):
    """It unpacks, as in `fit(*problem)`, and `check(solver, problems=[problem])` takes it."""

    X: Array
    y: Array  # −1 and +1
    C: float


def problems(
    *, most_rows: int = 100, most_columns: int = 20, stress: bool = False
) -> st.SearchStrategy[Problem]:
    """What `--search` draws: `clouds` and, one time in four, `small_problems`."""
    _require_a_size(most_rows, most_columns)
    return search.sources(most_rows, most_columns, stress).map(_public)


def clouds(
    *, most_rows: int = 100, most_columns: int = 20, stress: bool = False
) -> st.SearchStrategy[Problem]:
    """Two clouds of points. `stress` adds extreme scales, offsets and C."""
    _require_a_size(most_rows, most_columns)
    return strategies.clouds(most_rows, most_columns, stress).map(_public)


def small_problems() -> st.SearchStrategy[Problem]:
    """Those of the pool's families, which are often degenerate. Coordinates are eighths."""
    return strategies.problems().map(_public)


def separable_problems() -> st.SearchStrategy[Problem]:
    """Small problems in which a hyperplane separates the classes."""
    return strategies.problems(families.separable).map(_public)


def cloud(rows: int, columns: int, **settings: float) -> Problem:
    """The problem that a report names in this way, because it is too large to print."""
    _require_a_size(rows, columns)
    return _public(Cloud(rows, columns, **settings))  # type: ignore[arg-type]


def _public(source: Cloud | verdict.Problem) -> Problem:
    problem = source.problem() if isinstance(source, Cloud) else source
    return Problem(problem.X, problem.y, problem.C)


def _require_a_size(rows: int, columns: int) -> None:
    if rows < 2 or columns < 1:
        raise HingecheckError(f"A problem needs 2 rows and 1 column, not {rows} and {columns}.")
