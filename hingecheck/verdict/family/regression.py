"""ε-SVR: a row pays for as much of its error as lies beyond ε."""

from abc import ABC
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random

import numpy as np

from hingecheck.kinds import Model
from hingecheck.reference import Array, family
from hingecheck.reference.program import Program
from hingecheck.verdict.family.translated import Translated
from hingecheck.verdict.formulation import Solution
from hingecheck.verdict.problem import Problem
from hingecheck.verdict.rationals import Rationals


@dataclass(frozen=True)
class Regressor(Translated, ABC):
    """What the models with real targets share."""

    def with_targets(self, problem: Problem, rng: Random) -> Problem:
        """Targets in eighths: a slope, the step between the two classes, and some noise."""
        slope = [rng.randint(-2, 2) / 4 for _ in range(problem.d)]
        noise = np.array([rng.randint(-4, 4) / 8 for _ in problem.y]) * rng.choice((0, 1, 4))
        trend = np.round(8 * (problem.X - problem.X[0]).clip(-12, 12) @ slope) / 8
        return problem.but(y=trend + problem.y + noise + rng.randint(-3, 3), form=self)

    def simpler(self, problem: Problem) -> Iterator[Problem]:
        y = problem.y
        for simple in (np.round(y), np.round(2 * y) / 2, y - np.round(np.median(y)), np.sign(y)):
            yield problem.but(y=simple + 0.0)

    def labels(self, problem: Problem) -> Array:
        return np.array([])

    def signs(self, problem: Problem) -> Array:
        return np.ones(problem.n)

    def pieces(self, problem: Problem) -> int:
        return 2

    def by_piece(self, problem: Problem, alpha: Array) -> Array:
        return np.column_stack([alpha, -alpha])

    def solution(self, problem: Problem, z: Array, alpha: Array) -> Solution:
        return z[:-1], float(z[-1]), alpha[:, 0] - alpha[:, 1]

    def balanced(self, problem: Problem, program: Program, alpha: Rationals) -> Rationals:
        return alpha.levelled(np.arange(program.r.size) % 2 == 0)

    def least_size(self, problem: Problem, alpha: Array) -> Fraction:
        """With every row in the tube P* and α are 0, and w may still carry rounding."""
        floor = 1e-3 / max(problem.radius_squared, 1 / problem.costs.max())
        return Fraction(max(np.abs(alpha).sum() / 2, floor))


@dataclass(frozen=True)
class Regression(Regressor):
    model = Model.SVR

    epsilon: float = 0.1

    def __str__(self) -> str:
        loss = f"max(0, |y − ({self.score})| − ε){self.loss_function.exponent}"
        return f"ε-SVR, {self.norm} + C·Σ {loss}"

    def recast(self, problem: Problem) -> Iterator[Problem]:
        rng = Random(problem.seed)
        problem = self.with_targets(problem, rng)
        epsilon = rng.choice((self.epsilon, self.epsilon, 0.0, 0.25, 1.0))
        yield problem if self.fixed else problem.but(form=replace(self, epsilon=epsilon))

    def translate(self, problem: Problem) -> Program:
        return family.regression(problem.features, problem.y, problem.costs, self.epsilon)
