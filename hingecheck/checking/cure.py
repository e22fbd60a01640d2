"""Whether an estimator falls short only through its stopping rule. A second run is the proof."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from hingecheck.checking.approximate import NINETIETH
from hingecheck.checking.diagnosis import causes
from hingecheck.checking.harness import Harness
from hingecheck.checking.log import Exhibits, Finding, Log
from hingecheck.checking.plan import Plan
from hingecheck.checking.run import run
from hingecheck.claims.claim import law_of
from hingecheck.claims.law import OPTIMAL
from hingecheck.claims.suite import LIBRARY, SEARCH, STRESS
from hingecheck.errors import OutOfTime
from hingecheck.reports.report import Diagnosis
from hingecheck.solvers.protocol import Reply
from hingecheck.solvers.subject import Subject
from hingecheck.verdict.problem import Problem
from hingecheck.worker import declared
from hingecheck.worker.symptom import Symptom

_SAMPLE = 20  # of the failures, on which a setting is tried before the whole run

Params = Mapping[str, object]


def stopping_rule(plan: Plan, log: Log, exhibits: Exhibits, harness: Harness) -> list[Diagnosis]:
    with suppress(OutOfTime):
        return _stopping_rule(plan, log, exhibits, harness)
    return []


def _stopping_rule(plan: Plan, log: Log, exhibits: Exhibits, harness: Harness) -> list[Diagnosis]:
    shown = next(iter(exhibits.values()), None)
    if not shown or shown.symptom not in (Symptom.NOT_OPTIMAL, Symptom.ALPHA, Symptom.PREDICTIONS):
        return []
    sample = [shown, *log.against(shown.claim)[:_SAMPLE]]
    # Other claims that were asked for may fail for reasons of their own.
    apart = [c for c in plan.claims if law_of(c).suite in (LIBRARY, STRESS, SEARCH)]
    plan = replace(plan, claims=tuple(c for c in plan.claims if c is shown.claim or c not in apart))
    ladder = list(_more_patient(plan.pose.form.parameters))
    for params in ladder:
        again = Harness(plan, cast(Subject, _Retuned(harness.subject, params)))
        again.rulebook = harness.rulebook
        with again.stage("trying other parameters", hurried=True):
            left = _still_failing(sample, plan, again)
            is_promising = len([*left]) < len(sample) / 2 if params is ladder[-1] else not any(left)
        if is_promising and (text := _outcome(params, run(plan, again), params is ladder[-1], log)):
            shown_too = not any(_still_failing([shown], plan, again))
            rest = "" if shown_too else " The problem shown is one that it does not cure."
            return [causes.named("stopping-rule", text + rest)]
    return []


def _outcome(params: Params, second: Log, is_last: bool, first: Log) -> str:
    flags = " ".join(f"--param {key}={value!r}" for key, value in params.items())
    if second.cut_short:
        return ""
    if not second.findings:
        return (
            f"It falls short only because it stops too soon. A second run, with {flags}, passes on "
            f"all of its {len(second.replies)} problems."
        )
    before, after = ({finding.problem for finding in log.findings} for log in (first, second))
    if not is_last or len(before & after) >= len(before) / 2:
        return ""
    return (
        f"Mostly it stops too soon. In a second run, with {flags}, {len(before - after)} of the "
        f"{len(before)} problems that failed pass. That run still fails on {len(after)}."
    )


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


def _more_patient(own: Params) -> Iterator[Params]:
    """Settings of the stopping rule, from the smallest change to the largest."""
    tolerances, limits = declared.stopping_rule(own)
    # A stochastic solver stops when its noisy objective fails to fall, however small the tolerance.
    rungs = (
        ((None, 10), (None, 100)) if declared.is_stochastic(own) else ((1e-6, 100), (1e-10, 10**4))
    )
    seen: list[Params] = [{}]
    for tolerance, factor in rungs:
        tighter = {key: tolerance for key, value in tolerances.items() if value > (tolerance or 0)}
        longer = {key: max(value, 1000) * factor for key, value in limits.items() if value < 10**7}
        for params in (
            dict[str, object](tighter),
            dict[str, object](longer),
            {**tighter, **longer},
        ):
            if params not in seen:
                seen.append(params)
                yield params


class _Retuned:
    """The subject, with other parameters for every fit."""

    def __init__(self, subject: Subject, params: Params) -> None:
        self._subject, self._params = subject, params

    def __getattr__(self, name: str) -> object:
        return getattr(self._subject, name)

    def fit(self, problem: Problem, *more: Any, **named: Any) -> Reply:
        params = (*self._params.items(), *problem.delivery.params)
        retuned = problem.but(delivery=replace(problem.delivery, params=params))
        return self._subject.fit(retuned, *more, **named)
