"""From what a check found to points, with the reason for each."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from hingecheck.checking.approximate import NINETIETH
from hingecheck.checking.session import Session
from hingecheck.checking.survey import Survey
from hingecheck.claims.law import OPTIMAL
from hingecheck.grading.assignment import Assignment
from hingecheck.problems.traits import BY_NAME, is_degenerate
from hingecheck.reports.findings import ClaimResult, Outcome
from hingecheck.reports.report import Report

# α is optional, so a wrong one cannot cost what a wrong (w, b) does.
_BESIDE_THE_ANSWER = ("alpha", "changed")


@dataclass(frozen=True)
class Mark:
    part: str
    score: float
    max_score: float
    reason: str


@dataclass(frozen=True)
class Spread:
    """On how many of the pool's problems (w, b) is wrong or missing."""

    tried: int = 0
    unanswered: int = 0
    rate: float = 0.0  # in the kind of ordinary problem on which it does worse
    extent: str = ""  # that rate, in words

    @staticmethod
    def of(session: Session, survey: Survey) -> "Spread":
        solver = session.solver
        answers = {p: r.answer for p, r in survey.replies.items() if r.answer and r.answer.finite}
        wrong = survey.replies.keys() - answers
        unanswered = len(wrong)
        if not session.approximate:
            findings = [finding for found in survey.findings.values() for finding in found]
            wrong |= {f.problem for f in findings if f.symptom not in _BESIDE_THE_ANSWER}
            wrong &= set(survey.failed)
        elif survey.findings[OPTIMAL]:
            wrong |= {p for p in answers if solver.rule(p).excess(answers[p]) > NINETIETH}
        tried = len(survey.replies)
        if not wrong:
            return Spread(tried)
        # A wrong C shows only where α meets its bound, so the other problems must not dilute it.
        kinds: dict[str, list[bool]] = defaultdict(list)
        for problem in survey.replies:
            optimum = solver.optimum(problem)
            if not is_degenerate(problem, optimum):
                some = "some" if BY_NAME["at-bound"].holds(problem, optimum) else "no"
                kinds[f"ordinary problems in which {some} α reaches C"].append(problem in wrong)
        kinds = kinds or {"problems": [problem in wrong for problem in survey.replies]}
        kind, failures = max(kinds.items(), key=lambda item: fmean(item[1]))
        extent = f"{sum(failures)} of the {len(failures)} {kind}"
        if not any(failures):
            extent = f"{len(wrong)} of {tried} problems, all of them degenerate"
        return Spread(tried, unanswered, fmean(failures), extent)


def has_solver(report: Report) -> bool:
    return any(claim.id == OPTIMAL for claim in report.claims)


def marks(assignment: Assignment, report: Report | None, spread: Spread) -> list[Mark]:
    """A mark for each part of the assignment. Without a report, nothing could be run."""
    found = []
    if points := assignment.solver.points:
        share, reason = _solver_credit(assignment, report, spread)
        found.append(Mark("solver", round(share * points, 2), points, reason))
    claims = {claim.id: claim for claim in report.claims} if report is not None else {}
    for name, exercise in assignment.exercises.items():
        share, reason = _exercise_credit(claims.get(f"exercise-{name}"))
        found.append(Mark(f"exercise {name}", share * exercise.points, exercise.points, reason))
    return found


def _solver_credit(
    assignment: Assignment, report: Report | None, spread: Spread
) -> tuple[float, str]:
    """One deduction, however many claims the fault breaks."""
    if report is None or not has_solver(report):
        return 0, "No solver could be run."
    failed = [claim.id for claim in report.failures if not claim.id.startswith("exercise-")]
    if not failed:
        return 1, "Every claim holds."
    if spread.unanswered == spread.tried:
        return 0, f"It answered none of the {spread.tried} problems tried."
    share = round(float(np.interp(spread.rate, (0, 1 / 3, 1), assignment.solver.partial_credit)), 2)
    if not spread.extent:
        return (
            share,
            f"It fails {', '.join(failed)}, but no (w, b) is far off. That earns {share:.0%}.",
        )
    return share, f"It fails on {spread.extent}. That earns {share:.0%}."


def _exercise_credit(claim: ClaimResult | None) -> tuple[float, str]:
    if claim is None:
        return 0, "It could not be run."
    if claim.failure:
        return 0, claim.failure.message.partition("\n")[0]
    if claim.outcome is Outcome.PASSED:
        return 1, "Correct."
    return 1, f"Not charged: {claim.reason}."
