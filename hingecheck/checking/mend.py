"""Look for the line to change: try a failed claim again on small edits of the code."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice

from hingecheck.checking.harness import Harness
from hingecheck.checking.log import Exhibits, Finding, Log, by_failed_claim
from hingecheck.checking.plan import Plan
from hingecheck.claims.claim import Claim, law_of
from hingecheck.claims.law import OPTIMAL
from hingecheck.claims.suite import CONTRACT
from hingecheck.errors import HingecheckError
from hingecheck.problems.shrink import complexity
from hingecheck.repair.found import Repair
from hingecheck.repair.search import Search, Verdict
from hingecheck.reports.report import Outcome
from hingecheck.solvers.target import source_file
from hingecheck.verdict.bracket import is_small
from hingecheck.verdict.problem import Problem
from hingecheck.worker.symptom import Symptom

_FRESH = 40  # problems of another seed, on which an edit is confirmed
_OF_A_SOLVER = 60  # of its own pool, beside all that it failed
# No edit mends a function that is absent, and deleting work would mend its manner.
_PAST_MENDING = (Symptom.MISSING, Symptom.UNLOADABLE, "manner")


def mend(plan: Plan, log: Log, exhibits: Exhibits, harness: Harness) -> dict[str, Repair]:
    """By the id of the failed claim. An edit is confirmed on generated problems, one by one."""
    if plan.own_problems or plan.known or not source_file(harness.subject.account.target):
        return {}
    repairs = {}
    for finding in _worth_a_search(plan, exhibits):
        claim = finding.claim
        against = [claim] if law_of(claim).exercise else plan.contract
        wrong = (each.problem for each in log.findings if each.claim in against)
        failed = sorted(filter(is_small, wrong), key=complexity)
        with (
            harness.stage(f"looking for the line that fails {claim.id}"),
            harness.subject.editing() as editing,
            suppress(Exception),  # the verdict stands, however strange the code is
        ):
            judge, others = partial(_verdict, harness, claim), cache(partial(_others, plan, claim))
            search = Search(editing, judge, [*dict.fromkeys([finding.problem, *failed])], others)
            if repair := search.repair():
                repairs[claim.id] = repair
    return repairs


def _worth_a_search(plan: Plan, exhibits: Exhibits) -> Iterator[Finding]:
    """Each exercise, and a solver once: an edit has to meet its whole contract."""
    found = by_failed_claim(exhibits).values()
    findings = [f for f in found if f.symptom not in _PAST_MENDING and is_small(f.problem)]
    yield from (finding for finding in findings if law_of(finding.claim).exercise)
    if not plan.options.approximate:  # where no one answer is right or wrong
        of_the_solver = [finding for finding in findings if finding.claim in plan.contract]
        yield from sorted(of_the_solver, key=lambda finding: finding.claim.id != OPTIMAL)[:1]


def _verdict(harness: Harness, claim: Claim, problem: Problem) -> Verdict:
    with harness.forgetting(), suppress(HingecheckError):
        trial = harness.attempt(claim, problem)
        for finding in trial.findings:
            return Verdict(False, finding.violation.met)
        return Verdict(trial.outcomes.get(claim.id) is Outcome.PASSED or None)
    return Verdict(False)


def _others(plan: Plan, claim: Claim) -> list[Problem]:
    def posed(plan: Plan, count: int) -> Iterator[Problem]:
        steps = [step for step in plan.samples if step.claim is claim] or plan.opening
        return (problem for step in steps for problem in islice(step.problems(), count))

    fresh = replace(plan, options=plan.options.model_copy(update={"seed": plan.options.seed + 1}))
    law = law_of(claim)
    return [
        *posed(plan, _OF_A_SOLVER if law.suite is CONTRACT else law.count),
        *posed(replace(fresh, scored=False), _FRESH),
    ]
