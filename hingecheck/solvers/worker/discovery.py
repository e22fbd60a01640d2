"""Find the solver among all that a file defines."""

import functools
import inspect
import operator
import re
from contextlib import suppress
from types import ModuleType

import numpy as np

from hingecheck.errors import HingecheckError, NoSuchName
from hingecheck.solvers.setup import Feature, Setup
from hingecheck.solvers.worker import vocabulary
from hingecheck.solvers.worker.adapter import Adapter
from hingecheck.solvers.worker.returned import returns_a_value
from hingecheck.solvers.worker.signatures import method_name, required
from hingecheck.solvers.worker.values import Theirs
from hingecheck.solvers.worker.vocabulary import ADAPTER, normal

_TRIAL = {"X": [[0, 1], [1, 3], [2, 0], [3, 2], [5, 1]], "y": [-1, -1, 1, -1, 1], "C": 1.0}


def find(module: ModuleType, setup: Setup, exercises: list[Theirs]) -> tuple[Adapter | None, str]:
    """The solver and, if candidates had to be run to choose it, its name."""
    if setup.name:
        return _named(module, setup), ""
    adapters = _likeliest(_candidates(module, exercises), setup)
    if len(adapters) == 1 and not (exercises and _doubtful(adapters[0])):
        return adapters[0], ""
    plausible = list(filter(_may_be_a_solver, adapters))
    if len(plausible) > 1:
        raise HingecheckError(
            f"{setup.source} has several solvers: {', '.join(a.name for a in plausible)}. "
            f"Name one, as in {setup.source}:{plausible[0].name}.\n{ADAPTER}"
        )
    if plausible:
        return plausible[0], plausible[0].name
    if exercises or setup.exercises:
        return None, ""
    raise HingecheckError(f"Found no solver in {setup.source}. {_listing(module)}\n{ADAPTER}")


def _named(module: ModuleType, setup: Setup) -> Adapter:
    try:
        return Adapter(operator.attrgetter(setup.name)(module), setup, setup.name)
    except AttributeError:
        raise NoSuchName(f"{setup.source} has no {setup.name}. {_listing(module)}") from None


def _candidates(module: ModuleType, exercises: list[Theirs]) -> dict[str, Theirs]:
    """What looks like a solver, or else the objects, such as `model = SVC(kernel="linear")`."""
    named = {name: value for name, value in vars(module).items() if name in ("fit", "solver")}
    named |= {name: value for name, value in _defined(module).items() if value not in exercises}
    found = {k: v for k, v in named.items() if method_name(v) or _takes_a_problem(v, k)}
    return found or dict(filter(lambda item: _is_a_model(item[1]), vars(module).items()))


def _is_a_model(value: Theirs) -> bool:
    return not isinstance(value, type | ModuleType) and bool(method_name(value))


def _likeliest(candidates: dict[str, Theirs], setup: Setup) -> list[Adapter]:
    """Narrow those that can be called by each sign of being the solver that leaves at least one."""
    adapters, refusals = [], []
    for name, candidate in candidates.items():
        try:
            adapters.append(Adapter(candidate, setup, name))
        except HingecheckError as error:
            refusals.append(error)
    bases = [base for a in adapters for base in getattr(a.solver, "__mro__", ())[1:]]
    for favoured in (
        lambda adapter: adapter.name == "fit",
        lambda adapter: not adapter.name.startswith("_"),
        _takes_cost,
        lambda adapter: adapter.solver not in bases,
    ):
        adapters = list(filter(favoured, adapters)) or adapters
    if refusals and not any(map(_takes_cost, adapters)):
        raise refusals[0]
    return adapters


def _defined(module: ModuleType) -> dict[str, Theirs]:
    """The module's own functions and classes, each under its first name."""
    names: dict[Theirs, str] = {}
    for name, value in vars(module).items():
        own = callable(value) and getattr(value, "__module__", None) == module.__name__
        named = hasattr(value, "__name__")
        if (own and named) or isinstance(value, functools.partial):
            names.setdefault(value, name)
    return {name: value for value, name in names.items()}


def _takes_a_problem(function: Theirs, name: str) -> bool:
    if inspect.isclass(function) or not callable(function):
        return False
    if name == "fit":
        return True
    parameters = inspect.signature(function).parameters.values()
    names = [normal(parameter.name) for parameter in parameters]
    needed = {normal(parameter.name) for parameter in filter(required, parameters)}
    if len(names) < 2 or needed & {*vocabulary.W, *vocabulary.B, "alphas", "model"}:
        return False
    costed = set(names[2:]) & {*vocabulary.COST, *vocabulary.LAMBDA}
    sounds_like_one = re.search("fit|train|solve|svm|smo|pegasos", name.lower())
    return all([costed or sounds_like_one, "split" not in name, returns_a_value(function)])


def _takes_cost(adapter: Adapter) -> bool:
    return Feature.COST in adapter.features


def _doubtful(adapter: Adapter) -> bool:
    return not _takes_cost(adapter) and not adapter.method


def _may_be_a_solver(adapter: Adapter) -> bool:
    """A crash may be the solver's bug. Only returning something else rules a candidate out."""
    with suppress(BaseException):
        reply = adapter.fit(_TRIAL)
        if "error" in reply or np.size(reply.get("w", [0, 0])) != 2:
            return False
    return not _doubtful(adapter)


def _listing(module: ModuleType) -> str:
    names = [name for name in _defined(module) if not name.startswith("_")]
    names = names or list(getattr(module, "__all__", ()))
    return f"It defines {', '.join(names[:30]) or 'no function or class'}."
