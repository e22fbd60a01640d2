"""What a fit left among an object's attributes, or a dict's keys."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property

import numpy as np

from hingecheck.worker import vocabulary
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.relatives import RelativeInputs, alpha_signs
from hingecheck.worker.values import Array, Found, Located, Message, Quantity, Theirs, numeric
from hingecheck.worker.vocabulary import normal


def fields(owner: Theirs) -> Mapping[str, Theirs]:
    """Nothing, for numbers and arrays."""
    if isinstance(owner, Mapping):
        return {str(key): value for key, value in owner.items()}
    if hasattr(owner, "shape") and numeric(owner) is not None:
        return {}
    slots = getattr(owner, "_fields", None) or getattr(owner, "__slots__", ())
    return getattr(owner, "__dict__", None) or {key: getattr(owner, key, None) for key in slots}


class Attributes:
    def __init__(self, owner: Theirs, before: Message, inputs: Inputs, orientation: float) -> None:
        """`before` holds the attributes as they were before the fit."""
        self.owner, self.fields = owner, fields(owner)
        self._names = list(self.fields) if isinstance(owner, Mapping) else dir(owner)
        self._inputs, self._orientation = inputs, orientation
        self._unset = {k for k, v in before.items() if k in self.fields and self.fields[k] is v}
        # A lone number that the fit did not set is a setting, such as a kernel's `coef`.
        self.ws = [w for w in self.named(vocabulary.W) if w.value.ndim or self._is_set(w.place)]
        self.bs, self.alphas = self.named(vocabulary.B), self.named(vocabulary.ALPHA)
        if isinstance(inputs, RelativeInputs):  # a one-class SVM's score is w·x − ρ
            thresholds = self.named(("rho", "offset"))
            others = [b for b in self.bs if normal(b.place) != "offset"]
            self.bs = others or [Located(f"−{name}", -value) for name, value in thresholds]

    @cached_property
    def by_name(self) -> Found:
        """The answer as the names have it. What the fit set comes before what it did not."""
        d = self._inputs.rows.shape[1]
        alphas = list(self.alphas)
        if not self.ws:
            alphas += [each for each in self.fitted if vocabulary.LIKE_ALPHA.search(each.place)]
        choices = {
            Quantity.W: iter(sorted(self.ws, key=lambda w: w.value.size not in (d, d + 1))),
            Quantity.B: iter(self.bs),
            Quantity.ALPHA: filter(None, map(self.by_row, alphas)),
        }
        found = {key: first for key, each in choices.items() if (first := next(each, None))}
        alpha = found.get(Quantity.ALPHA)
        if self.ws and alpha and not vocabulary.LIKE_ALPHA.search(alpha.place):
            found[Quantity.EXTRA] = found.pop(Quantity.ALPHA)
        return found

    @cached_property
    def fitted(self) -> list[Located]:
        """The numbers that the fit set, under any name. Counts are left out."""
        raws = {k: v for k, v in self.fields.items() if self._is_set(k) and not isinstance(v, int)}
        return [Located(k, value) for k, raw in raws.items() if (value := numeric(raw)) is not None]

    def _is_set(self, name: str) -> bool:
        return name not in self._unset

    def named(self, words: tuple[str, ...]) -> list[Located]:
        names = [name for name in self._names if normal(name) in words]
        names.sort(key=lambda k: (k in self._unset, words.index(normal(k)), k.startswith("_")))
        return [Located(k, value) for k in names if (value := numeric(self._held(k))) is not None]

    def by_row(self, stored: Located) -> Located | None:
        """α with one entry for each row, if it can be told which rows the entries belong to."""
        name, value, signs = *stored, alpha_signs(self._inputs)
        dual_coef, full = normal(name) == "dual_coef", value.size == len(signs)
        if not value.ndim:  # a learning rate
            return None
        rows = None if full and not dual_coef else next(self._supports(stored), None)
        if rows is None and not full:
            return None
        alpha = np.zeros(len(signs))
        alpha[slice(None) if rows is None else rows] = value.ravel()
        may_be_signed = dual_coef or normal(name) not in vocabulary.ALPHA
        unsigned = alpha * signs * self._orientation
        signed = may_be_signed and np.minimum(unsigned, 0).sum() > np.minimum(alpha, 0).sum()
        return Located(name, unsigned if signed else alpha)

    def _supports(self, alpha: Located) -> Iterator[Array]:
        """The rows of the support vectors, from their indices or else from their points."""
        count, (n, d) = alpha.value.size, self._inputs.rows.shape
        for name in sorted(filter(vocabulary.SUPPORT_INDICES.search, self._names), key=len):
            if (rows := _indices(self._held(name), count, n)) is not None:
                yield rows
        points = [v for name, v in self.fitted if v.shape == (count, d) and name != alpha.place]
        for each in sorted(points, key=_are_signs):
            for labels in (*self._labels(count), None):
                yield from _rows_at(each, labels, self._inputs)

    def _labels(self, count: int) -> list[Array]:
        return [v.ravel() for _, v in self.fitted if v.size == count and _are_signs(v)]

    def _held(self, name: str) -> Theirs:
        with suppress(Exception):  # a property that does not apply, such as coef_ with a kernel
            return self.fields[name] if name in self.fields else getattr(self.owner, name)
        return None


def _are_signs(values: Array) -> bool:
    return set(values.flat) == {-1, 1}


def _indices(raw: Theirs, count: int, n: int) -> Array | None:
    with suppress(ValueError):
        index = np.ravel(raw)
        index = np.flatnonzero(index) if index.dtype == bool and index.size == n else index
        if index.dtype.kind in "iu" and index.size == count and np.isin(index, range(n)).all():
            return index
    return None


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
