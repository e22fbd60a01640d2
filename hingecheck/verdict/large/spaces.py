"""Where w lives: among the columns of X, or among a kernel's features.

The features of a kernel are never listed. There w = Σβᵢφ(xᵢ) is held as β, one number a row.
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from scipy import sparse

from hingecheck.kinds import KernelName
from hingecheck.reference import Array
from hingecheck.verdict.formulation import Kernel
from hingecheck.verdict.large.rounding import BLOCK, Ball, Bounds, depth, error, sum_of_squares

Matrix: TypeAlias = "Array | sparse.csr_array"

_TILE = 256  # rows of a tile of the Gram matrix, few enough to stay in the cache


def _longest_row(X: Matrix) -> int:
    return int(X.shape[1] if isinstance(X, np.ndarray) else np.diff(X.indptr).max())


class Columns:
    rounding = 0.0  # the rows are given exactly

    def __init__(self, X: Matrix) -> None:
        self._X = X
        n, d = X.shape
        self._longest_row = _longest_row(X)
        # A block of a sparse X is not worth its vector of d sums unless it has d entries.
        self._height = max(BLOCK, n * d // max(X.size, 1))

    def scores(self, w: Array) -> Ball:
        """w·x for each row."""
        size = np.abs(w)
        parts = [(block @ w, abs(block) @ size) for _, block in self.blocks()]
        centre, magnitude = map(np.concatenate, zip(*parts, strict=True))
        return Ball(centre, error(self._longest_row, magnitude))

    def combination(self, beta: Ball) -> Ball:
        """Σβx."""
        n, d = self._X.shape
        doubt = beta.radius + error(depth(n, self._height), np.abs(beta.centre))
        centre, radius = np.zeros(d), np.zeros(d)
        for rows, block in self.blocks():
            centre += beta.centre[rows] @ block
            radius += doubt[rows] @ abs(block)
        return Ball(centre, radius + error(n, radius))

    def squared_norm(self, w: Ball) -> Bounds:
        return sum_of_squares(w)

    def blocks(self) -> Iterator[tuple[slice, Matrix]]:
        for start in range(0, self._X.shape[0], self._height):
            rows = slice(start, start + self._height)
            yield rows, self._X[rows]


class Features:
    def __init__(self, X: Matrix, kernel: Kernel) -> None:
        self._kernel, self._is_poly = kernel, kernel.name is KernelName.POLY
        # Distances come from ‖u‖² + ‖v‖² − 2u·v, which cancels least about the mean.
        self._X = X if self._is_poly or sparse.issparse(X) else X - X.mean(axis=0)
        self._squares = (self._X * self._X).sum(axis=1)
        terms = _longest_row(X)
        if self._is_poly:
            self._lengths = (kernel.gamma * self._squares + kernel.coef0) ** (kernel.degree / 2)
            self._inexactness = error(kernel.degree * (terms + 3) + 8, 1.0)
        else:
            self._lengths = np.ones(X.shape[0])
            exponent = error(terms + 6, 4 * kernel.gamma * self._squares.max())
            self._inexactness = np.expm1(exponent + error(8, 1.0))
        # What rounding does to a kernel value at best, and so to the solver's too.
        self.rounding = float(error((kernel.degree + 1) * (terms + 2), self._lengths.max() ** 2))
        self._lengths += 1e-80  # ‖φ(x)‖, kept above what underflow can lose

    def gram(self, rows: Array, columns: Array) -> Array:
        kernel, K = self._kernel, self._X[rows] @ self._X[columns].T
        K = K if isinstance(K, np.ndarray) else K.toarray()
        if self._is_poly:
            return np.asarray((kernel.gamma * K + kernel.coef0) ** kernel.degree)
        K *= 2
        K -= self._squares[rows, None]
        K -= self._squares[columns]
        K *= kernel.gamma
        return np.asarray(np.exp(K, out=K))

    def scores(self, w: Array) -> Ball:
        return self._scores(w, np.arange(len(w)))

    def combination(self, beta: Ball) -> Ball:
        return beta

    def squared_norm(self, w: Ball) -> Bounds:
        support = np.flatnonzero(w.centre)
        beta, scores = w.centre[support], self._scores(w.centre, support)
        value = beta @ scores.centre
        doubt = np.abs(beta) @ (scores.radius + error(len(beta) + 4, np.abs(scores.centre)))
        drift = 2 * w.radius @ self._lengths  # by the triangle inequality
        low, high = np.sqrt(Bounds.between(value - doubt, value + doubt))
        return Bounds.between(max(low - drift, 0) ** 2, (high + drift) ** 2)

    def _scores(self, beta: Array, rows: Array) -> Ball:
        support, both = np.flatnonzero(beta), np.column_stack([beta, np.abs(beta)])
        sums = np.zeros((len(rows), 2))
        for start in range(0, len(support), BLOCK):
            columns = support[start : start + BLOCK]
            for top in range(0, len(rows), _TILE):
                sums[top : top + _TILE] += (
                    self.gram(rows[top : top + _TILE], columns) @ both[columns]
                )
        # An RBF value errs in proportion to itself. A polynomial's may be what cancelling left.
        ceiling = self._lengths[rows] * (self._lengths @ both[:, 1])
        magnitude = ceiling if self._is_poly else sums[:, 1] + 1e-200 * ceiling
        return Ball(
            sums[:, 0], self._inexactness * magnitude + error(depth(len(support)), magnitude)
        )
