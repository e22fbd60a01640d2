"""Find w, b and α among an object's attributes, or a dict's keys."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np

from hingecheck.reference import Array
from hingecheck.solvers.worker import vocabulary
from hingecheck.solvers.worker.inputs import Inputs
from hingecheck.solvers.worker.values import Found, Located, Part, Theirs, numeric
from hingecheck.solvers.worker.vocabulary import normal


class Attributes:
    def __init__(self, owner: Theirs, inputs: Inputs, model: Theirs) -> None:
        self._owner, self._inputs, self._orientation = owner, inputs, inputs.orientation(model)
        plain = owner is None or isinstance(owner, np.ndarray) or type(owner) in (tuple, list)
        names = owner if isinstance(owner, Mapping) else [] if plain else dir(owner)
        self._names = sorted(map(str, names), key=lambda name: name.startswith("_"))

    def read(self) -> Found:
        d, ws = self._inputs.rows.shape[1], self._named(vocabulary.W)
        choices = {
            Part.W: [w for w in ws if w.value.size in (d, d + 1)] or ws,
            Part.B: self._named(vocabulary.B),
            Part.ALPHA: list(self._alphas()),
        }
        return {part: options[0] for part, options in choices.items() if options}

    def _raw(self, words: tuple[str, ...]) -> Iterator[tuple[str, Theirs]]:
        owner = self._owner
        for name in (name for word in words for name in self._names if normal(name) == word):
            with suppress(Exception):  # a property that does not apply, such as coef_ with a kernel
                yield name, owner[name] if isinstance(owner, Mapping) else getattr(owner, name)

    def _named(self, words: tuple[str, ...]) -> list[Located]:
        return [Located(k, v) for k, raw in self._raw(words) if (v := numeric(raw)) is not None]

    def _alphas(self) -> Iterator[Located]:
        """Each α with one entry for each row, if it can be told which rows its entries are for."""
        signs = self._inputs.signs
        for name, value in self._named(vocabulary.ALPHA):
            signed, full = normal(name) == "dual_coef", value.size == len(signs)
            rows = None if full and not signed else next(self._supports(value.size), None)
            if value.ndim and (full or rows is not None):  # a lone number is a learning rate
                alpha = np.zeros(len(signs))
                alpha[slice(None) if rows is None else rows] = value.ravel()
                yield Located(name, self._unsigned(alpha) if signed else alpha)

    def _unsigned(self, alpha: Array) -> Array:
        return alpha * self._inputs.signs * self._orientation if alpha.min() < 0 else alpha

    def _supports(self, count: int) -> Iterator[Array]:
        """The rows of that many support vectors, from their indices or else from their points."""
        n, d = self._inputs.rows.shape
        for _, raw in self._raw(vocabulary.SUPPORT_INDICES):
            index = np.ravel(raw)
            index = np.flatnonzero(index) if index.dtype == bool and index.size == n else index
            if index.dtype.kind in "iu" and index.size == count and np.isin(index, range(n)).all():
                yield index
        points = self._sized(vocabulary.SUPPORT_ROWS, count * d)
        if points is not None:
            labels = self._sized(vocabulary.SUPPORT_LABELS, count)
            yield from _rows_at(points.reshape(count, d), labels, self._inputs)

    def _sized(self, words: tuple[str, ...], size: int) -> Array | None:
        return next((value.ravel() for _, value in self._named(words) if value.size == size), None)


def _rows_at(points: Array, labels: Array | None, inputs: Inputs) -> Iterator[Array]:
    rows: list[int] = []
    for position, point in enumerate(points):
        same = (inputs.rows == point).all(axis=1)
        if labels is not None:
            same &= inputs.signs == labels[position]
        one_label = len(set(inputs.signs[same])) == 1
        same[rows] = False  # equal rows with equal labels can stand for each other
        if not (one_label and same.any()):
            return
        rows.append(int(same.argmax()))
    yield np.array(rows, int)
