"""After a failure, work out what the solver does instead.

A cause is named only on evidence, and with how much it explains. None is better than a wrong one.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from hingecheck.checking import approximate
from hingecheck.checking.diagnosis import (
    causes,
    conventions,
    relatives,
    scales,
    settings,
    wrong_answers,
)
from hingecheck.checking.diagnosis.probes import Probes, well_conditioned
from hingecheck.checking.harness import Harness
from hingecheck.checking.log import Exhibits, Log, by_failed_claim
from hingecheck.checking.plan import Plan
from hingecheck.claims.claim import law_of
from hingecheck.claims.law import HISTORY_FREE, OPTIMAL
from hingecheck.errors import OutOfTime
from hingecheck.reports.report import Diagnosis
from hingecheck.worker.symptom import DEATHS

_WOULD_PASS = (
    "It would pass --accuracy approximate, the level for subgradient, Pegasos and simplified SMO."
)


@dataclass(frozen=True)
class Explanation:
    diagnoses: tuple[Diagnosis, ...] = ()
    remarks: tuple[str, ...] = ()
    misreading: str = ""  # if the failures may be of our making, what would settle that


def diagnose(plan: Plan, log: Log, exhibits: Exhibits, harness: Harness) -> Explanation:
    found = _of_the_solver(plan, log, exhibits, harness)
    return replace(found, diagnoses=(*found.diagnoses, *_of_exercises(plan, exhibits, harness)))


def _of_the_solver(plan: Plan, log: Log, exhibits: Exhibits, harness: Harness) -> Explanation:
    failed = by_failed_claim(exhibits)
    # Answers that depend on earlier calls are no evidence about their problems.
    if (log.failed or OPTIMAL in failed) and HISTORY_FREE not in failed:
        died = any(reply.symptom in DEATHS for reply in log.replies.values())
        with harness.stage("diagnosing", hurried=died), suppress(OutOfTime):
            probes = _probes(plan, log, exhibits, harness)
            return _explain(probes, set(failed))
    return Explanation()


def _of_exercises(plan: Plan, exhibits: Exhibits, harness: Harness) -> Iterator[Diagnosis]:
    for step in plan.samples:
        exhibit = exhibits.get(step.claim) if step.claim else None
        explain = law_of(exhibit.claim).explain if exhibit else None
        if exhibit and explain and exhibit.symptom not in DEATHS:
            with harness.stage("diagnosing"), suppress(OutOfTime):
                yield from explain(harness.solver(), step.problems())


def _probes(plan: Plan, log: Log, exhibits: Exhibits, harness: Harness) -> Probes:
    """The answers to the solver's usual kind of problem."""
    form, shown = plan.pose.form, by_failed_claim(exhibits).get(OPTIMAL)
    kind = form.model, form.class_weight
    usual = {p: r for p, r in log.replies.items() if (p.form.model, p.form.class_weight) == kind}
    witness = Probes(plan, harness, {shown.problem: shown.reply}) if shown and shown.reply else None
    return Probes(plan, harness, usual, [p for p in log.failed if p in usual], witness)


def _explain(probes: Probes, failed: set[str]) -> Explanation:
    if not probes.plan.pose.form.is_textbook:
        return Explanation((*_old_numpy(probes), *_of_a_relative(probes)))
    if misreading := conventions.misreading(probes):
        return Explanation(misreading=misreading)
    found = [*_old_numpy(probes), *scales.uneven_columns(probes)]
    if found or probes.plan.own_problems:
        return Explanation(tuple(found))
    # An iterative solver is exact about no problem, so its answers are compared on easy ones.
    easy = well_conditioned(probes) if probes.wrong else None
    only_inexact = failed == {OPTIMAL} and not probes.plan.options.approximate
    would_pass = easy and only_inexact and approximate.within_bounds(easy.excesses())
    found = wrong_answers.explain(probes, easy)
    return Explanation(tuple(found), (_WOULD_PASS,) if would_pass else ())


def _of_a_relative(probes: Probes) -> list[Diagnosis]:
    if probes.plan.own_problems:
        return []
    return relatives.solved_exactly(probes) or settings.too_few_steps(probes, None)


def _old_numpy(probes: Probes) -> list[Diagnosis]:
    faults = filter(None, (reply.fault for reply in probes.replies.values()))
    removed = " ".join(dict.fromkeys(fault.removed for fault in faults if fault.removed))
    return [causes.named("old-numpy", removed)] if removed else []
