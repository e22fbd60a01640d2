"""Our own answer to an assignment that sets only a solver and our exercises. It is no secret."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from hingecheck.exercises.objective import Declared
from hingecheck.reference import Array, losses, squared_loss
from hingecheck.reference import zero_one as counting
from hingecheck.verdict.bracket import bracket
from hingecheck.verdict.formulation import Bias, Formulation, Loss
from hingecheck.verdict.problem import Problem
from hingecheck.worker.setup import Objective

if TYPE_CHECKING:
    from hingecheck.course.assignment import Assignment


def source(assignment: "Assignment", only: Collection[str] | None = None) -> str:
    """A file that answers the assignment, or only these exercises, under its own names."""
    solver, signatures = assignment.solver, assignment.catalogue().exercises
    terms = solver.model_dump(mode="json", include={"objective", "loss", "bias"})
    lines = [f"import {__name__} as _own", f"_our = _own.Answer({assignment.sign}, **{terms!r})"]
    lines += ["fit = _our.fit"] if only is None else []
    for name, function in assignment.functions.items():
        if (only is None or name in only) and (signature := signatures[name].signature):
            lines.append(f"{function or signature.function} = _our.{signature.function}")
    return "\n".join(lines) + "\n"


class Answer:
    hinge, zero_one = staticmethod(losses.hinge), staticmethod(losses.zero_one)

    def __init__(self, sign: int, objective: str, loss: str, bias: str) -> None:
        self._sign, self._weighing = sign, Objective(objective)
        self._form = Formulation(Loss(loss), Bias(bias))

    def fit(self, X: Array, y: Array, C: float) -> tuple[Array, float]:
        best = bracket(self._declared(X, y, C).problem.but(form=self._form)).best
        return best.w, self._sign * best.b

    def objective(self, X: Array, y: Array, w: Array, b: float, C: float) -> float:
        return self._declared(X, y, C)(w, b)

    def subgradient(self, X: Array, y: Array, w: Array, b: float, C: float) -> tuple[Array, float]:
        gradient = self._declared(X, y, C).subgradient(w, b)
        return gradient[:-1], gradient[-1]

    def loo_bound(self, alpha: Array, C: float, y: Array, X: Array, w: Array, b: float) -> float:
        return float(np.mean(alpha > 0))

    def best_zero_one(self, X: Array, y: Array) -> tuple[int, Array, float]:
        return counting.minimise(X, y)

    def squared_fit(self, X: Array, y: Array) -> tuple[Array, float]:
        return squared_loss.fit(X, y)

    def _declared(self, X: Array, y: Array, cost: float) -> Declared:
        unit = self._weighing.argument(1, len(y))
        C = unit / cost if self._weighing.takes_lambda else cost / unit
        return Declared(Problem(X, y, C), self._weighing, self._form, self._sign)
