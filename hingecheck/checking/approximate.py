"""Judge an iterative solver by quantiles. A search for its worst case would fail honest work."""

import math
from collections.abc import Iterator, Mapping, Sequence

from hingecheck.checking.log import Finding, Trial
from hingecheck.claims.claim import Claim
from hingecheck.claims.law import Violation
from hingecheck.claims.solver import Rulebook
from hingecheck.problems.shrink import complexity
from hingecheck.reports.report import Outcome
from hingecheck.solvers.protocol import Reply
from hingecheck.verdict.problem import Problem
from hingecheck.worker.symptom import Symptom

# The most that (P − P*)/P* may be on half of the problems, and on nine in ten.
MEDIAN, NINETIETH = 1e-2, 5e-2


def quantile(values: Sequence[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1]


def within_bounds(excesses: Sequence[float]) -> bool:
    return quantile(excesses, 0.5) <= MEDIAN and quantile(excesses, 0.9) <= NINETIETH


def judge(optimal: Claim, rulebook: Rulebook, replies: Mapping[Problem, Reply]) -> Iterator[Trial]:
    """The claim `optimal`, of all the answers together, if there are any."""
    answers = {problem: reply.usable for problem, reply in replies.items() if reply.usable}
    excess = {problem: rulebook(problem).excess(answer) for problem, answer in answers.items()}
    excesses = list(excess.values())
    if not excesses:
        return
    if within_bounds(excesses):
        yield Trial({optimal.id: Outcome.PASSED})
        return
    median, ninetieth = quantile(excesses, 0.5), quantile(excesses, 0.9)
    example = min((problem for problem in excess if excess[problem] >= ninetieth), key=complexity)
    message = (
        f"Over {len(excesses)} problems the objective exceeds the minimum by {median:.1%} at the "
        f"median and by {ninetieth:.1%} at the 90th percentile. The limits are {MEDIAN:.0%} and "
        f"{NINETIETH:.0%}. Here it is {excess[example]:.1%}:"
    )
    violation = Violation(message, Symptom.NOT_OPTIMAL, on=(example, answers[example]))
    finding = Finding(optimal, example, violation, replies[example])
    yield Trial({optimal.id: Outcome.FAILED}, (finding,), posed_by=optimal)
