"""What a fitted model makes of points, as the test of how its attributes were read."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import cached_property

import numpy as np

from hingecheck.worker.forbidden import unwatched
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.relatives import class_count
from hingecheck.worker.values import Array, Found, Located, Quantity, Theirs, numeric

_DECISION = "decision_function"
_ROWS = 8  # enough to tell two lines apart
_MOST_COLUMNS = 5000  # measuring a line takes a point for each
COARSEST, *_FINER = 1e-2, 1e-5, 1e-8  # distances from the boundary, in units of the score


class Scores:
    def __init__(self, model: Theirs, inputs: Inputs) -> None:
        self._model, self._inputs = model, inputs
        offered = (name for name in (_DECISION, "predict") if callable(getattr(model, name, None)))
        self.method = next(offered, "")

    def agreement(self, w: Array, b: float) -> int:
        """At how many distances from its boundary w·x + b gives what the model does."""
        if not _same(self._at_rows, self._rows @ w + b, COARSEST):
            return 0
        if not w @ w > 1e-18:
            return 1
        for count, distance in enumerate((COARSEST, *_FINER)):
            wanted = np.repeat([-distance, distance], len(self._rows))
            points = np.tile(self._rows, (2, 1))
            points += np.outer(wanted - points @ w - b, w / (w @ w))
            if not _same(self._at(points), wanted, distance):
                return count
        return count + 1

    def line(self) -> Found:
        """The w and b of its decision function, if it has one and that is linear."""
        d = self._rows.shape[1]
        corners = self._at(np.eye(d + 1, d, -1)) if self._can_be_measured else None
        if corners is None or self._at_rows is None:
            return {}
        w, b = corners[1:] - corners[0], np.atleast_1d(corners[0])
        if not np.allclose(self._rows @ w + b, self._at_rows, 1e-4, 1e-4, equal_nan=True):
            return {}
        return {Quantity.W: Located(_DECISION, w.T), Quantity.B: Located(_DECISION, b)}

    @property
    def curved(self) -> bool:
        """Whether it has a decision function that no w and b can give."""
        if not self._can_be_measured or self._at_rows is None or _are_labels(self._at_rows):
            return False
        return not self.line()

    @property
    def _can_be_measured(self) -> bool:
        return self.method == _DECISION and self._rows.shape[1] <= _MOST_COLUMNS

    @cached_property
    def _rows(self) -> Array:
        return self._inputs.first_rows(_ROWS)

    @cached_property
    def _at_rows(self) -> Array | None:
        return self._at(self._rows)

    def _at(self, points: Array) -> Array | None:
        """The score or scores of each point. The method may take a batch, or only one point."""
        method, present = getattr(self._model, self.method), self._inputs.presented
        for ask in (lambda: method(present(points.copy())), lambda: [*map(method, points.copy())]):
            with _unnoticed():
                values = numeric(ask())
                if values is not None and values.size == len(points):
                    return values.ravel()
                if values is not None and class_count(self._inputs):
                    return values.reshape(len(points), -1)
        return None


@contextmanager
def _unnoticed() -> Iterator[None]:
    """These calls are ours, so nothing that they raise, print or call counts against the fit."""
    with (
        suppress(Exception, SystemExit),
        warnings.catch_warnings(action="ignore"),
        redirect_stdout(io.StringIO()),
        unwatched(),
    ):
        yield


def _are_labels(values: Array) -> bool:
    return set(values) <= {-1, 0, 1}


def _same(given: Array | None, scores: Array, distance: float) -> bool:
    if given is None or not np.isfinite(scores).all():
        return False
    if _are_labels(given):
        return bool(((given > 0) == (scores > 0))[abs(scores) > distance / 2].all())
    return np.allclose(given, scores, rtol=distance, atol=distance / 2)
