"""From a stored report to points, with the reason for each. It is pure."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hingecheck.checking.approximate import MEDIAN, NINETIETH, quantile
from hingecheck.checking.diagnosis.causes import CAUSES
from hingecheck.claims.law import OPTIMAL
from hingecheck.course.assignment import SOLVER, Assignment
from hingecheck.course.sections import ONE_EDIT, Rubric
from hingecheck.exercises.manner import MANNER
from hingecheck.marking.pricing import Credit, FailedExercise, percent, priced
from hingecheck.marking.score import Mark
from hingecheck.reports.data import Stored, StoredClaim, StoredDiagnosis, StoredDistances
from hingecheck.reports.report import Measure, Outcome

# These may be too slight to tell from a library's tolerance, or to be seen beside a second slip.
_OF_ANY_SIZE, _NEARLY_RIGHT = {"wrong-bias", "scaled-c"}, 0.99


def marks(assignment: Assignment, report: Stored | None) -> list[Mark]:
    """A mark for each part that is run. Without a report, nothing could be."""
    points, rubric = assignment.run_parts, assignment.rubric
    claims = {name: _claims(report, name) for name in points}
    causes = {name: _diagnoses(report, name) for name in points}
    failed = [
        FailedExercise(name, points[name], failures, causes[name])
        for name in assignment.points.keys() - assignment.solvers.keys()
        if (failures := [claim for claim in claims[name] if claim["outcome"] == Outcome.FAILED])
    ]
    credits, found = priced(sorted(failed, key=lambda each: each.name), rubric), []
    for name, worth in points.items():
        credit = credits.get(name) or _credit(rubric, name, claims[name], report)
        share, reason = _less_the_forbidden(credit, claims[name], rubric)
        part = assignment.part(name)
        mark = Mark(
            part, round(share * worth, 2), worth, reason, _titles(causes[name], claims[name])
        )
        prints = (claim["fingerprint"] for claim in claims[name] if "fingerprint" in claim)
        found.append(replace(mark, fingerprint=next(prints, "")))
    return found


def _claims(report: Stored | None, part: str) -> list[StoredClaim]:
    return [c for c in report["claims"] if c.get("exercise", SOLVER) == part] if report else []


def _diagnoses(report: Stored | None, part: str) -> list[StoredDiagnosis]:
    return [d for d in report["diagnoses"] if d.get("part", SOLVER) == part] if report else []


def _titles(diagnoses: Sequence[StoredDiagnosis], claims: Sequence[StoredClaim]) -> dict[str, str]:
    """Every cause that the rubric can price, in words."""
    titles = {diagnosis["id"]: diagnosis.get("title") or diagnosis["id"] for diagnosis in diagnoses}
    if any("slip" in claim for claim in claims):
        titles[ONE_EDIT] = "One small edit mends it"
    if any(claim.get("symptom") == MANNER for claim in claims):
        titles[MANNER] = "It is not done in the way that was asked"
    return titles


def _less_the_forbidden(credit: Credit, claims: Sequence[StoredClaim], rubric: Rubric) -> Credit:
    modules = {module for claim in claims for module in claim.get("forbidden_calls", ())}
    if not (modules and rubric.forbidden_penalty):
        return credit
    (share, reason), lost = credit, rubric.forbidden_penalty
    offence = f"It calls {', '.join(sorted(modules))}, which the assignment forbids"
    if lost == 1:
        return 0, f"{offence}, so it earns nothing."
    return share * (1 - lost), f"{reason} {offence}, and that costs {percent(lost)}."


def _credit(
    rubric: Rubric, name: str, claims: Sequence[StoredClaim], report: Stored | None
) -> Credit:
    """Of any part but an exercise that failed."""
    if not claims:
        return 0, "It could not be run."
    is_charged = claims[0]["outcome"] != Outcome.BLOCKED
    if solver := report if name == SOLVER else is_charged and claims[0].get("part"):
        own = _solver_credit(rubric, solver)
        share, reason = _solver_credit(rubric, solver["helped"]) if "helped" in solver else own
        helped = f"Your wrong helpers were replaced by right ones, and are charged apart. {reason}"
        return (share, helped) if share > own[0] else own
    if claims[0]["outcome"] == Outcome.FAILED:  # a course's solver that never got its check
        return 0, "It could not be run."
    if claims[0]["outcome"] == Outcome.PASSED:
        return 1, "Correct."
    return 1, f"Not charged: {claims[0]['reason']}."


def _solver_credit(rubric: Rubric, report: Stored) -> Credit:
    """How close the answers are, held between the rubric's floor and its lowest ceiling."""
    claims, diagnoses = _claims(report, SOLVER), [d["id"] for d in _diagnoses(report, SOLVER)]
    failed = [claim["id"] for claim in claims if claim["outcome"] == Outcome.FAILED]
    if all(claim["id"] != OPTIMAL for claim in claims):
        return 0, "No solver could be run."
    if not failed:
        return 1, "Every claim holds."
    given, share, reason = _nearness(report)
    if share < rubric.floor and len(diagnoses) == 1 and _is_slip(diagnoses[0]):
        share = rubric.floor
        reason += f" One mistake, {diagnoses[0]}, explains it all, which earns {percent(share)}."
    slight = {name for name in _OF_ANY_SIZE if rubric.prices[name] == CAUSES[name].ceiling}
    charged = [name for name in diagnoses if name not in slight or given < _NEARLY_RIGHT]
    ceilings = [(rubric.prices.get(name, 1), f"the diagnosis {name}") for name in charged]
    ceilings += [(rubric.prices.get(name, rubric.ceiling), f"failing {name}") for name in failed]
    ceiling, cause = min(ceilings, key=lambda ceiling: ceiling[0])
    if ceiling < share:
        return ceiling, f"{reason} For {cause}, it is held to {percent(ceiling)}."
    return share, reason


def _is_slip(name: str) -> bool:
    return name in CAUSES and CAUSES[name].is_slip


def _nearness(report: Stored) -> tuple[float, float, str]:
    """The closeness of the answers as given, the share that they earn, and the reason."""
    distances = report["distances"]
    if not (distances and distances["given"]):  # only verdicts are known of these problems
        tried, failed = report["tally"]["tried"], report["tally"]["failed"]
        share = round(1 - failed / tried, 2) if failed else 0
        return share, share, f"It is right on {share:.0%} of the {tried} problems tried."
    count = len(distances["given"])
    if all(distance is None for distance in distances["with_best_b"]):
        return 0, 0, f"It answered none of the {count} problems tried."
    given, mended = (closeness(distances, distances[key]) for key in ("given", "with_best_b"))
    share = round((given + mended) / 2, 2)
    reason = (
        f"Over {count} problems its closeness to the optimum is {given:.0%} with its own b, and "
        f"{mended:.0%} with the best b for its w. The mean is {share:.0%}."
    )
    return given, share, reason


def closeness(scale: StoredDistances, distances: Sequence[float | None]) -> float:
    """The mean of 1 up to `near`, falling with the logarithm to 0 at `far` or with no answer."""
    found = [distance for distance in distances if distance is not None]
    if not found:
        return 0
    if scale["measure"] == Measure.EXCESS:
        # `approximate` judges the answers together, so a near miss of its limits loses little.
        found = [max(quantile(found, 0.5), quantile(found, 0.9) * MEDIAN / NINETIETH)] * len(found)
    ends, logs = np.log([scale["near"], scale["far"]]), np.log(np.maximum(found, scale["near"]))
    return float(np.interp(logs, ends, (1, 0)).sum() / len(distances))
