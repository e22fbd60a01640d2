"""What failed exercises earn: credit for what is proved right, with each mistake charged once."""

from collections.abc import Sequence
from dataclasses import dataclass

from hingecheck.course.sections import ONE_EDIT, Rubric
from hingecheck.exercises.manner import MANNER
from hingecheck.exercises.which_term import ENDINGS
from hingecheck.reports.data import StoredClaim, StoredDiagnosis

Credit = tuple[float, str]  # a share of the points, and the reason for it
_MENDED = 0.5  # the share that work keeps if one edit mends it, unless the rubric prices that


@dataclass(frozen=True)
class FailedExercise:
    name: str
    points: float
    failures: Sequence[StoredClaim]
    diagnoses: Sequence[StoredDiagnosis]


@dataclass(frozen=True)
class Charge:
    cost: float  # as a share of the exercise
    reason: str
    mistake: str = ""  # what it has in common with the same mistake elsewhere, if that is known


def priced(failed: Sequence[FailedExercise], rubric: Rubric) -> dict[str, Credit]:
    """A mistake that several exercises share is charged to the one in which it costs the most."""
    charges = {exercise.name: _charges(exercise, rubric) for exercise in failed}
    by_cost = sorted(
        (charge.cost * exercise.points, charge.mistake, exercise.name)
        for exercise in failed
        for charge in charges[exercise.name]
    )
    payer = {mistake: name for _, mistake, name in by_cost if mistake}
    credits = {}
    for name, own in charges.items():
        paid = [charge for charge in own if payer.get(charge.mistake, name) == name]
        elsewhere = sorted({payer[charge.mistake] for charge in own if charge not in paid})
        share = max(0, 1 - sum(charge.cost for charge in paid))
        reasons = [charge.reason for charge in own]
        reasons += [f"That is charged once, in {' and '.join(elsewhere)}."] if elsewhere else []
        reasons += [f"It keeps {percent(share)}."] if paid and share else []
        credits[name] = share, " ".join(reasons)
    return credits


def _charges(exercise: FailedExercise, rubric: Rubric) -> list[Charge]:
    """Breaking a rule on how the work is done is charged beside any wrong values."""
    found = []
    for failure in exercise.failures:
        said = failure.get("message", "").partition("\n")[0]
        if failure.get("symptom") == MANNER:
            found.append(Charge(1 - rubric.ceilings.get(MANNER, 0), said))
        else:
            found += _for_the_values(exercise.diagnoses, failure.get("slip", ""), said, rubric)
    # Work that keeps nothing is unfinished, and no other exercise is let off for it.
    is_lost = sum(charge.cost for charge in found) >= 1
    return [Charge(charge.cost, charge.reason) for charge in found] if is_lost else found


def _for_the_values(
    diagnoses: Sequence[StoredDiagnosis], slip: str, said: str, rubric: Rubric
) -> list[Charge]:
    """The instructor's price stands. Otherwise the terms or the edit do, whichever proves more."""
    prices = rubric.ceilings
    for cause in diagnoses:
        if cause["id"] in prices and not cause.get("cost"):
            return [Charge(1 - prices[cause["id"]], cause["text"], cause["id"])]
    terms = [
        Charge(1 - prices.get(cause["id"], 1 - cost), cause["text"], _term(cause["id"]))
        for cause in diagnoses
        if (cost := cause.get("cost"))
    ]
    edit = Charge(
        1 - prices.get(ONE_EDIT, _MENDED), f"{said} One small edit mends it.", f"edit {slip}"
    )
    is_priced = any(cause["id"] in prices for cause in diagnoses)
    if slip and not is_priced and edit.cost <= (sum(term.cost for term in terms) or 1):
        return [edit]
    return terms or [Charge(1, said)]


def _term(cause: str) -> str:
    """However a term is wrong, it is the same term, so spoiling it further never saves points."""
    term, _, ending = cause.rpartition("-")
    return term if ending in ENDINGS else ""


def percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"
