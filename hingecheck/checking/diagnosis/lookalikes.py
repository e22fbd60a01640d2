"""The right problem, with something done to the data before or to the answer after."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from hingecheck.checking.diagnosis import causes
from hingecheck.checking.diagnosis.probes import Guess, Probes
from hingecheck.reports.report import Diagnosis
from hingecheck.verdict.problem import Answer, Problem


@dataclass(frozen=True)
class Lookalike:
    cause: str
    what: str
    guess: Guess

    def __call__(self, problem: Problem, answer: Answer) -> tuple[Problem, Answer]:
        return self.guess(problem, answer)

    def causes(self, lead: str) -> list[Diagnosis]:
        return [causes.named(self.cause, f"{lead} {self.what}.")]


def solved_exactly(probes: Probes) -> list[Diagnosis]:
    for suspect in suspects(probes):
        if probes.explained_by(suspect):
            return suspect.causes("Every answer is optimal for")
    return _rounded(probes) if suspects(probes) else []


def suspects(probes: Probes) -> list[Lookalike]:
    if not probes.wrong or probes.wrong[0].kernel:
        return []
    swapped = "the classes swapped, so w and b are negated"
    standardised = "the data with its columns standardised"
    return [
        Lookalike("flipped-sign", swapped, lambda p, a: (p, Answer(-a.w, -a.b))),
        Lookalike("rescaled-data", standardised, partial(_standardised, mapped_back=False)),
        Lookalike("rescaled-data", standardised, partial(_standardised, mapped_back=True)),
        Lookalike("ignores-row", "the data without its first row", partial(_without, row=0)),
        Lookalike("ignores-row", "the data without its last row", partial(_without, row=-1)),
    ]


def _standardised(problem: Problem, answer: Answer, mapped_back: bool) -> tuple[Problem, Answer]:
    mean, spread = problem.X.mean(axis=0), problem.X.std(axis=0)
    spread[spread == 0] = 1
    scaled = Answer(answer.w * spread, answer.b + answer.w @ mean) if mapped_back else answer
    return problem.but(X=(problem.X - mean) / spread), scaled


def _without(problem: Problem, answer: Answer, row: int) -> tuple[Problem, Answer]:
    fewer = problem.without(row)
    # With one class left, anything might come back, so that problem is no evidence.
    return (fewer, answer) if fewer.has_both_classes else _TRIVIALLY_ACCEPTED


_TRIVIALLY_ACCEPTED = Problem(np.zeros((2, 1)), np.array([-1, 1]), 1), Answer(np.zeros(1), 0)


def _rounded(probes: Probes) -> list[Diagnosis]:
    for decimals in range(1, 6):
        half = 0.5 * 10.0**-decimals
        if all(
            np.allclose(answer.w, answer.w.round(decimals), rtol=0, atol=1e-12)
            and np.abs(answer.w - probes.rule(problem).bracket.best.w).max() < 1.01 * half + 2e-3
            for problem, answer in probes.answers.items()
        ):
            return [causes.named("rounded", f"Every w is the optimum, rounded to {2 * half:g}.")]
    return []
