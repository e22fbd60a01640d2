"""Which SVM is meant. A formulation owns its mathematics, and a new kind of SVM is a subclass."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from hingecheck.kinds import KernelName, Model, Targets
from hingecheck.reference import Array
from hingecheck.reference.primal import bias_interval
from hingecheck.verdict.losses import Hinge, SquaredHinge
from hingecheck.verdict.rationals import Rationals, row_combination, row_products

if TYPE_CHECKING:
    from hingecheck.verdict.problem import Answer, Problem

Solution = tuple[Array, float | Array, Array]  # w, b and α
ClassWeight = Literal["balanced"] | tuple[float, ...]  # in the order of the classes

_TOLD = ("class_weight", "epsilon", "nu", "l1_ratio", "intercept_scaling")
_FEW_COLUMNS = 50
_ORACLE_ENTRIES = 20_000  # past this size cvxpy costs more than a second opinion is worth


class Loss(StrEnum):
    HINGE = "hinge"
    SQUARED_HINGE = "squared-hinge"


_LOSS_FUNCTIONS: dict[Loss, Hinge | SquaredHinge] = {
    Loss.HINGE: Hinge(),
    Loss.SQUARED_HINGE: SquaredHinge(),
}


class Bias(StrEnum):
    FREE = "free"
    PENALISED = "penalised"
    NONE = "none"


@dataclass(frozen=True)
class Formulation:
    """The binary C-SVM."""

    model: ClassVar[Model] = Model.C_SVC

    loss: Loss = Loss.HINGE
    bias: Bias = Bias.FREE
    class_weight: ClassWeight | None = None
    # What the solver turns to when it is given more classes than two. It changes no answer here.
    scheme: Model | None = field(default=None, compare=False)
    # Whether every problem gets this ν or ε. Otherwise only some do, so that ignoring it shows.
    fixed: bool = field(default=False, compare=False)
    # An estimator's own parameters, from which a claim can pose the problems that others declare.
    parameters: Mapping[str, object] = field(default_factory=dict, compare=False, repr=False)
    # The steps of a pipeline, which turn a problem into the one that its SVM receives.
    front: Callable[[Problem], Problem] | None = field(default=None, compare=False, repr=False)

    @property
    def targets(self) -> Targets:
        return self.model.targets

    @property
    def settings(self) -> dict[str, object]:
        """What a problem's record and a solver's request must say, beside the loss and the bias."""
        named = {} if self.model is Model.C_SVC else {"model": str(self.model)}
        told = {name: getattr(self, name, None) for name in _TOLD}
        return named | {name: value for name, value in told.items() if value is not None}

    @property
    def is_textbook(self) -> bool:
        """Whether it is the binary C-SVM, with one C for both classes."""
        return type(self) is Formulation and not self.class_weight

    @property
    def takes_c(self) -> bool:
        return True

    @property
    def loss_function(self) -> Hinge | SquaredHinge:
        return _LOSS_FUNCTIONS[self.loss]

    @property
    def has_b(self) -> bool:
        return self.bias is not Bias.NONE

    @property
    def free_b(self) -> bool:
        return self.bias is Bias.FREE

    @property
    def b_weight(self) -> int:
        """How much of ½b² the objective holds."""
        return int(self.bias is Bias.PENALISED)

    @property
    def norm(self) -> str:
        return "½(‖w‖² + b²)" if self.b_weight else "½‖w‖²"

    @property
    def score(self) -> str:
        return "w·x + b" if self.has_b else "w·x"

    def __str__(self) -> str:
        return f"{self.norm} + C·Σ max(0, 1 − y({self.score})){self.loss_function.exponent}"

    @property
    def description(self) -> str:
        weights = self.class_weight
        listed = ", ".join(f"{w:g}" for w in weights) if isinstance(weights, tuple) else weights
        return f"{self} (class weights: {listed})" if weights else str(self)

    # Its problems

    def recast(self, problem: Problem) -> Iterator[Problem]:
        """Problems of this kind made from a binary one, in order of preference."""
        same = problem.form == self and not (self.scheme or self.parameters)
        yield problem if same else problem.but(form=self)

    def obstacle(self, problem: Problem) -> str:
        """Why the problem cannot be put to a solver, if it cannot."""
        return "" if problem.has_both_classes else "Each class needs a row whose weight is above 0."

    def simpler(self, problem: Problem) -> Iterator[Problem]:
        """Steps toward a small problem that only this kind has."""
        yield from ()

    def classes(self, problem: Problem) -> Array:
        return (problem.y > 0).astype(int)

    def labels(self, problem: Problem) -> Array:
        """What a prediction can be, in the order of the classes."""
        return np.array([-1, 1])

    def winners(self, problem: Problem, scores: Array, leeway: Array) -> Array:
        """For each row of scores, which classes may be predicted."""
        return np.hstack([scores <= leeway, scores >= -leeway])

    def signs(self, problem: Problem) -> Array:
        """The s for which w = Σα·s·x. It has the shape of α."""
        return problem.y

    def costs(self, problem: Problem) -> Array:
        weights = np.ones(problem.n) if problem.weights is None else problem.weights
        if self.class_weight:
            classes = self.classes(problem)
            weights = weights * _by_class(self.class_weight, np.bincount(classes, weights))[classes]
        return problem.C * weights if self.takes_c else weights

    # Its objective and its dual

    def margins(self, problem: Problem, answer: Answer) -> Rationals:
        return (row_products(problem.features, answer.w) + answer.b).signed(problem.y)

    def objective(self, problem: Problem, answer: Answer, margins: Rationals) -> Fraction:
        w, losses = Rationals.of(answer.w), self.loss_function.of((1 - margins).positive_part())
        return (w @ w + self.b_weight * Fraction(answer.b) ** 2) / 2 + losses @ problem.costs

    def charged(
        self, problem: Problem, answer: Answer, margins: Rationals, t: Fraction
    ) -> Fraction:
        """The objective with every margin raised by t."""
        return self.objective(problem, answer, margins + t)

    def trivial_bounds(self, problem: Problem, zero: Answer) -> tuple[Fraction, Fraction]:
        """What the answer that is all zeros shows about P*."""
        return Fraction(0), Rationals.of(problem.costs).sum()

    def least_size(self, problem: Problem, alpha: Array) -> Fraction:
        """Tolerances scale with |P*|, or with Σα*/2 where that can be larger. Here it cannot."""
        return Fraction(0)

    def dual_bound(self, problem: Problem, alpha: Array) -> Fraction:
        feasible, slack = self.loss_function.multipliers(alpha, problem.costs)
        if self.free_b:
            feasible, slack = (
                feasible.levelled(problem.y > 0),
                slack.levelled(problem.y > 0, feasible),
            )
        signed = feasible.signed(problem.y)
        w = row_combination(signed, problem.features)
        return feasible.sum() - (w @ w + self.b_weight * signed.sum() ** 2 + feasible @ slack) / 2

    def solutions(self, problem: Problem) -> Iterator[Solution]:
        """The optimum in floating point, by one method after another."""
        counted = problem.costs > 0
        X = problem.features if counted.all() else problem.features[counted]
        X = np.column_stack([X, np.ones(len(X))]) if self.b_weight else X
        # w* lies in the span of the rows, and a step costs the cube of the dimension.
        basis = np.linalg.qr(X.T)[0] if X.shape[1] > max(len(X), _FEW_COLUMNS) else None
        X = X if basis is None else X @ basis
        for w, b, counted_alpha in self._solve(X, problem.y[counted], problem.costs[counted]):
            alpha = np.zeros(problem.n)
            alpha[counted] = counted_alpha
            w = w if basis is None else basis @ w
            yield (w[:-1], float(w[-1]), alpha) if self.b_weight else (w, b, alpha)

    def _solve(self, X: Array, y: Array, costs: Array) -> Iterator[tuple[Array, float, Array]]:
        with suppress(np.linalg.LinAlgError):
            with np.errstate(all="ignore"):
                found = self.loss_function.solve(X, y, costs, intercept=self.free_b)
            yield found
        if X.size <= _ORACLE_ENTRIES:
            from cvxpy import SolverError

            from hingecheck.reference import oracle

            with suppress(SolverError):
                power = self.loss_function.power
                yield oracle.constrained(X, y, costs, intercept=self.free_b, power=power)[:3]

    def best_b(self, problem: Problem, w: Array, optimal_b: float) -> float:
        """The b that suits w or, where no formula gives it, the b that suits w*."""
        simple = self == STANDARD and problem.weights is None
        return sum(bias_interval(problem.features, problem.y, w)) / 2 if simple else optimal_b

    def pull(self, margin: float) -> float:
        """How steeply the loss falls at this margin. At the optimum, α is the cost times this."""
        power = self.loss_function.power
        return power * (1 - margin) ** (power - 1) if margin < 1 else 0


def _by_class(class_weight: ClassWeight, masses: Array) -> Array:
    """Balancing gives each class the same total weight. A class that is not listed gets 1."""
    if isinstance(class_weight, tuple):
        return np.append(class_weight, np.ones(len(masses)))
    return np.asarray(masses.mean() / np.where(masses > 0, masses, np.inf))


STANDARD = Formulation()


@dataclass(frozen=True)
class Kernel:
    name: KernelName
    gamma: float
    degree: int = 3
    coef0: float = 0.0
    function: Callable[[Array, Array], Array] | None = None  # in place of those three

    @property
    def record(self) -> dict[str, object]:
        numbers = {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
        return {"name": str(self.name), **({} if self.function else numbers)}

    @property
    def is_positive(self) -> bool:
        """Whether every Gram matrix of it is known to be positive semidefinite."""
        if self.name is KernelName.POLY:
            return self.coef0 >= 0
        return self.name not in (KernelName.SIGMOID, KernelName.FUNCTION)

    def gram(self, U: Array, V: Array) -> Array:
        if self.function:
            return self.function(U, V)
        if self.name is KernelName.SIGMOID:
            return np.asarray(np.tanh(self.gamma * U @ V.T + self.coef0))
        if self.name is KernelName.POLY:
            return np.asarray((self.gamma * U @ V.T + self.coef0) ** self.degree)
        distances = sum(np.subtract.outer(u, v) ** 2 for u, v in zip(U.T, V.T, strict=True))
        return np.asarray(np.exp(-self.gamma * distances))

    def features(self, X: Array) -> Array:
        """Rows with the Gram matrix as their inner products, up to rounding.

        A rounded Gram matrix may be indefinite. These rows pose a linear problem, which never is.
        """
        values, vectors = np.linalg.eigh(self.gram(X, X))
        return np.asarray(vectors * np.sqrt(np.maximum(values, 0)))

    def rounding(self, X: Array, features: Array) -> float:
        """A bound on how far the features' inner products are from the true kernel values."""
        K = self.gram(X, X)
        operations = features.shape[1] + (self.degree + 1) * (X.shape[1] + 2)
        computing = operations * np.finfo(float).eps * np.abs(K).max()
        return float(np.abs(K - features @ features.T).max() + computing)
