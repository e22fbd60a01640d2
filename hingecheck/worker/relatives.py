"""The inputs of a regressor, a one-class SVM or a model of several classes."""

from collections.abc import Collection
from itertools import combinations

import numpy as np

from hingecheck.kinds import Model, Targets
from hingecheck.worker.conventions import Convention
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.values import Array, Message, Theirs


class RelativeInputs(Inputs):
    """Its `signs` are real targets, or the numbers of the classes."""

    def __init__(self, request: Message, conventions: Collection[Convention] = ()) -> None:
        self.model = Model(request["model"])
        several = self.model.targets is Targets.CLASSES
        self.classes = int(max(request["y"])) + 1 if several else 0
        super().__init__(request, conventions)

    @property
    def names(self) -> list[Theirs]:
        return list(self._labels or range(self.classes))[: self.classes] or [-1, 1]

    def orientation(self, model: Theirs) -> float:
        return 1.0

    def order(self, model: Theirs) -> list[int]:
        """Our number for each of the model's classes."""
        return [self.names.index(c) for c in getattr(model, "classes_", self.names)]

    def arrangement(self, model: Theirs) -> Array:
        """The matrix that turns the model's scores into ours."""
        each = np.eye(self.classes)
        theirs = each[self.order(model)]
        if self.model is not Model.ONE_VS_ONE:
            return np.asarray(theirs.T)
        ours, theirs = (np.array([u - v for u, v in combinations(c, 2)]) for c in (each, theirs))
        return np.asarray(np.trunc(ours @ theirs.T / 2))

    def _targets(self) -> Array:
        return np.array(self.names)[self.signs.astype(int)] if self.classes else self.signs.copy()


def inputs_for(request: Message, conventions: Collection[Convention]) -> Inputs:
    binary = Model(request.get("model", Model.C_SVC)).targets is Targets.SIGNS
    return (Inputs if binary else RelativeInputs)(request, conventions)


def class_count(inputs: Inputs) -> int:
    """0 for a model that has a single score."""
    return inputs.classes if isinstance(inputs, RelativeInputs) else 0


def alpha_signs(inputs: Inputs) -> Array:
    """The s for which w = Σα·s·x, where there is a single score."""
    return np.ones(len(inputs.signs)) if isinstance(inputs, RelativeInputs) else inputs.signs
