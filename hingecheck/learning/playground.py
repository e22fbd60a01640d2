"""Links that open a problem in the page's playground."""

import numpy as np

from hingecheck.verdict.problem import Problem


def address(problem: Problem) -> str:
    """Points on a line are put on the first axis. Past two dimensions there is no address."""
    if problem.d > 2:
        return ""
    rows = np.column_stack([np.pad(problem.X, ((0, 0), (0, 2 - problem.d))), problem.y])
    points = ";".join(",".join(f"{value:.12g}" for value in row) for row in rows)
    return f"#playground?C={problem.C:.12g}&points={points}"
