"""What a solver's parameters are, and which of them take X, y and C."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from hingecheck.errors import HingecheckError
from hingecheck.solvers.setup import Setup
from hingecheck.solvers.worker import vocabulary
from hingecheck.solvers.worker.values import ADAPTER
from hingecheck.solvers.worker.vocabulary import normal

Parameters = dict[str, inspect.Parameter]
_LAMBDA_HINT = (
    "Declare how it weighs the loss with --objective: lambda-mean for ½λ‖w‖² + mean loss, "
    "lambda-sum for the sum, full-lambda-mean or full-lambda-sum without the ½."
)


def roles(
    name: str, solver: Any, function: Any, built: Parameters, called: Parameters, setup: Setup
) -> dict[str, str]:
    """Which parameters take X, y, C and the row weights."""
    params, objective = setup.params, setup.objective
    everything = built | called
    # Of an object's attributes, `X` or `data` is what it remembers and not what it takes.
    takes_data = everything if inspect.isclass(solver) else called
    found = {k: "weights" for k in called if normal(k) in vocabulary.ROW_WEIGHTS}

    costs: tuple[str, ...] = (
        (*vocabulary.LAMBDA, "alpha") if objective.takes_lambda else vocabulary.COST
    )
    if setup.cost_name:
        costs = (normal(setup.cost_name),)
    cost = next((word for word in costs if word in map(normal, everything)), None)
    found |= {k: "C" for k in everything if normal(k) == cost}

    for role, names in (("X", vocabulary.ROWS), ("y", vocabulary.LABELS)):
        found |= {k: role for k in takes_data if normal(k) in names and k not in params}
    spare = [k for k in called if k not in found and k not in params]
    for role in ("X", "y"):
        if role not in found.values():
            if not spare:
                raise HingecheckError(f"{name} does not take X and y.\n{ADAPTER}")
            found[spare.pop(0)] = role

    unset = [
        k for k, p in everything.items() if p.default is p.empty and k not in {*found, *params}
    ]
    if not cost:
        if setup.cost_name:
            raise HingecheckError(f"{name} has no parameter {setup.cost_name}.")
        lambdas = [k for k in everything if normal(k) in vocabulary.LAMBDA and k not in params]
        if lambdas or (hasattr(solver, "get_params") and "alpha" in everything):
            given = (lambdas or ["alpha"])[0]
            raise HingecheckError(
                f"{name} takes {given} and no C. {_LAMBDA_HINT} "
                f"If {given} is C by another name, say --cost-name {given}."
            )
        if len(unset) == 1 and function is solver:  # the third of fit(X, y, C), by any name
            found[unset.pop()] = "C"
        elif objective.takes_lambda:
            raise HingecheckError(f"Say which parameter of {name} is λ: --cost-name NAME.")
    if unset:
        raise HingecheckError(
            f"{name} needs a value for {', '.join(unset)}: give --param {unset[0]}=VALUE."
        )
    for key in params:
        if key in found:
            raise HingecheckError(f"{key} is part of each problem, so --param cannot set it.")
        if key not in everything and not takes_any(solver, function):
            choices = ", ".join(k for k in everything if k not in found) or "none"
            raise HingecheckError(f"{name} has no parameter {key}. It has: {choices}.")
    return found


def of(function: Any) -> Parameters:
    """The named parameters. Compiled code and a bare *args are taken to follow the contract."""
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        parameters = inspect.signature(lambda *arguments: None).parameters
    named = {k: p for k, p in parameters.items() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    if len(named) < 2 and any(p.kind is p.VAR_POSITIONAL for p in parameters.values()):
        contract = "Xy" if named or inspect.ismethod(function) else "XyC"
        return named | {
            k: inspect.Parameter(k, inspect.Parameter.POSITIONAL_ONLY) for k in contract
        }
    return named


def of_constructor(cls: type) -> Parameters:
    """Those of __init__, and of the base classes to which it passes its **kwargs."""
    found: Parameters = {}
    for base in cls.__mro__[:-1]:
        if init := vars(base).get("__init__"):
            parameters = list(inspect.signature(init).parameters.values())[1:]
            named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
            found = {p.name: p for p in named} | found
            if not takes_any(init):
                break
    return found


def takes_any(*functions: Any) -> bool:
    with suppress(TypeError, ValueError):
        parameters = [
            p for f in functions if callable(f) for p in inspect.signature(f).parameters.values()
        ]
        return any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    return False


def keywords(values: Mapping[str, Any]) -> Parameters:
    kind = inspect.Parameter.KEYWORD_ONLY
    return {key: inspect.Parameter(key, kind, default=value) for key, value in values.items()}
