"""The objective as an assignment declares it, on one problem."""

from dataclasses import dataclass

import numpy as np

from hingecheck.exercises.requirements import require_subgradient
from hingecheck.exercises.sitting import terms
from hingecheck.reference import Array, losses, primal
from hingecheck.verdict.formulation import STANDARD, Formulation
from hingecheck.verdict.problem import Problem
from hingecheck.worker.setup import Objective
from hingecheck.worker.values import Theirs


@dataclass(frozen=True)
class Declared:
    problem: Problem
    weighing: Objective = Objective.C_SUM
    form: Formulation = STANDARD
    sign: int = 1  # of b in the score

    @property
    def cost(self) -> float:
        """The C or the λ to pass, at which this is the problem's own objective, up to a factor."""
        return self.weighing.argument(self.problem.C, self.problem.n)

    def margins(self, w: Array, b: float) -> Array:
        return primal.margins(self.problem.X, self.problem.y, w, self.sign * b)

    def losses(self, w: Array, b: float) -> Array:
        return losses.hinge(self.margins(w, b)) ** self.form.loss_function.power

    def __call__(self, w: Array, b: float) -> float:
        norm = w @ w + self.form.b_weight * b**2
        data = self._factor * self.problem.C * self.losses(w, b).sum()
        value: float = terms(data=data, penalty=self._factor * norm / 2)
        return value

    def subgradient(self, w: Array, b: float) -> Array:
        """In w and then b."""
        margins, slopes, cost, plus = self.pieces(w, b)
        return np.asarray(plus - cost * (margins < 1) @ slopes)

    def require_subgradient(self, found: Theirs, w: Array, b: float) -> None:
        """Where there is no b, its entry may be left out, and is not read."""
        margins, slopes, cost, plus = self.pieces(w, b)
        size = len(w) + self.form.has_b
        found = found if self.form.has_b else found[:size]
        require_subgradient(found, margins, slopes[:, :size], cost, plus[:size])

    def pieces(self, w: Array, b: float) -> tuple[Array, Array, float, Array]:
        """Its margins, slopes, cost and smooth part, as `require_subgradient` takes them."""
        X, y = self.problem.X, self.problem.y
        slopes = y[:, None] * np.column_stack([X, np.full(len(y), self.sign)])
        margins, cost = self.margins(w, b), self._factor * self.problem.C
        plus = self._factor * np.append(w, self.form.b_weight * b)
        if self.form.loss_function.power == 2:  # which has no kink
            return np.zeros(len(y)), 2 * losses.hinge(margins)[:, None] * slopes, cost, plus
        return margins, slopes, cost, plus

    @property
    def _factor(self) -> float:
        """This objective over ½‖w‖² + C·Σℓ."""
        rows = self.problem.n if self.weighing.averages else 1
        return 1 / (self.problem.C * rows) if self.weighing.takes_lambda else 1
