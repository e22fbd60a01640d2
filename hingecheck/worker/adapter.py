"""Call a function, a class or an estimator object as if it were fit(X, y, C)."""

import copy
from contextlib import suppress
from dataclasses import replace

import numpy as np

from hingecheck.errors import HingecheckError
from hingecheck.kinds import Question
from hingecheck.worker import questions, relatives, suggestions, vocabulary
from hingecheck.worker.answers import Reader
from hingecheck.worker.attributes import fields
from hingecheck.worker.conventions import Convention
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.models import Description, may_refuse, require_an_svm, tag
from hingecheck.worker.params import Params
from hingecheck.worker.roles import Role, Roles
from hingecheck.worker.setup import Feature, Guessed, Setup
from hingecheck.worker.signatures import Interface, Parameters, required, takes_any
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
        self._namespace = namespace or {}
        self._params = Params(setup, self.parameters, self._namespace)
        self._roles = Roles(self, replace(setup, params=self._params.given))
        try:
            self._roles.settle()
        except HingecheckError as error:
            options = error.suggestions or self._options_to_try
            error.suggestions = [{"solver": name, **each} for each in options]
            error.sketch = f"{error.sketch}\n{self._sketch}".strip()
            raise
        self.passed_over: list[str] = []  # the other solvers in its file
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
        self.kernel = self.description.kernel(self._params.given, self._params.objects)

    @property
    def features(self) -> list[Feature]:
        takes_sparse = self.is_estimator and tag(self._object, "input_tags", "sparse")
        offered = {
            Feature.COST: Role.COST in self._roles.values(),
            Feature.WEIGHTS: Role.WEIGHTS in self._roles.values(),
            Feature.GAMMA: "gamma" in self.settings,
            Feature.LAYOUTS: True,
            Feature.EXPERIMENTS: True,
            Feature.REFIT: self.method and not self.settings.get("warm_start"),
            Feature.LABELS: self.is_estimator,
            Feature.SCORES: all(hasattr(self.solver, m) for m in ("decision_function", "predict")),
            Feature.SPARSE: takes_sparse and not self.description.function,
        }
        return [*filter(offered.__getitem__, offered), *self.description.features]

    @property
    def guesses(self) -> Message:
        """What is unsure about how it is called, and what else could be tried."""
        guessed = {*self._roles.guessed.values()}
        if (self.method or self.is_class) and self.method not in vocabulary.METHODS:
            guessed.add(Guessed.METHOD)
        taken = [self._roles.get(key) for key, p in self.called.items() if required(p)]
        if self.method or self.is_class or guessed or not all(taken):
            guessed.add(Guessed.LAYOUT)
        if any(value is None for value in self.settings.values()) or takes_any(self.solver):
            guessed.add(Guessed.UNSET)
        costs = [key for key, kind in self._roles.guessed.items() if kind is Guessed.COST]
        return {
            "solver": self.name,
            "guessed": sorted(guessed),
            "cost_name": "".join(costs),
            "suggestions": self._options_to_try,
            "sketch": self._sketch,
            "passed_over": self.passed_over,
        }

    @property
    def _sketch(self) -> str:
        return suggestions.sketch(self, self._roles, self._namespace)

    @property
    def _options_to_try(self) -> list[Message]:
        return suggestions.options_to_try(self, self._roles, self._namespace)

    @property
    def reading(self) -> str:
        built = f"({self._shown(self.built)}).{self.method}" if self.method else ""
        return f"{self.name}{built}({self._shown(self.called)})"

    def _shown(self, parameters: Parameters) -> str:
        roles, words = self._roles, []
        for key in parameters:
            if roles.get(key) is Role.COST:
                words.append(f"{key}=…")
            elif roles.get(key) in (Role.X, Role.Y):
                words.append(f"{key}={roles[key]}" if key in roles.guessed else roles[key])
        given = [f"{k}={value!r}" for k, value in self._params.given.items() if k in parameters]
        return ", ".join(words + given)

    def fit(self, request: Message, **changes: Theirs) -> Message:
        try:
            return self._params.passed_to(lambda given: self._fit(request, given | changes))
        except Unreadable as error:
            return {"error": f"{self.name} {error}", "symptom": error.symptom}

    def arguments(self, request: Message, given: Message | None = None) -> tuple[Inputs, Message]:
        """The request's arrays, and every keyword that the solver gets for it."""
        given = self._params.given if given is None else given
        inputs = relatives.inputs_for(request, self._conventions + _tried(request))
        arguments = given | self._kernel_arguments(request, given)
        arguments |= self.description.arguments(request, inputs)
        return inputs, arguments | self._problem_arguments(inputs, request["C"])

    def _fit(self, request: Message, given: Message) -> Message:
        tried = _tried(request)
        reader = Reader(self.function, self._conventions + tried) if tried else self._reader
        inputs, arguments = self.arguments(request, given)
        with may_refuse(request):
            model = self._model = self._model_for(request, arguments)
            before = self.settings | ({} if request.get("refit") else {**fields(model)})
            returned = self._call(getattr(model, self.method, self.solver), arguments)
        reply = reader.read(returned, model, before, inputs) | {"changed": inputs.changed()}
        return reply | questions.answers(
            request, model if self.method else returned, inputs, self.fit
        )

    def _model_for(self, request: Message, arguments: Message) -> Theirs:
        model = self.prepare(arguments, request.get("refit", False))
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

    def prepare(self, arguments: Message, refit: bool) -> Theirs:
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
                return self.prepare(self._params.given, refit=False)
        return self.solver


def _tried(request: Message) -> tuple[Convention, ...]:
    """The conventions that the judge is trying, beside the declared ones."""
    return tuple(map(Convention, request.get("conventions", ())))
