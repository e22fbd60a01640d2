"""How far from optimal one fit provably is."""

import math
from dataclasses import dataclass

from hingecheck.reference import Array
from hingecheck.verdict.problem import Answer
from hingecheck.verdict.rationals import to_float
from hingecheck.verdict.rule import Rule


@dataclass(frozen=True, eq=False)
class Certificate:
    accepted: bool
    decided: bool  # False if the optimum could not be pinned down closely enough to say
    objective: float
    optimum: tuple[float, float]  # bounds on P*
    gap: tuple[float, float]  # bounds on P − P*
    tolerance: float  # t, in units of the margin
    best_w: Array
    best_b: float
    best_alpha: Array | None = None  # with a kernel, it stands for `best_w`

    @staticmethod
    def of(rule: Rule, answer: Answer) -> "Certificate":
        verdict, bracket = rule.optimal(answer), rule.bracket
        low, high = rule.objective_bounds(answer)
        lower = to_float(bracket.lower)
        # Each bound is rounded outward, so that it is still a bound.
        least = math.nextafter(to_float(low - bracket.upper), -math.inf)
        most = math.nextafter(to_float(high - bracket.lower), math.inf)
        return Certificate(
            accepted=verdict is True,
            decided=verdict is not None,
            objective=to_float(low),
            optimum=(
                math.nextafter(lower, 0 if lower >= 0 else -math.inf),
                math.nextafter(to_float(bracket.upper), math.inf),
            ),
            gap=(max(least, 0.0), most),
            tolerance=float(rule.t),
            best_w=bracket.best.w,
            best_b=bracket.best.b,
            best_alpha=bracket.best.alpha,
        )

    def __bool__(self) -> bool:
        return self.accepted

    def __str__(self) -> str:
        verdict = "accepted" if self.accepted else "rejected" if self.decided else "undecided"
        share = f" ({self.gap[1] / abs(self.optimum[0]):.3g} of it)" if self.optimum[0] else ""
        least, most = (f"{end:.4g}" for end in self.gap)
        gap = least if least == most else f"between {least} and {most}"
        return (
            f"The objective {self.objective:.10g} is {gap} above the minimum{share}: {verdict} "
            f"at a margin tolerance of {self.tolerance:.3g}."
        )
