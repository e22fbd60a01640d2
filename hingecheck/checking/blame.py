"""Which claim takes the blame: within one call, one trial, the whole run, and the report.

Nothing else decides that. Where a decision takes more calls, it is handed a way to make them.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from hingecheck.checking.known import Entry
from hingecheck.checking.log import Exhibits, Finding, Log, Trial, by_failed_claim
from hingecheck.checking.plan import Plan
from hingecheck.claims.claim import Claim, law_of
from hingecheck.claims.law import HISTORY_FREE, OPTIMAL, Violation
from hingecheck.claims.solver import Rulebook
from hingecheck.claims.suite import Suite
from hingecheck.reports.report import Outcome
from hingecheck.solvers.protocol import Reply
from hingecheck.verdict.problem import Problem
from hingecheck.worker.symptom import OVER_A_LIMIT, TOO_LARGE, Symptom

Audit = Callable[[Problem], Trial]  # what the contract says of the answer to a problem


def first_breaches(contract: Iterable[Claim], attempt: Callable[[Claim], Trial]) -> Trial:
    """The contract on one call. A law is not tried unless all that it needs has passed."""
    outcomes, findings = dict[str, Outcome](), list[Finding]()
    for claim in contract:
        if all(outcomes.get(need) is Outcome.PASSED for need in law_of(claim).needs):
            trial = attempt(claim)
            outcomes |= trial.outcomes
            findings += trial.findings
    return Trial(outcomes, tuple(findings))


def attribute(
    claim: Claim, problem: Problem, own: Trial, calls: Mapping[Problem, Reply], audit: Audit
) -> Trial:
    """A law's trial, given its calls. If one was answered wrongly, that is the root cause."""
    suite = law_of(claim).suite

    def blocked_by(others: Iterable[Problem]) -> Trial | None:
        findings = next((found for other in others if (found := audit(other).findings)), ())
        return Trial({claim.id: Outcome.BLOCKED}, findings) if findings else None

    for asked, reply in calls.items():
        if not suite.keeps_blame and (blocked := blocked_by(asked.delivery.earlier)):
            return blocked
        if _is_let_off(suite, reply):
            return Trial({claim.id: Outcome.SKIPPED})
        if findings := audit(asked).findings:
            # The failure is the law's own only if what the law adds is what breaks the answer.
            mine = replace(findings[0], claim=claim, problem=problem)
            return blocked_by(_as_in_the_pool(claim, asked)) or Trial(
                {claim.id: Outcome.FAILED}, (mine,)
            )
        if Outcome.INCONCLUSIVE in audit(asked).outcomes.values() and not own.findings:
            return Trial({claim.id: Outcome.INCONCLUSIVE})
    return own


def _is_let_off(suite: Suite, reply: Reply) -> bool:
    declined = suite.may_decline and reply.symptom == Symptom.UNSUPPORTED
    return declined or (suite.may_be_slow and reply.symptom in TOO_LARGE)


def _as_in_the_pool(claim: Claim, asked: Problem) -> list[Problem]:
    """The same problem as the pool might have posed it, if it could have."""
    is_another = asked.is_weighted or asked.delivery.params
    return [] if law_of(claim).suite.keeps_blame or is_another else [asked.plain]


def excuse(trial: Trial, known: Iterable[Entry], rulebook: Rulebook) -> Trial:
    """The trial, with the findings that a known failure covers set apart."""
    excused = tuple(f for f in trial.findings if any(entry.covers(f, rulebook) for entry in known))
    news = tuple(finding for finding in trial.findings if finding not in excused)
    return replace(trial, findings=news, excused=excused)


def blame(plan: Plan, log: Log) -> list[Claim]:
    """The claims that fail, leaving out those whose failure follows from another's."""
    return [claim for claim in plan.claims if log.against(claim) and not blocker(claim, plan, log)]


def blocker(claim: Claim, plan: Plan, log: Log) -> Claim | None:
    """The failed claim that makes this one pointless to try or to report, if there is one."""
    planned = {other.id: other for other in plan.claims}
    # A rare crash does not account for many wrong answers.
    enough = len(log.against(claim)) if claim.id == OPTIMAL else 0
    for need in (planned[name] for name in law_of(claim).needs if name in planned):
        root = blocker(need, plan, log) or need
        if len(log.against(root)) >= max(enough, 1):
            return root
    return None


def foregone(claim: Claim, plan: Plan, log: Log) -> str:
    """Why not to pose new problems unasked: a known failure's entry could not list them."""
    law = law_of(claim)
    for entry in log.still_failing if law.suite.explorer and claim not in plan.requested else ():
        needed = not entry.is_narrow or entry.claim.id in law.needs
        if needed and not entry.only_when and entry.symptom not in OVER_A_LIMIT:
            return f"they may only repeat the known failure of {entry.claim.id}"
    return ""


def unrepeated(finding: Finding, plan: Plan, spoil: Callable[[Claim], Finding | None]) -> Finding:
    """A fresh process gets it right, so the blame goes to earlier calls or else to chance.

    `spoil` looks for earlier calls that bring the failure back, as a finding against that claim.
    """
    if not law_of(finding.claim).exercise and (spoiled := spoil(plan.catalogue[HISTORY_FREE])):
        return spoiled
    violation = finding.violation
    message = f"{violation.message} This did not repeat in a fresh process, so chance plays a part."
    return replace(finding, violation=Violation(message, violation.symptom, violation.on))


def leads(claim: Claim, exhibits: Exhibits) -> bool:
    """Whether to report it first. Wrong answers say more than a rare crash beside them."""
    return claim.id == OPTIMAL and OPTIMAL in by_failed_claim(exhibits)


def root_cause(claim: Claim, plan: Plan, log: Log, exhibits: Exhibits) -> Claim | None:
    """The claim whose reported failure accounts for this one's not being judged."""
    root = claim if claim in exhibits else blocker(claim, plan, log)
    if root:
        return exhibits[root].claim if root in exhibits else root
    cut_short = log.outcomes(claim)[Outcome.BLOCKED] and log.judged(claim) < law_of(claim).count
    first: Finding | None = next(iter(exhibits.values()), None)
    return first.claim if first and cut_short else None
