"""Each way in which a model's attributes could hold w and b, put to the test of its scores."""

import itertools
from collections.abc import Iterator

import numpy as np

from hingecheck.worker.attributes import Attributes
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.scores import COARSEST, Scores
from hingecheck.worker.values import Array, Found, Located, Part, places


class Readings:
    """The first fit that can tell the readings apart settles which one holds."""

    def __init__(self) -> None:
        self._settled, self.remark = "", ""

    def best(self, attributes: Attributes, scores: Scores, inputs: Inputs) -> Found:
        """The reading that the model bears out. If there is none, the names must be trusted."""
        if self.remark and not self._settled:
            return {}
        readings = {places(found): found for found in _readings(attributes, inputs.rows.shape[1])}
        if self._settled in readings:
            return readings[self._settled]
        return self._test(list(readings.values()), scores, inputs) if readings else {}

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
    alpha: Found = {Part.ALPHA: named[Part.ALPHA]} if Part.ALPHA in named else {}
    vectors = _sized(attributes.ws, d, d + 1)
    if alpha and not vectors:
        yield from (b | alpha for b in _biases(attributes))
        return
    vectors = vectors or attributes.fitted
    for w, b in itertools.product(_sized(vectors, d), _biases(attributes)):
        yield {Part.W: w} | b | alpha
    for vector in _sized(vectors, d + 1):
        yield from (split(vector, b_first=False) | alpha, split(vector, b_first=True) | alpha)


def split(vector: Located, b_first: bool) -> Found:
    """w and b, from a vector that holds both."""
    values = np.roll(vector.value.ravel(), -1 if b_first else 0)
    b = Located(f"its {'first' if b_first else 'last'} entry", values[-1:])
    return {Part.W: Located(vector.place, values[:-1]), Part.B: b}


def _biases(attributes: Attributes) -> Iterator[Found]:
    if not attributes.bs:
        yield {}
    for name, value in _sized(attributes.bs or attributes.fitted, 1):
        yield {Part.B: Located(name, value)}
        yield {Part.B: Located(f"−{name}", -value)}


def _sized(candidates: list[Located], *sizes: int) -> list[Located]:
    return [each for each in candidates if each.value.size in sizes]


def _line(found: Found, inputs: Inputs) -> tuple[Array, float]:
    b = found[Part.B].value.item() if Part.B in found else 0.0
    if Part.W in found:
        return found[Part.W].value.ravel(), b
    return (found[Part.ALPHA].value * inputs.signs) @ inputs.rows, b


def _is_telling(w: Array, b: float) -> bool:
    """With one column, or with w or b near 0, a wrong reading can give the right line."""
    return len(w) > 1 and bool(COARSEST < min(abs(w).max(), abs(b)) < np.inf)
