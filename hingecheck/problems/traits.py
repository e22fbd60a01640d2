"""Kinds of problem, for saying that a solver fails only on one of them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from hingecheck.kinds import Model
from hingecheck.reference import Array
from hingecheck.verdict.problem import Answer, Problem

_NEGLIGIBLE = 1e-4  # tells the optimum's zeros from its other values; no verdict rests on it


@dataclass(frozen=True)
class Trait:
    name: str
    when: str
    test: Callable[[Problem, Answer], object]  # of a problem and its optimum
    degenerate: bool = False

    def holds(self, problem: Problem, optimum: Answer) -> bool:
        applies = problem.form.model is Model.C_SVC or self.name not in _OF_THE_C_SVM
        return applies and bool(self.test(problem, optimum))


def support(problem: Problem, alpha: Array) -> tuple[Array, Array]:
    """Which rows are support vectors, and which of those are free."""
    supporting = alpha > _NEGLIGIBLE * alpha.max()
    return supporting, supporting & (alpha < (1 - _NEGLIGIBLE) * problem.costs)


def _none_free(problem: Problem, best: Answer) -> bool:
    """Whether α is at its bounds, or is not unique and has the total that this would take."""
    assert best.alpha is not None
    _, free = support(problem, best.alpha)
    pairs = best.alpha.sum() / (2 * problem.C)
    whole = pairs > 0.5 and abs(pairs - round(pairs)) < _NEGLIGIBLE
    rows = np.column_stack([problem.features[free], np.ones(free.sum())])
    return not free.any() or bool(whole and np.linalg.matrix_rank(rows) < len(rows))


def _distinct(*columns: Array) -> int:
    return len({tuple(row) for row in np.column_stack(columns).tolist()})


def _violated(problem: Problem, best: Answer) -> bool:
    assert best.alpha is not None
    return bool((best.alpha >= (1 - _NEGLIGIBLE) * problem.costs).any())


def _dependent_columns(problem: Problem, _: Answer) -> bool:
    rank = np.linalg.matrix_rank(problem.X - problem.X[0])
    return bool(rank < min(problem.d, problem.n - 1))


TRAITS = (
    Trait("no-free-support", "no support vector is free", _none_free, True),
    Trait("zero-w", "the optimal w is 0", lambda _, best: abs(best.w).max() < _NEGLIGIBLE, True),
    Trait(
        "contradiction",
        "one point appears under both labels",
        lambda p, _: _distinct(p.X) < _distinct(p.X, p.y),
        True,
    ),
    Trait("duplicates", "two rows are the same point", lambda p, _: _distinct(p.X) < p.n, True),
    Trait("constant-column", "a column is constant", lambda p, _: not np.ptp(p.X, 0).all(), True),
    Trait("dependent-columns", "the columns are linearly dependent", _dependent_columns, True),
    Trait("origin", "a point lies at the origin", lambda p, _: not p.X.any(axis=1).all(), True),
    Trait("lone-row", "a class has a single row", lambda p, _: abs(p.y.sum()) == p.n - 2, True),
    Trait("two-rows", "there are just two rows", lambda p, _: p.n == 2, True),
    Trait("wide", "there are at least as many columns as rows", lambda p, _: p.d >= p.n, True),
    Trait("one-column", "there is a single column", lambda p, _: p.d == 1, True),
    Trait("several-columns", "there are several columns", lambda p, _: p.d > 1),
    Trait("many-columns", "there are more than two columns", lambda p, _: p.d > 2),
    Trait("not-planar", "there are not exactly two columns", lambda p, _: p.d != 2),
    Trait("over-10-rows", "there are more than 10 rows", lambda p, _: p.n > 10),
    Trait("over-20-rows", "there are more than 20 rows", lambda p, _: p.n > 20),
    Trait("unbalanced", "the classes differ in size", lambda p, _: p.y.sum() != 0),
    Trait("positive-first", "the first row is positive", lambda p, _: p.y[0] > 0),
    Trait("negative-first", "the first row is negative", lambda p, _: p.y[0] < 0),
    Trait("at-bound", "some α reaches C", _violated),
    Trait("below-bound", "no α reaches C", lambda p, best: not _violated(p, best)),
    Trait("small-c", "C is below 1", lambda p, _: p.C < 1),
    Trait("c-above-1", "C is above 1", lambda p, _: p.C > 1),
    Trait("large-c", "C is 10 or more", lambda p, _: p.C >= 10),
)
# These read y as two classes, or α as one number from 0 to C.
_OF_THE_C_SVM = {
    *("no-free-support", "at-bound", "below-bound"),
    *("lone-row", "unbalanced", "positive-first", "negative-first"),
}
BY_NAME = {trait.name: trait for trait in TRAITS}


def confining_trait(
    failed: Collection[Problem], tried: Collection[Problem], optimum: Callable[[Problem], Answer]
) -> Trait | None:
    """The rarest trait that every failure has, if chance is no fair explanation of that."""
    shares = {
        trait: sum(trait.holds(problem, optimum(problem)) for problem in tried) / len(tried)
        for trait in TRAITS
        if all(trait.holds(problem, optimum(problem)) for problem in failed)
    }
    rarest = min(shares, key=shares.__getitem__, default=None)
    return rarest if rarest and shares[rarest] ** len(failed) < 1e-3 else None


def only_when(
    failed: Collection[Problem], tried: Collection[Problem], optimum: Callable[[Problem], Answer]
) -> str:
    """In words, the confining trait and then each one that confines the failures further."""
    conditions = []
    while trait := confining_trait(failed, tried, optimum):
        conditions.append(trait.when)
        tried = [problem for problem in tried if trait.holds(problem, optimum(problem))]
    return " and ".join(conditions)


def is_degenerate(problem: Problem, optimum: Answer) -> bool:
    return any(trait.holds(problem, optimum) for trait in TRAITS if trait.degenerate)
