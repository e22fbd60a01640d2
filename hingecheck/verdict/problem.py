"""A problem, the way it is handed to a solver, and an answer to it."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from hingecheck.reference import Array
from hingecheck.verdict.formulation import STANDARD, Formulation, Kernel

Label = int | float | str


class Layout(StrEnum):
    PLAIN = "plain"
    FORTRAN = "fortran"
    STRIDED = "strided"
    FLOAT32 = "float32"
    INTEGER = "integer"
    READ_ONLY = "read-only"
    CSR = "csr"
    CSR_UNSORTED = "csr-unsorted"
    CSR_REPEATED = "csr-repeated"


@dataclass(frozen=True)
class Delivery:
    """How a problem reaches the solver. None of it changes the right answer."""

    layout: Layout = Layout.PLAIN
    labels: tuple[Label, ...] | None = None  # what stands for −1, and for +1
    earlier: tuple[Problem, ...] = ()  # solved first, in the same process
    refit: bool = False  # and by the same estimator object
    scores: bool = False  # ask what the model makes of its own training rows


PLAIN = Delivery()


@dataclass(frozen=True, eq=False)
class Problem:
    X: Array
    y: Array
    C: float
    weights: Array | None = None
    form: Formulation = STANDARD
    kernel: Kernel | None = None
    delivery: Delivery = PLAIN
    # Rows taken from a kernel problem keep its feature space, so that their w can be compared.
    inherited: Array | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "X", np.asarray(self.X, dtype=float))
        object.__setattr__(self, "y", np.asarray(self.y, dtype=float))
        object.__setattr__(self, "C", float(self.C))

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def d(self) -> int:
        return int(self.X.shape[1])

    @cached_property
    def features(self) -> Array:
        """The rows that w acts on: X itself, unless there is a kernel."""
        if self.inherited is not None:
            return self.inherited
        return self.kernel.features(self.X) if self.kernel else self.X

    @property
    def costs(self) -> Array:
        return np.full(self.n, self.C) if self.weights is None else self.C * self.weights

    @property
    def has_both_classes(self) -> bool:
        counted = self.y[self.costs > 0]
        return bool((counted > 0).any() and (counted < 0).any())

    @cached_property
    def diameter(self) -> float:
        """D, the largest distance between two rows."""
        return float(np.linalg.norm(self.features[:, None] - self.features, axis=2).max())

    @cached_property
    def fingerprint(self) -> str:
        """Names the numbers alone, in the same way on every machine."""
        digest = hashlib.blake2b(repr((self.X.shape, self.C)).encode(), digest_size=8)
        for array in (self.X, self.y, self.weights):
            if array is not None:
                digest.update((array + 0.0).astype("<f8", order="C", copy=False).data)
        return digest.hexdigest()

    @property
    def seed(self) -> int:
        """Seeds the solver and whatever a claim draws, so that a problem determines its run."""
        return int(self.fingerprint, 16) % 2**31

    def but(self, **changes: object) -> Problem:
        """A copy with some fields changed."""
        if "X" in changes or "kernel" in changes:
            changes.setdefault("inherited", None)
        return replace(self, **changes)  # type: ignore[arg-type]

    def delivered(self, **how: object) -> Problem:
        return self.but(delivery=Delivery(**how))  # type: ignore[arg-type]

    @property
    def plain(self) -> Problem:
        """The same problem, delivered in the ordinary way."""
        return self if self.delivery == PLAIN else self.delivered()

    def take(self, rows: Array | list[int]) -> Problem:
        return self.but(
            X=self.X[rows],
            y=self.y[rows],
            weights=None if self.weights is None else self.weights[rows],
            inherited=self.features[rows] if self.kernel else None,
        )

    def without(self, row: int) -> Problem:
        return self.take(np.delete(np.arange(self.n), row))

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        space = None if self.inherited is None else self.inherited.tobytes()
        return self.fingerprint, self.form, self.kernel, self.delivery, space

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Problem) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self.fingerprint)


@dataclass(frozen=True, eq=False)
class Answer:
    w: Array
    b: float
    alpha: Array | None = None

    @staticmethod
    def from_alpha(problem: Problem, alpha: Array, b: float) -> Answer:
        with np.errstate(all="ignore"):  # a wild α gives an infinite w, which a claim reports
            return Answer((alpha * problem.y) @ problem.features, b, alpha)

    @cached_property
    def finite(self) -> bool:
        parts = (self.w, self.b, self.alpha)
        return all(np.isfinite(part).all() for part in parts if part is not None)
