"""Find w, b and α among an object's attributes, or a dict's keys."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from hingecheck.reference import Array
from hingecheck.solvers.worker import vocabulary
from hingecheck.solvers.worker.inputs import Inputs
from hingecheck.solvers.worker.values import Found, numeric
from hingecheck.solvers.worker.vocabulary import normal

_KNOWN = {
    *vocabulary.W,
    *vocabulary.B,
    *vocabulary.ALPHA,
    *vocabulary.SUPPORT_INDICES,
    *vocabulary.SUPPORT_ROWS,
    *vocabulary.SUPPORT_LABELS,
}


def known(owner: Any) -> dict[str, Any]:
    """Its keys or attributes that have a name we know, the public ones first."""
    if owner is None or isinstance(owner, np.ndarray) or type(owner) in (tuple, list):
        return {}
    found = {}
    names = [str(name) for name in (owner if isinstance(owner, Mapping) else dir(owner))]
    for name in sorted((n for n in names if normal(n) in _KNOWN), key=lambda n: n[0] == "_"):
        with suppress(Exception):  # a property that does not apply, such as coef_ with a kernel
            found[name] = owner[name] if isinstance(owner, Mapping) else getattr(owner, name)
    return found


def read(attributes: dict[str, Any], inputs: Inputs, model: Any) -> Found:
    d = inputs.rows.shape[1]
    ws = _named(attributes, vocabulary.W)
    choices = {
        "w": [(k, v) for k, v in ws if v.size in (d, d + 1)] or ws,
        "b": _named(attributes, vocabulary.B),
        "alpha": [
            (name, alpha)
            for name, value in _named(attributes, vocabulary.ALPHA)
            if (alpha := _alpha_by_row(name, value, attributes, inputs, model)) is not None
        ],
    }
    return {key: options[0] for key, options in choices.items() if options}


def _named(attributes: dict[str, Any], names: tuple[str, ...]) -> list[tuple[str, Array]]:
    pairs = [(key, attributes[key]) for name in names for key in attributes if normal(key) == name]
    return [(key, array) for key, value in pairs if (array := numeric(value)) is not None]


def _alpha_by_row(
    name: str, value: Array, attributes: dict[str, Any], inputs: Inputs, model: Any
) -> Array | None:
    """α with one entry for each row, if it can be told which rows the entries belong to."""
    n, values = len(inputs.signs), value.ravel()
    signed = normal(name) == "dual_coef"
    if not value.ndim:  # a learning rate
        return None
    rows = None if values.size == n and not signed else _support(values.size, attributes, inputs)
    if rows is None and values.size != n:
        return None
    alpha = np.zeros(n)
    alpha[np.arange(n) if rows is None else rows] = values
    if signed and values.min(initial=0) < 0:
        alpha *= inputs.signs * inputs.orientation(model)
    return alpha


def _support(count: int, attributes: dict[str, Any], inputs: Inputs) -> Array | None:
    n, d = inputs.rows.shape
    for name, _ in _named(attributes, vocabulary.SUPPORT_INDICES):
        index = np.ravel(attributes[name])
        index = np.flatnonzero(index) if index.dtype == bool and index.size == n else index
        if index.dtype.kind in "iu" and index.size == count and ((index >= 0) & (index < n)).all():
            return index
    vectors = [v for _, v in _named(attributes, vocabulary.SUPPORT_ROWS) if v.size == count * d]
    labels = [v for _, v in _named(attributes, vocabulary.SUPPORT_LABELS) if v.size == count]
    if not vectors:
        return None
    rows: list[int] = []
    for position, vector in enumerate(vectors[0].reshape(count, d)):
        same = (inputs.rows == vector).all(axis=1)
        if labels:
            same &= inputs.signs == labels[0].ravel()[position]
        if len(set(inputs.signs[same])) != 1:
            return None
        same[rows] = False  # equal rows with equal labels can stand for each other
        if not same.any():
            return None
        rows.append(int(same.argmax()))
    return np.array(rows, int)
