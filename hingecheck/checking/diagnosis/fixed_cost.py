"""A solver that keeps to a C of its own. Judged at that C, its other faults show."""

import statistics
from collections.abc import Iterator

import numpy as np

from hingecheck.checking.diagnosis import bias, causes, neighbours
from hingecheck.checking.diagnosis.neighbours import HARD_MARGIN, Cost, Neighbour
from hingecheck.checking.diagnosis.probes import Probes, easy_problems
from hingecheck.reference import Array
from hingecheck.reports.report import Diagnosis
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.worker.setup import Feature

_USUAL = (1, 10, 100, 1000, 0.1, 0.01, 0.5, 0.6, 2, 5)
_FEWEST, _NEAR = 5, 0.02  # problems, and the distance of w from w* as a share of its length


def hard_margin(probes: Probes) -> list[Diagnosis]:
    """Wherever its w separates the classes, that w has the widest margin."""
    form = probes.plan.pose.form
    parted = probes.only([p for p, answer in probes.answers.items() if _separates(p, answer)])
    if len(parted.wrong) < _FEWEST or not form.free_b or neighbours.has_a_soft_margin(probes):
        return []
    hard = parted.seen_as(Neighbour(form, form, Cost(HARD_MARGIN, of_c=0)))
    wrong_b = bias.with_a_right_w(hard)
    if len(hard.wrong) - len(wrong_b) > len(hard.answers) / 10:
        return []
    text = "It solves the hard-margin problem, which is infeasible when the classes overlap."
    lead = "Where they do not, w is right and b is not."
    second = bias.describe_bias(hard, lead, say_when=False) if len(wrong_b) >= _FEWEST else []
    return [causes.named("hard-margin", text), *second]


def _separates(problem: Problem, answer: Answer) -> bool:
    scores = problem.features @ answer.w
    return bool(scores[problem.y > 0].min() - scores[problem.y < 0].max() > 0.1)


def own_cost(probes: Probes) -> Neighbour | None:
    """The problem with the fixed C for which its w is nearly right, if there is one."""
    replies = {p: probes.harness.reply(p) for p in easy_problems(probes.plan)[:8]}
    sample = Probes(probes.plan, probes.harness, replies).answers
    if len(sample) < _FEWEST or _heeds_c(probes, sample):
        return None
    form = probes.plan.pose.form
    choices = [Neighbour(form, form, cost) for cost in dict.fromkeys(_costs(probes))]

    def distance(neighbour: Neighbour) -> float:
        posed = (neighbour(*probe) for probe in sample.items())
        return statistics.median(_distance(a.w, probes.rule.optimum(p).w) for p, a in posed)

    best = min(choices, key=lambda neighbour: round(distance(neighbour), 4))
    return best if distance(best) < _NEAR else None


def _heeds_c(probes: Probes, answers: dict[Problem, Answer]) -> bool:
    for problem in [*answers][:3] if Feature.COST in probes.harness.features else ():
        other = probes.harness.reply(problem.but(C=problem.C / 16)).answer
        if not other or not _distance(other.w, answers[problem].w) < _NEAR:
            return True
    return False


def _costs(probes: Probes) -> Iterator[Cost]:
    alphas = [a.alpha.max() for a in probes.answers.values() if a.alpha is not None]
    if 0 < (bound := float(f"{max(alphas, default=0):.3g}")) < HARD_MARGIN:
        yield Cost(bound, of_c=0)
    yield from (Cost(factor, 0, of_n) for of_n in (0, -1) for factor in _USUAL)
    yield from (cost for cost in neighbours.measured_costs(probes) if not cost.of_c)


def _distance(w: Array, best: Array) -> float:
    return float(np.linalg.norm(w - best) / max(float(np.linalg.norm(best)), 1e-12))
