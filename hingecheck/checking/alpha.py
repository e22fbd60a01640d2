"""Whether a further array that a solver gives is its α, and not its slacks or its predictions."""

from collections.abc import Iterable
from random import Random

import numpy as np

from hingecheck.claims.solver import Rulebook
from hingecheck.problems.families import eighths, labels
from hingecheck.reference import Array
from hingecheck.verdict.problem import Answer, Problem


def telling_problems() -> list[Problem]:
    """With so many columns that no other array points the way of w by chance."""
    rng = Random("alpha")
    ys = [labels(rng, 14, positives=6) for _ in range(2)]
    return [Problem(eighths(rng, 14, 6, 1) + y[:, None] / 4, y, 0.7) for y in ys]


def behaves_like_alpha(probes: Iterable[tuple[Problem, Answer | None]], rules: Rulebook) -> bool:
    """It gives w, or has the values of the optimal α. A slip in its signs or order may remain."""
    for problem, answer in probes:
        if answer and answer.alpha is not None and answer.finite:
            extra, best = answer.alpha, rules.optimum(problem).alpha
            assert best is not None
            sums = [(extra * signs) @ problem.features for signs in (problem.y, 1)]
            pairs = [*((each, answer.w) for each in sums), (np.sort(abs(extra)), np.sort(best))]
            # Under the squared hinge the slacks are a multiple of α, so the scale matters.
            any_scale = problem.form.loss_function.power == 1
            if any(_alike(*pair, any_scale) for pair in pairs):
                return True
    return False


def _alike(u: Array, v: Array, any_scale: bool) -> bool:
    scale = (u @ v) / (u @ u) if any_scale and u.any() else 1
    return bool(np.linalg.norm(scale * u - v) < 0.01 * np.linalg.norm(v))
