"""Call a function, a class or an estimator object as if it were fit(X, y, C)."""

import copy
from contextlib import suppress
from dataclasses import replace

import numpy as np

from hingecheck.kinds import KernelName, Question
from hingecheck.worker import questions, relatives
from hingecheck.worker.answers import Reader
from hingecheck.worker.attributes import fields
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.models import Description, require_an_svm, tag
from hingecheck.worker.params import KERNEL_SETTINGS, Params, is_dot_product
from hingecheck.worker.roles import Role, Roles
from hingecheck.worker.setup import Convention, Feature, Setup
from hingecheck.worker.signatures import Interface, Parameters, required
from hingecheck.worker.values import Message, Theirs, Unreadable
from hingecheck.worker.wrappers import unwrapped


class Adapter(Interface):
    def __init__(
        self, solver: Theirs, setup: Setup, name: str = "", namespace: Message | None = None
    ) -> None:
        name = name or getattr(solver, "__name__", type(solver).__name__)
        solver, setup = unwrapped(solver, setup)
        if not setup.assigned:
            require_an_svm(solver)
        super().__init__(solver, name, setup.params)
        self._params = Params(setup, self.parameters, namespace or {})
        self._roles = Roles(self, replace(setup, params=self._params.given))
        self._conventions = setup.conventions
        self._reader = Reader(self.function, setup.conventions)
        self._model: Theirs = None
        # Every argument that is not the problem, with its value.
        self.settings = {k: p.default for k, p in self.parameters.items() if k not in self._roles}
        self.settings |= self._params.given
        self._object = self._as_an_object()
        self.description = Description(
            name, self._object, self.settings, setup, self._roles.takes_nu
        )

    @property
    def features(self) -> list[Feature]:
        offered = {
            Feature.COST: Role.COST in self._roles.values(),
            Feature.WEIGHTS: Role.WEIGHTS in self._roles.values(),
            Feature.GAMMA: "gamma" in self.settings,
            Feature.LAYOUTS: True,
            Feature.EXPERIMENTS: True,
            Feature.REFIT: self.method and not self.settings.get("warm_start"),
            Feature.LABELS: self.is_estimator,
            Feature.SCORES: all(hasattr(self.solver, m) for m in ("decision_function", "predict")),
            Feature.SPARSE: self.is_estimator and tag(self._object, "input_tags", "sparse"),
        }
        return [*filter(offered.__getitem__, offered), *self.description.features]

    @property
    def kernel(self) -> Message:
        """Its kernel settings. Only in scikit-learn's conventions do they mean what ours do."""
        settings = self.description.settings | self.settings
        values = {key: settings.get(key) for key in ("kernel", *KERNEL_SETTINGS)}
        known = {k: v for k, v in values.items() if isinstance(v, str | int | float)}
        function = self._params.objects.get("kernel", values["kernel"])
        linear = None if known.get("kernel") in list(KernelName) else is_dot_product(function)
        if linear is None:
            return known | {"trusted": self.is_estimator or "kernel" in self._params.given}
        name = known.get("kernel") or getattr(function, "__name__", "a function")
        return known | {"kernel": KernelName.LINEAR if linear else name, "trusted": False}

    @property
    def reading(self) -> str:
        built = f"({self._shown(self.built)}).{self.method}" if self.method else ""
        return f"{self.name}{built}({self._shown(self.called)})"

    def _shown(self, parameters: Parameters) -> str:
        shown = {Role.X: "X", Role.Y: "y", Role.COST: "{}=…"}
        words = [shown[self._roles[k]].format(k) for k in parameters if self._roles.get(k) in shown]
        given = [f"{k}={value!r}" for k, value in self._params.given.items() if k in parameters]
        return ", ".join(words + given)

    def fit(self, request: Message, **changes: Theirs) -> Message:
        try:
            return self._params.passed_to(lambda given: self._fit(request, given | changes))
        except Unreadable as error:
            return {"error": f"{self.name} {error}", "symptom": error.symptom}

    def _fit(self, request: Message, given: Message) -> Message:
        # An experiment may try the solver under other conventions than were declared.
        tried = tuple(map(Convention, request.get("conventions", ())))
        reader = Reader(self.function, self._conventions + tried) if tried else self._reader
        inputs = relatives.inputs_for(request, self._conventions + tried)
        arguments = given | self._kernel_arguments(request, given)
        arguments |= self.description.arguments(request, inputs)
        arguments |= self._problem_arguments(inputs, request["C"])
        model = self._model = self._model_for(request, arguments)
        before = self.settings | ({} if request.get("refit") else {**fields(model)})
        with relatives.may_refuse(request):
            returned = self._call(getattr(model, self.method, self.solver), arguments)
        if isinstance(inputs, relatives.RelativeInputs):
            reply = relatives.read(returned, model, inputs)
        else:
            reply = reader.read(returned, model, before, inputs)
        reply |= {"changed": inputs.changed()}
        return reply | questions.answers(
            request, model if self.method else returned, inputs, self.fit
        )

    def _model_for(self, request: Message, arguments: Message) -> Theirs:
        model = self._prepare(arguments, request.get("refit", False))
        return questions.cloned(model) if request.get("question") == Question.CLONED else model

    def _kernel_arguments(self, request: Message, given: Message) -> Message:
        kernel = dict(request.get("kernel", {}))
        if self.is_estimator and kernel and not callable((self.settings | given).get("kernel")):
            kernel["kernel"] = kernel["name"]
        return {key: value for key, value in kernel.items() if key in self.settings}

    def _problem_arguments(self, inputs: Inputs, C: float) -> Message:
        values = {Role.X: inputs.X, Role.Y: inputs.y, Role.COST: C, Role.WEIGHTS: inputs.weights}
        given = {key: values[role] for key, role in self._roles.items() if values[role] is not None}
        needed = [key for key in self._roles.keys() - given if required(self.called[key])]
        return given | {key: np.ones(len(inputs.y)) for key in needed}

    def _prepare(self, arguments: Message, refit: bool) -> Theirs:
        """The model, with its settings: the last one again, or a new one. A function has none."""
        settings = {key: value for key, value in arguments.items() if key in self.built}
        if not self.method:
            return None
        if self.is_class and not refit:
            return self.solver(**settings)
        model = self._model if refit else copy.deepcopy(self.solver)
        if self.is_estimator:
            model.set_params(**settings)
        else:
            for key, value in settings.items():
                setattr(model, key, value)
        return model

    def _call(self, function: Theirs, arguments: Message) -> Theirs:
        own = {k: v for k, v in arguments.items() if k in self.called or k not in self.built}
        positional = [k for k, p in self.called.items() if p.kind is p.POSITIONAL_ONLY and k in own]
        return function(*[own.pop(key) for key in positional], **own)

    def _as_an_object(self) -> Theirs:
        """An estimator can be built before it has a problem. Anything else stays as it is."""
        if self.is_estimator:
            with suppress(Exception):
                return self._prepare(self._params.given, refit=False)
        return self.solver
