"""The right problem, with something done to the data before or to the answer after."""

from collections.abc import Iterator

import numpy as np

from hingecheck.checking.diagnosis import causes
from hingecheck.checking.diagnosis.probes import Guess, Probes
from hingecheck.reports.report import Diagnosis
from hingecheck.verdict.problem import Answer, Problem


def solved_exactly(probes: Probes) -> list[Diagnosis]:
    if not probes.wrong or probes.wrong[0].kernel:
        return []
    for cause, text, guess in _guesses():
        if probes.explained_by(guess):
            return [causes.named(cause, text)]
    return _rounded(probes)


def _guesses() -> Iterator[tuple[str, str, Guess]]:
    negated = "Every answer is optimal once w and b are negated."
    yield "flipped-sign", negated, lambda p, a: (p, Answer(-a.w, -a.b))
    standardised = "Every answer is optimal for the data with its columns standardised."
    yield "rescaled-data", standardised, lambda p, a: _standardised(p, a, mapped_back=False)
    yield "rescaled-data", standardised, lambda p, a: _standardised(p, a, mapped_back=True)
    without = "Every answer is optimal for the data without its {} row."
    yield "ignores-row", without.format("first"), lambda p, a: _without(p, a, 0)
    yield "ignores-row", without.format("last"), lambda p, a: _without(p, a, -1)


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
