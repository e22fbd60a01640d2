"""A kernel problem, by solving its dual for a few hundred rows at a time.

As in `reference.smo`, β = αy moves in pairs that keep Σβ = 0, and its gradient is the b that would
put each row on the margin. Where b is not free, one more row, with no features and no bounds,
takes up −Σβ. Its square is the penalty on b, if there is one.
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize_scalar

from hingecheck.reference import Array
from hingecheck.verdict.large.problem import LargeProblem
from hingecheck.verdict.large.spaces import Features
from hingecheck.verdict.problem import Answer

MOST_ROUNDS = 1000
_EACH_WAY = 128  # rows that may rise in a round, and rows that may fall


def proposals(problem: LargeProblem, space: Features, alpha: Array) -> Iterator[Answer]:
    """From a feasible α, an answer each time that the duality gap has fallen to a quarter."""
    y, costs, form, n = problem.y, problem.costs, problem.form, problem.n
    (cap, ridge), reach = form.loss_function.dual_terms(costs), 0.0 if form.free_b else np.inf
    low = np.append(np.where(y < 0, -cap, 0), -reach)
    high = np.append(np.where(y > 0, cap, 0), reach)
    ridge = np.append(ridge, form.b_weight)
    beta = np.append(alpha * y, np.clip(-alpha @ y, -reach, reach))
    scores, working, milestone = space.scores(beta[:n]).centre, np.array([n]), np.inf
    for turn in range(MOST_ROUNDS):
        gradient = np.append(y - scores, 0) - ridge * beta
        rising = np.where(beta < high, gradient, -np.inf)
        falling = np.where(beta > low, gradient, np.inf)
        answer, gap = _answer(problem, beta, scores)
        if gap < milestone:
            yield answer
            milestone = gap / 4
        if not rising.max() - falling.min() > 1e-11:
            break
        # Rows of the last round that are still free stay, or the rounds would zigzag.
        kept = working[((low < beta) & (beta < high))[working]]
        kept = np.random.default_rng(turn).permutation(kept)[: 4 * _EACH_WAY]
        chosen = np.argsort(-rising)[:_EACH_WAY], np.argsort(falling)[:_EACH_WAY]
        working = np.unique(np.concatenate([*chosen, kept, [n]]))
        K = np.pad(space.gram(working[:-1], working[:-1]), (0, 1)) + np.diag(ridge[working])
        moved = _pairs(K, gradient[working], beta[working], low[working], high[working])
        change = np.zeros(n + 1)
        change[working], beta[working] = moved - beta[working], moved
        scores = scores + space.scores(change[:n]).centre
    yield _answer(problem, beta, scores)[0]


def _answer(problem: LargeProblem, beta: Array, scores: Array) -> tuple[Answer, float]:
    """β with the best b, and roughly its duality gap."""
    y, costs, w = problem.y, problem.costs, beta[:-1].copy()
    power = problem.form.loss_function.power

    def loss(b: float) -> float:
        return float(costs @ np.maximum(1 - y * (scores + b), 0) ** power)

    b = float(w.sum()) * problem.form.b_weight
    if problem.form.free_b:
        b = float(minimize_scalar(loss, tol=1e-12).x)
    alpha = np.abs(w)
    squares = alpha**2 @ problem.form.loss_function.dual_terms(costs)[1] / 2
    return Answer(w, b, alpha), float(loss(b) + w @ (scores + b) - alpha.sum() + squares)


def _pairs(K: Array, gradient: Array, beta: Array, low: Array, high: Array) -> Array:
    """β after steps on pairs of rows have removed most of the worst violation."""
    diagonal, enough = K.diagonal(), 0.0
    for _ in range(4 * len(beta)):
        up = np.where(beta < high, gradient, -np.inf).argmax()
        slopes = np.where(beta > low, gradient[up] - gradient, 0).clip(0)
        enough = enough or slopes.max() / 10
        if slopes.max() <= enough:
            break
        lengths = slopes / np.maximum(diagonal[up] + diagonal - 2 * K[up], 1e-12)
        down = (slopes * lengths).argmax()
        length = min(lengths[down], high[up] - beta[up], beta[down] - low[down])
        beta[up], beta[down] = min(beta[up] + length, high[up]), max(beta[down] - length, low[down])
        gradient -= length * (K[up] - K[down])
    return beta
