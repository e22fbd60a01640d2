"""A report as JSON data."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import NotRequired, Required, TypedDict, cast

from hingecheck.problems.records import plain, to_record
from hingecheck.reports.report import SHOWN_ENTRIES, ClaimResult, Failure, Report, is_shown
from hingecheck.verdict.problem import Answer

SCHEMA = 1
_FOR_MARKS = ("passed", "tally", "distances", "helped")


class StoredClaim(TypedDict, total=False):
    id: Required[str]
    outcome: Required[str]
    exercise: str
    reason: str
    statement: str
    message: str
    symptom: str
    fingerprint: str
    slip: str
    lines: list[int]
    edits: int
    repair: str
    forbidden_calls: list[str]
    part: "Stored"


class StoredTally(TypedDict):
    tried: int
    failed: int


class StoredDistances(TypedDict):
    measure: str
    near: float
    far: float
    given: list[float | None]
    with_best_b: list[float | None]


class StoredDiagnosis(TypedDict):
    id: str
    text: str
    title: NotRequired[str]
    part: NotRequired[str]
    cost: NotRequired[float | None]


class Stored(TypedDict):
    """The keys that marks are made from. docs/reference.md has them all."""

    passed: bool
    claims: list[StoredClaim]
    diagnoses: list[StoredDiagnosis]
    tally: StoredTally
    distances: StoredDistances
    forbidden_calls: list[str]
    helped: NotRequired["Stored"]


def stored(report: Report) -> Stored:
    kept = ("accepted", "objective", "optimum", "gap", "tolerance")
    document = {
        "schema": SCHEMA,
        "passed": report.passed,
        "solver": report.solver,
        **({"error": report.error} if report.error else {}),
        "reading": report.reading,
        **({"data": report.data} if report.data else {}),
        "formulation": report.formulation,
        "accuracy": report.accuracy,
        "seed": report.seed,
        "solver_calls": report.solver_calls,
        "claims": [_claim(claim, report) for claim in report.claims],
        "diagnoses": [asdict(diagnosis) for diagnosis in report.diagnoses],
        "tally": asdict(report.tally),
        "distances": report.distances and asdict(report.distances),
        "notes": report.notes,
        "forbidden_calls": report.forbidden_calls,
        "certificates": [{key: getattr(c, key) for key in kept} for c in report.certificates],
    }
    helped = {} if report.helped is None else {"helped": _for_marks(report.helped)}
    return cast(Stored, _strict(document | helped))


def _for_marks(report: Report) -> dict[str, object]:
    """A report inside another, without its seed or its inputs."""
    whole: Mapping[str, object] = stored(report)
    kept = {key: whole[key] for key in _FOR_MARKS if key in whole}
    claims = [{"id": c.id, "outcome": str(c.outcome)} for c in report.claims if not c.exercise]
    return kept | {"claims": claims, "diagnoses": [{"id": d.id} for d in report.diagnoses]}


def _claim(claim: ClaimResult, report: Report) -> dict[str, object]:
    record = {"id": claim.id, "outcome": str(claim.outcome), "checked": claim.checked}
    more: dict[str, object]
    more = {"exercise": claim.exercise, "reason": claim.reason, "implied": claim.implied}
    more["forbidden_calls"] = claim.forbidden
    more |= {"fingerprint": claim.fingerprint, "slip": claim.slip}
    more["reach"] = claim.reach and asdict(claim.reach)
    more["part"] = claim.part is not None and _for_marks(claim.part)
    record |= {key: value for key, value in more.items() if value}
    if claim.failure:
        record |= {"statement": claim.statement, **_failure(claim.failure)}
        if repair := claim.failure.repair:
            record |= {"lines": repair.lines, "edits": repair.edits}
        if diff := report.diff(claim.failure):
            record["repair"] = diff
    return record


def _failure(failure: Failure) -> dict[str, object]:
    problem = failure.problem
    described = {"rows": problem.n, "columns": problem.d, "C": problem.C}
    fields = {
        "symptom": failure.symptom,
        "message": failure.message,
        "table": failure.table,
        "counterexample": to_record(problem) if is_shown(problem) else described,
        "answer": failure.answer and _answer(failure.answer, failure),
        "objective": failure.objective,
        "better": failure.better and _answer(failure.better, failure),
        "better_objective": failure.better_objective,
        "traceback": failure.traceback,
        "output": failure.output,
        "warnings": list(failure.warnings),
        "snippet": failure.snippet,
        "posed_by": failure.posed_by,
    }
    return {key: value for key, value in fields.items() if value not in (None, "", [])}


def _answer(answer: Answer, failure: Failure) -> dict[str, object]:
    kernel = failure.problem.kernel
    record: dict[str, object] = {} if kernel else {"w": plain(answer.w)}
    record["b"] = plain(answer.intercept)
    if answer.alpha is not None and (kernel or failure.problem.n <= SHOWN_ENTRIES):
        record["alpha"] = plain(answer.alpha)
    return record


def _strict(value: object) -> object:
    """JSON has no NaN or infinity, so they are written as the text that float() reads."""
    match value:
        case dict():
            return {key: _strict(item) for key, item in value.items()}
        case list() | tuple():
            return [_strict(item) for item in value]
        case float() if not math.isfinite(value):
            return str(value)
    return value
