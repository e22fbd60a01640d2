"""The acceptance rule: the one tolerance from which every numeric verdict is derived."""

import math
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from functools import cached_property

import numpy as np

from hingecheck.verdict.bracket import Bracket, objective, size
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import Rationals, row_combination, to_float


class Accuracy(StrEnum):
    APPROXIMATE = "approximate"
    STANDARD = "standard"
    STRICT = "strict"
    EXACT = "exact"


# τ, how far a margin may be off, and ε, the precision of the solver's inner products.
# `approximate` judges many answers together; a single one is then described at `standard`.
LEVELS = {
    Accuracy.APPROXIMATE: (1e-3, 2.0**-23),
    Accuracy.STANDARD: (1e-3, 2.0**-23),
    Accuracy.STRICT: (1e-6, 2.0**-23),
    Accuracy.EXACT: (1e-9, 2.0**-52),
}
MOST_FORGIVEN = 0.01  # for each kind of rounding
_TOLERANCES = np.logspace(-12, 1, 13 * 20 + 1)


@dataclass(frozen=True)
class Rule:
    """The rule for one problem. Answers given to it are finite and well shaped."""

    problem: Problem
    bracket: Bracket
    accuracy: Accuracy
    forgives_rounding: bool = True  # the ε term grows with n, so users' own data goes without
    _margins: dict[Answer, Rationals] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def size(self) -> Fraction:
        """S. For the binary C-SVM it is U, the upper bound on P*."""
        return size(self.problem, self.bracket.upper, self.bracket.best.alpha)

    @cached_property
    def blur(self) -> float:
        """How far the rounding of the kernel can move a margin. Σα ≤ 2S for any good answer."""
        problem, kernel = self.problem, self.problem.kernel
        return (
            4 * to_float(self.size) * kernel.rounding(problem.X, problem.features) if kernel else 0
        )

    @cached_property
    def t(self) -> Fraction:
        """The tolerance, in units of the margin."""
        t, epsilon = LEVELS[self.accuracy]
        if self.forgives_rounding:
            radius_squared = self.problem.radius_squared + self.problem.form.b_weight
            t += min(epsilon * radius_squared * to_float(self.size), MOST_FORGIVEN)
        return Fraction(t + min(self.blur, MOST_FORGIVEN))

    @cached_property
    def allowance(self) -> Fraction:
        """2tS, the most that any one term of the duality gap may be."""
        return 2 * self.t * self.size

    @cached_property
    def worst_objective(self) -> Fraction:
        """No accepted (w, b) has a larger P, once it is divided by 1 − t."""
        return (self.bracket.upper + self.allowance) / (1 - self.t) ** 2

    @cached_property
    def drift(self) -> float:
        """No accepted w is further than this from w*."""
        stretched = math.sqrt(2 * (self.worst_objective - self.bracket.lower))
        return stretched + float(self.t) * math.sqrt(2 * self.worst_objective)

    def margins(self, answer: Answer) -> Rationals:
        if answer not in self._margins:
            self._margins[answer] = self.problem.form.margins(self.problem, answer)
        return self._margins[answer]

    def objective(self, answer: Answer) -> Fraction:
        return objective(self.problem, answer, at=self.margins(answer))

    def objective_bounds(self, answer: Answer) -> tuple[Fraction, Fraction]:
        """Rationals leave no doubt, but a large problem is judged in floats."""
        return (self.objective(answer),) * 2

    def charged(self, answer: Answer) -> Fraction:
        """The answer's objective with every margin raised by t."""
        return self.problem.form.charged(self.problem, answer, self.margins(answer), self.t)

    def optimal(self, answer: Answer) -> bool | None:
        """Whether (w, b) is accepted, or None if the bracket is too wide to say."""
        if not self.problem.form.has_b and answer.intercept.any():
            return False
        charged, lower = self.charged(answer), self.bracket.lower
        if charged <= lower + 2 * self.t * size(self.problem, lower, self.bracket.best.alpha):
            return True
        return False if charged > self.bracket.upper + self.allowance else None

    def excess(self, answer: Answer) -> float:
        """A lower bound on (P − P*)/P*."""
        return to_float((self.objective(answer) - self.bracket.upper) / self.size)

    @np.errstate(all="ignore")
    def distance(self, answer: Answer) -> float:
        """The least τ that would accept a binary answer, to within an eighth. It is in floats."""
        problem, form = self.problem, self.problem.form
        t = _TOLERANCES + float(self.t) - LEVELS[self.accuracy][0]
        shortfall = 1 - problem.y * (problem.features @ answer.w + answer.b)
        losses = np.maximum(0, shortfall - t[:, None]) ** form.loss_function.power
        norm = answer.w @ answer.w + form.b_weight * np.square(answer.b)
        accepted = norm / 2 + losses @ problem.costs <= (1 + 2 * t) * to_float(self.bracket.upper)
        return float(_TOLERANCES[accepted].min(initial=np.inf))

    def outside_box(self, answer: Answer) -> list[int]:
        """The rows whose α is not in [0, c], give or take t·min(c, 2U)."""
        alpha, costs = answer.alpha, self.problem.costs
        assert alpha is not None
        # Comparing floats is exact too, and settles nearly every answer.
        if ((alpha >= 0) & (alpha <= costs)).all():
            return []
        # A row of weight 0 has no scale of its own, yet its α may carry rounding like any other.
        scales = Rationals.of(np.where(costs > 0, costs, costs.max()))
        leeway = scales.at_most(2 * self.bracket.upper) * self.t
        above = self.problem.form.loss_function.too_large(-leeway + alpha, costs)
        return [int(row) for row in np.flatnonzero(above | ((leeway + alpha).numerators < 0))]

    def imbalance(self, answer: Answer) -> Fraction:
        """|Σαy|, which only a free b requires to vanish."""
        return abs(_alpha(answer).signed(self.problem.y).sum()) * self.problem.form.free_b

    def mismatch(self, answer: Answer) -> Fraction:
        """½‖w − Σαyx‖²."""
        signed = _alpha(answer).signed(self.problem.y)
        difference = row_combination(signed, self.problem.features) - answer.w
        in_b = self.problem.form.b_weight * (signed.sum() - Fraction(answer.b))
        return (difference @ difference + in_b**2) / 2

    def slackness(self, answer: Answer) -> tuple[Rationals, Rationals]:
        """By row: α spent beyond the margin, and α missing inside it, times the distance past t."""
        assert answer.alpha is not None
        problem, shortfall = self.problem, 1 - self.margins(answer)
        return problem.form.loss_function.slackness(shortfall, answer.alpha, problem.costs, self.t)

    def accepts_alpha(self, answer: Answer) -> bool:
        """Whether α is feasible and every term of the duality gap is within the allowance."""
        beyond, inside = self.slackness(answer)
        terms = (self.imbalance(answer), self.mismatch(answer), (beyond + inside).sum())
        return not self.outside_box(answer) and max(terms) <= self.allowance


def _alpha(answer: Answer) -> Rationals:
    assert answer.alpha is not None
    return Rationals.of(answer.alpha)
