"""A problem, the way it is handed to a solver, and an answer to it."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from typing import ClassVar

import numpy as np

from hingecheck.kinds import Layout, Question, Targets
from hingecheck.reference import Array
from hingecheck.verdict.formulation import STANDARD, Formulation, Kernel

Label = int | float | str


@dataclass(frozen=True)
class Delivery:
    """How a problem reaches the solver. None of it changes the right answer."""

    layout: Layout = Layout.PLAIN
    labels: tuple[Label, ...] | None = None  # what stands for each class, in order
    earlier: tuple[Problem, ...] = ()  # solved first, in the same process
    refit: bool = False  # and by the same estimator object
    scores: bool = False  # ask what the model makes of its training rows, and of unseen ones
    question: Question | None = None
    params: tuple[tuple[str, object], ...] = ()  # an estimator's, changed for this one call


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
    borrowed_seed: int | None = None  # from the problem of which this one is a mirror image

    is_large: ClassVar[bool] = False  # too large to print or draw, and judged in floats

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

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.X, np.ndarray)

    @cached_property
    def features(self) -> Array:
        """The rows that w acts on: X itself, unless there is a kernel."""
        if self.inherited is not None:
            return self.inherited
        return self.kernel.features(self.X) if self.kernel else self.X

    @cached_property
    def concavity(self) -> float:
        """How far the least eigenvalue of the Gram matrix is below 0, if not just by rounding."""
        if not self.kernel or self.kernel.is_positive:
            return 0
        values = np.linalg.eigvalsh(self.kernel.gram(self.X, self.X))
        return -float(values[0]) if -values[0] > 1e-12 * abs(values).max() else 0

    @property
    def is_convex(self) -> bool:
        return not self.concavity

    @property
    def costs(self) -> Array:
        return self.form.costs(self)

    @cached_property
    def obstacle(self) -> str:
        """Why it cannot be put to a solver, if it cannot."""
        earlier = (problem.obstacle for problem in self.delivery.earlier)
        return self.form.obstacle(self) or next(filter(None, earlier), "")

    @property
    def unseen(self) -> Array:
        """More rows than it has, each a little off the middle of two of its own."""
        rng = Random(self.seed)
        count = self.n + (300 if self.delivery.question is Question.MANY_ROWS else 3)
        ends = self.X[rng.choices(range(self.n), k=2 * count)].reshape(2, count, self.d)
        steps = rng.choices((-9 / 32, -1 / 32, 3 / 32, 11 / 32), k=count * self.d)
        reach = min(1.0, float(np.ptp(self.X)) or 1.0)
        return np.asarray(ends.mean(axis=0) + reach * np.reshape(steps, (count, self.d)))

    @property
    def radius_squared(self) -> float:
        return float((self.features**2).sum(axis=1).max())

    @property
    def has_both_classes(self) -> bool:
        counted = self.y[self.costs > 0]
        return bool((counted > 0).any() and (counted < 0).any())

    @property
    def is_weighted(self) -> bool:
        return self.weights is not None or bool(self.form.class_weight)

    @property
    def has_a_void_class(self) -> bool:
        """Whether one of several classes has no weight at all."""
        several = self.form.targets is Targets.CLASSES
        return several and not np.bincount(self.form.classes(self), self.costs).all()

    @property
    def mirrored(self) -> Problem:
        """With the classes, or the targets, in reverse order."""
        return self.but(y=self.y.max() + self.y.min() - self.y)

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
        return self.borrowed_seed or int(self.fingerprint, 16) % 2**31

    def but(self, **changes: object) -> Problem:
        """A copy with some fields changed."""
        if "X" in changes or "kernel" in changes:
            changes.setdefault("inherited", None)
        if changes.keys() & {"X", "y", "C", "weights"}:
            changes.setdefault("borrowed_seed", None)
        return replace(self, **changes)  # type: ignore[arg-type]

    def delivered(self, **how: object) -> Problem:
        return self.but(delivery=Delivery(**how))  # type: ignore[arg-type]

    @property
    def plain(self) -> Problem:
        """The same problem, delivered in the ordinary way."""
        return self if self.delivery == PLAIN else self.delivered()

    @property
    def unquestioned(self) -> Problem:
        """The same fit, with nothing asked of the model afterwards."""
        return self.but(delivery=replace(self.delivery, scores=False, question=None))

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
    each_b: Array | None = None  # in place of b, where w has a row for each of several scores

    @staticmethod
    def of(w: Array, b: float | Array, alpha: Array | None = None) -> Answer:
        return Answer(w, 0.0, alpha, np.asarray(b)) if w.ndim > 1 else Answer(w, float(b), alpha)

    @staticmethod
    def from_alpha(problem: Problem, alpha: Array, b: float | Array) -> Answer:
        with np.errstate(all="ignore"):  # a wild α gives an infinite w, which a claim reports
            return Answer.of((alpha * problem.form.signs(problem)) @ problem.features, b, alpha)

    @property
    def intercept(self) -> Array:
        """b, be it one number or several."""
        return np.asarray(self.b if self.each_b is None else self.each_b)

    def scores(self, problem: Problem, rows: Array | None = None) -> Array:
        """A column for each score, of these rows or else of the problem's own."""
        if problem.kernel and (rows is not None or not problem.is_convex):
            assert self.alpha is not None
            rows = problem.X if rows is None else rows
            signed = np.atleast_2d(self.alpha * problem.form.signs(problem))
            return np.asarray(problem.kernel.gram(rows, problem.X) @ signed.T + self.intercept)
        rows = problem.features if rows is None else rows
        return np.asarray(rows @ np.atleast_2d(self.w).T + self.intercept)

    @cached_property
    def finite(self) -> bool:
        parts = (self.w, self.intercept, self.alpha)
        return all(np.isfinite(part).all() for part in parts if part is not None)
