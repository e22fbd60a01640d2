"""Find the solver among all that a file defines."""

import functools
import inspect
import operator
from types import ModuleType
from typing import Any

import numpy as np

from hingecheck.errors import HingecheckError
from hingecheck.solvers.setup import Setup
from hingecheck.solvers.worker import vocabulary
from hingecheck.solvers.worker.adapter import Adapter, method_name
from hingecheck.solvers.worker.returned import returns_a_value
from hingecheck.solvers.worker.values import ADAPTER

_TRIAL: dict[str, Any] = {
    "X": [[0, 1], [1, 3], [2, 0], [3, 2], [5, 1]],
    "y": [-1, -1, 1, -1, 1],
    "C": 1.0,
}


def find(module: ModuleType, setup: Setup, exercises: list[Any]) -> tuple[Adapter | None, str]:
    """The solver and, if candidates had to be run to choose it, its name."""
    if setup.name:
        try:
            return Adapter(operator.attrgetter(setup.name)(module), setup, setup.name), ""
        except AttributeError:
            raise HingecheckError(
                f"{setup.source} has no {setup.name}. {_listing(module)}"
            ) from None

    defined = {name: value for name, value in _defined(module).items() if value not in exercises}
    imported = {name: value for name, value in vars(module).items() if name in ("fit", "solver")}
    adapters, refusals = _adapted(imported | defined, setup)
    if not adapters and not refusals:  # such as `model = SVC(kernel="linear")`
        objects = {n: v for n, v in vars(module).items() if not inspect.ismodule(v)}
        instances = {n: v for n, v in objects.items() if not inspect.isclass(v) and method_name(v)}
        adapters, refusals = _adapted(instances, setup)

    adapters = _likeliest(adapters)
    if refusals and not any("cost" in adapter.features for adapter in adapters.values()):
        raise refusals[0]
    if len(adapters) == 1 and not (exercises and _doubtful(*adapters.values())):
        return next(iter(adapters.values())), ""

    plausible = [name for name, adapter in adapters.items() if _may_be_a_solver(adapter)]
    if len(plausible) == 1:
        return adapters[plausible[0]], plausible[0]
    if plausible:
        raise HingecheckError(
            f"{setup.source} has several solvers: {', '.join(plausible)}. "
            f"Name one, as in {setup.source}:{plausible[0]}.\n{ADAPTER}"
        )
    if exercises or setup.exercises:
        return None, ""
    raise HingecheckError(f"Found no solver in {setup.source}. {_listing(module)}\n{ADAPTER}")


def _likeliest(adapters: dict[str, Adapter]) -> dict[str, Adapter]:
    """Narrow the candidates by each sign of being the solver that leaves at least one."""
    bases = [base for a in adapters.values() for base in getattr(a.solver, "__mro__", ())[1:]]
    for favoured in (
        {"fit"},
        {name for name in adapters if not name.startswith("_")},
        {name for name, adapter in adapters.items() if "cost" in adapter.features},
        {name for name, adapter in adapters.items() if adapter.solver not in bases},
    ):
        adapters = {name: a for name, a in adapters.items() if name in favoured} or adapters
    return adapters


def _defined(module: ModuleType) -> dict[str, Any]:
    """The module's own functions and classes, each under its first name."""
    names: dict[Any, str] = {}
    for name, value in vars(module).items():
        own = callable(value) and getattr(value, "__module__", None) == module.__name__
        named = hasattr(value, "__name__")
        if (own and named) or isinstance(value, functools.partial):
            names.setdefault(value, name)
    return {name: value for value, name in names.items()}


def _adapted(
    candidates: dict[str, Any], setup: Setup
) -> tuple[dict[str, Adapter], list[HingecheckError]]:
    """Those that can be called as solvers, and why the ones that look like solvers cannot."""
    adapters, refusals = {}, []
    for name, candidate in candidates.items():
        if not method_name(candidate) and not _takes_a_problem(candidate, name):
            continue
        try:
            adapters[name] = Adapter(candidate, setup, name)
        except HingecheckError as error:
            refusals.append(error)
    return adapters, refusals


def _takes_a_problem(function: Any, name: str) -> bool:
    if inspect.isclass(function) or not callable(function):
        return False
    if name == "fit":
        return True
    parameters = inspect.signature(function).parameters.values()
    names = [vocabulary.normal(parameter.name) for parameter in parameters]
    required = {vocabulary.normal(p.name) for p in parameters if p.default is p.empty}
    if len(names) < 2 or required & {*vocabulary.W, *vocabulary.B, "alphas", "model"}:
        return False
    costed = set(names[2:]) & {*vocabulary.COST, *vocabulary.LAMBDA}
    sounds_like_one = any(
        word in name.lower() for word in (*vocabulary.METHODS, "svm", "smo", "pegasos")
    )
    return bool(costed or sounds_like_one) and "split" not in name and returns_a_value(function)


def _doubtful(adapter: Adapter) -> bool:
    return "cost" not in adapter.features and not method_name(adapter.solver)


def _may_be_a_solver(adapter: Adapter) -> bool:
    """A crash may be the solver's bug. Only returning something else rules a candidate out."""
    try:
        reply = adapter.fit(_TRIAL)
    except BaseException:
        return not _doubtful(adapter)
    columns = len(_TRIAL["X"][0])
    answers = "error" not in reply and ("w" not in reply or np.size(reply["w"]) == columns)
    return answers and not _doubtful(adapter)


def _listing(module: ModuleType) -> str:
    names = [name for name in _defined(module) if not name.startswith("_")]
    names = names or list(getattr(module, "__all__", ()))
    return f"It defines {', '.join(names[:30]) or 'no function or class'}."
