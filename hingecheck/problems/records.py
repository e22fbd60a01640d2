"""Problems as plain data: what reports, snippets and known-failure files hold, and users give."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from hingecheck.errors import HingecheckError
from hingecheck.kinds import KernelName, Layout, Question, Targets
from hingecheck.problems.edges import with_params
from hingecheck.problems.pool import MOST_KERNEL_ROWS, Posing
from hingecheck.reference import Array
from hingecheck.validation import EmptyIsNone, NotText, Truth, validated
from hingecheck.verdict.family import formulate
from hingecheck.verdict.family.settings import Settings
from hingecheck.verdict.formulation import STANDARD, Formulation, Kernel
from hingecheck.verdict.problem import PLAIN, Delivery, Label, Problem

MOST_ENTRIES = 50_000_000
MOST_COLUMNS = 5_000
LARGEST = 1e50  # the product of a few such numbers is still a float
_KEYS = "A problem is a dict with the keys X, y and C."


def _as_python(given: object) -> object:
    """NumPy's integers are no ints, and would be read as floats."""
    if not isinstance(given, Iterable):
        return given
    return [label.item() if isinstance(label, np.generic) else label for label in given]


class _Extras(Settings):
    kernel: Annotated[Mapping[str, object] | None, EmptyIsNone] = None
    layout: Layout = Layout.PLAIN
    labels: Annotated[tuple[bool | Label, ...], BeforeValidator(_as_python)] = ()
    earlier: tuple[Mapping[str, object], ...] = ()
    refit: Annotated[bool, Truth] = False
    scores: Annotated[bool, Truth] = False
    question: Question | None = None
    params: Mapping[str, bool | int | float | str | None] = {}
    received: Annotated[bool, Truth] = False  # by the last step of a pipeline
    seed: Annotated[int, Field(ge=0, lt=2**32)] | None = None


