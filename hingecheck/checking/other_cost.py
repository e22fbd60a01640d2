"""An exact answer to the wrong problem: one whose C is a few percent off.

The rule is second-order in w, so it accepts each such answer. Together they are a proof of another
kind: on every problem where C matters, w is the optimum for k·C with the same k. A solver that is
merely loose scatters around the right optimum, and has no such k.
"""

import statistics
from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np

from hingecheck.checking.log import Finding, Trial
from hingecheck.checking.plan import Plan
from hingecheck.claims.law import OPTIMAL, Violation
from hingecheck.claims.solver import Rulebook
from hingecheck.problems.shrink import complexity
from hingecheck.reports.report import Outcome
from hingecheck.solvers.protocol import Reply
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.worker.symptom import Symptom

_SAMPLE, _FEWEST = 16, 8  # problems on which C matters
_LEAST_ERROR = 0.002  # of C
_STEP = 0.01  # by which C is moved, to see what it does to w
_CLOSER = 5  # how many times closer to the optimum for k·C an answer must be


def judge(plan: Plan, rulebook: Rulebook, replies: Mapping[Problem, Reply]) -> Iterator[Trial]:
    if not (plan.pose.form.takes_c and plan.pose.is_convex):
        return
    # C matters most where it is small.
    answers = {p: reply.usable for p, reply in replies.items() if reply.usable and p.C < 1}
    factors: dict[Problem, float] = {}
    for problem, factor in islice(_implied_factors(answers, rulebook), _SAMPLE):
        factors[problem] = factor
        if sum(abs(each - 1) < _LEAST_ERROR for each in factors.values()) > 1:
            return
    if len(factors) < _FEWEST:
        return
    k = float(f"{statistics.median(factors.values()):.4g}")
    ratios = {p: _how_much_closer(p, answers[p], k, rulebook) for p in factors}
    refuted = [p for p in factors if ratios[p] >= _CLOSER and rulebook(p).excess(answers[p]) > 0]
    if min(ratios.values()) > 1 and 4 * len(refuted) >= 3 * len(factors):
        example = min(refuted, key=complexity)
        message = (
            f"It solves another problem: on {len(refuted)} of {len(factors)} problems where C "
            f"matters, w is the optimum for {k:g}·C and not for C."
        )
        violation = Violation(message, Symptom.NOT_OPTIMAL)
        violation.is_final, violation.cost_factor = True, k
        optimal = plan.catalogue[OPTIMAL]
        finding = Finding(optimal, example, violation, replies[example])
        yield Trial({optimal.id: Outcome.FAILED}, (finding,), posed_by=optimal)


def _implied_factors(
    answers: Mapping[Problem, Answer], rulebook: Rulebook
) -> Iterator[tuple[Problem, float]]:
    """For each problem on which C matters, the multiple of C whose optimum is nearest to w."""
    for problem, answer in answers.items():
        w = rulebook.optimum(problem).w.ravel()
        moved = rulebook.optimum(problem.but(C=(1 + _STEP) * problem.C)).w.ravel() - w
        if np.linalg.norm(moved) > max(_STEP / 3 * float(np.linalg.norm(w)), 1e-5):
            yield problem, 1 + _STEP * float((answer.w.ravel() - w) @ moved / (moved @ moved))


def _how_much_closer(problem: Problem, answer: Answer, k: float, rulebook: Rulebook) -> float:
    optima = (rulebook.optimum(p).w for p in (problem, problem.but(C=k * problem.C)))
    to_ours, to_the_other = (float(np.linalg.norm(answer.w - w)) for w in optima)
    return to_ours / max(to_the_other, 1e-300)
