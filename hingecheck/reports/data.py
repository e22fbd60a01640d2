"""A report as JSON data."""

import math
from dataclasses import asdict
from typing import Any

from hingecheck.problems.records import plain, to_record
from hingecheck.reports.findings import SHOWN_ENTRIES, ClaimResult, Failure, Findings
from hingecheck.verdict.problem import Answer

SCHEMA = 1


def as_dict(report: Findings) -> dict[str, Any]:
    certificates = [
        {
            "accepted": certificate.accepted,
            "objective": certificate.objective,
            "optimum": list(certificate.optimum),
            "gap": list(certificate.gap),
            "tolerance": certificate.tolerance,
        }
        for certificate in report.certificates
    ]
    document = {
        "schema": SCHEMA,
        "passed": report.passed,
        "solver": report.solver,
        "reading": report.reading,
        "formulation": report.formulation,
        "accuracy": report.accuracy,
        "seed": report.seed,
        "solver_calls": report.solver_calls,
        "claims": [_claim(claim) for claim in report.claims],
        "diagnoses": [asdict(diagnosis) for diagnosis in report.diagnoses],
        "tally": asdict(report.tally),
        "notes": list(report.notes),
        "certificates": certificates,
    }
    return dict(_strict(document))


def _claim(claim: ClaimResult) -> dict[str, Any]:
    record = {"id": claim.id, "outcome": str(claim.outcome), "checked": claim.checked}
    reason = {"reason": claim.reason} if claim.reason else {}
    return record | reason | (_failure(claim.failure) if claim.failure else {})


def _failure(failure: Failure) -> dict[str, Any]:
    problem = failure.problem
    described = {"rows": problem.n, "columns": problem.d, "C": problem.C}
    fields = {
        "symptom": failure.symptom,
        "message": failure.message,
        "counterexample": to_record(problem) if problem.X.size <= SHOWN_ENTRIES else described,
        "answer": failure.answer and _answer(failure.answer, failure),
        "objective": failure.objective,
        "better": failure.better and _answer(failure.better, failure),
        "better_objective": failure.better_objective,
        "traceback": failure.traceback,
        "output": failure.output,
        "warnings": list(failure.warnings),
        "snippet": failure.snippet,
    }
    return {key: value for key, value in fields.items() if value not in (None, "", [])}


def _answer(answer: Answer, failure: Failure) -> dict[str, Any]:
    kernel = failure.problem.kernel
    record = {} if kernel else {"w": plain(answer.w)}
    record["b"] = plain(answer.b)
    if answer.alpha is not None and (kernel or failure.problem.n <= SHOWN_ENTRIES):
        record["alpha"] = plain(answer.alpha)
    return record


def _strict(value: Any) -> Any:
    """JSON has no NaN or infinity, so they are written as the text that float() reads."""
    match value:
        case dict():
            return {key: _strict(item) for key, item in value.items()}
        case list():
            return [_strict(item) for item in value]
        case float() if not math.isfinite(value):
            return str(value)
    return value
