"""Bounds on the primal and the dual objective, from one pass over the data each."""

import numpy as np

from hingecheck.reference import Array
from hingecheck.verdict.large.problem import LargeProblem
from hingecheck.verdict.large.rounding import Ball, Bounds, error, sum_of_squares, total
from hingecheck.verdict.large.spaces import Columns
from hingecheck.verdict.problem import Answer


class Primal:
    """An answer's margins and its objective."""

    def __init__(self, problem: LargeProblem, answer: Answer) -> None:
        self._problem = problem
        scores = problem.space.scores(answer.w)
        centre = problem.y * (scores.centre + answer.b)
        # The radius has room for adding b, and for taking the margin from 1 − t.
        self.margins = Ball(centre, scores.radius + error(4, np.abs(centre) + 1))
        w = Ball(answer.w, np.zeros(len(answer.w)))
        self._norm = _squared_norm(problem, w, Ball(np.array([answer.b]), np.zeros(1)))
        self._objectives: dict[float, Bounds] = {}

    def objective(self, t: float = 0.0) -> Bounds:
        """With every margin raised by t."""
        if t not in self._objectives:
            self._objectives[t] = self._objective(t)
        return self._objectives[t]

    def _objective(self, t: float) -> Bounds:
        problem, (centre, radius) = self._problem, self.margins
        power, shortfall, costs = problem.form.loss_function.power, 1 - t - centre, problem.costs
        least, most = np.fmax(shortfall - radius, 0), np.maximum(shortfall + radius, 0)
        loss = total(costs * least**power, costs * most**power)
        return _sum(Bounds(self._norm.low / 2, self._norm.high / 2), loss)


def feasible(problem: LargeProblem, alpha: Array) -> Ball:
    """A ball that holds a feasible α, which is the given one if that is feasible."""
    alpha = np.clip(alpha, 0, problem.form.loss_function.dual_terms(problem.costs)[0])
    if not problem.form.free_b:
        return Ball(alpha, np.zeros(problem.n))
    # Each class is scaled to the mass of the lighter one, though the masses are only bounded.
    positive = problem.y > 0
    lows, highs = np.transpose([total(part, part) for part in (alpha[~positive], alpha[positive])])
    if not 0 < lows.min() <= highs.max() < np.inf:
        return Ball(np.zeros(problem.n), np.zeros(problem.n))
    least, most = lows.min() / highs, highs.min() / lows
    side = positive.astype(np.intp)
    return Ball(alpha * least[side], alpha * (most - least + error(4, most))[side] + error(0, 0))


def dual_bound(problem: LargeProblem, alpha: Array) -> float:
    """A lower bound on P*, whatever α is given."""
    centre, radius = feasible(problem, alpha)
    gain = total(np.fmax(centre - radius, 0), centre + radius).low
    most = np.nextafter(centre + radius, np.inf)
    squares = most * (most * problem.form.loss_function.dual_terms(problem.costs)[1])
    loss = mismatch(problem, Ball(centre, radius)).high + total(squares, squares).high / 2
    return float(np.fmax(gain - loss - error(4, gain + loss), 0))


def mismatch(problem: LargeProblem, alpha: Ball, answer: Answer | None = None) -> Bounds:
    """½‖Σαyx − w‖², where w is 0 without an answer."""
    beta = Ball(alpha.centre * problem.y, alpha.radius)
    parts = problem.space.combination(beta), Columns(np.ones((problem.n, 1))).combination(beta)
    own = (answer.w, answer.b) if answer else (0.0, 0.0)
    differences = [
        Ball(centre - given, radius + error(1, np.abs(centre - given)))
        for (centre, radius), given in zip(parts, own, strict=True)
    ]
    low, high = _squared_norm(problem, *differences)
    return Bounds(low / 2, high / 2)


def _squared_norm(problem: LargeProblem, w: Ball, b: Ball) -> Bounds:
    norm = problem.space.squared_norm(w)
    return _sum(norm, sum_of_squares(b)) if problem.form.b_weight else norm


def _sum(*terms: Bounds) -> Bounds:
    return total(*np.transpose(terms))
