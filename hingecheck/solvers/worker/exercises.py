"""Find and call the smaller functions that a course sets."""

import inspect
import re
from collections.abc import Mapping
from types import ModuleType

import numpy as np

from hingecheck.solvers.setup import Setup, Signature
from hingecheck.solvers.worker import vocabulary
from hingecheck.solvers.worker.signatures import required
from hingecheck.solvers.worker.values import Message, Theirs, numeric
from hingecheck.solvers.worker.vocabulary import normal

_SYNONYMS = {
    "t": ("t", "m", "z", "margin", "margins", "yf"),
    "X": vocabulary.ROWS,
    "y": vocabulary.LABELS,
    "w": vocabulary.W,
    "b": vocabulary.B,
    "C": vocabulary.COST,
    "alpha": vocabulary.ALPHA,
}


def find(module: ModuleType, setup: Setup) -> dict[str, Theirs]:
    """The function for each exercise."""
    functions = {k: v for k, v in vars(module).items() if callable(v) and hasattr(v, "__name__")}
    found = {
        exercise: _likeliest(functions, signature, setup.exercises.get(exercise), module.__name__)
        for exercise, signature in setup.signatures.items()
    }
    return {exercise: function for exercise, function in found.items() if function}


def _likeliest(
    functions: Mapping[str, Theirs], signature: Signature, asked: str | None, module: str
) -> Theirs:
    """Unasked, it must have the parameters too: a helper `objective(alpha)` is no attempt."""
    if asked:
        return functions.get(asked)
    named = [f for name, f in functions.items() if re.fullmatch(signature.names, name.lower())]
    fitting = [function for function in named if _by_name(function, signature)]
    if asked is None:
        return next((f for f in fitting if getattr(f, "__module__", "") == module), None)
    return next(iter(fitting + named), None)


def call(function: Theirs, exercise: Signature, request: Message) -> Message:
    names = _by_name(function, exercise)

    def once(**values: object) -> Theirs:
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


def _by_name(function: Theirs, exercise: Signature) -> dict[str, str] | None:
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
    needed = {parameter.name for parameter in filter(required, parameters)}
    complete = set(exercise.arguments) <= set(roles.values()) and needed <= roles.keys()
    return roles if complete and (len(roles) == 1 or "t" not in exercise.arguments) else None


def _plain(value: Theirs) -> object:
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    array = numeric(float(value) if isinstance(value, bool) else value)
    return repr(value)[:80] if array is None else array.tolist()
