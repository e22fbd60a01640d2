"""Links that open a problem in the page's playground."""

from collections.abc import Iterable
from typing import SupportsFloat

import numpy as np

from hingecheck.verdict.problem import Problem


def address(problem: Problem, alpha: Iterable[SupportsFloat] = ()) -> str:
    """Points on a line are put on the first axis. Past two dimensions there is no address.

    Many α can be optimal, so a counterexample that is about one of them brings it along.
    """
    if problem.d > 2:
        return ""
    rows = np.column_stack([np.pad(problem.X, ((0, 0), (0, 2 - problem.d))), problem.y])
    points = ";".join(map(_listed, rows))
    return f"#playground?C={_listed([problem.C])}&points={points}&alpha={_listed(alpha)}"


def _listed(values: Iterable[SupportsFloat]) -> str:
    return ",".join(np.format_float_positional(float(value), trim="-") for value in values)
