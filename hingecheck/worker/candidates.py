"""Something in a file that may be its solver, and how it does on a trial."""

import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto

import numpy as np

from hingecheck.errors import HingecheckError
from hingecheck.kinds import Targets
from hingecheck.worker import vocabulary
from hingecheck.worker.adapter import Adapter
from hingecheck.worker.inputs import seed
from hingecheck.worker.returned import returns_a_value
from hingecheck.worker.roles import TakesNoData
from hingecheck.worker.setup import Setup
from hingecheck.worker.signatures import Interface, method_name, required
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Message, Theirs
from hingecheck.worker.vocabulary import normal

_X, _Y = [[0, 1], [1, 3], [2, 0], [3, 2], [5, 1]], np.array([-1, -1, 1, -1, 1])
_COSTS = {*vocabulary.COST, *vocabulary.LAMBDA, "nu"}


class Standing(Enum):
    ANSWERED = auto()
    UNREAD = auto()  # it ran, and we could not find the answer
    REFUSED = auto()  # we cannot call it without being told more
    CRASHED = auto()
    SOMETHING_ELSE = auto()


def candidates_among(
    group: Message, setup: Setup, namespace: Message, exercises: list[Theirs]
) -> Iterator["Candidate"]:
    for name, value in group.items():
        is_an_exercise = any(value is exercise for exercise in exercises)
        if not is_an_exercise and _looks_like_a_solver(name, value, bool(exercises)):
            yield Candidate(name, value, setup, namespace)


def _looks_like_a_solver(name: str, value: Theirs, beside_exercises: bool) -> bool:
    if inspect.ismodule(value):
        return False
    if method_name(value) or (name == "fit" and callable(value)):
        return True
    with suppress(TypeError, ValueError):
        parameters = inspect.signature(value).parameters.values()
        needed = {normal(parameter.name) for parameter in filter(required, parameters)}
        costed = _COSTS & {normal(parameter.name) for parameter in parameters}
        hinted = vocabulary.TRAINS.search(name) and not beside_exercises
        uses_an_answer = needed & {*vocabulary.W, *vocabulary.B, "alphas", "model"}
        takes_a_problem = len(parameters) - bool(costed) >= 2 and not uses_an_answer
        return all([takes_a_problem, costed or hinted, returns_a_value(value)])
    return False


class Candidate:
    def __init__(self, name: str, solver: Theirs, setup: Setup, namespace: Message) -> None:
        self.name, self.solver, self._setup, self._namespace = name, solver, setup, namespace
        interface = Interface(solver, name, setup.params)
        words = set(map(normal, interface.parameters))
        self.takes_cost = bool(words & {*_COSTS, normal(setup.cost_name)})
        self.takes_data = not isinstance(self._refusal(), TakesNoData)
        self._has_usual_method = interface.method in vocabulary.METHODS
        self._may_not_train = interface.is_class and not self._has_usual_method
        named_for_it = self.takes_cost and vocabulary.TRAINS.search(name) and not interface.is_class
        # Whatever a sure candidate does is the solver's doing, and no sign that we chose wrongly.
        self.is_sure = bool(name == "fit" or self._has_usual_method or named_for_it)

    def adapter(self) -> Adapter:
        return Adapter(self.solver, self._setup, self.name, self._namespace)

    def rivals(self, chosen: Adapter) -> bool:
        """Whether it is another solver, and no part of the chosen one."""
        used = ""
        with suppress(OSError, TypeError):
            used = inspect.getsource(chosen.solver if chosen.is_class else chosen.function)
        is_part = self.solver in getattr(chosen.solver, "__mro__", [chosen.solver])
        is_used = self.name in [chosen.name, *re.findall(r"\w+", used)]
        return self.is_sure and self.takes_data and not (is_part or is_used)

    def standing(self) -> Standing:
        if self._refusal():
            return Standing.REFUSED if self.takes_data else Standing.SOMETHING_ELSE
        try:
            reply = self._trial(_Y)
            if self._may_not_train and reply == self._trial(-_Y):
                return Standing.SOMETHING_ELSE
        except BaseException:
            return Standing.CRASHED
        if reply.get("symptom") is Symptom.UNREADABLE:
            return Standing.UNREAD
        answered = "error" not in reply and np.size(reply.get("w", _X[0])) in self._sizes_of_w
        return Standing.ANSWERED if answered else Standing.SOMETHING_ELSE

    @property
    def _sizes_of_w(self) -> tuple[int, ...]:
        several = self.adapter().description.model.targets is Targets.CLASSES
        return (2, 6) if several else (2,)

    def _trial(self, y: Theirs) -> Message:
        seed(0)
        kernel = {"kernel": self._setup.kernel} if self._setup.kernel else {}
        adapter = self.adapter()
        family = {k: v for k, v in adapter.description.family.items() if k in ("model", "nu")}
        family |= {"epsilon": 0.1} if family["model"].targets is Targets.NUMBERS else {}
        if family["model"].targets is Targets.CLASSES:
            y = np.append(y[:-1] > 0, 2)
        return adapter.fit({"X": _X, "y": y, "C": 1.0, **family, **kernel})

    def _refusal(self) -> HingecheckError | None:
        try:
            self.adapter()
        except HingecheckError as error:
            return error
        return None
