"""Neighbouring problems: another loss, another b, another C. Does the solver solve one of them?"""

import itertools
import math
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from hingecheck.checking.approximate import MEDIAN, NINETIETH
from hingecheck.checking.diagnosis import bias, causes
from hingecheck.checking.diagnosis.probes import FEWEST_EASY, Guess, Probes
from hingecheck.reports.report import Diagnosis
from hingecheck.verdict.formulation import Bias, Formulation, Loss
from hingecheck.verdict.problem import Answer, Problem

_ROUND_FACTORS = (0.01, 0.1, 0.2, 0.25, 0.5, 1, 2, 4, 5, 10, 100, 1000)
HARD_MARGIN = 1e6
_FORM_CAUSES = {
    Loss.HINGE: ("plain-hinge", "the plain hinge loss"),
    Loss.SQUARED_HINGE: ("squared-hinge", "the squared hinge loss"),
    Bias.FREE: ("free-bias", "a free b"),
    Bias.PENALISED: ("penalised-bias", "½b² added to the objective"),
    Bias.NONE: ("no-bias", "b fixed at 0"),
}


@dataclass(frozen=True)
class Cost:
    """The cost that the solver uses: factor · C^of_c · n^of_n."""

    factor: float = 1
    of_c: int = 1
    of_n: int = 0

    def __call__(self, problem: Problem) -> float:
        return float(self.factor * problem.C**self.of_c * float(problem.n) ** self.of_n)

    def causes(self, lead: str) -> Iterator[Diagnosis]:
        times = "" if self.factor == 1 else f"{self.factor:g}·"
        rows = {-1: "/n", 0: "", 1: "·n"}[self.of_n]
        if self.of_c == 0:
            yield causes.named(
                "ignores-c", f"{lead} C = {self.factor:g}{rows}, whatever C is given."
            )
        elif self.of_c < 0:
            yield causes.named("inverse-c", f"{lead} {self.factor:g}/C{rows} in place of C.")
        else:
            if self.of_n < 0:
                yield causes.named("mean-loss", f"{lead} the mean of the losses, not their sum.")
            if times or self.of_n > 0:
                yield causes.named("scaled-c", f"{lead} {times}C{rows} in place of C.")


@dataclass(frozen=True)
class Neighbour:
    declared: Formulation
    form: Formulation
    cost: Cost
    sign: int = 1  # of b

    def __call__(self, problem: Problem, answer: Answer) -> tuple[Problem, Answer]:
        posed = problem.but(form=self.form, C=self.cost(problem))
        return posed, Answer(answer.w, self.sign * answer.b, answer.alpha)

    def causes(self, lead: str) -> list[Diagnosis]:
        changed = {self.form.loss, self.form.bias} - {self.declared.loss, self.declared.bias}
        found = [
            causes.named(cause, f"{lead} {what}.")
            for choice, (cause, what) in _FORM_CAUSES.items()
            if choice in changed
        ]
        if self.sign < 0:
            found.append(causes.named("bias-sign", f"{lead} the score w·x − b."))
        return [*found, *self.cost.causes(lead)]


def solved_exactly(probes: Probes) -> list[Diagnosis]:
    for neighbour in _neighbours(probes):
        # Where only α fails, w is within tolerance of several problems, and α must choose.
        if probes.explained_by(neighbour) and (probes.wrong or _alpha_fits(probes, neighbour)):
            return neighbour.causes("Every answer is optimal for")
    return []


def solved_nearly(probes: Probes | None) -> list[Diagnosis]:
    """For iterative solvers: the problem that the answers are all close to, and far closer."""
    if not probes or len(probes.answers) < FEWEST_EASY:
        return []
    if (ours := statistics.median(probes.excesses())) < 2e-3:
        return []
    fits = partial(_nearly, probes, min(MEDIAN, ours / 10))
    for neighbour in _neighbours(probes):
        if neighbour.cost.factor in _ROUND_FACTORS and fits(neighbour):
            return neighbour.causes("Every answer is nearly optimal for")
    return _nearly_but_for_b(probes, fits)


