"""Turn a claim's findings into the one to show: small, and repeated in a fresh process."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from hingecheck.checking.blame import unrepeated
from hingecheck.checking.harness import Harness
from hingecheck.checking.log import Exhibits, Finding, Log
from hingecheck.checking.plan import Plan
from hingecheck.claims.claim import Claim
from hingecheck.errors import ExerciseError, OutOfTime
from hingecheck.problems.shrink import complexity, shrink
from hingecheck.reports.report import is_shown
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.worker.symptom import DEATHS, Symptom

MOST_TRIES = 250
_DEATH_TRIES = 50  # what a try counts for if the process dies of it
_MOST_SECONDS = 30  # of the solver's, since one call on a large problem can take several
_SHARE = 0.6  # of the time for the whole check
_OF_AN_ANSWER = (Symptom.NOT_OPTIMAL, Symptom.NOT_FINITE, Symptom.HAS_B)

Keep = Callable[[Finding], bool]  # whether a smaller finding will do


def minimise(
    findings: Sequence[Finding], plan: Plan, log: Log, harness: Harness, keep: Keep = bool
) -> Finding:
    first = findings[0]
    if first.violation.is_final or plan.own_problems:
        return first
    try:
        return _minimised(findings, plan, log, harness, keep)
    except OutOfTime:
        return first if first.symptom == Symptom.TIMEOUT else min(findings, key=_size)


def showing(
    shows: Callable[[Problem, Answer], bool],
    exhibits: Exhibits,
    plan: Plan,
    log: Log,
    harness: Harness,
) -> Exhibits | None:
    """Exhibits whose wrong answer shows the cause that was named, if the present one does not."""

    def keep(finding: Finding) -> bool:
        answer = finding.reply and finding.reply.answer
        return bool(answer and np.isfinite(answer.w).all() and shows(finding.problem, answer))

    shown = next((f for f in exhibits.values() if f.symptom in _OF_AN_ANSWER), None)
    if shown and keep(shown):
        return None
    is_final = shown and shown.violation.is_final
    wrong = _far_off(shown, log, harness) if shown and is_final else log.findings
    findings = [
        f for f in wrong if f.symptom in _OF_AN_ANSWER and f.claim in plan.claims and keep(f)
    ]
    if not findings:
        return None
    claim = findings[0].claim
    like_it = [finding for finding in findings if finding.claim is claim]
    others = {key: finding for key, finding in exhibits.items() if key is not claim}
    return {claim: minimise(like_it, plan, log, harness, keep), **others}


def _far_off(finding: Finding, log: Log, harness: Harness) -> list[Finding]:
    """The same finding, on each answer that is at least half as far from the minimum."""
    excess = {p: harness.rulebook(p).excess(answer) for p, answer in log.answers.items()}
    far = sorted((p for p in excess if 2 * excess[p] >= excess[finding.problem]), key=complexity)
    return [replace(finding, problem=p, reply=log.replies[p]) for p in far]


def _minimised(
    findings: Sequence[Finding], plan: Plan, log: Log, harness: Harness, keep: Keep
) -> Finding:
    first = findings[0]
    hang, stage = first.symptom == Symptom.TIMEOUT, f"shrinking {first.claim.id}"
    with harness.stage(stage, hurried=hang):
        smallest = min(filter(first.is_like, findings), key=_size)
        small = _shrunk(harness, smallest, keep)
    if smallest.problem in log.clouds and not is_shown(small.problem):
        small = smallest  # neither can be printed, and this one can be named
    with harness.stage(stage):
        if hang:  # only the first had the full limit
            return first if small is first else _afresh(harness, small) or first
        repeated = _afresh(harness, small) or _afresh(harness, first)
        spoil = partial(_spoiled, harness, first.problem.plain, log.history)
        return repeated or unrepeated(first, plan, spoil)


def _size(finding: Finding) -> tuple[float, ...]:
    return complexity(finding.problem)


def _shrunk(harness: Harness, finding: Finding, keep: Keep) -> Finding:
    smallest, tries, end = finding, 0, harness.seconds + _MOST_SECONDS

    def fails(problem: Problem) -> bool:
        nonlocal smallest, tries
        found: Sequence[Finding] = ()
        with suppress(ExerciseError):  # its author never met this problem
            found = harness.attempt(finding.claim, problem).findings
        tries += _DEATH_TRIES if any(other.symptom in DEATHS for other in found) else 1
        again = [other for other in found if other.is_like(finding) and keep(other)]
        smallest = again[0] if again else smallest
        return bool(again)

    with harness.until(_SHARE), suppress(OutOfTime):
        shrink(finding.problem, fails, spent=lambda: tries >= MOST_TRIES or harness.seconds > end)
    return smallest


def _afresh(harness: Harness, finding: Finding) -> Finding | None:
    harness.restart()
    found = harness.attempt(finding.claim, finding.problem).findings
    return next((other for other in found if other.claim is finding.claim), None)


def _spoiled(
    harness: Harness, problem: Problem, history: Sequence[Problem], claim: Claim
) -> Finding | None:
    """A fresh process gets the problem right. Look for the earlier call that spoils it."""

    def findings(earlier: tuple[Problem, ...]) -> Sequence[Finding]:
        harness.restart()
        return harness.audit(problem.delivered(earlier=earlier)).findings

    for earlier in _suspects(problem, history):
        # Unless it happens twice, it may have been chance.
        if (found := findings(earlier)) and findings(earlier):
            spoiled = replace(found[0], claim=claim)
            smallest = replace(spoiled, problem=_smallest_sequence(problem))
            return _afresh(harness, smallest) or spoiled
    return None


def _suspects(problem: Problem, history: Sequence[Problem]) -> list[tuple[Problem, ...]]:
    """Single earlier calls, the likeliest first, and then all of them."""
    before = tuple(history[: history.index(problem)] if problem in history else history)
    single = [
        *[earlier for earlier in before if earlier.X.shape == problem.X.shape][:1],
        *[earlier for earlier in before if earlier.d == problem.d][:1],
        *before[-1:],
        *before[:1],
    ]
    return [*((suspect,) for suspect in dict.fromkeys(single)), before]


def _smallest_sequence(problem: Problem) -> Problem:
    """The smallest pair of problems that could show the same thing."""
    pair = problem.take([int(problem.y.argmin()), int(problem.y.argmax())])
    small = problem if pair.obstacle else pair
    return small.delivered(earlier=(small.mirrored.but(X=2 * small.X),))
