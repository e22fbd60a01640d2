"""The answer of a regressor, a one-class SVM or a model of several classes."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import combinations

import numpy as np

from hingecheck.kinds import Model, Targets
from hingecheck.worker import vocabulary, wrappers
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.setup import Convention
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Array, Message, Theirs, Unreadable, numeric
from hingecheck.worker.vocabulary import normal

Parts = dict[str, Array]  # b, and w or alpha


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


@contextmanager
def may_refuse(request: Message) -> Iterator[None]:
    """A solver need not take a class that has no weight."""
    try:
        yield
    except ValueError as error:
        if not _has_a_void_class(request):
            raise
        raise Unreadable(f"refuses a class of weight 0: {error}", Symptom.VOID_CLASS) from None


def _has_a_void_class(request: Message) -> bool:
    if Model(request.get("model", Model.C_SVC)).targets is not Targets.CLASSES:
        return False
    masses = np.bincount(np.array(request["y"], int), request.get("weights"))
    return not masses.all() or 0 in list(request.get("class_weight", ()))[: len(masses)]


def read(returned: Theirs, model: Theirs, inputs: RelativeInputs) -> Message:
    """What a fit returned, or else what it stored. With a kernel, α takes the place of w."""
    lead = "alpha" if inputs.has_kernel else "w"
    for owner in (returned, model):
        parts = _of_tuple(owner, lead) if isinstance(owner, tuple) else _stored(owner, inputs)
        if lead in parts or "alpha" in parts:
            parts = _in_our_order(parts, model, inputs) if inputs.classes else parts
            return {name: value.tolist() for name, value in parts.items()}
    raise Unreadable(
        f"gave no {lead} that can be read. As {inputs.model} it should return ({lead}, b), or "
        f"store them as {'dual_coef_ with support_' if inputs.has_kernel else 'coef_'} and "
        "intercept_.",
        Symptom.UNREADABLE,
    )


def _of_tuple(returned: tuple[Theirs, ...], lead: str) -> Parts:
    values = dict(zip((lead, "b"), map(numeric, returned), strict=False))
    return {name: value for name, value in values.items() if value is not None}


def _stored(owner: Theirs, inputs: RelativeInputs) -> Parts:
    if held := wrappers.binaries(owner):
        return _of_binaries(held, inputs.order(owner), inputs)
    rho = _named(owner, ("rho", "offset"))
    b = _named(owner, tuple(word for word in vocabulary.B if word != "offset"))
    w = None if inputs.has_kernel else _named(owner, vocabulary.W)
    found = {"w": w, "b": -rho if b is None and rho is not None else b}
    found["alpha"] = _alpha(owner, inputs) if w is None else None
    return {name: value for name, value in found.items() if value is not None}


def _named(owner: Theirs, words: tuple[str, ...]) -> Array | None:
    names = [str(name) for name in (owner if isinstance(owner, Mapping) else dir(owner))]
    for word in words:
        for name in sorted((n for n in names if normal(n) == word), key=lambda n: n[0] == "_"):
            with suppress(AttributeError):  # a property that does not apply
                held = owner[name] if isinstance(owner, Mapping) else getattr(owner, name)
                if (value := numeric(held)) is not None:
                    return value
    return None


def _alpha(owner: Theirs, inputs: RelativeInputs) -> Array | None:
    coefficients, support = _named(owner, ("dual_coef",)), _named(owner, ("support",))
    if coefficients is None or support is None:
        return _named(owner, vocabulary.ALPHA)
    by_row = np.zeros((len(np.atleast_2d(coefficients)), len(inputs.signs)))
    by_row[:, support.astype(int)] = coefficients
    if inputs.model is not Model.ONE_VS_ONE:
        return abs(by_row) if inputs.model is Model.ONE_VS_REST else by_row.squeeze()
    # LIBSVM keeps a row's coefficients against each of the other classes, in order.
    order = inputs.order(owner)
    if len(by_row) != len(order) - 1:
        raise Unreadable(f"lists {len(order)} classes, but has dual_coef_ for {len(by_row) + 1}.")
    return np.array(
        [
            by_row[j - 1] * (inputs.signs == first) - by_row[i] * (inputs.signs == second)
            for (i, first), (j, second) in combinations(enumerate(order), 2)
        ]
    )


def _of_binaries(binaries: list[Theirs], order: list[int], inputs: RelativeInputs) -> Parts:
    """In a pair, scikit-learn's wrapper makes the second class positive, and LIBSVM the first."""
    y, pairwise = inputs.signs, inputs.model is Model.ONE_VS_ONE
    sign = -1 if pairwise else 1
    b = np.array([sign * np.ravel(binary.intercept_)[0] for binary in binaries])
    if not inputs.has_kernel:
        return {"w": sign * np.vstack([_required(one, "coef") for one in binaries]), "b": b}
    alpha = np.zeros((len(binaries), len(y)))
    groups = [*combinations(order, 2)] if pairwise else [tuple(order)] * len(binaries)
    for row, binary, group in zip(alpha, binaries, groups, strict=True):
        rows = np.flatnonzero(np.isin(y, group))
        row[rows[binary.support_]] = np.abs(_required(binary, "dual_coef").ravel())
    return {"alpha": alpha, "b": b}


def _required(binary: Theirs, word: str) -> Array:
    if (value := _named(binary, (word,))) is None:
        raise Unreadable(f"holds a binary model that has no {word}_.", Symptom.UNREADABLE)
    return value


def _with_both_scores(parts: Parts, inputs: RelativeInputs) -> Parts:
    """Of two scores, which sum to 0, only the difference may have been kept."""
    if inputs.classes == 2 and len(np.atleast_2d(parts.get("w", np.eye(2)))) == 1:
        return {name: np.vstack([-value, value]) / 2 for name, value in parts.items()}
    return parts


def _in_our_order(parts: Parts, model: Theirs, inputs: RelativeInputs) -> Parts:
    parts, arrangement = _with_both_scores(parts, inputs), inputs.arrangement(model)
    if inputs.model is Model.CRAMMER_SINGER and len(inputs.order(model)) < inputs.classes:
        raise Unreadable("leaves out a class, and so has fewer rivals.", Symptom.VOID_CLASS)
    arranged = {}
    for name, value in parts.items():
        if name == "b" and not value.any():
            value = np.zeros(arrangement.shape[1])
        if len(np.atleast_1d(value)) != arrangement.shape[1]:
            raise Unreadable(
                f"has {len(inputs.order(model))} classes, which need {arrangement.shape[1]} "
                f"scores, but its {name} has shape {value.shape}. It should have a row for each "
                "score."
            )
        arranged[name] = (abs(arrangement) if name == "alpha" else arrangement) @ value
    return arranged
