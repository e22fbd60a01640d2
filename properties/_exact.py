"""Small problems solved in Fractions, so that a claim can be checked literally, with ==.

The reference's definitions are exact on Fractions. Its solvers are not, so the optimum comes from
an active-set method here, and is used only once its primal and dual values are equal.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from hingecheck.problems.worked import examples
from hingecheck.reference import Array, leave_one_out, losses, primal
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Accuracy, Rule

Exact = Fraction | int


def fractions(values: object) -> Array:
    return np.asarray(np.frompyfunc(Fraction, 1, 1)(np.array(values, dtype=object)))


@dataclass(frozen=True, eq=False)
class Optimum:
    """A problem, and one optimal α for it."""

    X: Array
    y: Array
    C: Fraction
    alpha: Array

    def __post_init__(self) -> None:
        assert all(0 <= pull <= self.C for pull in self.alpha) and self.alpha @ self.y == 0
        assert self.value(self.w, self.b) == self.P, "α is not optimal"

    def __repr__(self) -> str:
        X, y = self.X.astype(float).tolist(), self.y.astype(int).tolist()
        return f"solve({X}, {y}, '{self.C}')"

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def d(self) -> int:
        return int(self.X.shape[1])

    @cached_property
    def w(self) -> Array:
        return np.asarray((self.alpha * self.y) @ self.X)

    @cached_property
    def B(self) -> tuple[Exact, Exact]:
        low, high = primal.bias_interval(self.X, self.y, self.w)
        return Fraction(low), Fraction(high)

    @property
    def b(self) -> Fraction:
        """The middle of B."""
        return Fraction(sum(self.B), 2)

    @cached_property
    def P(self) -> Fraction:
        return Fraction(self.alpha.sum() - self.w @ self.w / 2)

    @property
    def free(self) -> Array:
        return np.asarray((self.alpha > 0) & (self.alpha < self.C))

    @cached_property
    def D2(self) -> Fraction:
        """The diameter, squared."""
        return Fraction(((self.X[:, None] - self.X) ** 2).sum(axis=2).max())

    @property
    def rounded(self) -> Problem:
        return Problem(self.X, self.y, float(self.C))

    def margins(self, b: Exact | None = None) -> Array:
        return primal.margins(self.X, self.y, self.w, self.b if b is None else Fraction(b))

    def slack(self, b: Exact | None = None) -> Array:
        return losses.hinge(self.margins(b))

    def errors(self, b: Exact | None = None) -> int:
        """The training errors. A point on the boundary counts as one."""
        return count(self.margins(b) <= 0)

    def value(self, w: Array, b: Exact) -> Fraction:
        return primal.objective(self.X, self.y, w, Fraction(b), self.C)

    def moved(self, step: Array) -> tuple[Array, Fraction]:
        """The (w, b) that lies this step away from the optimum."""
        return self.w + step[: self.d], self.b + step[-1]

    def agrees_with(self, other: Optimum) -> bool:
        """Whether the two have the same w, B and P*. Their α may differ."""
        return (list(self.w), self.B, self.P) == (list(other.w), other.B, other.P)

    def at(self, C: Exact) -> Optimum:
        return solve(self.X, self.y, C)

    def with_alpha(self, alpha: list[Exact | str]) -> Optimum:
        """The same problem with another optimal α."""
        return Optimum(self.X, self.y, self.C, fractions(alpha))

    def take(self, rows: Array) -> Optimum:
        return solve(self.X[rows], self.y[rows], self.C)

    def without(self, row: int) -> Optimum:
        return self.take(np.arange(self.n) != row)

    def plus(self, x: Array | list[Exact], label: int) -> Optimum:
        return solve(np.array([*self.X, x]), np.append(self.y, label), self.C)

    @cached_property
    def held_out(self) -> Array:
        """Each row's least and greatest margin over the optimal b of its fold."""
        return leave_one_out.held_out_margins(self.X, self.y, self.C, fit)

    @property
    def forced(self) -> Array:
        return np.asarray(self.held_out[:, 1] <= 0)

    @property
    def possible_errors(self) -> int:
        """The leave-one-out errors if each fold takes its worst optimal b."""
        return count(self.held_out[:, 0] <= 0)

    @property
    def forced_errors(self) -> int:
        return leave_one_out.forced_errors(self.X, self.y, self.C, fit)


def count(condition: Array) -> int:
    return int(np.count_nonzero(condition))


def signed_errors(X: Array, y: Array, w: Array, b: Exact) -> int:
    """The training errors if a score of 0 predicts the positive class."""
    return count((X @ w + b >= 0) != (y > 0))


def is_accepted(fit: Optimum, w: Array, b: float, accuracy: Accuracy = Accuracy.EXACT) -> bool:
    """Whether a floating-point (w, b) passes the rule, against the exact P*."""
    given = Answer(w, b)
    return Rule(fit.rounded, Bracket(fit.P, fit.P, given), accuracy).optimal(given) is True


@cache
def example(name: str) -> Optimum:
    """A worked example, with the α that is recorded for it."""
    facts = examples()[name]
    X, y, alpha = (fractions(facts[key]) for key in ("X", "y", "alpha"))
    return Optimum(X, y, facts["C"], alpha)


def solve(X: Array, y: Array, C: Exact | str) -> Optimum:
    return _solve(tuple(map(tuple, X.tolist())), tuple(y.tolist()), Fraction(C))


def fit(X: Array, y: Array, C: Fraction) -> tuple[Array, Fraction, Array]:
    found = solve(X, y, C)
    return found.w, found.b, found.alpha


@cache
def _solve(rows: tuple[tuple[Exact, ...], ...], labels: tuple[Exact, ...], C: Fraction) -> Optimum:
    """SMO on β = αy. It terminates, as each round maximises over a new face of the box."""
    X, y = fractions(rows), fractions(labels)
    box = np.minimum(0 * y, C * y), np.maximum(0 * y, C * y)
    beta = 0 * y
    while True:
        gradient = y - X @ (beta @ X)
        rising = max(np.flatnonzero(beta < box[1]), key=gradient.__getitem__)
        falling = min(np.flatnonzero(beta > box[0]), key=gradient.__getitem__)
        if gradient[rising] <= gradient[falling]:
            return Optimum(X, y, C, beta * y)
        pair = 0 * y
        pair[rising], pair[falling] = Fraction(1), Fraction(-1)
        beta = _top_of_the_face(X, y, _ascend(X, gradient, beta, pair, box), box)


def _top_of_the_face(X: Array, y: Array, beta: Array, box: tuple[Array, Array]) -> Array:
    """Conjugate gradients on the free rows, afresh whenever one of them reaches a bound."""
    face, direction = 0, 0 * y
    steepness = Fraction(1)
    while count(free := (box[0] < beta) & (beta < box[1])) > 1:
        gradient = y - X @ (beta @ X)
        slope = np.where(free, gradient - gradient[free].sum() / count(free), 0 * y)
        if not slope.any():
            break
        carried = slope @ slope / steepness if count(free) == face else 0
        face, direction, steepness = count(free), slope + carried * direction, (slope**2).sum()
        beta = _ascend(X, gradient, beta, direction, box)
    return beta


def _ascend(
    X: Array, gradient: Array, beta: Array, direction: Array, box: tuple[Array, Array]
) -> Array:
    moving = direction != 0
    lengths = list((np.where(direction > 0, box[1], box[0]) - beta)[moving] / direction[moving])
    if curvature := ((direction @ X) ** 2).sum():
        lengths.append(gradient @ direction / curvature)
    return np.asarray(beta + min(lengths) * direction)