class _Kernel(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    name: KernelName
    gamma: Annotated[float, Field(ge=0), NotText]
    degree: Annotated[int, NotText] = 3
    coef0: Annotated[float, NotText] = 0.0


def plain(values: object) -> object:
    """Numbers as they are best read, 1 and not 1.0, in lists that round-trip."""
    if (array := np.asarray(values, float)).ndim:
        return [plain(value) for value in array]
    value = float(array)
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def to_record(problem: Problem) -> dict[str, object]:
    record = {"X": plain(problem.X), "y": plain(problem.y), "C": plain(problem.C)}
    extras = {
        "weights": problem.weights is not None and plain(problem.weights),
        "kernel": problem.kernel and problem.kernel.record,
        "received": bool(problem.form.front),
        **_delivery_record(problem.delivery),
        "seed": problem.borrowed_seed,
    }
    settings = problem.form.settings.items()
    record |= {key: value if isinstance(value, str) else plain(value) for key, value in settings}
    return record | {key: value for key, value in extras.items() if value}


def _delivery_record(delivery: Delivery) -> dict[str, object]:
    return {
        "layout": delivery.layout is not PLAIN.layout and str(delivery.layout),
        "labels": list(delivery.labels or ()),
        "earlier": [to_record(earlier) for earlier in delivery.earlier],
        "refit": delivery.refit,
        "scores": delivery.scores,
        "question": delivery.question and str(delivery.question),
        "params": dict(delivery.params),
    }


def from_record(record: Mapping[str, object], form: Formulation = STANDARD) -> Problem:
    """The problem in a record. Labels are taken in sorted order, so of two the larger is +1."""
    return _posable(as_recorded(record, form))


def as_recorded(record: Mapping[str, object], form: Formulation = STANDARD) -> Problem:
    """Whether or not it can be posed, which may depend on the solver's own kernel."""
    if not isinstance(record, Mapping) or "X" not in record:
        raise HingecheckError(_KEYS)
    X, how = numbers(record["X"], "X"), validated(_Extras, record, "A problem's ")
    form = _formulation(form, how, record.get("y"))
    given = {key: value for key, value in record.items() if value is not None}
    record = _needless(form, len(np.atleast_1d(X))) | given
    if not {"y", "C"} <= record.keys():
        raise HingecheckError(_KEYS)
    y = targets_in(record["y"], form.targets)
    if X.ndim != 2 or len(X) != len(y) or not X.size:
        raise HingecheckError(f"X must have a row for each of the {len(y)} labels, not {X.shape}.")
    require_within_limits(*X.shape)
    C, weights = _cost(record["C"], form), _weights(record.get("weights"), len(y))
    kernel, delivery = _kernel(how.kernel), _delivery(how, X, form)
    return Problem(X, y, C, weights, form, kernel, delivery, borrowed_seed=how.seed)


def own_problem(record: Mapping[str, object], pose: Posing) -> Problem:
    """A user's problem, under the kernel that it names or else the solver's."""
    problem = as_recorded(record, pose.form)
    params = dict(problem.delivery.params)
    if problem.kernel and (n := problem.n) > MOST_KERNEL_ROWS:
        raise HingecheckError(f"With a kernel the limit is {MOST_KERNEL_ROWS:,} rows, not {n}.")
    if problem.form.model not in (pose.form.model, pose.form.scheme) and not params:
        theirs = f"{problem.form.model}, and the solver is read as {pose.form.model}"
        raise HingecheckError(f"The problem is one for {theirs}. Declare its model with --model.")
    if unknown := params.keys() - pose.form.parameters.keys():
        raise HingecheckError(f"The problem sets {min(unknown)}, which the solver does not take.")
    if pose.form.front and not record.get("received"):
        problem = pose.form.front(problem)
    problem = _with_the_solvers_kernel(problem, pose)
    if params:
        problem = with_params(problem.but(delivery=replace(problem.delivery, params=())), params)
    return _posable(problem)


def _with_the_solvers_kernel(problem: Problem, pose: Posing) -> Problem:
    if problem.kernel:
        return problem
    earlier = tuple(_with_the_solvers_kernel(each, pose) for each in problem.delivery.earlier)
    problem = problem.but(delivery=replace(problem.delivery, earlier=earlier))
    return pose.with_kernel(problem, rescale=False)


def _posable(problem: Problem) -> Problem:
    if problem.obstacle:
        raise HingecheckError(problem.obstacle)
    return problem


def _kernel(given: Mapping[str, object] | None) -> Kernel | None:
    """A record cannot hold a function, so `own_problem` gives it the solver's."""
    if given is None or given.get("name") in (KernelName.LINEAR, KernelName.FUNCTION):
        return None
    return Kernel(**dict(validated(_Kernel, given, "In a problem's kernel, the ")))


def _formulation(base: Formulation, how: Settings, labels: object) -> Formulation:
    """As the record says. A third class calls for the solver's scheme, if it has one."""
    settings = how.settings
    if base.scheme and base.targets is Targets.SIGNS and len(classes_in(labels)[0]) > 2:
        settings = {"model": base.scheme} | settings
    return formulate(base, settings) if settings else base


def _needless(form: Formulation, n: int) -> dict[str, object]:
    """Stand-ins for what this model does not use."""
    unused = {"C": not form.takes_c, "y": form.targets is Targets.NONE}
    return {key: value for key, value in {"C": 1, "y": np.ones(n)}.items() if unused[key]}


def targets_in(given: object, targets: Targets) -> Array:
    if targets is Targets.SIGNS:
        return signs(given)
    if targets is Targets.CLASSES:
        return classes_in(given)[1].astype(float)
    return (
        numbers(given, "y").ravel()
        if targets is Targets.NUMBERS
        else np.ones(np.asarray(given).size)
    )


def _cost(given: object, form: Formulation) -> float:
    C = numbers(given, "C")
    if C.ndim or C < 1 / LARGEST:
        raise HingecheckError(f"C must be a positive number, not {given!r}.")
    return float(C) if form.takes_c else 1


def _weights(given: object, n: int) -> Array | None:
    weights = None if given is None else numbers(given, "weights")
    if weights is not None and (weights.shape != (n,) or weights.min() < 0):
        raise HingecheckError(f"weights must be {n} numbers, none of them negative.")
    return weights


def _delivery(how: _Extras, X: Array, form: Formulation) -> Delivery:
    narrow = {Layout.INTEGER: np.int64, Layout.FLOAT32: np.float32}.get(how.layout)
    if narrow and (abs(X).max() > 1e18 or (X.astype(narrow) != X).any()):
        raise HingecheckError(f"X cannot be held exactly in the layout {how.layout}.")
    earlier = tuple(from_record(before, form) for before in how.earlier)
    asked = how.refit, how.scores, how.question
    return Delivery(how.layout, how.labels or None, earlier, *asked, params=(*how.params.items(),))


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
    classes, positions = classes_in(labels)
    if len(classes) != 2 or (classes != classes).any():
        found = ", ".join(map(repr, classes[:5].tolist())) + (", …" if len(classes) > 5 else "")
        advice = " If the solver takes more, declare its --model." if len(classes) > 2 else ""
        raise HingecheckError(
            f"There must be exactly two labels; found {len(classes)}: {found}.{advice}"
        )
    return np.asarray(2.0 * positions - 1)


def classes_in(labels: object) -> tuple[Array, Array]:
    """The labels in order, and the place of each row's among them."""
    try:
        return np.unique(np.asarray(labels).ravel(), return_inverse=True)
    except (TypeError, ValueError) as error:
        raise HingecheckError(f"The labels cannot be sorted: {error}") from None
