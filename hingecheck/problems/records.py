"""Problems as plain data: what reports, snippets and known-failure files hold, and users give."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from hingecheck.errors import HingecheckError
from hingecheck.problems.pool import MOST_KERNEL_ROWS
from hingecheck.reference import Array
from hingecheck.verdict.formulation import STANDARD, Formulation, Kernel, KernelName
from hingecheck.verdict.problem import PLAIN, Delivery, Layout, Problem

MOST_ENTRIES = 50_000_000
MOST_COLUMNS = 5_000
LARGEST = 1e50  # the product of a few such numbers is still a float


def plain(values: Any) -> Any:
    """Numbers as they are best read, 1 and not 1.0, in lists that round-trip."""
    if isinstance(values, np.ndarray):
        values = values.tolist()
    if isinstance(values, list):
        return [plain(value) for value in values]
    value = float(values)
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def to_record(problem: Problem) -> dict[str, Any]:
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


def from_record(record: Mapping[str, Any], form: Formulation = STANDARD) -> Problem:
    """The problem in a record. Its y may hold any two labels; the larger one is +1."""
    if not isinstance(record, Mapping) or not {"X", "y", "C"} <= record.keys():
        raise HingecheckError("A problem is a dict with the keys X, y and C.")
    X, y, C = numbers(record["X"], "X"), signs(record["y"]), numbers(record["C"], "C")
    if X.ndim != 2 or len(X) != len(y) or not X.size:
        raise HingecheckError(f"X must have a row for each of the {len(y)} labels, not {X.shape}.")
    require_within_limits(*X.shape)
    if C.ndim or C < 1 / LARGEST:
        raise HingecheckError(f"C must be a positive number, not {record['C']!r}.")
    weights = None if record.get("weights") is None else numbers(record["weights"], "weights")
    if weights is not None and (weights.shape != y.shape or weights.min() < 0):
        raise HingecheckError(f"weights must be {len(y)} numbers, none of them negative.")
    try:
        given = record.get("kernel")
        kernel = Kernel(**{**given, "name": KernelName(given["name"])}) if given else None
        layout = Layout(record.get("layout", PLAIN.layout))
    except (KeyError, TypeError, ValueError) as error:
        raise HingecheckError(f"A problem's kernel or layout cannot be read: {error}") from None
    if kernel and len(y) > MOST_KERNEL_ROWS:
        raise HingecheckError(
            f"With a kernel the limit is {MOST_KERNEL_ROWS:,} rows, not {len(y)}."
        )
    delivery = Delivery(
        layout,
        tuple(record.get("labels", ())) or None,
        tuple(from_record(earlier, form) for earlier in record.get("earlier", ())),
        bool(record.get("refit")),
        bool(record.get("scores")),
    )
    narrow = {Layout.INTEGER: np.int64, Layout.FLOAT32: np.float32}.get(layout)
    if narrow and (abs(X).max() > 1e18 or (X.astype(narrow) != X).any()):
        raise HingecheckError(f"X cannot be held exactly in the layout {layout}.")
    problem = Problem(X, y, float(C), weights, form, kernel, delivery)
    if not problem.has_both_classes:
        raise HingecheckError("Each class needs a row whose weight is above 0.")
    return problem


def require_within_limits(rows: int, columns: int) -> None:
    if rows * columns > MOST_ENTRIES or columns > MOST_COLUMNS:
        limit = f"{MOST_ENTRIES:,} entries, zeros included, and {MOST_COLUMNS:,} columns"
        raise HingecheckError(f"X is too large: the limit is {limit}.")


def numbers(values: Any, name: str) -> Array:
    if hasattr(values, "toarray"):
        require_within_limits(math.prod(values.shape), 1)
        values = values.toarray()
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise HingecheckError(f"{name} is not an array of numbers: {error}") from None
    if not -LARGEST < array.min(initial=0) <= array.max(initial=0) < LARGEST:
        raise HingecheckError(f"{name} holds NaN, an infinity or a number beyond ±{LARGEST:g}.")
    return array


def signs(labels: Any) -> Array:
    """Two labels as −1 and +1, in sorted order as scikit-learn has them."""
    try:
        classes, positions = np.unique(np.ravel(labels), return_inverse=True)
    except (TypeError, ValueError) as error:
        raise HingecheckError(f"The labels cannot be sorted: {error}") from None
    if len(classes) != 2 or (classes != classes).any():
        found = ", ".join(map(repr, classes[:5].tolist())) + (", …" if len(classes) > 5 else "")
        raise HingecheckError(f"There must be exactly two labels; found {len(classes)}: {found}.")
    return np.asarray(2.0 * positions - 1)
