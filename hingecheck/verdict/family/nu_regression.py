"""ν-SVR: the width of the tube is one more unknown, which ν puts a price on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random

import numpy as np

from hingecheck.kinds import Model
from hingecheck.reference import family
from hingecheck.reference.program import Program, solve
from hingecheck.verdict.family.regression import Regressor
from hingecheck.verdict.formulation import Solution
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import Rationals


@dataclass(frozen=True)
class NuRegression(Regressor):
    """An answer comes without its ε, so it is judged at whichever ε ≥ 0 suits it best."""

    model = Model("nu-svr")

    nu: float = 0.5

    def __str__(self) -> str:
        return f"ν-SVR, {self.norm} + C·νn·ε + C·Σ max(0, |y − ({self.score})| − ε), at the best ε"

    def recast(self, problem: Problem) -> Iterator[Problem]:
        rng = Random(problem.seed)
        problem = self.with_targets(problem, rng)
        nu = rng.choice((self.nu, self.nu, 0.1, 0.25, 0.75))
        yield problem if self.fixed else problem.but(form=replace(self, nu=nu))

    def mass(self, problem: Problem) -> Fraction:
        """C·νn, the most that Σ|α| may be."""
        return Fraction(self.nu) * Rationals.of(problem.costs).sum()

    def translate(self, problem: Problem) -> Program:
        """With a tube of no width, which `objective` widens."""
        return family.regression(problem.features, problem.y, problem.costs, 0)

    def balanced(self, problem: Problem, program: Program, alpha: Rationals) -> Rationals:
        alpha, mass = super().balanced(problem, program, alpha), self.mass(problem)
        return alpha * (mass / max(alpha.sum(), mass))

    def objective(self, problem: Problem, answer: Answer, margins: Rationals) -> Fraction:
        epsilon = self.tube(problem, margins)
        in_the_tube = super().objective(problem, answer, margins + epsilon)
        return in_the_tube + self.mass(problem) * epsilon

    def shortfall(self, problem: Problem, answer: Answer) -> Rationals:
        margins = self.margins(problem, answer)
        return 1 - margins - self.tube(problem, margins)

    def tube(self, problem: Problem, margins: Rationals) -> Fraction:
        """The best ε leaves outside the tube as many rows as the mass pays for."""
        shortfall = (1 - margins).positive_part()
        errors, unpaid = shortfall.numerators.reshape(problem.n, 2).max(axis=1), self.mass(problem)
        for row in np.argsort(-errors, kind="stable"):
            if (unpaid := unpaid - Fraction(problem.costs[row])) < 0:
                return Fraction(errors[row], shortfall.denominator)
        return Fraction(0)

    def solutions(self, problem: Problem) -> Iterator[Solution]:
        if self.nu == 1:  # no tube is worth its price
            yield from super().solutions(problem)
            return
        with np.errstate(all="ignore"):
            z, alpha = solve(
                family.nu_regression(problem.features, problem.y, problem.costs, self.nu)
            )
        yield self.solution(problem, z[:-1], alpha)
