"""A request's arrays, in the layout, labels and conventions that it asks for."""

import random
import sys
from collections.abc import Collection

import numpy as np

from hingecheck.kinds import Layout
from hingecheck.worker.conventions import Aspect, Convention, under
from hingecheck.worker.values import Array, Message, Theirs

_MOST_CHANGES = 4  # that are spelt out


def seed(value: int) -> None:
    random.seed(value)
    np.random.seed(value)
    # Where `default_rng()` gets its entropy when it is given no seed.
    vars(np.random.bit_generator)["randbits"] = random.Random(value).getrandbits
    if torch := sys.modules.get("torch"):
        torch.manual_seed(value)


class Inputs:
    def __init__(self, request: Message, conventions: Collection[Convention] = ()) -> None:
        # What was asked, which the solver never sees. A large X comes as the name of a file.
        self.rows: Array = _rows(request["X"])
        self.signs = np.array(request["y"], float)
        self.has_kernel, self._conventions = "kernel" in request, conventions
        self._labels, self._weights = request.get("labels"), request.get("weights")
        self.are_plain = not self._labels  # so that a prediction above 0 means +1
        self._labels = self._labels or under(conventions, Aspect.LABELS, None)

        layout = self._layout = Layout(request.get("layout", Layout.PLAIN))
        self.X = self.presented(_laid_out(self.rows, layout))
        self.y = self._labelled()
        self.weights = None if self._weights is None else np.array(self._weights, float)
        if layout is Layout.READ_ONLY and isinstance(self.y, np.ndarray):
            self.y.flags.writeable = False

    @property
    def names(self) -> list[Theirs]:
        """What the solver knows each class by, in our order."""
        return list(self._labels or (-1, 1))

    def presented(self, points: Theirs) -> Theirs:
        """Points, one a row, as the solver takes them."""
        return self._contained(under(self._conventions, Aspect.X, points))

    def to_be_scored(self, rows: Array) -> Theirs:
        """A model that was fitted to sparse rows is asked about sparse ones."""
        return self.presented(
            _laid_out(rows, Layout.CSR if self._layout.is_sparse else Layout.PLAIN)
        )

    def first_rows(self, count: int) -> Array:
        rows: Theirs = self.rows[:count]
        return np.array(rows.toarray() if hasattr(rows, "toarray") else rows)

    def orientation(self, model: Theirs) -> float:
        """−1 if the model's positive class, its second, is the one that stands for our −1."""
        if self._labels and getattr(model, "classes_", sorted(self._labels))[1] != self._labels[1]:
            return -1.0
        return 1.0

    def changed(self) -> list[str]:
        """An account of each input that the solver wrote to."""
        now: Message = {"X": self.X, "y": self.y, "the weights": self.weights}
        then: Message = {
            "X": self.presented(self.rows),
            "y": self._labelled(),
            "the weights": self._weights,
        }
        changed = (name for name in now if _differ(now[name], then[name]))
        return [f"It wrote to {name}: {_change(now[name], then[name])}." for name in changed]

    def _targets(self) -> Array:
        negative, positive = self._labels or (-1.0, 1.0)
        return np.where(self.signs > 0, positive, negative)

    def _labelled(self) -> Theirs:
        return self._contained(under(self._conventions, Aspect.Y, self._targets()))

    def _contained(self, array: Theirs) -> Theirs:
        is_dense = isinstance(array, np.ndarray)
        return under(self._conventions, Aspect.CONTAINER, array) if is_dense else array


def _rows(X: str | list[list[float]]) -> Theirs:
    if not isinstance(X, str):
        return np.array(X, float)
    if X.endswith(".npy"):
        return np.load(X, mmap_mode="r")
    from scipy.sparse import csr_matrix, load_npz

    rows = load_npz(X)
    # Built from its parts, it gets the 32-bit indices that compiled solvers need.
    return csr_matrix((rows.data, rows.indices, rows.indptr), rows.shape)


def _differ(now: Theirs, then: Theirs) -> bool:
    if hasattr(now, "toarray"):
        return bool(now.shape != then.shape or (now != then).sum())
    return not np.array_equal(now, then)


def _change(now: Theirs, then: Theirs) -> str:
    if not hasattr(now, "toarray"):
        now, then = np.asarray(now), np.asarray(then)
    if now.shape != then.shape:
        return f"its shape was {then.shape} before the call, and is {now.shape} after it"
    places = np.transpose((now != then).nonzero())
    moves = [
        f"entry {place} went from {then[tuple(place)]} to {now[tuple(place)]}"
        for place in places[:_MOST_CHANGES].tolist()
    ]
    rest = len(places) - len(moves)
    return ", ".join([*moves, f"and {rest} more changed"] if rest else moves)


def _laid_out(rows: Theirs, layout: Layout) -> Theirs:
    if hasattr(rows, "toarray"):
        return rows.copy()
    X = np.array(rows, order="F" if layout is Layout.FORTRAN else "C")
    match layout:
        case Layout.STRIDED:
            padded = np.full((2 * len(X), 3 * X.shape[1]), 99.0)
            padded[::2, ::3] = X
            return padded[::2, ::3]
        case Layout.FLOAT32:
            return X.astype(np.float32)
        case Layout.INTEGER:
            return X.astype(np.int64)
        case Layout.READ_ONLY:
            X.flags.writeable = False
        case Layout.CSR | Layout.CSR_UNSORTED | Layout.CSR_REPEATED:
            return _sparse(X, layout)
    return X


def _sparse(X: Array, layout: Layout) -> Theirs:
    from scipy.sparse import csr_matrix

    rows, columns = np.nonzero(X)
    parts = 2 if layout is Layout.CSR_REPEATED else 1  # a cell stored twice means the sum
    order = np.lexsort((-columns if layout is Layout.CSR_UNSORTED else columns, rows)).repeat(parts)
    starts = np.searchsorted(rows[order], np.arange(len(X) + 1))
    return csr_matrix((X[rows, columns][order] / parts, columns[order], starts), shape=X.shape)
