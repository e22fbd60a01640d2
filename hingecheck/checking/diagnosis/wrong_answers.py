"""The order in which the causes of wrong answers are looked for."""

from dataclasses import replace
from functools import partial

from hingecheck.checking.diagnosis import (
    bias,
    causes,
    conventions,
    fixed_cost,
    lookalikes,
    multipliers,
    neighbours,
    relatives,
    settings,
    several,
)
from hingecheck.checking.diagnosis.probes import Probes
from hingecheck.reports.report import Diagnosis
from hingecheck.worker.setup import Feature

_FEWEST = 8  # answers, short of which many guesses would fit
_ABOUT_C = {"ignores-c", "hard-margin"}


def explain(probes: Probes, easy: Probes | None) -> list[Diagnosis]:
    unanswered = [problem for problem in probes.failed if problem not in probes.answers]
    if len(probes.answers) < _FEWEST or not (probes.wrong or unanswered != probes.failed):
        return _with_missing_cost(settings.too_loose(probes), probes)
    found = _causes(probes, easy)
    # These account for the problems without an answer, or already say that something is left.
    settled = {"hard-margin", "loose-tolerance", causes.REMAINDER}
    if found and unanswered and not settled & {cause.id for cause in found}:
        text = f"A fault remains that leaves {len(unanswered)} of the problems with no answer."
        found.append(causes.named(causes.REMAINDER, text))
    return _with_missing_cost(found, probes)


def _causes(probes: Probes, easy: Probes | None) -> list[Diagnosis]:
    """From the most certain kind of evidence to the least."""
    mostly = partial(several.the_main_mistake, probes)
    nearly = partial(neighbours.solved_nearly, easy)
    searches = (
        partial(neighbours.solved_exactly, probes),
        partial(relatives.solved_exactly, probes),
        partial(lookalikes.solved_exactly, probes),
        partial(fixed_cost.hard_margin, probes),
        partial(_at_its_own_cost, probes, easy),
        partial(_on_the_right_problem, probes, easy),
        partial(several.with_a_wrong_bias, probes),
        # Where inexact answers are allowed, they are no sign of a second fault.
        *((nearly, mostly) if probes.plan.options.approximate else (mostly, nearly)),
        partial(conventions.mends_the_answers, easy),
        partial(several.the_main_flaw, probes),
        partial(bias.always_zero, probes),
    )
    return next(filter(None, (search() for search in searches)), [])


def _on_the_right_problem(probes: Probes, easy: Probes | None) -> list[Diagnosis]:
    return (
        settings.too_loose(probes)
        or bias.wrong_bias(probes)
        or settings.too_few_steps(probes, easy)
        or multipliers.wrong_alpha(probes)
    )


def _at_its_own_cost(probes: Probes, easy: Probes | None) -> list[Diagnosis]:
    if not (easy and (own := fixed_cost.own_cost(probes))):
        return []
    probes, easy = probes.seen_as(own), easy.seen_as(own)
    more = (
        _on_the_right_problem(probes, easy)
        or several.the_main_mistake(probes)
        or several.the_main_flaw(probes)
    )
    rest = f"Even at that C, {len(probes.wrong)} of its {len(probes.answers)} answers are wrong."
    more = more or [causes.named(causes.REMAINDER, rest)]
    (fixed,) = own.causes("Its w suits")
    return [replace(fixed, text=f"{fixed.text} What follows is judged at that C."), *more]


def _with_missing_cost(found: list[Diagnosis], probes: Probes) -> list[Diagnosis]:
    if Feature.COST in probes.harness.features or _ABOUT_C & {cause.id for cause in found}:
        return found
    rest = causes.named(causes.REMAINDER, "No fixed C accounts for its failures, so more is wrong.")
    return [causes.named("ignores-c", "It has no parameter for C."), *(found or [rest])]
