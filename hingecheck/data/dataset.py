"""The user's own data as a problem: a large one, where rationals would take too long."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from hingecheck.errors import HingecheckError
from hingecheck.kinds import KernelName
from hingecheck.problems.pool import Posing
from hingecheck.problems.records import (
    LARGEST,
    MOST_ENTRIES,
    classes_in,
    from_record,
    numbers,
    own_problem,
    signs,
    targets_in,
)
from hingecheck.verdict.formulation import Formulation, Kernel
from hingecheck.verdict.large.problem import LargeProblem, suits_rationals
from hingecheck.verdict.large.spaces import Matrix
from hingecheck.verdict.problem import PLAIN, Problem

MOST_WIDTH = 5_000_000
MOST_KERNEL_ROWS = 100_000
_MOST_EXACT_ENTRIES = 100_000  # of X or of the Gram matrix


def require_room(stored: int, columns: int) -> None:
    if stored > MOST_ENTRIES or columns > MOST_WIDTH:
        limit = f"{MOST_ENTRIES:,} stored entries and {MOST_WIDTH:,} columns"
        raise HingecheckError(f"X is too large: the limit is {limit}.")


def from_data(record: Mapping[str, object], pose: Posing) -> Problem:
    """The problem in a record, as posed. X stays sparse if it is too large to fill in."""
    is_whole = isinstance(record, Mapping) and {"X", "y"} <= record.keys()
    if is_whole and pose.form.front:
        raw = Problem(numbers(record["X"], "X"), targets_in(record["y"], pose.form.targets), 1)
        record = {**record, "X": pose.form.front(raw).X, "received": True}
    if not is_whole or type(pose.form) is not Formulation or _has_more_classes(record["y"]):
        return own_problem(record, pose)
    X = _matrix(record["X"], len(signs(record["y"])))
    rest = from_record({**record, "X": np.zeros((X.shape[0], 1))}, pose.form)
    kernel = rest.kernel or _kernel(X, pose)
    if _is_large(X, kernel) and rest.delivery == PLAIN and type(rest.form) is Formulation:
        return LargeProblem(X, rest.y, rest.C, rest.weights, rest.form, kernel)
    return own_problem({**record, "X": X, "kernel": kernel and kernel.record}, pose)


def _has_more_classes(y: object) -> bool:
    return len(classes_in(y)[0]) > 2


def _is_large(X: Matrix, kernel: Kernel | None) -> bool:
    n, d = X.shape
    if not kernel:
        return n * d > _MOST_EXACT_ENTRIES or not suits_rationals(X)
    # The bounds are for a positive semidefinite kernel, and a precomputed one is held whole.
    is_positive = kernel.gamma > 0 and kernel.coef0 >= 0 and kernel.degree > 0
    if kernel.name is KernelName.PRECOMPUTED or not is_positive:
        return False
    if n > MOST_KERNEL_ROWS:
        raise HingecheckError(f"With a kernel the limit is {MOST_KERNEL_ROWS:,} rows, not {n:,}.")
    return n * max(n, d) > _MOST_EXACT_ENTRIES or not suits_rationals(X)


def _kernel(X: Matrix, pose: Posing) -> Kernel | None:
    """Where no gamma is declared, it suits the scale of the data as scikit-learn's does."""
    if pose.kernel is KernelName.LINEAR:
        return None
    variance = X.var() if isinstance(X, np.ndarray) else (X * X).mean() - X.mean() ** 2
    gamma = pose.gamma or (1 / (X.shape[1] * variance) if variance > 1 / LARGEST else 1)
    return Kernel(pose.kernel, float(gamma), pose.degree, pose.coef0)


def _matrix(given: object, n: int) -> Matrix:
    X: Matrix = sparse.csr_array(given) if sparse.issparse(given) else numbers(given, "X")
    if X.ndim != 2 or X.shape[0] != n or not X.shape[1]:
        raise HingecheckError(f"X must have a row for each of the {n} labels, not {X.shape}.")
    require_room(X.size, X.shape[1])
    if isinstance(X, np.ndarray):
        return X
    X = sparse.csr_array((numbers(X.data, "X"), X.indices, X.indptr), X.shape, copy=True)
    X.sum_duplicates()
    return X.toarray() if suits_rationals(X) else X
