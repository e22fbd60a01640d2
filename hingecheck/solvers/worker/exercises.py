"""Find and call the smaller functions that a course sets."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from hingecheck.solvers.worker import vocabulary
from hingecheck.solvers.worker.values import numeric
from hingecheck.solvers.worker.vocabulary import normal


@dataclass(frozen=True)
class Exercise:
    names: str  # a pattern for the function's name
    arguments: tuple[str, ...]


EXERCISES = {
    "hinge": Exercise(r"hinge(_loss)?", ("t",)),
    "zero-one": Exercise(r"(zero_?one|loss_?01)(_loss)?", ("t",)),
    "objective": Exercise(r"(svm_|primal_|hinge_)*objective", ("X", "y", "w", "b", "C")),
    "subgradient": Exercise(
        r"(svm_|hinge_|objective_)*sub_?grad(ient)?", ("X", "y", "w", "b", "C")
    ),
    "loo-bound": Exercise(
        r"(loo|leave_one_out)(_error)?_bound", ("alpha", "C", "y", "X", "w", "b")
    ),
    "zero-one-minimum": Exercise(
        r"(best|min\w*|exact)_zero_one\w*|zero_one_(min|opt|fit)\w*", ("X", "y")
    ),
    "squared-fit": Exercise(r"squared(_loss)?_fit|fit_squared(_loss)?", ("X", "y")),
}
_SYNONYMS = {
    "t": ("t", "m", "z", "margin", "margins", "yf"),
    "X": vocabulary.ROWS,
    "y": vocabulary.LABELS,
    "w": vocabulary.W,
    "b": vocabulary.B,
    "C": vocabulary.COST,
    "alpha": vocabulary.ALPHA,
}


def find(module: ModuleType, asked: Mapping[str, str]) -> dict[str, Any]:
    """The function for each exercise.

    Unasked, a function must have the exercise's parameters as well as its name. A solver's own
    helper `objective(alpha)` is no attempt at the exercise.
    """
    functions = {k: v for k, v in vars(module).items() if callable(v) and hasattr(v, "__name__")}
    own = {k: v for k, v in functions.items() if getattr(v, "__module__", "") == module.__name__}
    found = {}
    for key, exercise in EXERCISES.items():
        if asked.get(key):
            candidates = [functions[asked[key]]] if asked[key] in functions else []
        else:
            pool = functions if key in asked else own
            named = [f for name, f in pool.items() if re.fullmatch(exercise.names, name.lower())]
            candidates = [f for f in named if _by_name(f, exercise)] + named * (key in asked)
        if candidates:
            found[key] = candidates[0]
    return found


def call(name: str, function: Any, request: Mapping[str, Any]) -> dict[str, Any]:
    exercise = EXERCISES[name]
    names = _by_name(function, exercise)

    def once(**values: Any) -> Any:
        if names:
            return function(**{parameter: values[role] for parameter, role in names.items()})
        return function(*(values[role] for role in exercise.arguments))

    if "t" not in request:
        values = {k: np.array(v) if isinstance(v, list) else v for k, v in request.items()}
        return {"value": _plain(once(**values))}

    # One margin at a time, so that a loss may be scalar, vectorised, or summed over its input.
    try:
        return {"value": _plain(once(t=np.array([request["t"]])))}
    except (TypeError, ValueError):
        return {"value": _plain(once(t=request["t"]))}


def _by_name(function: Any, exercise: Exercise) -> dict[str, str] | None:
    """Which argument each parameter takes, if the names tell."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    roles = {
        parameter.name: role
        for parameter in parameters
        for role in (*exercise.arguments, "C")
        if normal(parameter.name) in _SYNONYMS[role]
    }
    required = {parameter.name for parameter in parameters if parameter.default is parameter.empty}
    complete = set(exercise.arguments) <= set(roles.values()) and required <= roles.keys()
    return roles if complete and (len(roles) == 1 or "t" not in exercise.arguments) else None


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    array = numeric(float(value) if isinstance(value, bool) else value)
    return repr(value)[:80] if array is None else array.tolist()
