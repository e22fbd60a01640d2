"""The order in which causes are looked for: from the surest evidence to the least sure."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from hingecheck.checking import approximate, doubts
from hingecheck.checking.diagnosis import (
    bias,
    causes,
    multipliers,
    scales,
    settings,
    signs,
    suspects,
)
from hingecheck.checking.diagnosis.probes import Explanation, Probes, well_conditioned
from hingecheck.checking.diagnosis.suspects import search
from hingecheck.checking.harness import Harness
from hingecheck.checking.log import Exhibits, Log, by_failed_claim
from hingecheck.checking.plan import Plan
from hingecheck.claims.claim import law_of
from hingecheck.claims.law import HISTORY_FREE, OPTIMAL
from hingecheck.errors import OutOfTime
from hingecheck.reports.report import Diagnosis
from hingecheck.worker.setup import Feature
from hingecheck.worker.symptom import DEATHS

_FEWEST = 8  # answers, short of which many guesses would fit
_WOULD_PASS = (
    "It would pass --accuracy approximate, the level for subgradient, Pegasos and simplified SMO."
)

Search = Callable[[], Explanation | list[Diagnosis]]


def diagnose(plan: Plan, log: Log, exhibits: Exhibits, harness: Harness) -> Explanation:
    found = _of_the_solver(plan, log, exhibits, harness)
    if not plan.scored:
        found = replace(found, diagnoses=tuple(map(_with_its_flag, found.diagnoses)))
    return found.plus(*_of_exercises(plan, exhibits, harness))


def _with_its_flag(diagnosis: Diagnosis) -> Diagnosis:
    return replace(
        diagnosis, hint=f"{diagnosis.hint} {causes.CAUSES[diagnosis.id].declare}".strip()
    )


def _of_exercises(plan: Plan, exhibits: Exhibits, harness: Harness) -> Iterator[Diagnosis]:
    for step in plan.samples:
        exhibit = exhibits.get(step.claim) if step.claim else None
        explain = law_of(exhibit.claim).explain if exhibit else None
        if exhibit and explain and exhibit.symptom not in DEATHS:
            with harness.stage("diagnosing"), suppress(OutOfTime):
                yield from explain(harness.solver(), step.problems())


def _of_the_solver(plan: Plan, log: Log, exhibits: Exhibits, harness: Harness) -> Explanation:
    failed = by_failed_claim(exhibits)
    shown = failed.get(OPTIMAL)
    if shown and (k := shown.violation.cost_factor) != 1:
        return Explanation.of([causes.named("scaled-c", f"It uses {k:g}·C in place of C.")])
    # Answers that depend on earlier calls are no evidence about their problems.
    if (log.failed or shown) and HISTORY_FREE not in failed and plan.pose.is_convex:
        died = any(reply.symptom in DEATHS for reply in log.replies.values())
        with harness.stage("diagnosing", hurried=died), suppress(OutOfTime):
            return _explain(Probes.of(plan, log, harness, shown), set(failed))
    return Explanation()


def _explain(probes: Probes, failed: set[str]) -> Explanation:
    plan = probes.plan
    is_textbook = plan.pose.form.is_textbook
    found = _first(
        lambda: _old_numpy(probes), lambda: scales.uneven_columns(probes) if is_textbook else []
    )
    if found or plan.own_problems:
        return found
    if not is_textbook:
        return _first(
            lambda: search(probes if probes.wrong else None, suspects.every_answer, most=2),
            lambda: settings.too_few_steps(probes, None),
        )
    # An iterative solver is exact about no problem, so its answers are compared on easy ones.
    easy = well_conditioned(probes) if probes.wrong else None
    only_inexact = failed == {OPTIMAL} and not (plan.options.approximate or plan.scored)
    would_pass = (
        easy and only_inexact and approximate.would_pass(plan, probes.harness, easy.excesses())
    )
    found = _with_missing_cost(_of_wrong_answers(probes, easy), probes)
    return replace(found, remarks=(_WOULD_PASS,) if would_pass else ())


def _of_wrong_answers(probes: Probes, easy: Probes | None) -> Explanation:
    unanswered = [problem for problem in probes.failed if problem not in probes.answers]
    if len(probes.answers) < _FEWEST or not (probes.wrong or unanswered != probes.failed):
        return Explanation.of(settings.too_loose(probes))
    mostly: list[Search] = [
        lambda: search(probes, suspects.most_answers, most=1),
        lambda: signs.mostly_b(probes),
    ]
    nearly: list[Search] = [
        lambda: search(easy, suspects.nearly_every_answer),
        lambda: signs.nearly_right_but_for_b(easy) if easy else [],
        lambda: search(easy, suspects.nearly_every_w, most=1),
        lambda: signs.slowed_by_the_mean(easy) if easy else [],
    ]
    found = _first(
        lambda: search(probes, suspects.every_answer),
        lambda: signs.rounded(probes),
        lambda: signs.hard_margin(probes),
        lambda: settings.too_loose(probes),
        lambda: bias.wrong_bias(probes),
        lambda: search(probes, suspects.every_w, most=2),
        lambda: settings.too_few_steps(probes, easy),
        lambda: multipliers.wrong_alpha(probes),
        # Where inexact answers are allowed, they are no sign of a second fault.
        *(nearly + mostly if probes.plan.options.approximate else mostly + nearly),
        lambda: _other_convention(probes),
        lambda: signs.the_main_flaw(probes),
        lambda: bias.always_zero(probes),
    )
    if found and not found.shows and found.diagnoses[0].id == "wrong-bias":
        found = replace(found, shows=partial(bias.is_to_blame, probes))
    # These account for the problems without an answer, or already say that something is left.
    settled = {"hard-margin", "loose-tolerance", causes.REMAINDER}
    if found and unanswered and not settled & {cause.id for cause in found.diagnoses}:
        text = f"That does not explain the {len(unanswered)} problems with no answer."
        return found.plus(causes.named(causes.REMAINDER, text))
    return found


def _first(*searches: Search) -> Explanation:
    found = next(filter(None, (each() for each in searches)), Explanation())
    return found if isinstance(found, Explanation) else Explanation.of(found)


def _old_numpy(probes: Probes) -> list[Diagnosis]:
    faults = filter(None, (reply.fault for reply in probes.replies.values()))
    removed = " ".join(dict.fromkeys(fault.removed for fault in faults if fault.removed))
    return [causes.named("old-numpy", removed)] if removed else []


def _other_convention(probes: Probes) -> list[Diagnosis]:
    """Only against a handout is that a mistake. Elsewhere it leaves the check without a verdict."""
    cure = probes.plan.scored and probes.is_python and doubts.cure_for_answers(probes)
    text = f"Its answers are far better when {cure}."
    return [causes.named("other-convention", text)] if cure else []


def _with_missing_cost(found: Explanation, probes: Probes) -> Explanation:
    about_c = {"ignores-c", "hard-margin"} & {cause.id for cause in found.diagnoses}
    if about_c or Feature.COST in probes.harness.features:
        return found
    rest = causes.named(causes.REMAINDER, "No fixed C accounts for its failures, so more is wrong.")
    missing = causes.named("ignores-c", "It has no parameter for C.")
    return Explanation.of([missing, *(found.diagnoses or [rest])])
