"""One exercise on one problem: the calls that it made, and the numbers that it compared."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field

import numpy as np

from hingecheck.claims.law import Violation
from hingecheck.claims.solver import Solver
from hingecheck.exercises.model import Sketch
from hingecheck.exercises.work import Call, Work
from hingecheck.reference import Array
from hingecheck.verdict.problem import Problem
from hingecheck.verdict.rule import LEVELS
from hingecheck.worker.values import Theirs

Summands = Mapping[str, Array]  # the terms of a right answer by name, the main one first


@dataclass(frozen=True)
class Comparison:
    """An array that the student's code gave, beside the right one."""

    name: str  # such as "the loss", or "" for all that the function returned
    found: Array
    right: Array  # the nearest one, if there are several
    wrong: Array  # whether each entry is
    call: Call | None = None
    terms: Summands = field(default_factory=dict)
    at_kink: bool = False


@dataclass
class Sitting:
    solver: Solver
    problem: Problem
    work: Work
    goes_on: bool = False  # past a wrong value, to learn about the others
    compared: list[Comparison] = field(default_factory=list)
    judged: Theirs = None  # the numbers last looked at
    sketch: Sketch | None = None  # of the first numbers that were wrong
    stopped_by: Violation | None = None
    sums: list[tuple[Theirs, Summands]] = field(default_factory=list)

    @property
    def tolerance(self) -> float:
        return LEVELS[self.solver.accuracy][0]

    @property
    def last_call(self) -> Call | None:
        return self.work.calls[-1] if self.work.calls else None

    def terms_of(self, value: Theirs) -> Summands:
        return next((named for total, named in self.sums if total is value), {})

    def note_failure(self) -> None:
        self.sketch = self.sketch or _sketch(self.judged)

    def fail(self, message: str, table: str) -> None:
        self.note_failure()
        if not self.goes_on:
            violation = Violation(message)
            violation.table = table
            raise violation


SITTING: ContextVar[Sitting] = ContextVar("sitting")


def terms(**named: Theirs) -> Theirs:
    """The sum of these terms. If it is the right answer, a report can say which term is wrong.

    The main term comes first: work that lacks it earns no partial credit.
    """
    arrays = np.broadcast_arrays(*(np.asarray(term, dtype=float) for term in named.values()))
    total = np.sum(arrays, axis=0)
    if sitting := SITTING.get(None):
        sitting.sums.append((total, dict(zip(named, arrays, strict=True))))
    return total


def _sketch(judged: Theirs) -> Sketch:
    numbers = np.ravel(() if judged is None else judged)
    weights = np.cos(np.arange(len(numbers)) + 1)
    size, total, mixed = (
        float(f"{v:.6g}") for v in (abs(numbers).sum(), sum(numbers), numbers @ weights)
    )
    return (size, total, mixed) if len(numbers) else (-1, 0, 0)
