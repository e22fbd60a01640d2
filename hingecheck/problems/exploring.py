"""What a suite needs in order to choose each problem by what came of the ones before."""

from collections.abc import Callable
from dataclasses import dataclass

from hingecheck.problems.clouds import Cloud
from hingecheck.verdict.problem import Problem


@dataclass(frozen=True)
class Scope:
    """How far it may go."""

    seed: int
    call_seconds: float
    most_rows: int | None = None  # None leaves the size to the explorer, and to the solver's speed
    search_seconds: float | None = None
    stress: bool = False


@dataclass(frozen=True)
class Result:
    """What came of one problem."""

    failed: bool = False
    over_a_limit: bool = False  # of time or memory, which is no failure here
    seconds: float = 0.0
    gap: float = 0.0  # (P − P*)/P*, in units of the tolerance


Attempt = Callable[[Cloud | Problem, float], Result]  # given the seconds that the call may take
Explorer = Callable[[Scope, Attempt], bool]  # says whether the solver's speed cut it short
