"""What failed exercises earn: credit for what is proved right, with each mistake charged once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hingecheck.course.sections import ONE_EDIT, Rubric
from hingecheck.exercises.manner import MANNER
from hingecheck.exercises.which_term import BY_A_SIZE, ENDINGS
from hingecheck.reports.data import StoredClaim, StoredDiagnosis

Credit = tuple[float, str]  # a share of the points, and the reason for it
_MENDED = 0.5  # the share that work keeps if one edit mends it, unless the rubric prices that


@dataclass(frozen=True)
class FailedExercise:
    name: str
    points: float
    failures: Sequence[StoredClaim]
    diagnoses: Sequence[StoredDiagnosis]


class Mistake(NamedTuple):
    """The ways in which a mistake can be the same as one in another exercise."""

    slip: str = ""  # one edit mends both
    scale: str = ""  # both are averaged where they should be summed, or the reverse
    cause: str = ""  # both have the same wrong term, or the same priced cause


@dataclass(frozen=True, eq=False)
class Charge:
    exercise: FailedExercise
    cost: float  # as a share of the exercise
    reason: str
    mistake: Mistake = field(default_factory=Mistake)


def priced(failed: Sequence[FailedExercise], rubric: Rubric) -> dict[str, Credit]:
    charges = [charge for exercise in failed for charge in _charges(exercise, rubric)]
    payers: dict[Charge, str] = {}
    for way in Mistake._fields:
        payers |= _waived([charge for charge in charges if charge not in payers], way)
    credits = {}
    for exercise in failed:
        own = [charge for charge in charges if charge.exercise is exercise]
        paid = [charge for charge in own if charge not in payers]
        share, reasons = max(0, 1 - sum(c.cost for c in paid)), [c.reason for c in own]
        if others := " and ".join(sorted({payers[c] for c in own if c in payers})):
            reasons.append(f"{'Part of that' if paid else 'That'} is charged only in {others}.")
        if paid and share:
            reasons.append(f"It keeps {percent(share)}.")
        credits[exercise.name] = share, " ".join(reasons)
    return credits


def _waived(charges: Sequence[Charge], way: str) -> dict[Charge, str]:
    """A shared mistake is paid for by the exercise in which it costs the most, which is named."""
    shared = {charge: same for charge in charges if (same := getattr(charge.mistake, way))}
    costs = defaultdict[tuple[str, str], float](float)
    for charge, same in shared.items():
        costs[same, charge.exercise.name] += charge.cost * charge.exercise.points
    payer = dict(sorted(costs, key=costs.__getitem__))
    return {c: payer[same] for c, same in shared.items() if payer[same] != c.exercise.name}


def _charges(exercise: FailedExercise, rubric: Rubric) -> list[Charge]:
    """Breaking a rule on how the work is done is charged beside any wrong values."""
    found = []
    for failure in exercise.failures:
        said = failure.get("message", "").partition("\n")[0]
        if failure.get("symptom") == MANNER:
            found.append(Charge(exercise, 1 - rubric.ceilings.get(MANNER, 0), said))
        else:
            found += _for_the_values(exercise, failure.get("slip", ""), said, rubric.ceilings)
    # Work that keeps nothing is unfinished, and no other exercise is let off for it.
    is_lost = sum(charge.cost for charge in found) >= 1
    return [replace(charge, mistake=Mistake()) for charge in found] if is_lost else found


def _for_the_values(
    exercise: FailedExercise, slip: str, said: str, prices: Mapping[str, float]
) -> list[Charge]:
    """The instructor's price stands. Otherwise the terms or the edit do, whichever proves more."""
    terms = []
    for cause in exercise.diagnoses:
        name, text = cause["id"], cause["text"]
        if cost := cause.get("cost"):
            terms.append(Charge(exercise, 1 - prices.get(name, 1 - cost), text, _of(name, slip)))
        elif name in prices:
            return [Charge(exercise, 1 - prices[name], text, Mistake(slip, cause=name))]
    cost = 1 - prices.get(ONE_EDIT, _MENDED)
    is_priced = any(cause["id"] in prices for cause in exercise.diagnoses)
    if slip and not is_priced and cost <= (sum(term.cost for term in terms) or 1):
        return [Charge(exercise, cost, f"{said} One small edit mends it.", Mistake(slip))]
    return terms or [Charge(exercise, 1, said)]


def _of(cause: str, slip: str) -> Mistake:
    """However a term is wrong, it is the same term, so spoiling it further never saves points."""
    term, _, ending = cause.rpartition("-")
    return Mistake(slip, ending if ending in BY_A_SIZE else "", term if ending in ENDINGS else "")


def percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"
