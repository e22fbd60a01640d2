"""The perceptron. It stops at the first separator that it meets, however close to the points."""

import numpy as np

from hingecheck.reference import Array


def fit(X: Array, y: Array, passes: int = 100_000) -> tuple[Array, float]:
    """From zero, add y·(x, 1) to (w, b) for each row in turn that has m ≤ 0, until none has."""
    rows = y[:, None] * np.column_stack([X, np.ones(len(y), dtype=int)])
    z = np.zeros_like(rows[0])
    for _ in range(passes):
        if np.all(rows @ z > 0):
            return z[:-1], z[-1]
        for row in rows:
            if row @ z <= 0:
                z = z + row
    raise ValueError(f"No separator was found in {passes:,} passes. There may be none.")
