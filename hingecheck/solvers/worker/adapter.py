"""Call a function, a class or an estimator object as if it were fit(X, y, C)."""

import copy
import inspect
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from hingecheck.errors import HingecheckError
from hingecheck.solvers.setup import Setup
from hingecheck.solvers.worker import signatures, vocabulary
from hingecheck.solvers.worker.answers import Reader
from hingecheck.solvers.worker.inputs import Inputs
from hingecheck.solvers.worker.signatures import Parameters
from hingecheck.solvers.worker.values import ADAPTER, Unreadable

KERNEL_SETTINGS = ("gamma", "degree", "coef0")


def method_name(solver: Any) -> str | None:
    return next((name for name in vocabulary.METHODS if callable(getattr(solver, name, 0))), None)


class Adapter:
    def __init__(self, solver: Any, setup: Setup, name: str = "") -> None:
        self.solver, self._setup = solver, setup
        self._model: Any = None
        self.name = name or getattr(solver, "__name__", type(solver).__name__)
        self._method = method_name(solver)
        if not self._method and (inspect.isclass(solver) or not callable(solver)):
            raise HingecheckError(f"{self.name} is no function and has no fit method.\n{ADAPTER}")
        self.function = getattr(solver, self._method) if self._method else solver

        self._called = signatures.of(self.function)
        self._built: Parameters = {}
        if inspect.isclass(solver):
            self._built = signatures.of_constructor(solver)
            if signatures.takes_any(solver):
                unnamed = setup.params.keys() - {*self._built, *self._called}
                self._built |= signatures.keywords(dict.fromkeys(unnamed))
            if inspect.isfunction(inspect.getattr_static(solver, str(self._method))):
                self._called = dict(list(self._called.items())[1:])
        elif self._method:
            settings = solver.get_params(deep=False) if self._is_estimator else vars(solver)
            self._built = signatures.keywords(settings)
        self._roles = signatures.roles(
            self.name, solver, self.function, self._built, self._called, setup
        )
        self._reader = Reader(self.function, setup.conventions)

    @property
    def settings(self) -> dict[str, Any]:
        """Every argument that is not the problem, with its value."""
        parameters = self._built | self._called
        defaults = {k: p.default for k, p in parameters.items() if k not in self._roles}
        return defaults | dict(self._setup.params)

    @property
    def features(self) -> list[str]:
        offered = {
            "cost": "C" in self._roles.values(),
            "weights": "weights" in self._roles.values(),
            "gamma": "gamma" in self.settings,
            "layouts": True,
            "refit": self._method,
            "labels": self._is_estimator,
            "scores": hasattr(self.solver, "decision_function") and hasattr(self.solver, "predict"),
            "sparse": self._is_estimator and self._takes_sparse(),
        }
        return [feature for feature, present in offered.items() if present]

    @property
    def kernel(self) -> dict[str, Any]:
        """Its kernel settings. Only in scikit-learn's conventions do they mean what ours do."""
        values = {key: self.settings.get(key) for key in ("kernel", *KERNEL_SETTINGS)}
        known = {k: v for k, v in values.items() if isinstance(v, str | int | float)}
        return known | {"trusted": self._is_estimator or "kernel" in self._setup.params}

    @property
    def reading(self) -> str:
        def call(parameters: Parameters) -> str:
            roles = {k: self._roles[k] for k in parameters if k in self._roles}
            words = [role if role in "Xy" else f"{k}=…" for k, role in roles.items()]
            given = self._setup.params
            words += [f"{k}={given[k]!r}" for k in given if k in parameters]
            return ", ".join(word for word in words if not word.startswith(vocabulary.ROW_WEIGHTS))

        if not self._method:
            return f"{self.name}({call(self._called)})"
        return f"{self.name}({call(self._built)}).{self._method}({call(self._called)})"

    def fit(self, request: Mapping[str, Any], **changed_settings: Any) -> dict[str, Any]:
        inputs = Inputs(request)
        values = {"X": inputs.X, "y": inputs.y, "C": request["C"], "weights": inputs.weights}
        arguments = {**self._setup.params, **changed_settings}
        kernel = dict(request.get("kernel", {}))
        if self._is_estimator and kernel:
            kernel["kernel"] = kernel["name"]
        arguments |= {key: value for key, value in kernel.items() if key in self.settings}
        for name, role in self._roles.items():
            if values[role] is not None:
                arguments[name] = values[role]
            elif self._called[name].default is inspect.Parameter.empty:
                arguments[name] = np.ones(len(inputs.y))

        model, before = None, {}
        if self._method:
            model = self._model = self._prepare(arguments, refit=request.get("refit", False))
            before = dict(getattr(model, "__dict__", {}))
        function = getattr(model, self._method) if self._method else self.solver
        own = {k: v for k, v in arguments.items() if k in self._called or k not in self._built}
        positional = [
            k for k, p in self._called.items() if p.kind is p.POSITIONAL_ONLY and k in own
        ]
        returned = function(*[own.pop(name) for name in positional], **own)
        try:
            reply = self._reader.read(returned, model, before, inputs)
        except Unreadable as error:
            return {"error": f"{self.name} {error}", "symptom": error.symptom}
        if request.get("scores"):
            reply |= inputs.scores(model)
        return reply | {"changed": inputs.changed()}

    def _prepare(self, arguments: dict[str, Any], refit: bool) -> Any:
        """The estimator, with its settings: the last one again, or a new one."""
        settings = {key: value for key, value in arguments.items() if key in self._built}
        if inspect.isclass(self.solver) and not refit:
            return self.solver(**settings)
        model = self._model if refit else copy.deepcopy(self.solver)
        if self._is_estimator:
            model.set_params(**settings)
        else:
            for key, value in settings.items():
                setattr(model, key, value)
        return model

    @property
    def _is_estimator(self) -> bool:
        return hasattr(self.solver, "get_params") and hasattr(self.solver, "set_params")

    def _takes_sparse(self) -> bool:
        with suppress(Exception):
            model = self._prepare(dict(self._setup.params), refit=False)
            return bool(model.__sklearn_tags__().input_tags.sparse)
        return False
