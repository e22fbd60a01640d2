"""A formulation that is a translation into the one program, and its exact bounds."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from hingecheck.reference import Array
from hingecheck.reference.program import Program, solve
from hingecheck.verdict.bracket import is_small
from hingecheck.verdict.formulation import Formulation, Solution
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import Rationals, row_combination, row_products

_MOST_ENTRIES, _MOST_UNKNOWNS = 20_000_000, 2_500


@dataclass(frozen=True)
class Relative(Formulation):
    """Any model but the binary C-SVM with the textbook's penalty."""

    l1_ratio: float | None = None  # the share of the penalty that is ‖w‖₁
    intercept_scaling: float | None = None  # a penalised b counts as b divided by this

    @property
    def norm(self) -> str:
        b = f"(b/{self.intercept_scaling:g})" if self.intercept_scaling else "b"
        squares, sizes = "½‖w‖²", "‖w‖₁"
        if self.b_weight:
            squares, sizes = f"½(‖w‖² + {b}²)", f"(‖w‖₁ + |{b.strip('()')}|)"
        if self.l1_ratio in (None, 1):
            return sizes if self.l1_ratio else squares
        assert self.l1_ratio
        return f"{1 - self.l1_ratio:g}·{squares} + {self.l1_ratio:g}·{sizes}"

    def unweighted_obstacle(self, problem: Problem) -> str:
        """A solver may test whether ν is feasible before it applies the class weights."""
        unweighted = replace(self, class_weight=None)
        return problem.but(form=unweighted).obstacle if self.class_weight else ""

    def trivial_bounds(self, problem: Problem, zero: Answer) -> tuple[Fraction, Fraction]:
        assert zero.alpha is not None
        upper = self.objective(problem, zero, self.margins(problem, zero))
        return self.dual_bound(problem, zero.alpha), upper


