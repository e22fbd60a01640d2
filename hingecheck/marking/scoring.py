"""From a stored report to points, with the reason for each. It is pure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from hingecheck.checking.approximate import MEDIAN, NINETIETH, quantile
from hingecheck.claims.law import OPTIMAL
from hingecheck.course.assignment import Assignment
from hingecheck.course.sections import MISTAKES, Rubric, SolverTable
from hingecheck.marking.score import TOTAL, WITHHOLDING, Adjustment, Flag, Mark, Overrides, Score
from hingecheck.reports.data import Stored, StoredClaim, StoredDistances
from hingecheck.reports.report import Measure, Outcome

Credit = tuple[float, str]  # a share of the points, and the reason for it

# A b that is off on a problem or two comes of a library's tolerance, and not of a wrong formula.
_WRONG_BIAS, _HARDLY_EVER = "wrong-bias", 0.99


def marks(assignment: Assignment, report: Stored | None) -> list[Mark]:
    """A mark for each part of the assignment. Without a report, nothing could be run."""
    found = []
    if points := assignment.solver.points:
        share, reason = solver_credit(assignment, assignment.solver, report)
        found.append(Mark("solver", round(share * points, 2), points, reason))
    claims = {claim.get("exercise"): claim for claim in report["claims"]} if report else {}
    for name, points in assignment.points.items():
        claim = claims.get(name)
        if claim and "part" in claim and claim["outcome"] != Outcome.BLOCKED:
            share, reason = solver_credit(assignment, assignment.solver, claim["part"])
        else:
            share, reason = _exercise_credit(claim)
        found.append(Mark(assignment.part(name), round(share * points, 2), points, reason))
    return found


def score(
    assignment: Assignment,
    earned: Sequence[Mark],
    flags: Mapping[Flag, str],
    late: bool = False,
    overrides: Overrides | None = None,
) -> Score:
    """The marks, then the penalties, with what the instructor has set in place of either."""
    overrides = overrides or {}
    parts = _overridden(assignment, () if flags.keys() & WITHHOLDING else earned, overrides)
    penalties = list(_penalties(assignment.rubric, parts, flags, late))
    computed = Score(assignment.max_score, parts, flags, penalties)
    if not overrides:
        return computed
    if total := overrides.get(TOTAL):
        reason = f"The instructor set the score to {total.score:g}: {total.reason}"
        change = Adjustment("override", round(total.score - (computed.total or 0), 2), reason)
        computed = replace(computed, adjustments=[*penalties, change])
    reasons = "; ".join(override.reason for override in overrides.values())
    return replace(computed, flags={**flags, Flag.OVERRIDDEN: reasons})


def _overridden(assignment: Assignment, earned: Sequence[Mark], overrides: Overrides) -> list[Mark]:
    """Every part's mark, or none if a part is left without one."""
    found = {mark.part: mark for mark in earned}
    for part in overrides.keys() - {TOTAL}:
        before = f" It had earned {found[part].score:g}." if part in found else ""
        reason = f"Set by the instructor: {overrides[part].reason.rstrip('.')}.{before}"
        found[part] = Mark(part, overrides[part].score, assignment.parts[part], reason)
    complete = found.keys() == assignment.parts.keys()
    return [found[part] for part in assignment.parts] if complete else []


def _penalties(
    rubric: Rubric, parts: Sequence[Mark], flags: Mapping[Flag, str], late: bool
) -> Iterator[Adjustment]:
    """Each takes its share of what the one before has left."""
    left = sum(mark.score for mark in parts)
    for cause, share, offence in (
        ("forbidden call", rubric.forbidden_penalty, flags.get(Flag.FORBIDDEN)),
        ("late", rubric.late_penalty, late and "It was handed in late."),
    ):
        if offence and (cost := round(share * left, 2)):
            yield Adjustment(cause, -cost, f"{offence} That costs {_percent(share)} of {left:g}.")
            left -= cost


def solver_credit(assignment: Assignment, terms: SolverTable, report: Stored | None) -> Credit:
    """From the report on one solver. A mistake in a helper is charged to the helper alone."""
    credit = _credit(assignment, terms, report)
    share, reason = _credit(assignment, terms, report.get("helped") if report else None)
    helped = f"Your wrong helpers were replaced by right ones, and are charged apart. {reason}"
    return (share, helped) if share > credit[0] else credit


def _credit(assignment: Assignment, terms: SolverTable, report: Stored | None) -> Credit:
    """There is one deduction, however many claims fail."""
    if not report or all(claim["id"] != OPTIMAL for claim in report["claims"]):
        return 0, "No solver could be run."
    failed, spread = [c["id"] for c in report["claims"] if _fails_the_solver(c)], report["spread"]
    if not failed:
        return 1, "Every claim holds."
    if spread["unanswered"] == spread["tried"]:
        return 0, f"It answered none of the {spread['tried']} problems tried."
    if assignment.by_closeness:
        return _by_closeness(assignment.rubric, report, failed)
    share = round(float(np.interp(spread["rate"], (0, 1 / 3, 1), terms.partial_credit)), 2)
    beside = f"{', '.join(failed)}, but no (w, b) is far off"
    how = f"on {spread['extent']}" if spread["extent"] else beside
    return share, f"It fails {how}. That earns {share:.0%}."


def _by_closeness(rubric: Rubric, report: Stored, failed: Sequence[str]) -> Credit:
    """How close the answers are, held between the rubric's floor and its lowest ceiling."""
    distances, diagnoses = report["distances"], [d["id"] for d in report["diagnoses"]]
    given, mended = (closeness(distances, distances[key]) for key in ("given", "with_best_b"))
    share = round((given + mended) / 2, 2)
    reason = (
        f"Over {len(distances['given'])} problems its closeness to the optimum is {given:.0%} as "
        f"it answers, and {mended:.0%} for its w with the best b. The mean is {share:.0%}."
    )
    if share < rubric.floor and len(diagnoses) == 1 and diagnoses[0] in MISTAKES:
        share = rubric.floor
        reason += f" One mistake, {diagnoses[0]}, explains it all, which earns {_percent(share)}."
    charged = [name for name in diagnoses if name != _WRONG_BIAS or given < _HARDLY_EVER]
    ceiling, cause = _lowest_ceiling(rubric, charged, failed)
    if ceiling < share:
        return ceiling, f"{reason} For {cause}, it is held to {_percent(ceiling)}."
    return share, reason


def _lowest_ceiling(rubric: Rubric, diagnoses: Sequence[str], failed: Sequence[str]) -> Credit:
    ceilings = [(rubric.ceilings.get(name, 1), f"the diagnosis {name}") for name in diagnoses]
    ceilings += [(rubric.ceilings.get(name, rubric.ceiling), f"failing {name}") for name in failed]
    return min(ceilings, key=lambda ceiling: ceiling[0])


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


def _fails_the_solver(claim: StoredClaim) -> bool:
    return claim["outcome"] == Outcome.FAILED and "exercise" not in claim


def _exercise_credit(claim: StoredClaim | None) -> Credit:
    if claim is None:
        return 0, "It could not be run."
    if claim["outcome"] == Outcome.FAILED:
        return 0, claim.get("message", "").partition("\n")[0]
    if claim["outcome"] == Outcome.PASSED:
        return 1, "Correct."
    return 1, f"Not charged: {claim['reason']}."


def _percent(share: float) -> str:
    return f"{100 * share:g}%"
