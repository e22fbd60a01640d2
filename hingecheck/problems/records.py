"""Problems as plain data: what reports, snippets and known-failure files hold, and users give."""

import math
from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
from pydantic import BaseModel, ValidationError

from hingecheck.errors import HingecheckError
from hingecheck.problems.pool import MOST_KERNEL_ROWS, Posing
from hingecheck.reference import Array
from hingecheck.verdict.formulation import STANDARD, Formulation, Kernel
from hingecheck.verdict.problem import PLAIN, Delivery, Label, Layout, Problem

MOST_ENTRIES = 50_000_000
MOST_COLUMNS = 5_000
LARGEST = 1e50  # the product of a few such numbers is still a float


class _Extras(BaseModel):
    kernel: Kernel | None = None
    layout: Layout = Layout.PLAIN
    labels: tuple[Label, ...] = ()
    earlier: tuple[Mapping[str, object], ...] = ()
    refit: bool = False
    scores: bool = False


def plain(values: object) -> object:
    """Numbers as they are best read, 1 and not 1.0, in lists that round-trip."""
    if (array := np.asarray(values, float)).ndim:
        return [plain(value) for value in array]
    value = float(array)
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def to_record(problem: Problem) -> dict[str, object]:
    record = {"X": plain(problem.X), "y": plain(problem.y), "C": plain(problem.C)}
    delivery = problem.delivery
    extras = {
        "weights": problem.weights is not None and plain(problem.weights),
        "kernel": problem.kernel and asdict(problem.kernel) | {"name": str(problem.kernel.name)},
        "layout": delivery.layout is not PLAIN.layout and str(delivery.layout),
        "labels": list(delivery.labels or ()),
        "earlier": [to_record(earlier) for earlier in delivery.earlier],
        "refit": delivery.refit,
        "scores": delivery.scores,
    }
    return record | {key: value for key, value in extras.items() if value}


def from_record(record: Mapping[str, object], form: Formulation = STANDARD) -> Problem:
    """The problem in a record. Its y may hold any two labels; the larger one is +1."""
    if not isinstance(record, Mapping) or not {"X", "y", "C"} <= record.keys():
        raise HingecheckError("A problem is a dict with the keys X, y and C.")
    X, y, C = numbers(record["X"], "X"), signs(record["y"]), numbers(record["C"], "C")
    if X.ndim != 2 or len(X) != len(y) or not X.size:
        raise HingecheckError(f"X must have a row for each of the {len(y)} labels, not {X.shape}.")
    require_within_limits(*X.shape)
    if C.ndim or C < 1 / LARGEST:
        raise HingecheckError(f"C must be a positive number, not {record['C']!r}.")
    weights = _weights(record.get("weights"), len(y))
    problem = Problem(X, y, float(C), weights, form, *_posed(record, X, form))
    if not problem.has_both_classes:
        raise HingecheckError("Each class needs a row whose weight is above 0.")
    return problem


def own_problem(record: Mapping[str, object], pose: Posing) -> Problem:
    """A user's problem, under the kernel that it names or else the solver's."""
    problem = from_record(record, pose.form)
    if problem.kernel and (n := problem.n) > MOST_KERNEL_ROWS:
        raise HingecheckError(f"With a kernel the limit is {MOST_KERNEL_ROWS:,} rows, not {n}.")
    return problem if problem.kernel else pose(problem, rescale=False)


def _weights(given: object, n: int) -> Array | None:
    weights = None if given is None else numbers(given, "weights")
    if weights is not None and (weights.shape != (n,) or weights.min() < 0):
        raise HingecheckError(f"weights must be {n} numbers, none of them negative.")
    return weights


def _posed(
    record: Mapping[str, object], X: Array, form: Formulation
) -> tuple[Kernel | None, Delivery]:
    try:
        how = _Extras.model_validate(record)
    except ValidationError as error:
        key, cause = error.errors()[0]["loc"][0], error.errors()[0]["msg"]
        raise HingecheckError(f"A problem's {key} cannot be read: {cause}") from None
    narrow = {Layout.INTEGER: np.int64, Layout.FLOAT32: np.float32}.get(how.layout)
    if narrow and (abs(X).max() > 1e18 or (X.astype(narrow) != X).any()):
        raise HingecheckError(f"X cannot be held exactly in the layout {how.layout}.")
    earlier = tuple(from_record(before, form) for before in how.earlier)
    return how.kernel, Delivery(how.layout, how.labels or None, earlier, how.refit, how.scores)


def require_within_limits(rows: int, columns: int) -> None:
    if rows * columns > MOST_ENTRIES or columns > MOST_COLUMNS:
        limit = f"{MOST_ENTRIES:,} entries, zeros included, and {MOST_COLUMNS:,} columns"
        raise HingecheckError(f"X is too large: the limit is {limit}.")


def numbers(values: object, name: str) -> Array:
    if hasattr(values, "toarray") and hasattr(values, "shape"):
        require_within_limits(math.prod(values.shape), 1)
        values = values.toarray()
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise HingecheckError(f"{name} is not an array of numbers: {error}") from None
    if not -LARGEST < array.min(initial=0) <= array.max(initial=0) < LARGEST:
        raise HingecheckError(f"{name} holds NaN, an infinity or a number beyond ±{LARGEST:g}.")
    return array


def signs(labels: object) -> Array:
    """Two labels as −1 and +1, in sorted order as scikit-learn has them."""
    try:
        classes, positions = np.unique(np.asarray(labels).ravel(), return_inverse=True)
    except (TypeError, ValueError) as error:
        raise HingecheckError(f"The labels cannot be sorted: {error}") from None
    if len(classes) != 2 or (classes != classes).any():
        found = ", ".join(map(repr, classes[:5].tolist())) + (", …" if len(classes) > 5 else "")
        raise HingecheckError(f"There must be exactly two labels; found {len(classes)}: {found}.")
    return np.asarray(2.0 * positions - 1)