@dataclass(frozen=True)
class Translated(Relative, ABC):
    """A piece r − a·z is 1 − m for its margin m, so raising the margins lowers every piece."""

    @abstractmethod
    def translate(self, problem: Problem) -> Program:
        """The program with a free b."""

    @abstractmethod
    def balanced(self, problem: Problem, program: Program, alpha: Rationals) -> Rationals:
        """Multipliers near these and within their bounds, under which a free u gains nothing."""

    def by_piece(self, problem: Problem, alpha: Array) -> Array:
        """An answer's α as the multipliers of the pieces."""
        return alpha[:, None]

    def solution(self, problem: Problem, z: Array, alpha: Array) -> Solution:
        """The program's z and multipliers as an answer."""
        return z[:-1], float(z[-1]), alpha[:, 0]

    def pieces(self, problem: Problem) -> int:
        """How many each row has."""
        return 1

    def program(self, problem: Problem) -> Program:
        power, l1_ratio = self.loss_function.power, self.l1_ratio or 0
        program = replace(self.translate(problem), power=power, l1_ratio=l1_ratio)
        if not self.has_b:
            return replace(program, A=program.A[:, :, : program.d], q=program.q[: program.d])
        if self.free_b:
            return program
        # A penalised b is the weight of one more column, whose entries are the scaling.
        columns = np.where(np.arange(len(program.q)) < program.d, 1, self.intercept_scaling or 1)
        return replace(program, A=program.A * columns, d=len(program.q))

    def unknowns(self, program: Program, answer: Answer) -> Array:
        """The answer as the program's z."""
        b = answer.intercept / (self.intercept_scaling or 1)
        return np.append(answer.w, b)[: len(program.q)]

    def obstacle(self, problem: Problem) -> str:
        columns = problem.n if problem.kernel else problem.d
        unknowns = self.signs(problem).size // problem.n * columns
        if unknowns > _MOST_UNKNOWNS or problem.n * self.pieces(problem) * unknowns > _MOST_ENTRIES:
            limit = f"{_MOST_UNKNOWNS:,} weights, and {_MOST_ENTRIES:,} for pieces times weights"
            return f"The problem is too large: for {self.model} the limit is {limit}."
        return "" if problem.costs.any() else "Some row needs a weight above 0."

    def margins(self, problem: Problem, answer: Answer) -> Rationals:
        program = self.program(problem)
        pieces = program.A.reshape(program.r.size, -1)
        return row_products(pieces, self.unknowns(program, answer)) - program.r.ravel() + 1

    def objective(self, problem: Problem, answer: Answer, margins: Rationals) -> Fraction:
        program = self.program(problem)
        z, shortfall = self.unknowns(program, answer), (1 - margins).positive_part()
        worst = shortfall.numerators.reshape(program.r.shape).max(axis=1)
        losses = self.loss_function.of(Rationals(worst, shortfall.denominator))
        w, l1 = Rationals.of(z[: program.d]), Fraction(program.l1_ratio)
        penalty = (1 - l1) * (w @ w) / 2 + l1 * abs(w).sum()
        return penalty + Rationals.of(z) @ program.q + losses @ program.costs

    def shortfall(self, problem: Problem, answer: Answer) -> Rationals:
        """The value of each piece, with any unknown that an answer leaves out at its best."""
        return 1 - self.margins(problem, answer)

    def feasible(self, problem: Problem, alpha: Array) -> Rationals:
        """Multipliers of the pieces that meet the dual's constraints, near an answer's α."""
        program = self.program(problem)
        within = Rationals.of(_within_bounds(program, self.by_piece(problem, alpha)).ravel())
        return self.balanced(problem, program, within) if self.free_b else within

    def dual_bound(self, problem: Problem, alpha: Array) -> Fraction:
        """Σαr, less the penalty's conjugate at Σαa − q, less Σα²/4c if the loss is squared."""
        program = self.program(problem)
        feasible = self.feasible(problem, alpha)
        z = row_combination(feasible, program.A.reshape(program.r.size, -1)) - program.q
        assert not z.numerators[program.d :].any()
        if (l1 := Fraction(program.l1_ratio)) == 1:  # the conjugate is 0 within ±1, else infinite
            feasible, conjugate = feasible * (1 / max(abs(z).max(), Fraction(1))), Fraction(0)
        else:
            beyond = (abs(z) - l1).positive_part()
            conjugate = beyond @ beyond / (2 * (1 - l1))
        value = feasible @ program.r.ravel() - conjugate
        return value - _squared_term(program, feasible) if program.power == 2 else value

    def solutions(self, problem: Problem) -> Iterator[Solution]:
        z, alpha = solved(problem.plain)
        missing_b = np.zeros(0 if self.has_b else self.signs(problem).size // problem.n)
        with np.errstate(all="ignore"):
            w, b, alpha = self.solution(problem, np.append(z, missing_b), alpha)
        yield w, b * (self.intercept_scaling or 1), alpha


def solved(problem: Problem) -> tuple[Array, Array]:
    """The program's z and multipliers. A ν-SVC needs them both to be posed and to be judged."""
    return (_remembered if is_small(problem) else _solve)(problem)


def _solve(problem: Problem) -> tuple[Array, Array]:
    assert isinstance(problem.form, Translated)
    with np.errstate(all="ignore"):
        return solve(problem.form.program(problem))


_remembered = lru_cache(maxsize=2048)(_solve)


def filled(alpha: Rationals, costs: Array, rows: Array, mass: Fraction) -> Rationals:
    """α with those rows moved toward 0, or toward their costs, until they sum to the mass."""
    given = alpha.where(rows, 0).sum()
    if given >= mass:
        return (alpha * (mass / given)).where(rows, alpha)
    room = (-alpha + costs).where(rows, 0)
    return alpha + room * ((mass - given) / room.sum())


def _within_bounds(program: Program, alpha: Array) -> Array:
    alpha, costs = np.maximum(alpha, 0), program.costs[:, None]
    if program.power == 2:
        return np.asarray(alpha * (costs > 0))
    # The factor allows for the rounding of the sum and of the quotient.
    sums = alpha.sum(axis=1, keepdims=True) * (1 + 2 * (alpha.shape[1] + 2) * np.finfo(float).eps)
    return np.asarray(alpha * np.divide(costs, sums, out=np.ones(sums.shape), where=sums > costs))


def _squared_term(program: Program, alpha: Rationals) -> Fraction:
    """Σα²/4c, with each reciprocal rounded up so that the bound stays a bound."""
    sums = Rationals(alpha.numerators.reshape(program.r.shape).sum(axis=1), alpha.denominator)
    costs = program.costs
    reciprocals = np.divide(0.25, costs, out=np.zeros(len(costs)), where=costs > 0)
    return (sums * sums) @ Rationals.of(np.nextafter(reciprocals, 2 * reciprocals))
