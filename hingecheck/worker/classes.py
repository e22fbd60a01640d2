"""Where a model of several classes keeps its scores, and how they map onto ours."""

from itertools import combinations

import numpy as np

from hingecheck.kinds import Model
from hingecheck.worker import wrappers
from hingecheck.worker.attributes import Attributes
from hingecheck.worker.relatives import RelativeInputs
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Array, Found, Located, Quantity, Theirs, Unreadable, numeric


def stored(attributes: Attributes, inputs: RelativeInputs) -> Found:
    """Each with a row for each of the model's scores. With a kernel, α takes the place of w."""
    if held := wrappers.binaries(attributes.owner):
        return _of_binaries(held, inputs.order(attributes.owner), inputs)
    b = {Quantity.B: attributes.bs[0]} if attributes.bs else {}
    if attributes.ws and not inputs.has_kernel:
        return {Quantity.W: attributes.ws[0]} | b
    alpha = _alpha(attributes, inputs)
    return {Quantity.ALPHA: alpha} | b if alpha else {}


def _alpha(attributes: Attributes, inputs: RelativeInputs) -> Located | None:
    alpha = next(iter(attributes.alphas), None)
    support = next(iter(attributes.named(("support",))), None)
    if not (alpha and support and "dual_coef" in alpha.place):
        return alpha
    by_row = np.zeros((len(np.atleast_2d(alpha.value)), len(inputs.signs)))
    by_row[:, support.value.astype(int)] = alpha.value
    if inputs.model is not Model.ONE_VS_ONE:
        return Located(alpha.place, abs(by_row) if inputs.model is Model.ONE_VS_REST else by_row)
    # LIBSVM keeps a row's coefficients against each of the other classes, in order.
    order = inputs.order(attributes.owner)
    if len(by_row) != len(order) - 1:
        raise Unreadable(f"lists {len(order)} classes, but has dual_coef_ for {len(by_row) + 1}.")
    pairs = [
        by_row[j - 1] * (inputs.signs == first) - by_row[i] * (inputs.signs == second)
        for (i, first), (j, second) in combinations(enumerate(order), 2)
    ]
    return Located(alpha.place, np.array(pairs))


def _of_binaries(binaries: list[Theirs], order: list[int], inputs: RelativeInputs) -> Found:
    """In a pair, scikit-learn's wrapper makes the second class positive, and LIBSVM the first."""
    y, pairwise, place = inputs.signs, inputs.model is Model.ONE_VS_ONE, "its binary models"
    sign = -1 if pairwise else 1
    b = Located(place, np.array([sign * np.ravel(binary.intercept_)[0] for binary in binaries]))
    if not inputs.has_kernel:
        w = sign * np.vstack([_required(binary, "coef_") for binary in binaries])
        return {Quantity.W: Located(place, w), Quantity.B: b}
    alpha = np.zeros((len(binaries), len(y)))
    groups = [*combinations(order, 2)] if pairwise else [tuple(order)] * len(binaries)
    for row, binary, group in zip(alpha, binaries, groups, strict=True):
        rows = np.flatnonzero(np.isin(y, group))
        row[rows[binary.support_]] = np.abs(_required(binary, "dual_coef_").ravel())
    return {Quantity.ALPHA: Located(place, alpha), Quantity.B: b}


def _required(binary: Theirs, name: str) -> Array:
    if (value := numeric(getattr(binary, name, None))) is None:
        raise Unreadable(f"holds a binary model that has no {name}.", Symptom.UNREADABLE)
    return value


def in_our_order(found: Found, model: Theirs, inputs: RelativeInputs) -> Found:
    arrangement, listed = inputs.arrangement(model), len(inputs.order(model))
    if inputs.model is Model.CRAMMER_SINGER and listed < inputs.classes:
        raise Unreadable("leaves out a class, and so has fewer rivals.", Symptom.VOID_CLASS)
    # Of two scores, which sum to 0, only the difference may have been kept.
    w = found.get(Quantity.W)
    has_difference = inputs.classes == 2 and w and len(np.atleast_2d(w.value)) == 1
    arranged = Found()
    for quantity, (place, given) in found.items():
        value = np.vstack([-given, given]) / 2 if has_difference else given
        if quantity is Quantity.B and not value.any():
            value = np.zeros(arrangement.shape[1])
        if len(np.atleast_1d(value)) != arrangement.shape[1]:
            raise Unreadable(
                f"has {listed} classes, which need {arrangement.shape[1]} scores, but its "
                f"{quantity} has shape {value.shape}. It should have a row for each score."
            )
        mapping = abs(arrangement) if quantity is Quantity.ALPHA else arrangement
        arranged[quantity] = Located(place, mapping @ value)
    return arranged
