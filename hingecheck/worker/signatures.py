"""How a solver is built and called: its parameters, whatever they are for."""

import inspect
from collections.abc import Collection, Mapping
from contextlib import suppress
from inspect import Parameter

from hingecheck.worker.attributes import fields
from hingecheck.worker.values import Theirs
from hingecheck.worker.vocabulary import METHODS, RUNS, TRAINS

Parameters = dict[str, Parameter]


class Interface:
    def __init__(self, solver: Theirs, name: str, given: Collection[str]) -> None:
        self.solver, self.name, self.method = solver, name, method_name(solver)
        self.is_class = inspect.isclass(solver)
        self.is_estimator = hasattr(solver, "get_params") and hasattr(solver, "set_params")
        self.function = getattr(solver, self.method) if self.method else solver
        self.called = _of_function(self.function) if callable(self.function) else {}
        self.built = self._built(given) if self.method else {}
        if self.is_class and inspect.isfunction(inspect.getattr_static(solver, self.method, None)):
            self.called = dict(list(self.called.items())[1:])
        self.parameters = self.built | self.called

    def _built(self, given: Collection[str]) -> Parameters:
        """What a class's constructor takes, or what can be set on an object."""
        solver = self.solver
        if not self.is_class:
            return _keywords(solver.get_params(deep=False) if self.is_estimator else fields(solver))
        named = _of_constructor(solver)
        unnamed = set(given) - {*named, *self.called} if takes_any(solver) else ()
        return named | _keywords(dict.fromkeys(unnamed))


def method_name(solver: Theirs) -> str:
    """The method that trains: one of the usual names, or the only one that sounds like them."""
    usual = [name for name in METHODS if callable(getattr(solver, name, None))]
    own = vars(solver) if inspect.isclass(solver) else {}
    public = [name for name in own if inspect.isfunction(own[name]) and name[0] != "_"]
    alike = [*filter(TRAINS.search, public)] or [*filter(RUNS.fullmatch, public)]
    if usual or len(alike) == 1:
        return (usual or alike)[0]
    return ""


def required(parameter: Parameter) -> bool:
    return parameter.default is parameter.empty


def takes_any(function: Theirs, kind: object = Parameter.VAR_KEYWORD) -> bool:
    with suppress(TypeError, ValueError):
        return any(p.kind is kind for p in inspect.signature(function).parameters.values())
    return False


def _of_function(function: Theirs) -> Parameters:
    """Compiled code and a bare *args are taken to follow the contract."""
    named: Parameters = {}
    with suppress(TypeError, ValueError):
        named = _named(function)
        if len(named) >= 2 or not takes_any(function, Parameter.VAR_POSITIONAL):
            return named
    contract = "Xy" if named or inspect.ismethod(function) else "XyC"
    return named | {key: Parameter(key, Parameter.POSITIONAL_ONLY) for key in contract}


def _of_constructor(cls: type) -> Parameters:
    """Those of __init__, and of the base classes to which it passes its **kwargs."""
    found: Parameters = {}
    for base in cls.__mro__[:-1]:
        if init := vars(base).get("__init__"):
            found = _named(init, skip=1) | found
            if not takes_any(init):
                break
    return found


def _named(function: Theirs, skip: int = 0) -> Parameters:
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    return {p.name: p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def _keywords(values: Mapping[str, Theirs]) -> Parameters:
    return {key: Parameter(key, Parameter.KEYWORD_ONLY, default=v) for key, v in values.items()}
