"""A right (w, b) with a wrong α."""

from collections.abc import Callable

from hingecheck.checking.diagnosis import causes
from hingecheck.checking.diagnosis.probes import Probes
from hingecheck.reference import Array
from hingecheck.reports.report import Diagnosis
from hingecheck.verdict.problem import Answer, Problem

# What was returned, and how to get α back from it.
MIX_UPS: dict[str, Callable[[Problem, Array], Array]] = {
    "α·y, with the label's sign": lambda problem, alpha: alpha * problem.y,
    "−α": lambda problem, alpha: -alpha,
    "α/C": lambda problem, alpha: alpha * problem.C,
    "α·C": lambda problem, alpha: alpha / problem.C,
    "C − α, the multipliers of ξ ≥ 0": lambda problem, alpha: problem.C - alpha,
    "2α": lambda problem, alpha: alpha / 2,
    "α/2": lambda problem, alpha: alpha * 2,
    "α in reverse order": lambda problem, alpha: alpha[::-1],
}


def wrong_alpha(probes: Probes) -> list[Diagnosis]:
    if probes.wrong or not all(problem in probes.answers for problem in probes.failed):
        return []

    def mends(undo: Callable[[Problem, Array], Array]) -> bool:
        return all(
            answer.finite
            and probes.rule(problem).accepts_alpha(Answer(answer.w, answer.b, undo(problem, alpha)))
            for problem, answer in probes.answers.items()
            if (alpha := answer.alpha) is not None
        )

    if mends(lambda _, alpha: alpha):
        return []
    what = next(
        (f" What it returns is {name}." for name, undo in MIX_UPS.items() if mends(undo)), ""
    )
    return [causes.named("wrong-alpha", f"w and b are right on every problem, and α is not.{what}")]
