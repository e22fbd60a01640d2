"""Turn a claim's findings into the one to show: small, and repeated in a fresh process."""

from collections.abc import Sequence
from dataclasses import replace

from hingecheck.checking.session import Session
from hingecheck.checking.survey import DEATHS
from hingecheck.checking.trial import Finding
from hingecheck.claims import catalogue
from hingecheck.claims.law import HISTORY_FREE, OPTIMAL, Violation
from hingecheck.problems.shrink import complexity, shrink
from hingecheck.verdict.problem import Problem

MOST_TRIES = 250
_DEATH_TRIES = 50  # what a try counts for if the process dies of it


def distil(session: Session, findings: Sequence[Finding], history: Sequence[Problem]) -> Finding:
    first, options = findings[0], session.options
    if options.problems or options.data or (session.approximate and first.claim.id == OPTIMAL):
        return first
    session.stage = f"shrinking {first.claim.id}"
    alike = [finding for finding in findings if finding.is_like(first)]
    with session.hurried(first.symptom == "timeout"):
        small = _shrunk(session, min(alike, key=lambda finding: complexity(finding.problem)))
    if first.symptom == "timeout":
        # Only the first hang had the full limit.
        return first if small is first else _afresh(session, small) or first
    return _afresh(session, small) or _afresh(session, first) or _spoiled(session, first, history)


def _shrunk(session: Session, finding: Finding) -> Finding:
    smallest, tries = finding, 0

    def fails(problem: Problem) -> bool:
        nonlocal smallest, tries
        found = session.bench.attempt(finding.claim, problem).findings
        tries += _DEATH_TRIES if any(other.symptom in DEATHS for other in found) else 1
        again = [other for other in found if other.is_like(finding)]
        smallest = again[0] if again else smallest
        return bool(again)

    shrink(finding.problem, fails, spent=lambda: tries >= MOST_TRIES)
    return smallest


def _afresh(session: Session, finding: Finding) -> Finding | None:
    session.restart()
    found = session.bench.attempt(finding.claim, finding.problem).findings
    return next((other for other in found if other.claim is finding.claim), None)


def _spoiled(session: Session, finding: Finding, history: Sequence[Problem]) -> Finding:
    """A fresh process gets the problem right. Look for the earlier call that spoils it."""
    problem = finding.problem.plain
    before = list(history[: history.index(problem)] if problem in history else history)
    suspects = [
        *[earlier for earlier in before if earlier.X.shape == problem.X.shape][:1],
        *[earlier for earlier in before if earlier.d == problem.d][:1],
        *before[-1:],
        *before[:1],
    ]
    claim = catalogue.named(HISTORY_FREE)
    for earlier in [*((suspect,) for suspect in dict.fromkeys(suspects)), tuple(before)]:
        session.restart()
        sequence = problem.delivered(earlier=earlier)
        if found := session.bench.audit(sequence).findings:
            spoiled = replace(found[0], claim=claim)
            return _afresh(session, _shrunk_sequence(session, spoiled)) or spoiled
    violation = finding.violation
    message = f"{violation.message} This did not repeat in a fresh process, so chance plays a part."
    return replace(finding, violation=Violation(message, violation.symptom, violation.on))


def _shrunk_sequence(session: Session, finding: Finding) -> Finding:
    """Try the smallest pair of problems that could show the same thing."""
    problem = finding.problem
    pair = problem.take([int(problem.y.argmin()), int(problem.y.argmax())]).plain
    return replace(finding, problem=pair.delivered(earlier=(pair.but(X=2 * pair.X, y=-pair.y),)))
