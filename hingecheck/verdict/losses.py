"""What a loss means to the objective, to the dual and to the KKT conditions."""

from fractions import Fraction

import numpy as np

from hingecheck.reference import Array, interior_point, squared_hinge
from hingecheck.verdict.rationals import Rationals


class Hinge:
    power, exponent, alpha_on, alpha_inside = 1, "", "0 ≤ α ≤ C", "C"
    solve = staticmethod(interior_point.solve)

    def of(self, slack: Rationals) -> Rationals:
        return slack

    def dual_terms(self, costs: Array) -> tuple[Array, Array]:
        """The cap on each α, and the r for which the dual loses Σrα²/2."""
        return costs, np.zeros(len(costs))

    def too_large(self, alpha: Rationals, costs: Array) -> Array:
        return np.asarray((alpha - costs).numerators > 0)

    def multipliers(self, alpha: Array, costs: Array) -> tuple[Rationals, Rationals]:
        """An α that the loss allows, and the ξ for which the dual loses Σαξ/2."""
        return Rationals.of(np.clip(alpha, 0, costs)), Rationals.of(np.zeros(alpha.shape))

    def slackness(
        self, shortfall: Rationals, alpha: Array, costs: Array, t: Fraction
    ) -> tuple[Rationals, Rationals]:
        alpha = np.clip(alpha, 0, costs)
        inside = (shortfall - t).positive_part() * (Rationals.of(costs) - alpha)
        return (-shortfall - t).positive_part() * alpha, inside


class SquaredHinge:
    power, exponent, alpha_on, alpha_inside = 2, "²", "α = 0", "2Cξ"
    solve = staticmethod(squared_hinge.solve)

    def of(self, slack: Rationals) -> Rationals:
        return slack * slack

    def dual_terms(self, costs: Array) -> tuple[Array, Array]:
        return np.where(costs > 0, np.inf, 0), 0.5 / np.where(costs > 0, costs, np.inf)

    def too_large(self, alpha: Rationals, costs: Array) -> Array:
        return np.zeros(len(costs), bool)

    def multipliers(self, alpha: Array, costs: Array) -> tuple[Rationals, Rationals]:
        """With α = 2cξ, the dual's term Σα²/4c is Σαξ/2 and needs no division."""
        slack = np.divide(alpha.clip(0), 2 * costs, out=np.zeros(alpha.shape), where=costs > 0)
        return Rationals.of(slack) * (2 * costs), Rationals.of(slack)

    def slackness(
        self, shortfall: Rationals, alpha: Array, costs: Array, t: Fraction
    ) -> tuple[Rationals, Rationals]:
        off = abs(shortfall.positive_part() - self.multipliers(alpha, costs)[1]) - t
        return (-shortfall - t).positive_part() * alpha.clip(0), off.positive_part() * off * costs
