"""From a stored report to points, with the reason for each. It is pure."""

from dataclasses import dataclass

import numpy as np

from hingecheck.claims.law import OPTIMAL
from hingecheck.grading.assignment import Assignment, SolverTable
from hingecheck.reports.data import Stored, StoredClaim
from hingecheck.reports.report import Outcome


@dataclass(frozen=True)
class Mark:
    part: str
    score: float
    max_score: float
    reason: str


def marks(assignment: Assignment, report: Stored | None) -> list[Mark]:
    """A mark for each part of the assignment. Without a report, nothing could be run."""
    found = []
    if points := assignment.solver.points:
        share, reason = _solver_credit(assignment.solver, report)
        found.append(Mark("solver", round(share * points, 2), points, reason))
    claims = {claim.get("exercise"): claim for claim in report["claims"]} if report else {}
    for name, exercise in assignment.exercises.items():
        share, reason = _exercise_credit(claims.get(name))
        found.append(Mark(f"exercise {name}", share * exercise.points, exercise.points, reason))
    return found


def _solver_credit(terms: SolverTable, report: Stored | None) -> tuple[float, str]:
    """One deduction, however many claims the fault breaks."""
    if not report or all(claim["id"] != OPTIMAL for claim in report["claims"]):
        return 0, "No solver could be run."
    failed, spread = list(filter(_fails_the_solver, report["claims"])), report["spread"]
    if not failed:
        return 1, "Every claim holds."
    if spread["unanswered"] == spread["tried"]:
        return 0, f"It answered none of the {spread['tried']} problems tried."
    share = round(float(np.interp(spread["rate"], (0, 1 / 3, 1), terms.partial_credit)), 2)
    beside = f"{', '.join(claim['id'] for claim in failed)}, but no (w, b) is far off"
    how = f"on {spread['extent']}" if spread["extent"] else beside
    return share, f"It fails {how}. That earns {share:.0%}."


def _fails_the_solver(claim: StoredClaim) -> bool:
    return claim["outcome"] == Outcome.FAILED and "exercise" not in claim


def _exercise_credit(claim: StoredClaim | None) -> tuple[float, str]:
    if claim is None:
        return 0, "It could not be run."
    if claim["outcome"] == Outcome.FAILED:
        return 0, claim.get("message", "").partition("\n")[0]
    if claim["outcome"] == Outcome.PASSED:
        return 1, "Correct."
    return 1, f"Not charged: {claim['reason']}."
