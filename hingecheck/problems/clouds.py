"""Problems of any size, each named by a few numbers, so that a line of text can repeat one."""

import math
from dataclasses import dataclass, fields

import numpy as np

from hingecheck.reference import Array
from hingecheck.verdict.problem import Problem

_DECIMALS = 6  # which also hides the last bit, on which machines may differ


@dataclass(frozen=True)
class Cloud:
    """Two Gaussian clouds of radius 1, which are then moved and scaled."""

    rows: int
    columns: int
    C: float = 1
    seed: int = 0
    apart: float = 1  # how far each class lies from the middle, in standard deviations
    positives: float = 0.5  # their share of the rows
    offset: float = 0  # how far the middle lies from the origin, in radii
    scale: float = 1
    grain: float = 0  # every coordinate is a multiple of it, unless it is 0
    zeros: float = 0  # the share of the cells that are emptied
    repeats: float = 0  # the share of the rows that are the same point as another
    collinear: bool = False  # whether the last column is a copy of the first
    by_class: bool = False  # whether one class comes after the other

    def problem(self) -> Problem:
        rng = np.random.RandomState(self.seed)  # the one generator whose stream numpy never changes
        count = min(max(round(self.positives * self.rows), 1), self.rows - 1)
        y = np.where(rng.permutation(self.rows) < count, 1.0, -1.0)
        y = np.sort(y) if self.by_class else y
        along, aside = rng.choice((-1, 1), (2, self.columns)) / math.sqrt(self.columns)
        X = rng.standard_normal((self.rows, self.columns)) + self.apart * np.outer(y, along)
        X = self.scale * (X / math.sqrt(self.columns) + self.offset * aside)
        return Problem(self._roughened(X, rng), y, self.C)

    def _roughened(self, X: Array, rng: np.random.RandomState) -> Array:
        X[rng.random_sample(X.shape) < self.zeros] = 0
        again = rng.random_sample(self.rows) < self.repeats
        X[again] = X[rng.randint(self.rows, size=again.sum())]
        if self.collinear:
            X[:, -1] = X[:, 0]
        rounded = np.round(X / self.grain) * self.grain if self.grain else np.round(X, _DECIMALS)
        return np.asarray(rounded + 0.0)  # never −0

    @property
    def arguments(self) -> str:
        """Those that make it again, as Python."""
        given = ((field, getattr(self, field.name)) for field in fields(self))
        return ", ".join(f"{f.name}={value!r}" for f, value in given if value != f.default)


def rounded(value: float) -> float:
    """To two significant digits, as a person would set it."""
    return float(f"{value:.2g}")
