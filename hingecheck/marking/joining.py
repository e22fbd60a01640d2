"""The reports on a file's parts, as the one report that its student reads."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from hingecheck.claims.law import OPTIMAL
from hingecheck.course.assignment import SOLVER
from hingecheck.course.part import Part
from hingecheck.exercises.explaining import slug
from hingecheck.problems.worked import worked
from hingecheck.repair.found import Change
from hingecheck.reports.report import ClaimResult, Failure, Outcome, Report
from hingecheck.worker.symptom import Symptom


def joined(parts: Sequence[Part], reports: Mapping[str, Report]) -> Report:
    """It is the solver's report, if there is one, with a claim for each of the other parts."""
    checked = [(part, reports[part.name]) for part in parts if part.name in reports]
    first = checked[0][1]
    claims = [claim for part, report in checked for claim in _claims(part, report)]
    bare = Report(first.solver, "exercises only", "", first.accuracy, first.seed, 0, ())
    return replace(
        reports.get(SOLVER, bare),
        source=first.source,
        formulation="; ".join(_formulations(checked)),
        claims=tuple(_with_slips(claims)),
        diagnoses=tuple(replace(d, part=p.name) for p, report in checked for d in report.diagnoses),
        notes=tuple({note: None for _, report in checked for note in report.notes}),
        solver_calls=sum(report.solver_calls for report in reports.values()),
        forbidden_calls=tuple(sorted({m for r in reports.values() for m in r.forbidden_calls})),
        missing_module=max(report.missing_module for report in reports.values()),
    )


def with_absent(report: Report, absent: Iterable[str], cause: str, is_proof: bool) -> Report:
    """A part that could not be run gets a claim too, so that the whole never reads as a pass."""
    claims = []
    for name in absent:
        claim = ClaimResult(
            "solver-runs" if name == SOLVER else f"exercise-{slug(name)}",
            f"{name or 'The solver'} can be run.",
            Outcome.INCONCLUSIVE,
            cause,
            exercise=name,
        )
        failure = Failure(worked("gap"), Symptom.UNLOADABLE, cause, is_exercise=True)
        failed = replace(claim, outcome=Outcome.FAILED, reason="", failure=failure)
        claims.append(failed if is_proof else claim)
    return replace(report, claims=(*claims, *report.claims))


def _formulations(checked: Sequence[tuple[Part, Report]]) -> Iterator[str]:
    for part, report in checked:
        if part.adapter:
            yield f"for {part.name}, {report.formulation} at accuracy {report.accuracy}"
        elif part.name == SOLVER:
            yield report.formulation


def _claims(part: Part, report: Report) -> Iterator[ClaimResult]:
    is_whole = part.adapter and any(claim.id == OPTIMAL for claim in report.claims)
    for claim in [_folded(part, report)] if is_whole else report.claims:
        speaks_for_it = claim.exercise or claim.id == OPTIMAL
        yield replace(claim, forbidden=report.forbidden_calls) if speaks_for_it else claim


def _with_slips(claims: Sequence[ClaimResult]) -> Iterator[ClaimResult]:
    """Exercises have the same slip if one edit mends each, at the same line or in the same way."""
    slips = dict[object, str]()
    for claim in claims:
        repair = claim.failure and claim.failure.repair
        if not (repair and repair.edits == 1 and claim.exercise and claim.part is None):
            yield claim
            continue
        signs = [
            sign for change in (*repair.changes, *repair.alternatives) for sign in _signs(change)
        ]
        slip = next((slips[sign] for sign in signs if sign in slips), claim.exercise)
        slips = dict.fromkeys(signs, slip) | slips
        yield replace(claim, slip=slip)


def _signs(change: Change) -> Iterator[object]:
    """Its lines, and the words that it changes with one on each side."""
    yield from ((change.cell, line) for line in change.code)
    old, new = (
        re.findall(r"[\w.]+|\S", " ".join(re.findall(f"(?m)^{sign}(.*)", change.hunks)))
        for sign in (r"-", r"\+")
    )
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(1):
        yield tuple(old[group[0][1] : group[-1][2]]), tuple(new[group[0][3] : group[-1][4]])


def _folded(part: Part, report: Report) -> ClaimResult:
    """A course's solver gets one claim, which shows the root cause of its failures."""
    outcome = (Outcome.PASSED, Outcome.FAILED, Outcome.INCONCLUSIVE)[report.exit_code]
    whole = next(iter(report.failures), None) or ClaimResult("", "", outcome)
    if failure := whole.failure:
        message = f"{failure.message}\n{report.tally}" if report.tally.failed else failure.message
        whole = replace(whole, failure=replace(failure, message=message, is_exercise=True))
    claim = replace(whole, id=part.claim.id, statement=part.claim.statement, reach=None)
    return replace(claim, exercise=part.name, checked=report.tally.tried, part=report)
