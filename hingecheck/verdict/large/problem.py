"""A problem whose X may be sparse, and whose Gram matrix is never held whole."""

import hashlib
from functools import cached_property

import numpy as np
from scipy import sparse

from hingecheck.reference import Array
from hingecheck.verdict.large.spaces import Columns, Features, Matrix
from hingecheck.verdict.problem import Problem


def suits_rationals(X: Matrix) -> bool:
    """Whether X can be held dense, and its problem bracketed exactly in minutes at worst."""
    n, d = X.shape
    return bool(n * d <= 50_000_000 and d <= 5_000)


class LargeProblem(Problem):
    is_large = True

    def __post_init__(self) -> None:
        """Its arrays are taken as they are."""

    @cached_property
    def costs(self) -> Array:
        return self.form.costs(self)

    @cached_property
    def rows(self) -> Matrix:
        """X as the judge holds it, which may be sparse although the solver got it filled in."""
        X = self.X
        is_hollow = not self.is_sparse and self.d > 100 and 20 * np.count_nonzero(X) < X.size
        return sparse.csr_array(X) if is_hollow else X

    @property
    def is_narrow(self) -> bool:
        """Whether an equation for each column is cheap to solve, so that the optimum is too."""
        return not (self.kernel or sparse.issparse(self.rows)) and self.d <= 1000

    @cached_property
    def space(self) -> Columns | Features:
        return Features(self.rows, self.kernel) if self.kernel else Columns(self.rows)

    @cached_property
    def features(self) -> Matrix:
        """The rows in the coordinates that `space` gives to w."""
        return sparse.eye_array(self.n, format="csr") if self.kernel else self.X

    @cached_property
    def fingerprint(self) -> str:
        X: Matrix = self.X
        digest = hashlib.blake2b(repr((X.shape, self.C)).encode(), digest_size=8)
        parts = (X,) if isinstance(X, np.ndarray) else (X.data, X.indices, X.indptr)
        for array in (*parts, self.y, self.costs):
            for block in np.array_split(array, 64):  # so that X is never copied whole
                digest.update(np.ascontiguousarray(block, "<f8").data)
        return digest.hexdigest()

    def __hash__(self) -> int:
        """The fingerprint takes as long as a quarter of a verdict."""
        return hash((self.X.shape, self.C))
