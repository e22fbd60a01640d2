"""Causes that show in the answers themselves, with no other problem to compare them to."""

from collections.abc import Iterator

import numpy as np

from hingecheck.checking.diagnosis import bias, causes, dual, suspects
from hingecheck.checking.diagnosis.guesses import HARD_MARGIN, Cost, measured_cost
from hingecheck.checking.diagnosis.probes import Explanation, Probes
from hingecheck.checking.diagnosis.suspects import FEWEST
from hingecheck.reports.report import Diagnosis
from hingecheck.verdict.formulation import Loss
from hingecheck.verdict.problem import Answer, Problem


def rounded(probes: Probes) -> list[Diagnosis]:
    for decimals in range(1, 6) if probes.wrong and not probes.wrong[0].kernel else ():
        half = 0.5 * 10.0**-decimals
        if all(
            np.allclose(answer.w, answer.w.round(decimals), rtol=0, atol=1e-12)
            and np.abs(answer.w - probes.rule.optimum(problem).w).max() < 1.01 * half + 2e-3
            for problem, answer in probes.answers.items()
        ):
            return [causes.named("rounded", f"Every w is the optimum, rounded to {2 * half:g}.")]
    return []


def hard_margin(probes: Probes) -> list[Diagnosis]:
    """Wherever its w separates the classes, that w has the widest margin."""
    parted = probes.only([p for p, answer in probes.answers.items() if _separates(p, answer)])
    if len(parted.wrong) < FEWEST or not probes.plan.pose.form.free_b:
        return []
    if 0 < measured_cost(probes, Loss.HINGE) < HARD_MARGIN:
        return []
    hard = parted.seen_as(Cost(HARD_MARGIN, of_c=0).view)
    wrong_b = bias.with_a_right_w(hard)
    if len(hard.wrong) - len(wrong_b) > len(hard.answers) / 10:
        return []
    text = "It solves the hard-margin problem, which is infeasible when the classes overlap."
    lead = "Where they do not, w is right and b is not."
    second = bias.describe_bias(hard, lead, say_when=False) if len(wrong_b) >= FEWEST else []
    return [causes.named("hard-margin", text), *second]


def _separates(problem: Problem, answer: Answer) -> bool:
    scores = problem.features @ answer.w
    return bool(scores[problem.y > 0].min() - scores[problem.y < 0].max() > 0.1)


def nearly_right_but_for_b(easy: Probes) -> list[Diagnosis]:
    if not (easy.plan.pose.form.free_b and suspects.is_near(easy, bias.mended(easy))):
        return []
    lead = "On easy problems, w is nearly right and b is not."
    return bias.describe_bias(easy, lead, say_when=False)


def slowed_by_the_mean(easy: Probes) -> list[Diagnosis]:
    """On the mean, b moves so slowly that the answers are not even near that problem's optimum."""

    def given_n_times_c(problem: Problem, answer: Answer) -> tuple[Problem, Answer]:
        return problem, easy.harness.reply(problem.but(C=problem.C * problem.n)).usable or answer

    text = "Given n times C it is nearly optimal for C, so it takes the mean of the losses."
    return [causes.named("mean-loss", text)] if suspects.is_near(easy, given_n_times_c) else []


def the_main_flaw(probes: Probes) -> Explanation:
    """What a third or more of the wrong answers show: a right w, or else a flaw in their α."""
    found, problems = max(_flaws(probes), key=lambda pair: len(pair[1]), default=(None, []))
    if not found or 3 * len(problems) < len(probes.wrong):
        return Explanation()
    return suspects.with_the_rest(probes, found, problems)


def mostly_b(probes: Probes) -> Explanation:
    is_mostly_b = 2 * len(bias.with_a_right_w(probes)) > len(probes.wrong)
    return the_main_flaw(probes) if is_mostly_b else Explanation()


def _flaws(probes: Probes) -> Iterator[tuple[Explanation, list[Problem]]]:
    total, only_b = len(probes.wrong), bias.with_a_right_w(probes)

    def among(problems: list[Problem]) -> str:
        some = f"In {len(problems)} of the {total} answers whose (w, b) is wrong,"
        return "Wherever (w, b) is wrong," if len(problems) == total else some

    def has_a_right_w(problem: Problem, answer: Answer) -> bool:
        return probes.accepts(*bias.mended(probes)(problem, answer))

    flawed = dual.by_flaw(probes, [problem for problem in probes.wrong if problem not in only_b])
    # Where w* = 0, anything that returns zeros has the right w.
    if len(only_b) >= FEWEST and (flawed or 2 * len(only_b) > total):
        lead = f"{among(only_b)} w is right and b is not."
        described = bias.describe_bias(probes.only(only_b), lead, say_when=False)
        yield Explanation(tuple(described), shows=has_a_right_w), only_b
    for flaw, problems in flawed.items():
        cause, state = dual.FLAWS[flaw]
        text = f"{among(problems)} {state}. {dual.example(probes, flaw, problems)}"
        yield Explanation((causes.named(cause, text),), shows=dual.shows(probes, flaw)), problems
