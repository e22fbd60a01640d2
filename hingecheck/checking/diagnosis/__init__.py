"""After a failure, work out what the solver does instead.

A cause is named only when it explains every probe. No diagnosis is better than a wrong one.
"""

from collections.abc import Collection

from hingecheck.checking import approximate
from hingecheck.checking.diagnosis import causes, lookalikes, multipliers, neighbours, settings
from hingecheck.checking.diagnosis.bias import wrong_bias
from hingecheck.checking.diagnosis.probes import Probes, well_conditioned
from hingecheck.checking.session import Session
from hingecheck.checking.survey import DEATHS, Survey
from hingecheck.claims.law import HISTORY_FREE, OPTIMAL
from hingecheck.reports.findings import Diagnosis

_WOULD_PASS = (
    "It would pass --accuracy approximate, the level for subgradient, Pegasos and simplified SMO."
)


def diagnose(
    session: Session, survey: Survey, failed_claims: Collection[str]
) -> tuple[list[Diagnosis], list[str]]:
    """The causes found, and remarks."""
    options = session.options
    died = any(reply.fault and reply.fault.symptom in DEATHS for reply in survey.replies.values())
    wrong = survey.failed or OPTIMAL in failed_claims
    if not wrong or died or HISTORY_FREE in failed_claims or options.problems or options.data:
        return [], []
    session.stage = "diagnosing"
    probes = Probes(session, survey.replies, survey.failed)
    # An iterative solver is exact about no problem, so its answers are compared on easy ones.
    easy = None
    if OPTIMAL in failed_claims:
        easy = probes if session.approximate else well_conditioned(session)
    only_inexact = easy and set(failed_claims) == {OPTIMAL} and not session.approximate
    would_pass = easy and only_inexact and approximate.within_bounds(easy.excesses())
    return _causes(probes, easy), [_WOULD_PASS] if would_pass else []


def _causes(probes: Probes, easy: Probes | None) -> list[Diagnosis]:
    """From the most certain kind of evidence to the least."""
    found = (
        neighbours.solved_exactly(probes)
        or lookalikes.solved_exactly(probes)
        or settings.too_loose(probes)
        or wrong_bias(probes)
        or settings.too_few_steps(probes, easy)
        or multipliers.wrong_alpha(probes)
        or (neighbours.solved_nearly(easy) if easy else [])
    )
    has_no_cost = "cost" not in probes.session.running.profile.features
    if has_no_cost and all(cause.id != "ignores-c" for cause in found):
        found = [causes.named("ignores-c", "It has no parameter for C."), *found]
    return found
