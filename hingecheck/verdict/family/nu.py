"""The models that take ν, the share of the rows that may fall short of the margin, and no C."""

from abc import ABC
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random

import numpy as np

from hingecheck.kinds import Model, Targets
from hingecheck.reference import Array, family
from hingecheck.reference.program import Program
from hingecheck.verdict.family.translated import Translated, filled, solved
from hingecheck.verdict.formulation import Formulation, Solution
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import Rationals

_SHARES = (0.1, 0.25, 0.5, 0.75)
_NEARLY_ALL = 1 - 1e-9
_LEAST_RHO = 5e-3  # an answer is divided by ρ, which LIBSVM knows to within 10⁻³


@dataclass(frozen=True)
class _WithNu(Translated, ABC):
    nu: float = 0.5

    @property
    def takes_c(self) -> bool:
        return False

    def mass(self, problem: Problem) -> float:
        """νn, which is also Σα."""
        return float(self.nu * problem.costs.sum())

    def least_size(self, problem: Problem, alpha: Array) -> Fraction:
        return Fraction(self.mass(problem) / 2)

    def recast(self, problem: Problem) -> Iterator[Problem]:
        rng = Random(problem.seed)
        y = problem.y if self.targets is Targets.SIGNS else np.ones(problem.n)
        varied = (rng.choice((self.nu, rng.choice(_SHARES))), *_SHARES[::-1])
        for nu in (self.nu,) if self.fixed else varied:
            yield problem.but(y=y, C=1, form=replace(self, nu=nu))


@dataclass(frozen=True)
class OneClass(_WithNu):
    model = Model.ONE_CLASS

    averaged: bool = False  # then w, b and α are LIBSVM's divided by νn

    def __str__(self) -> str:
        if self.averaged:
            return "one-class SVM, ½ν‖w‖² + ν·b + mean max(0, −(w·x + b))"
        return "one-class SVM, ½‖w‖² + νn·b + Σ max(0, −(w·x + b))"

    def costs(self, problem: Problem) -> Array:
        costs = super().costs(problem)
        return np.asarray(costs / (self.nu * problem.n)) if self.averaged else costs

    def obstacle(self, problem: Problem) -> str:
        if self.mass(problem) > Rationals.of(problem.costs).sum():
            return "With nu = 1 and these weights, rounding leaves the problem unbounded."
        return super().obstacle(problem)

    def solutions(self, problem: Problem) -> Iterator[Solution]:
        if self.nu > _NEARLY_ALL:  # every α is at its bound, and any b that is low enough will do
            w = problem.costs @ problem.features
            yield w, -float((problem.features @ w).max()), problem.costs
        yield from super().solutions(problem)

    def translate(self, problem: Problem) -> Program:
        return family.one_class(problem.features, problem.costs, self.nu)

    def balanced(self, problem: Problem, program: Program, alpha: Rationals) -> Rationals:
        return filled(alpha, program.costs, problem.y > 0, Fraction(self.mass(problem)))


@dataclass(frozen=True)
class NuClassifier(_WithNu):
    """An answer comes divided by its ρ, so it is judged at whichever ρ ≥ 0 suits it best."""

    model = Model.NU_SVC

    def __str__(self) -> str:
        return "ν-SVC, ½‖w‖² − νn·ρ + Σ max(0, ρ − y(w·x + b)), with w and b then divided by ρ"

    def obstacle(self, problem: Problem) -> str:
        lighter = min(problem.costs[problem.y == sign].sum() for sign in (-1, 1))
        if self.mass(problem) > 2 * lighter * _NEARLY_ALL:
            most = 2 * lighter / (problem.costs.sum() or 1)
            return f"nu must be below {most:.4g}, twice the smaller class's share of the rows."
        if cause := super().obstacle(problem) or self.unweighted_obstacle(problem):
            return cause
        w = solved(problem.plain)[0][:-2]
        # ‖w*‖² ≤ νn·ρ, and an indefinite kernel takes at most its concavity times ‖α‖² from that.
        if w @ w < (_LEAST_RHO + problem.concavity * problem.costs.max()) * self.mass(problem):
            return f"With nu = {self.nu:g} the optimal w is 0 or nearly so. Try a larger nu."
        return ""

    def translate(self, problem: Problem) -> Program:
        return family.nu_classification(problem.features, problem.y, problem.costs, self.nu)

    def by_piece(self, problem: Problem, alpha: Array) -> Array:
        return alpha[:, None] * (self.mass(problem) / (np.abs(alpha).sum() or 1))

    def solution(self, problem: Problem, z: Array, alpha: Array) -> Solution:
        return z[:-2] / z[-1], float(z[-2] / z[-1]), alpha[:, 0] / z[-1]

    def balanced(self, problem: Problem, program: Program, alpha: Rationals) -> Rationals:
        for sign in (-1, 1):
            alpha = filled(
                alpha, program.costs, problem.y == sign, Fraction(self.mass(problem)) / 2
            )
        return alpha

    def margins(self, problem: Problem, answer: Answer) -> Rationals:
        return Formulation.margins(self, problem, answer)

    def shortfall(self, problem: Problem, answer: Answer) -> Rationals:
        assert answer.alpha is not None
        rho = self.mass(problem) / (np.abs(answer.alpha).sum() or 1)
        return super().shortfall(problem, answer) * float(rho)

    def objective(self, problem: Problem, answer: Answer, margins: Rationals) -> Fraction:
        return self.charged(problem, answer, margins, Fraction(0))

    def charged(
        self, problem: Problem, answer: Answer, margins: Rationals, t: Fraction
    ) -> Fraction:
        """The least of ½ρ²‖w‖² − νn·ρ + Σ c·max(0, ρ(1 − m) − t), which is convex in ρ."""
        w, shortfall = Rationals.of(answer.w), (1 - margins).positive_part()
        norm, mass = w @ w, Fraction(self.mass(problem))
        rho, slope = Fraction(0), -mass
        # The rows start to pay in order of their shortfall, each at ρ = t/(1 − m).
        for row in np.argsort(-shortfall.numerators, kind="stable"):
            short = Fraction(shortfall.numerators[row], shortfall.denominator)
            if not short or norm * t / short + slope >= 0:
                break
            rho, slope = t / short, slope + short * Fraction(problem.costs[row])
        rho = max(rho, -slope / norm) if norm else rho
        return (
            rho**2 * norm / 2 - mass * rho + (shortfall * rho - t).positive_part() @ problem.costs
        )
