"""After a failure, work out what the solver does instead.

A cause is named only when it explains every probe. No diagnosis is better than a wrong one.
"""

from dataclasses import dataclass

from hingecheck.checking import approximate
from hingecheck.checking.bench import Bench
from hingecheck.checking.diagnosis import (
    causes,
    lookalikes,
    multipliers,
    neighbours,
    relatives,
    settings,
)
from hingecheck.checking.diagnosis.bias import wrong_bias
from hingecheck.checking.diagnosis.probes import Probes, well_conditioned
from hingecheck.checking.log import Exhibits, Log, by_failed_claim
from hingecheck.checking.plan import Plan
from hingecheck.claims.law import HISTORY_FREE, OPTIMAL
from hingecheck.reports.report import Diagnosis
from hingecheck.solvers.setup import Feature
from hingecheck.solvers.symptom import DEATHS

_WOULD_PASS = (
    "It would pass --accuracy approximate, the level for subgradient, Pegasos and simplified SMO."
)


@dataclass(frozen=True)
class Explanation:
    diagnoses: tuple[Diagnosis, ...] = ()
    remarks: tuple[str, ...] = ()


def diagnose(plan: Plan, log: Log, exhibits: Exhibits, bench: Bench) -> Explanation:
    failed = by_failed_claim(exhibits).keys()
    if plan.own_problems or not _can_be_explained(log, exhibits):
        return Explanation()
    with bench.stage("diagnosing"):
        probes = _probes(plan, log, bench)
        if not plan.pose.form.is_textbook:
            return Explanation(tuple(relatives.solved_exactly(probes)))
        # An iterative solver is exact about no problem, so its answers are compared on easy ones.
        easy = well_conditioned(probes) if OPTIMAL in failed else None
        found = _with_missing_cost(_causes(probes, easy), bench)
    only_inexact = failed == {OPTIMAL} and not plan.options.approximate
    would_pass = easy and only_inexact and approximate.within_bounds(easy.excesses())
    return Explanation(tuple(found), (_WOULD_PASS,) if would_pass else ())


def _probes(plan: Plan, log: Log, bench: Bench) -> Probes:
    """The answers to the solver's usual kind of problem."""
    form = plan.pose.form
    kind = form.model, form.class_weight
    usual = {p: r for p, r in log.replies.items() if (p.form.model, p.form.class_weight) == kind}
    return Probes(plan, bench, usual, [problem for problem in log.failed if problem in usual])


def _can_be_explained(log: Log, exhibits: Exhibits) -> bool:
    """There are wrong answers, and they follow from the problems alone."""
    failed = by_failed_claim(exhibits)
    died = any(reply.symptom in DEATHS for reply in log.replies.values())
    return bool(log.failed or OPTIMAL in failed) and not died and HISTORY_FREE not in failed


def _causes(probes: Probes, easy: Probes | None) -> list[Diagnosis]:
    """From the most certain kind of evidence to the least."""
    return (
        neighbours.solved_exactly(probes)
        or relatives.solved_exactly(probes)
        or lookalikes.solved_exactly(probes)
        or settings.too_loose(probes)
        or wrong_bias(probes)
        or settings.too_few_steps(probes, easy)
        or multipliers.wrong_alpha(probes)
        or (neighbours.solved_nearly(easy) if easy else [])
    )


def _with_missing_cost(found: list[Diagnosis], bench: Bench) -> list[Diagnosis]:
    missing = causes.named("ignores-c", "It has no parameter for C.")
    named = Feature.COST in bench.features or any(cause.id == missing.id for cause in found)
    return found if named else [missing, *found]
