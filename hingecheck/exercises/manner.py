"""How the work is done: without a certain function, or without a loop over the data."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hingecheck.claims.law import Violation, assume
from hingecheck.claims.solver import Solver
from hingecheck.exercises.judging import Judge
from hingecheck.verdict.problem import Problem
from hingecheck.worker.values import Theirs

Vectorised = bool | Literal["rows", "wholly"]
MANNER = "manner"  # the symptom
_ROWS, _COLUMNS, _MORE = 32, 4, 128


@dataclass(frozen=True)
class Workload:
    """What one call made the interpreter do."""

    lines: int
    looped: bool
    called: frozenset[str]


@dataclass(frozen=True)
class Manner:
    without: tuple[str, ...] = ()
    vectorised: Vectorised = False

    def __post_init__(self) -> None:
        if self.vectorised not in (False, True, "rows", "wholly"):
            raise ValueError(f'vectorised is True, "rows" or "wholly", not {self.vectorised!r}')

    @property
    def statement(self) -> str:
        """It is empty if nothing is demanded."""
        loops = {True: " over the rows or the columns", "rows": " over the rows", "wholly": ""}
        demands = [f"has no Python loop{loops[self.vectorised]}"] if self.vectorised else []
        demands += [f"does not call {' or '.join(self.without)}"] if self.without else []
        return f"It {', and '.join(demands)}." if demands else ""

    def check(self, judge: Judge, solver: Solver, problem: Problem) -> None:
        """The values are for the exercise's other law to judge."""
        small = _resized(problem, _ROWS, _COLUMNS if self.vectorised is True else problem.d)
        usual = workloads(judge, solver, small if self.vectorised else problem)
        for function, work in usual.items():
            for name in work.called.intersection(self.without) - {function}:
                raise Violation(f"{function} calls {name}, and must do the work itself.", MANNER)
            if self.vectorised == "wholly" and work.looped:
                raise Violation(f"{function} runs a loop in Python.", MANNER)
        for axis, length, larger in self._larger(small):
            for function, work in workloads(judge, solver, larger).items():
                before = usual.get(function, work).lines
                if work.lines - before >= _MORE / 2:
                    raise Violation(
                        f"{function} loops over the {axis}: it runs {before:,} lines of Python on "
                        f"{length} {axis}, and {work.lines:,} on {length + _MORE}.",
                        MANNER,
                    )

    def _larger(self, small: Problem) -> Iterator[tuple[str, int, Problem]]:
        if self.vectorised:
            yield "rows", small.n, _resized(small, small.n + _MORE, small.d)
        if self.vectorised is True:
            yield "columns", small.d, _resized(small, small.n, small.d + _MORE)


def _resized(problem: Problem, n: int, d: int) -> Problem:
    """Its rows and columns repeat. The seed stays, so an exercise draws the same classes."""
    rows, columns = np.arange(n) % problem.n, np.arange(d) % problem.d
    return problem.but(X=problem.X[rows][:, columns], y=problem.y[rows], borrowed_seed=problem.seed)


def workloads(judge: Judge, solver: Solver, problem: Problem) -> dict[str, Workload]:
    """The heaviest call of each function."""
    sitting = replace(judge.sitting(solver, problem), goes_on=True)
    sitting.work.counts = True
    with suppress(Violation):
        judge.run(sitting)
    found = []
    for call in sitting.work.calls:
        with suppress(Exception):  # nothing in a reply is trusted
            told: Theirs = call.reply.extras["call"]
            lines, looped, called = (told["work"][key] for key in ("lines", "looped", "called"))
            work = Workload(int(lines), bool(looped), frozenset(map(str, called)))
            found.append((str(told.get("defined_as", call.function)), work))
    assume(found)
    return dict(sorted(found, key=lambda pair: pair[1].lines))
