"""The decorators that make a function an exercise or a solver of an assignment."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from hingecheck.claims.claim import Claim, Status, law_of
from hingecheck.claims.law import Exercise, Law
from hingecheck.claims.suite import COURSE, EXERCISES
from hingecheck.exercises.drawing import in_eighths
from hingecheck.exercises.explaining import explain
from hingecheck.exercises.judging import Course, Judge
from hingecheck.exercises.manner import Manner, Vectorised
from hingecheck.exercises.model import Function
from hingecheck.kinds import KernelName
from hingecheck.problems.pool import Posing
from hingecheck.verdict.problem import Problem
from hingecheck.worker.setup import Signature

Prepare = Callable[[Problem], Problem]
MOST_PROBLEMS = 300
_COUNTED_PROBLEMS = 6
_KERNELS = (KernelName.LINEAR, KernelName.POLY, KernelName.RBF)


def exercise(
    *,
    points: float = 0,
    name: str = "",
    count: int = 40,
    problems: Prepare | None = None,
    kernels: bool = False,
    in_place: bool = False,
    alone: bool = False,
    vectorised: Vectorised = False,
    without: str | Sequence[str] = (),
    signature: Signature | None = None,
) -> Callable[[Function], Claim]:
    """Make a function an exercise, which is run on `count` problems. Its docstring sets the task.

    `problems` makes each problem from one of ours, and `kernels` gives it one of three kernels.
    `in_place` lets the student's function write to its arguments. With `alone`, a wrong helper
    is no excuse. `vectorised` forbids loops over the data, and `without` names functions that it
    may not call. With a `signature`, the function is found under any usual name and order.
    """
    if not 1 <= count <= MOST_PROBLEMS:
        raise ValueError(f"count is from 1 to {MOST_PROBLEMS}, not {count}")

    manner = Manner((without,) if isinstance(without, str) else tuple(without), vectorised)

    def define(function: Function) -> Claim:
        task = Exercise(name or function.__name__, _worth(points), signature, helped=not alone)
        suite, prepare = COURSE, partial(_posed, problems, kernels)
        judge = Judge(function, task, in_place, manner=manner if manner.statement else None)
        law = Law(judge, suite, count, (), prepare, (), exercise=task)
        law = replace(law, suite=EXERCISES, prepare=problems) if signature else law
        return bound(_claim(task.name, function, law), Course())[0]

    return define


@dataclass(frozen=True)
class SolverTask:
    """A solver that is reached through the instructor's function, and gets a whole check."""

    claim: Claim
    judge: Judge
    options: Mapping[str, object]


def solver(*, points: float, name: str = "", **options: object) -> Callable[[Function], SolverTask]:
    """Make a function that returns (w, b), (w, b, α) or, with a kernel, (α, b) a solver.

    The options are those of `hingecheck.check`, such as kernel, accuracy, loss and data.
    """

    def define(function: Function) -> SolverTask:
        task = Exercise(name or function.__name__, _worth(points), helped=True)
        data = options.get("data")
        judge = Judge(
            function, task, sparse=isinstance(data, Mapping) and hasattr(data.get("X"), "tocsr")
        )
        return SolverTask(_claim(task.name, function, None), judge, options)

    return define


def bound(claim: Claim, course: Course) -> list[Claim]:
    """The exercise as this course sets it: a claim on its values, and any on how it gets them."""
    law, judge = law_of(claim), replace(judge_of(claim), course=course)
    values = replace(
        claim, law=replace(law, check=judge, explain=partial(explain, judge, law.count))
    )
    if not (manner := judge.manner):
        return [values]
    counting = replace(law, check=partial(manner.check, judge), explain=None)
    counting = replace(counting, count=_COUNTED_PROBLEMS)
    return [values, Claim(f"{claim.id}-manner", Status.HOLDS, manner.statement, "", law=counting)]


def judge_of(claim: Claim) -> Judge:
    judge = law_of(claim).check
    assert isinstance(judge, Judge)
    return judge


def _claim(name: str, function: Function, law: Law | None) -> Claim:
    """The docstring's first paragraph is the statement, and the rest says why."""
    text = inspect.getdoc(function) or f"{name} is right."
    statement, _, why = (" ".join(part.split()) for part in text.partition("\n\n"))
    return Claim(
        f"exercise-{name}".lower().replace("_", "-"), Status.HOLDS, statement, why, law=law
    )


def _worth(points: float) -> float:
    if not isinstance(points, int | float) or not 0 <= points < math.inf:
        raise ValueError(f"points is a number from 0 up, not {points!r}")
    return points


def _posed(prepare: Prepare | None, kernels: bool, problem: Problem) -> Problem:
    """The assignment's kernel is that of its solver, and not of its exercises."""
    plain = in_eighths(problem.but(kernel=None))
    made = prepare(plain).but(form=problem.form) if prepare else plain
    kernel = _KERNELS[problem.seed % 3] if kernels else KernelName.LINEAR
    gamma = 1.0 if kernel is KernelName.POLY else None
    return Posing(problem.form, kernel, gamma, 2 + problem.seed % 2, 1.0).with_kernel(made)
