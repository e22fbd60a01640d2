"""Three or more classes, numbered from 0. An answer has a row of w and a b for each score."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise
from random import Random

import numpy as np

from hingecheck.kinds import Model
from hingecheck.reference import Array, family
from hingecheck.reference.program import Program
from hingecheck.verdict.bracket import bracket
from hingecheck.verdict.family.nu import NuClassifier
from hingecheck.verdict.family.penalised import PenalisedClassifier
from hingecheck.verdict.family.translated import Relative, Translated
from hingecheck.verdict.formulation import Formulation, Solution
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import Rationals

MOST_CLASSES = 30


@dataclass(frozen=True)
class Several(Relative, ABC):
    fewest_classes = 3

    def recast(self, problem: Problem) -> Iterator[Problem]:
        """Split the largest class, along a column or at random, until there are three to five."""
        rng, y = Random(problem.seed), (problem.y > 0).astype(int)
        for new in range(2, min(problem.n, rng.choice((3, 3, 4, 5)))):
            rows = np.flatnonzero(y == np.bincount(y).argmax())
            along = problem.X[rows, rng.randrange(problem.d)]
            order = rng.choice((along, along, [rng.random() for _ in rows]))
            y[rows[np.argsort(order, kind="stable")[: len(rows) // 2]]] = new
        names = np.array(rng.sample(range(y.max() + 1), y.max() + 1))
        yield problem.but(y=names[y], form=self)

    def simpler(self, problem: Problem) -> Iterator[Problem]:
        """Without one class, the later ones moving up."""
        for gone in self.labels(problem):
            rest = problem.take(np.flatnonzero(problem.y != gone))
            yield rest.but(y=rest.y - (rest.y > gone), inherited=None)

    def classes(self, problem: Problem) -> Array:
        return problem.y.astype(int)

    def labels(self, problem: Problem) -> Array:
        return np.arange(problem.y.max() + 1)

    def obstacle(self, problem: Problem) -> str:
        classes = self.classes(problem)
        sizes = np.bincount(classes)
        if not self.fewest_classes <= len(sizes) <= MOST_CLASSES or not sizes.all():
            return f"{self.model} takes from {self.fewest_classes} to {MOST_CLASSES} classes."
        if len(set(classes[problem.costs > 0])) < 2:
            return "Two of the classes need a row whose weight is above 0."
        return ""

    def winners(self, problem: Problem, scores: Array, leeway: Array) -> Array:
        """Those with the highest score."""
        return np.asarray(scores + leeway >= (scores - leeway).max(axis=1, keepdims=True))


@dataclass(frozen=True)
class CrammerSinger(Several, Translated):
    model = Model.CRAMMER_SINGER
    fewest_classes = 2

    def __str__(self) -> str:
        loss = f"max(0, 1 − the lead of the row's class){self.loss_function.exponent}"
        return f"Crammer–Singer, {self.norm} + C·Σ {loss}, with a score {self.score} for each class"

    def obstacle(self, problem: Problem) -> str:
        return Several.obstacle(self, problem) or Translated.obstacle(self, problem)

    def signs(self, problem: Problem) -> Array:
        return np.ones((self.pieces(problem) + 1, problem.n))

    def pieces(self, problem: Problem) -> int:
        return int(problem.y.max())

    def translate(self, problem: Problem) -> Program:
        return family.crammer_singer(problem.features, problem.y, problem.costs)

    def by_piece(self, problem: Problem, alpha: Array) -> Array:
        return -np.take_along_axis(alpha.T, family.rivals(problem.y), axis=1)

    def solution(self, problem: Problem, z: Array, alpha: Array) -> Solution:
        k = self.pieces(problem) + 1
        signed = np.eye(k)[self.classes(problem)] * alpha.sum(axis=1, keepdims=True)
        np.put_along_axis(signed, family.rivals(problem.y), -alpha, axis=1)
        # Adding one number to every b changes no lead.
        b = z[-k:] - z[-k:].mean() if self.free_b else z[-k:]
        return z[:-k].reshape(k, -1), b, signed.T

    def balanced(self, problem: Problem, program: Program, alpha: Rationals) -> Rationals:
        """A free b needs each class to push its rivals as hard as they push it."""
        k = self.pieces(problem) + 1
        edges = (self.classes(problem)[:, None] * k + family.rivals(problem.y)).ravel()
        flows = {divmod(int(e), k): alpha.where(edges == e, 0).sum() for e in np.unique(edges)}
        for (source, rival), left in _beside_cycles(flows).items():
            kept = 1 - left / flows[source, rival]
            alpha = (alpha * kept).where(edges == source * k + rival, alpha)
        return alpha


def _beside_cycles(flows: dict[tuple[int, int], Fraction]) -> dict[tuple[int, int], Fraction]:
    """What is left of the flows when cycles have been taken out until there is none."""
    while True:
        flows = {edge: flow for edge, flow in flows.items() if flow}
        graph: TopologicalSorter[int] = TopologicalSorter()
        for source, target in flows:
            graph.add(target, source)
        try:
            graph.prepare()
        except CycleError as error:
            cycle = set(pairwise(error.args[1]))
            least = min(flows[edge] for edge in cycle)
            flows = {edge: flow - least * (edge in cycle) for edge, flow in flows.items()}
        else:
            return flows


@dataclass(frozen=True)
class Binaries(Several, ABC):
    """A set of binary problems. The objective is the sum of theirs.

    One in which a side has no weight says nothing about the solver, and is left out.
    """

    nu: float | None = None  # makes each of them a ν-SVC

    @abstractmethod
    def signs(self, problem: Problem) -> Array:
        """For each binary problem, the y of each row, or 0 for a row that it leaves out."""

    @property
    def binary(self) -> Formulation:
        if self.nu:
            return NuClassifier(nu=self.nu, fixed=self.fixed)
        if self.l1_ratio or self.intercept_scaling:
            return PenalisedClassifier(
                self.loss,
                self.bias,
                l1_ratio=self.l1_ratio,
                intercept_scaling=self.intercept_scaling,
            )
        return Formulation(self.loss, self.bias)

    @property
    def takes_c(self) -> bool:
        return self.binary.takes_c

    def parts(self, problem: Problem) -> list[tuple[int, Array, Problem]]:
        """Each binary problem, with its place in the answer and its rows."""
        return _parts(self, problem)

    def part_costs(self, problem: Problem, signs: Array) -> Array:
        return problem.costs

    def recast(self, problem: Problem) -> Iterator[Problem]:
        for binary in self.binary.recast(problem):
            yield from Several.recast(replace(self, nu=getattr(binary.form, "nu", None)), binary)

    def obstacle(self, problem: Problem) -> str:
        if cause := super().obstacle(problem) or (self.nu and self.unweighted_obstacle(problem)):
            return cause
        return next(filter(None, (part.obstacle for _, _, part in self.parts(problem))), "")

    def least_size(self, problem: Problem, alpha: Array) -> Fraction:
        parts = self.parts(problem)
        return sum((p.form.least_size(p, alpha[i, rows]) for i, rows, p in parts), Fraction(0))

    def margins(self, problem: Problem, answer: Answer) -> Rationals:
        parts = self.parts(problem)
        return Rationals.joined([p.form.margins(p, _one(answer, i)) for i, _, p in parts])

    def objective(self, problem: Problem, answer: Answer, margins: Rationals) -> Fraction:
        return self.charged(problem, answer, margins, Fraction(0))

    def charged(
        self, problem: Problem, answer: Answer, margins: Rationals, t: Fraction
    ) -> Fraction:
        total, start = Fraction(0), 0
        for i, _, part in self.parts(problem):
            own = Rationals(margins.numerators[start : start + part.n], margins.denominator)
            total += part.form.charged(part, _one(answer, i), own, t)
            start += part.n
        return total

    def dual_bound(self, problem: Problem, alpha: Array) -> Fraction:
        parts = self.parts(problem)
        return sum((p.form.dual_bound(p, alpha[i, rows]) for i, rows, p in parts), Fraction(0))

    def solutions(self, problem: Problem) -> Iterator[Solution]:
        alpha = np.zeros(self.signs(problem).shape)
        w, b = np.zeros((len(alpha), problem.features.shape[1])), np.zeros(len(alpha))
        for i, rows, part in self.parts(problem):
            best = bracket(part).best
            w[i], b[i], alpha[i, rows] = best.w, best.b, best.alpha
        yield w, b, alpha


@lru_cache(maxsize=4)
def _parts(form: Binaries, problem: Problem) -> list[tuple[int, Array, Problem]]:
    parts = []
    for i, signs in enumerate(form.signs(problem)):
        rows, costs = np.flatnonzero(signs), form.part_costs(problem, signs)
        part = problem.take(rows).but(y=signs[rows], C=1, weights=costs[rows], form=form.binary)
        parts.append((i, rows, part))
    return [(i, rows, part) for i, rows, part in parts if part.has_both_classes]


def _one(answer: Answer, i: int) -> Answer:
    return Answer(answer.w[i], float(answer.intercept[i]))


@dataclass(frozen=True)
class OneVsOne(Binaries):
    model = Model.ONE_VS_ONE

    def __str__(self) -> str:
        return f"one-vs-one, with for each pair of classes {self.binary}"

    def signs(self, problem: Problem) -> Array:
        first, second = _pairs(problem)
        return np.asarray(1.0 * (first[:, None] == problem.y) - (second[:, None] == problem.y))

    def winners(self, problem: Problem, scores: Array, leeway: Array) -> Array:
        """Those with the most votes, if each score near 0 may go either way."""
        first, second = np.eye(int(problem.y.max()) + 1)[_pairs(problem)]
        sure = (scores > leeway) @ first + (scores < -leeway) @ second
        possible = (scores >= -leeway) @ first + (scores <= leeway) @ second
        return np.asarray(possible >= sure.max(axis=1, keepdims=True))


def _pairs(problem: Problem) -> Array:
    return np.array(list(combinations(range(int(problem.y.max()) + 1), 2))).T


@dataclass(frozen=True)
class OneVsRest(Binaries):
    model = Model.ONE_VS_REST

    def __str__(self) -> str:
        return f"one-vs-rest, with for each class {self.binary}"

    def signs(self, problem: Problem) -> Array:
        return np.where(np.arange(problem.y.max() + 1)[:, None] == problem.y, 1.0, -1.0)

    def part_costs(self, problem: Problem, signs: Array) -> Array:
        """As LIBLINEAR defines it, a class's weight counts only where that class is the one."""
        return np.where(signs > 0, problem.costs, replace(self, class_weight=None).costs(problem))
