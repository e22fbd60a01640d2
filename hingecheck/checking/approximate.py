"""Judge an iterative solver by quantiles. A search for its worst case would fail honest work."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from hingecheck.checking.harness import Harness
from hingecheck.checking.log import Finding, Trial
from hingecheck.checking.plan import Plan
from hingecheck.claims.law import OPTIMAL, Violation
from hingecheck.claims.solver import Rulebook
from hingecheck.problems.easy import OVERLAPPING, Kind, iterative_pool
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


def would_pass(plan: Plan, harness: Harness, overlapping: Sequence[float]) -> bool:
    """Given its excesses on the first kind. The others are posed only if those are small."""
    if not within_bounds(overlapping):
        return False
    excesses = defaultdict[Kind, list[float]](list)
    for unposed, kind in iterative_pool(plan.options.seed).items():
        if kind is not OVERLAPPING:
            answer = harness.reply(problem := plan.pose(unposed)).usable
            excess = harness.rulebook(problem).excess(answer) if answer else math.inf
            excesses[kind].append(excess / kind.leniency)
    return all(map(within_bounds, excesses.values()))


def judge(plan: Plan, rulebook: Rulebook, replies: Mapping[Problem, Reply]) -> Iterator[Trial]:
    """The claim `optimal`, of each kind by itself, so that easy kinds cannot outvote another."""
    optimal, by_kind = plan.catalogue[OPTIMAL], defaultdict[Kind, dict[Problem, float]](dict)
    for problem, reply in replies.items():
        if reply.usable:
            kind = plan.kinds.get(problem, OVERLAPPING)
            by_kind[kind][problem] = rulebook(problem).excess(reply.usable)
    for kind, excess in by_kind.items():
        if not within_bounds([each / kind.leniency for each in excess.values()]):
            example, message = _worst(kind, excess)
            violation = Violation(message, Symptom.NOT_OPTIMAL)
            violation.is_final = True
            finding = Finding(optimal, example, violation, replies[example])
            yield Trial({optimal.id: Outcome.FAILED}, (finding,), posed_by=optimal)
            return
    if by_kind:
        yield Trial({optimal.id: Outcome.PASSED})


def _worst(kind: Kind, excess: Mapping[Problem, float]) -> tuple[Problem, str]:
    median, ninetieth = (quantile(list(excess.values()), share) for share in (0.5, 0.9))
    example = min((problem for problem in excess if excess[problem] >= ninetieth), key=complexity)
    return example, (
        f"Over {len(excess)} {kind.name}, the objective exceeds the minimum by {median:.1%} at the "
        f"median and by {ninetieth:.1%} at the 90th percentile. The limits are "
        f"{kind.leniency * MEDIAN:.0%} and {kind.leniency * NINETIETH:.0%}."
    )
