"""Whether an estimator falls short only through its stopping rule. A second run is the proof."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, cast

from hingecheck.checking.approximate import NINETIETH
from hingecheck.checking.blame import blame
from hingecheck.checking.diagnosis import causes
from hingecheck.checking.diagnosis.probes import Explanation
from hingecheck.checking.harness import Harness
from hingecheck.checking.log import Exhibits, Finding, Log
from hingecheck.checking.minimise import minimise
from hingecheck.checking.plan import Plan
from hingecheck.checking.report import report
from hingecheck.checking.run import run
from hingecheck.claims.law import OPTIMAL
from hingecheck.errors import OutOfTime
from hingecheck.reports.report import ClaimResult, Diagnosis, Outcome, Report
from hingecheck.solvers.protocol import Reply
from hingecheck.solvers.subject import Subject
from hingecheck.verdict.problem import Problem
from hingecheck.worker import declared
from hingecheck.worker.symptom import Symptom

_SAMPLE = 20  # of the failures, on which a setting is tried before the whole run
_OF_STOPPING_EARLY = (Symptom.NOT_OPTIMAL, Symptom.ALPHA, Symptom.PREDICTIONS)

Params = Mapping[str, object]


@dataclass(frozen=True)
class Cure:
    params: Params
    diagnosis: Diagnosis
    harness: Harness  # on which every fit has those parameters

    def unblocking(self, found: Report, plan: Plan) -> Report:
        """The claims that were asked for and blocked are judged with the cure in place."""
        asked = {claim.id for claim in plan.requested}
        blocked = asked & {claim.id for claim in found.claims if claim.outcome is Outcome.BLOCKED}
        params = {**plan.options.params, **self.params}
        plan = replace(plan, options=plan.options.model_copy(update={"params": params}))
        with suppress(OutOfTime):
            if blocked and not (log := run(plan, self.harness)).against(plan.catalogue[OPTIMAL]):
                failed = (claim for claim in blame(plan, log) if claim.id in blocked)
                exhibits = {c: minimise(log.against(c), plan, log, self.harness) for c in failed}
                second = report(plan, log, exhibits, Explanation(), self.harness)
                claims = (self._told(second[c.id]) if c.id in blocked else c for c in found.claims)
                note = f"The further claims were judged with {_flags(self.params)}."
                return replace(found, claims=tuple(claims), notes=(*found.notes, note))
        return found

    def _told(self, claim: ClaimResult) -> ClaimResult:
        if not (failure := claim.failure):
            return claim
        return replace(claim, failure=replace(failure, problem=_with(self.params, failure.problem)))


def cure_for(plan: Plan, log: Log, exhibits: Exhibits, harness: Harness) -> Cure | None:
    shown = next(iter(exhibits.values()), None)
    if not shown or shown.symptom not in _OF_STOPPING_EARLY:
        return None
    sample = [shown, *log.against(shown.claim)[:_SAMPLE]]
    # Other claims that were asked for may fail for reasons of their own.
    kept = (c for c in plan.claims if c in (shown.claim, *plan.contract) or c not in plan.requested)
    narrow, ladder = replace(plan, claims=tuple(kept)), _more_patient(plan.pose.form.parameters)
    with suppress(OutOfTime):
        for params in ladder:
            again = Harness(plan, cast(Subject, _Retuned(harness.subject, params)))
            again.rulebook, is_last = harness.rulebook, params is ladder[-1]
            with again.stage("trying other parameters", hurried=True):
                left = _still_failing(sample, plan, again)
                is_promising = len([*left]) < len(sample) / 2 if is_last else not any(left)
            if is_promising and (text := _outcome(params, log, run(narrow, again), is_last)):
                if any(_still_failing([shown], plan, again)):
                    text += " The problem shown is one that it does not cure."
                return Cure(params, causes.named("stopping-rule", text), again)
    return None


def _outcome(params: Params, first: Log, second: Log, is_last: bool) -> str:
    if second.cut_short:
        return ""
    if not second.findings:
        return (
            f"It falls short only because it stops too soon. A second run, with {_flags(params)}, "
            f"passes on all of its {len(second.replies)} problems."
        )
    before, after = ({finding.problem for finding in log.findings} for log in (first, second))
    if not is_last or len(before & after) >= len(before) / 2:
        return ""
    return (
        f"Mostly it stops too soon. In a second run, with {_flags(params)}, {len(before - after)} "
        f"of the {len(before)} problems that failed pass. That run still fails on {len(after)}."
    )


def _flags(params: Params) -> str:
    return " ".join(f"--param {key}={value!r}" for key, value in params.items())


def _still_failing(findings: Sequence[Finding], plan: Plan, harness: Harness) -> Iterator[Finding]:
    for finding in findings:
        problem = finding.problem
        if plan.options.approximate and finding.claim.id == OPTIMAL:
            answer = harness.reply(problem).usable
            fails = not answer or harness.rulebook(problem).excess(answer) > NINETIETH
        else:
            fails = bool(harness.attempt(finding.claim, problem).findings)
        if fails:
            yield finding


def _more_patient(own: Params) -> list[Params]:
    """Settings of the stopping rule, from the smallest change to the largest."""
    tolerances, limits = declared.stopping_rule(own)
    # A stochastic solver stops when its noisy objective fails to fall, however small the tolerance.
    rungs = (
        ((None, 10), (None, 100)) if declared.is_stochastic(own) else ((1e-6, 100), (1e-10, 10**4))
    )
    ladder: list[Params] = []
    for tolerance, factor in rungs:
        tighter = {key: tolerance for key, value in tolerances.items() if value > (tolerance or 0)}
        longer = {key: max(value, 1000) * factor for key, value in limits.items() if value < 10**7}
        for params in (tighter, longer, {**tighter, **longer}):
            ladder += [params] if params and params not in ladder else []
    return ladder


def _with(params: Params, problem: Problem) -> Problem:
    changed = (*params.items(), *problem.delivery.params)
    return problem.but(delivery=replace(problem.delivery, params=changed))


class _Retuned:
    """The subject, with other parameters for every fit."""

    def __init__(self, subject: Subject, params: Params) -> None:
        self._subject, self._params = subject, params

    def __getattr__(self, name: str) -> object:
        return getattr(self._subject, name)

    def fit(self, problem: Problem, *more: Any, **named: Any) -> Reply:
        return self._subject.fit(_with(self._params, problem), *more, **named)
