"""Recognise the functions for our own exercises, under any usual name and order."""

import functools
import inspect
import re
from collections.abc import Mapping, Sequence
from types import ModuleType

from hingecheck.worker import vocabulary
from hingecheck.worker.setup import Setup, Signature
from hingecheck.worker.signatures import required
from hingecheck.worker.values import Message, Theirs
from hingecheck.worker.vocabulary import normal

STOOD_IN: dict[str, None] = {}  # the replaced functions that have been called
_SYNONYMS = {
    "t": ("t", "m", "z", "margin", "margins", "yf"),
    "X": vocabulary.ROWS,
    "y": vocabulary.LABELS,
    "w": vocabulary.W,
    "b": vocabulary.B,
    "C": vocabulary.COST,
    "alpha": vocabulary.ALPHA,
    "scores": ("scores", "pred_decision", "y_score", "y_pred"),
}


def find(module: ModuleType, setup: Setup) -> dict[str, Theirs]:
    """The function for each exercise."""
    functions = _functions(vars(module))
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
        own = (f for f in fitting if getattr(f, "__module__", "") == module)
        return next(own, None) if signature.unasked else None
    return next(iter(fitting + named), None)


def arranged(
    function: Theirs, signature: Signature, values: Message
) -> tuple[Sequence[Theirs], Message]:
    """The arguments and the keywords: by name if the names tell, and else in our order."""
    if names := _by_name(function, signature):
        return (), {parameter: values[role] for parameter, role in names.items()}
    return [values[role] for role in signature.arguments], {}


def replace_own(names: Message, asked: str, signature: Signature, right: Theirs) -> None:
    """Put the right function in place of the file's, under each name that that has."""
    theirs = _likeliest(_functions(names), signature, asked, names["__name__"])
    aliases = [name for name, value in names.items() if theirs and value is theirs]
    name, right = (
        next(iter(aliases), asked or signature.function),
        _called_like(theirs, right, signature),
    )

    @functools.wraps(right)
    def stand_in(*arguments: Theirs, **keywords: Theirs) -> Theirs:
        STOOD_IN[name] = None
        return right(*arguments, **keywords)

    names |= dict.fromkeys([name, *aliases], stand_in)


def _functions(names: Message) -> Message:
    return {k: v for k, v in names.items() if callable(v) and hasattr(v, "__name__")}


def _called_like(theirs: Theirs, right: Theirs, signature: Signature) -> Theirs:
    """The right function, with the order and the names that theirs has for its arguments."""
    if not (roles := _by_name(theirs, signature)):
        return right
    own = inspect.signature(theirs)
    defaults = {name: p.default for name, p in own.parameters.items() if p.default is not p.empty}

    @functools.wraps(theirs)
    def stand_in(*arguments: Theirs, **keywords: Theirs) -> Theirs:
        given = defaults | dict(zip(own.parameters, arguments, strict=False)) | keywords
        return right(**{role: given[parameter] for parameter, role in roles.items()})

    return stand_in


def _by_name(function: Theirs, signature: Signature) -> dict[str, str] | None:
    """Which argument each parameter takes, if the names tell."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    roles = {
        parameter.name: role
        for parameter in parameters
        for role in (*signature.arguments, *signature.optional)
        if normal(parameter.name) in _SYNONYMS.get(role, [normal(role)])
    }
    needed = {parameter.name for parameter in filter(required, parameters)}
    complete = set(signature.arguments) <= set(roles.values()) and needed <= roles.keys()
    return roles if complete else None