def _nearly_but_for_b(probes: Probes, fits: Callable[[Guess], bool]) -> list[Diagnosis]:
    declared = probes.plan.pose.form
    if declared.bias is Bias.FREE and fits(bias.mended(probes)):
        lead = "w is nearly right on every problem, and b is not."
        return bias.describe_bias(probes, lead, say_when=False)
    through_0 = Neighbour(declared, Formulation(declared.loss, Bias.NONE), Cost())
    if declared.has_b and fits(bias.mended(probes, through_0)):
        return through_0.causes("Every w is nearly optimal for")
    # On the mean, b moves so slowly that the answers are not even close to that problem's optimum.
    if fits(lambda p, answer: (p, probes.harness.reply(p.but(C=p.C * p.n)).usable or answer)):
        text = "Given n times C it is nearly optimal for C, so it takes the mean of the losses."
        return [causes.named("mean-loss", text)]
    return []


def _nearly(probes: Probes, median: float, guess: Guess) -> bool:
    excesses = []
    for probe in list(probes.answers.items())[:FEWEST_EASY]:
        excesses.append(probes.excess(*guess(*probe)))
        if sum(excess > NINETIETH for excess in excesses) > FEWEST_EASY / 10:
            return False
    return statistics.median(excesses) < median


def _alpha_fits(probes: Probes, neighbour: Neighbour) -> bool:
    posed = (neighbour(*probe) for probe in probes.answers.items())
    return all(
        a.alpha is not None and a.finite and probes.rule(p).accepts_alpha(a) for p, a in posed
    )


def one_step_away(probes: Probes) -> list[Neighbour]:
    return [neighbour for neighbour in _neighbours(probes) if len(neighbour.causes("")) == 1]


def with_another_w(probes: Probes) -> list[Neighbour]:
    """Without Σαy = 0 the dual gives the w of the problem with no b, so that one is among them."""
    return [n for n in _neighbours(probes) if n.form.bias is not Bias.PENALISED and n.sign > 0]


def _neighbours(probes: Probes) -> list[Neighbour]:
    """Those with the fewest changes first."""
    usual = (Cost(), Cost(of_n=-1), Cost(2), Cost(0.5), Cost(of_c=0))
    candidates = [
        Neighbour(probes.plan.pose.form, Formulation(loss, kind), cost, sign)
        for loss in Loss
        for cost in (*usual, *measured_costs(probes, loss))
        for kind, sign in itertools.product(Bias, (1, -1))
        if sign > 0 or kind is not Bias.NONE
    ]
    changes = {neighbour: len(neighbour.causes("")) for neighbour in candidates}
    return sorted(filter(changes.__getitem__, changes), key=changes.__getitem__)


def measured_costs(probes: Probes, loss: Loss = Loss.HINGE) -> Iterator[Cost]:
    """Each kind of cost, with the factor that one measurement implies."""
    measured = _measured_cost(probes, loss)
    kinds = ((1, 0), (1, -1), (1, 1), (0, 0), (0, -1), (-1, 0), (-1, -1))
    for of_c, of_n in kinds if 0 < measured < HARD_MARGIN else ():
        factor = measured / Cost(1, of_c, of_n)(_pair(1))
        yield from (Cost(f, of_c, of_n) for f in _ROUND_FACTORS if 0.9 < factor / f < 1.1)
        yield Cost(float(f"{factor:.3g}"), of_c, of_n)


def has_a_soft_margin(probes: Probes) -> bool:
    """Whether it has been seen to leave two close points inside the margin."""
    return 0 < _measured_cost(probes, Loss.HINGE) < HARD_MARGIN


def _pair(x: float) -> Problem:
    return Problem([[-x], [x]], [-1, 1], 0.25)  # type: ignore[arg-type]


def _measured_cost(probes: Probes, loss: Loss) -> float:
    """On the points ∓x, with both inside the margin, w is 2cx, or 4cx(1 − wx) if squared."""
    for x in (1 / 2, 1 / 16, 1 / 256):
        problem = probes.plan.pose(_pair(x))
        answer = None if problem.kernel else probes.harness.reply(problem).answer
        if not answer or not math.isfinite(w := float(answer.w[0])):
            return 0
        if w * x < 0.9:
            return w / (2 * x) if loss is Loss.HINGE else w / (4 * x * (1 - w * x))
    return HARD_MARGIN
