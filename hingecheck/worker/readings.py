"""Each way in which a model's attributes could hold w and b, put to the test of its scores."""

import itertools
from collections.abc import Iterator

import numpy as np

from hingecheck.worker.attributes import Attributes
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.relatives import alpha_signs
from hingecheck.worker.scores import COARSEST, Scores
from hingecheck.worker.values import Array, Found, Located, Quantity, places


class Readings:
    """The first fit that can tell the readings apart settles which one holds."""

    def __init__(self) -> None:
        self._settled, self.remark = "", ""

    @property
    def are_confirmed(self) -> bool:
        return bool(self._settled)

    def best(self, attributes: Attributes, scores: Scores, inputs: Inputs) -> Found:
        """The reading that the model bears out. If there is none, the names must be trusted."""
        if self.remark and not self._settled:
            return {}
        readings = {places(found): found for found in _readings(attributes, inputs.rows.shape[1])}
        if self._settled in readings:
            return readings[self._settled]
        # Scores cannot refute a w of 0, which any numbers may give when they are taken for α.
        first, *others = [*readings.values()] or [Found()]
        rivals = [
            f for f in others if Quantity.W not in first or Quantity.W in f or _slopes(f, inputs)
        ]
        return self._test([first, *rivals], scores, inputs) if first else {}

    def _test(self, readings: list[Found], scores: Scores, inputs: Inputs) -> Found:
        agreements = [scores.agreement(*_line(found, inputs)) for found in readings]
        best, confirmed = readings[np.argmax(agreements)], any(agreements)
        if _is_telling(*_line(best, inputs)) and inputs.are_plain:
            self._settled = places(best) if confirmed else ""
            self.remark = f"{scores.method} {'confirms' if confirmed else 'does not confirm'} that"
        return best if confirmed else {}


def _readings(attributes: Attributes, d: int) -> Iterator[Found]:
    """Those that follow the names come first. Other names are tried only where none is known."""
    named = attributes.by_name
    alpha: Found = {key: named[key] for key in (Quantity.ALPHA, Quantity.EXTRA) if key in named}
    vectors = _sized(attributes.ws, d, d + 1)
    if Quantity.ALPHA in alpha and not vectors:
        yield from (b | alpha for b in _biases(attributes))
        return
    vectors = vectors or attributes.fitted
    for w, b in itertools.product(_sized(vectors, d), _biases(attributes)):
        yield {Quantity.W: w} | b | alpha
    for vector in _sized(vectors, d + 1):
        yield from (split(vector, d, b_first) | alpha for b_first in (False, True))
    # What is called the weights may be those of the support vectors.
    for multipliers in filter(None, map(attributes.by_row, attributes.ws)):
        yield from (b | {Quantity.ALPHA: multipliers} for b in _biases(attributes))


def split(weights: Located, d: int, b_first: bool) -> Found:
    """w and b, from a vector that holds both, or from such a row for each score."""
    rows = np.roll(weights.value.reshape(-1, d + 1), -1 if b_first else 0, axis=1)
    w = rows[0, :-1] if len(rows) == 1 else rows[:, :-1]
    b = Located(f"its {'first' if b_first else 'last'} entry", rows[:, -1])
    return {Quantity.W: Located(weights.place, w), Quantity.B: b}


def _biases(attributes: Attributes) -> Iterator[Found]:
    if not attributes.bs:
        yield {}
    for name, value in _sized(attributes.bs or attributes.fitted, 1):
        yield {Quantity.B: Located(name, value)}
        yield {Quantity.B: Located(f"−{name}", -value)}


def _sized(candidates: list[Located], *sizes: int) -> list[Located]:
    return [each for each in candidates if each.value.size in sizes]


def _line(found: Found, inputs: Inputs) -> tuple[Array, float]:
    b = found[Quantity.B].value.item() if Quantity.B in found else 0.0
    if Quantity.W in found:
        return found[Quantity.W].value.ravel(), b
    return (found[Quantity.ALPHA].value * alpha_signs(inputs)) @ inputs.rows, b


def _slopes(found: Found, inputs: Inputs) -> bool:
    return bool(abs(_line(found, inputs)[0]).max() > COARSEST)


def _is_telling(w: Array, b: float) -> bool:
    """With one column, or with w or b near 0, a wrong reading can give the right line."""
    return len(w) > 1 and bool(COARSEST < min(abs(w).max(), abs(b)) < np.inf)
