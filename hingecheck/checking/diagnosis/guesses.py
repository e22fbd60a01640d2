"""Guesses at what a solver does instead. Each names a problem that its answers would solve."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from hingecheck.checking.diagnosis.probes import Probes, View, easy_problems
from hingecheck.errors import HingecheckError
from hingecheck.verdict.family import formulate
from hingecheck.verdict.formulation import Loss
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.worker.setup import Feature

HARD_MARGIN = 1e6  # as a cost
_ROUND_FACTORS = (0.01, 0.1, 0.2, 0.25, 0.5, 1, 2, 4, 5, 10, 100, 1000)
_USUAL_COSTS = (1, 10, 100, 0.1)
_C = 0.25  # at which a cost is measured
_SAME_W = 0.02  # as a share of its length


@dataclass(frozen=True)
class Guess:
    what: str  # completes "Every answer is optimal for"
    view: View
    changes: frozenset[str] = frozenset()  # guesses that change different things can be joined
    is_round: bool = True  # only then can inexact answers bear it out

    def goes_with(self, other: "Guess") -> bool:
        return bool(self.changes and other.changes) and self.changes.isdisjoint(other.changes)


# A cause's guesses, given the solver's answers and what else has been guessed so far.
Guesses = Callable[[Probes, View], Iterator[Guess]]


def always(what: str, view: View, changes: str = "") -> Guesses:
    return lambda *_: iter([Guess(what, view, frozenset(changes.split()))])


def with_setting(what: str, name: str, choices: Mapping[object, object] | object) -> Guesses:
    """The declared problem with one setting changed. `choices` may map old values to new ones."""

    def guesses(probes: Probes, _: View) -> Iterator[Guess]:
        form = probes.plan.pose.form
        old = getattr(form, name)
        new = choices.get(old, old) if isinstance(choices, Mapping) else choices

        def view(problem: Problem, answer: Answer) -> tuple[Problem, Answer]:
            return problem.but(form=formulate(problem.form, {name: new})), answer

        with suppress(HingecheckError):  # the model has no such setting
            if (new or None) != (old or None) and formulate(form, {name: new}):
                yield Guess(what.format(new), view, frozenset({name} & {"loss", "bias"}))

    return guesses


def dual_without_half(probes: Probes, _: View) -> Iterator[Guess]:
    """Its α is half of the optimum for 2C. Its margins are then not 1, so b is set aside."""

    def view(problem: Problem, answer: Answer) -> tuple[Problem, Answer]:
        doubled, w = problem.but(C=2 * problem.C), 2 * answer.w
        return doubled, Answer(w, doubled.form.best_b(doubled, w, 0))

    if probes.plan.pose.form.is_textbook:
        yield Guess("the dual without the ½ before its quadratic term", view)


class Cost(NamedTuple):
    """The cost that the solver uses: factor · C^of_c · n^of_n."""

    factor: float = 1
    of_c: int = 1
    of_n: int = 0

    def view(self, problem: Problem, answer: Answer) -> tuple[Problem, Answer]:
        C = self.factor * problem.C**self.of_c * float(problem.n) ** self.of_n
        return problem.but(C=C), answer

    def guess(self, what: str, changes: str) -> Guess:
        rows = {-1: "/n", 0: "", 1: "·n"}[self.of_n]
        what = what.format(f"{self.factor:g}", rows)
        return Guess(what, self.view, frozenset(changes.split()), self.factor in _ROUND_FACTORS)


def mean_loss(probes: Probes, _: View) -> Iterator[Guess]:
    if probes.plan.pose.form.takes_c:
        yield Cost(of_n=-1).guess("the mean of the losses, not their sum", "rows")


def scaled_cost(probes: Probes, so_far: View) -> Iterator[Guess]:
    usual = [Cost(2), Cost(0.5)] if probes.plan.pose.form.takes_c else []
    for cost in dict.fromkeys([*usual, *_measured(probes, so_far, 1, (0, 1))]):
        if cost != Cost():
            text = "{}·C{} in place of C" if cost.factor != 1 else "C{1} in place of C"
            yield cost.guess(text, "cost rows" if cost.of_n else "cost")


def inverse_cost(probes: Probes, so_far: View) -> Iterator[Guess]:
    for cost in _measured(probes, so_far, -1, (0, -1)):
        yield cost.guess("{}/C{} in place of C", "cost rows")


def fixed_cost(probes: Probes, so_far: View) -> Iterator[Guess]:
    if not probes.plan.pose.form.takes_c or _heeds_c(probes):
        return
    alphas = [answer.alpha.max() for answer in probes.answers.values() if answer.alpha is not None]
    bound = float(f"{max(alphas, default=1):.3g}")
    likely = [bound, *_USUAL_COSTS] if 0 < bound < HARD_MARGIN / 1000 else _USUAL_COSTS
    costs = [*_measured(probes, so_far, 0, (0, -1)), *(Cost(each, of_c=0) for each in likely)]
    for cost in dict.fromkeys(costs):
        yield cost.guess("C = {}{}, whatever C is given", "cost rows")


def _heeds_c(probes: Probes) -> bool:
    """The solver keeps its seed, so that nothing but C can change its answer."""
    for problem in (
        easy_problems(probes.plan)[:3] if Feature.COST in probes.harness.features else ()
    ):
        cheaper = problem.but(C=problem.C / 16, borrowed_seed=problem.seed)
        one, other = (probes.harness.reply(each).answer for each in (problem, cheaper))
        if not (one and other and abs(one.w - other.w).max() <= _SAME_W * abs(one.w).max()):
            return True
    return False


def _measured(probes: Probes, so_far: View, of_c: int, of_ns: tuple[int, ...]) -> Iterator[Cost]:
    """Costs of this kind, with the factor that a measurement implies. A round one comes first."""
    pair = probes.plan.pose(_pair(1, _C))
    posed = so_far(pair, Answer(pair.X[0], 0))[0]
    measured, cheaper = (measured_cost(probes, posed.form.loss, C) for C in (_C, _C / 4))
    if not (0 < measured < HARD_MARGIN and math.isclose(measured, cheaper * 4**of_c, rel_tol=0.3)):
        return
    for of_n in of_ns:
        factor = measured / (posed.C**of_c * posed.n**of_n)
        yield from (Cost(f, of_c, of_n) for f in _ROUND_FACTORS if 0.9 < factor / f < 1.1)
        yield Cost(float(f"{factor:.3g}"), of_c, of_n)


def measured_cost(probes: Probes, loss: Loss, C: float = _C) -> float:
    """On the points ∓x, with both inside the margin, w is 2cx, or 4cx(1 − wx) if squared.

    A hard margin that gives up on close points looks soft there, but at no steady cost.
    """
    if not probes.plan.pose.form.is_textbook:
        return 0

    def cost(x: float) -> float:
        problem = probes.plan.pose(_pair(x, C))
        answer = None if problem.kernel else probes.harness.reply(problem).answer
        if not answer or not math.isfinite(w := float(answer.w[0])):
            return 0
        if w * x >= 0.9:
            return HARD_MARGIN
        return w / (2 * x) if loss is Loss.HINGE else w / (4 * x * (1 - w * x))

    for x in (1 / 2, 1 / 16, 1 / 256):
        if (found := cost(x)) < HARD_MARGIN:
            is_steady = x == 1 / 2 or math.isclose(found, cost(x / 2), rel_tol=0.1)
            return found if is_steady else HARD_MARGIN
    return HARD_MARGIN


def _pair(x: float, C: float) -> Problem:
    return Problem([[-x], [x]], [-1, 1], C)  # type: ignore[arg-type]


def standardised(problem: Problem, answer: Answer, mapped_back: bool) -> tuple[Problem, Answer]:
    mean, spread = problem.X.mean(axis=0), problem.X.std(axis=0)
    spread[spread == 0] = 1
    scaled = Answer(answer.w * spread, answer.b + answer.w @ mean) if mapped_back else answer
    return problem.but(X=(problem.X - mean) / spread), scaled


def on_the_rows(what: str, view: View) -> Guesses:
    """A guess about X itself, which needs a w that acts on its columns."""

    def guesses(probes: Probes, _: View) -> Iterator[Guess]:
        if probes.wrong and not probes.wrong[0].kernel and probes.plan.pose.form.is_textbook:
            yield Guess(what, view)

    return guesses
