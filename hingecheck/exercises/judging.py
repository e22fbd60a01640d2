"""Run an instructor's function as a law: what it is given, and whose fault an error is."""

import inspect
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from hingecheck.claims.law import Exercise, Undecided, Unsuitable, Violation
from hingecheck.claims.solver import Solver
from hingecheck.errors import ExerciseError, HingecheckError
from hingecheck.exercises.drawing import some_line
from hingecheck.exercises.model import Function, ModelAnswer, ModelFailed
from hingecheck.exercises.objective import Declared
from hingecheck.exercises.requirements import require_close
from hingecheck.exercises.sitting import SITTING, Sitting
from hingecheck.exercises.work import Work
from hingecheck.verdict.formulation import STANDARD, Formulation
from hingecheck.verdict.problem import Problem
from hingecheck.worker.setup import Objective
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Theirs

if TYPE_CHECKING:
    from hingecheck.exercises.manner import Manner

# No result of a student's can cause these in an exercise.
_OF_THE_INSTRUCTOR = (NameError, ImportError, OSError)


@dataclass(frozen=True)
class Course:
    """What an assignment tells its exercises."""

    weighing: Objective = Objective.C_SUM
    form: Formulation = STANDARD
    sign: int = 1  # of b in the score
    settings: Mapping[str, object] = field(default_factory=dict)
    model: ModelAnswer | None = None


def _line(course: Course, problem: Problem) -> tuple[Theirs, float]:
    w, b = some_line(problem)
    return w, course.sign * b if course.form.has_b else 0.0


# What a parameter of each name is given.
GIVEN: dict[str, Callable[[Sitting, Course, Problem], object]] = {
    "work": lambda sitting, _, __: sitting.work.file,
    "model": lambda sitting, _, __: sitting.work.model,
    "problem": lambda _, __, problem: problem,
    "X": lambda _, __, problem: problem.X.copy(),
    "y": lambda _, __, problem: problem.y.copy(),
    "C": lambda _, __, problem: problem.C,
    "kernel": lambda _, __, problem: problem.kernel,
    "w": lambda _, course, problem: _line(course, problem)[0],
    "b": lambda _, course, problem: _line(course, problem)[1],
    "rng": lambda _, __, problem: np.random.RandomState(problem.seed),  # whose stream is frozen
    "optimum": lambda sitting, _, problem: sitting.solver.optimum(problem),
    "objective": lambda _, c, problem: Declared(problem, c.weighing, c.form, c.sign),
    "tolerance": lambda sitting, _, __: sitting.tolerance,
    "settings": lambda _, course, __: course.settings,
}


@dataclass(frozen=True)
class Judge:
    function: Function
    exercise: Exercise
    in_place: bool = False
    course: Course = field(default_factory=Course)
    manner: "Manner | None" = None
    sparse: bool = False  # whether X is to be given as a sparse matrix

    def __post_init__(self) -> None:
        if unknown := inspect.signature(self.function).parameters.keys() - GIVEN:
            choices = ", ".join(GIVEN)
            raise ExerciseError(f"{self.place}: {min(unknown)} is not one of {choices}.")

    @property
    def place(self) -> str:
        code = self.function.__code__
        return f"{code.co_filename}, line {code.co_firstlineno}"

    def __call__(self, solver: Solver, problem: Problem) -> None:
        self.run(self.sitting(solver, problem))

    def sitting(self, solver: Solver, problem: Problem) -> Sitting:
        assert solver.channel
        work = Work(solver.channel, self.exercise, self.course.model)
        if not self.in_place:
            work.check_input = _require_unchanged
        return Sitting(solver, problem, work)

    def run(self, sitting: Sitting) -> Theirs:
        names, token = inspect.signature(self.function).parameters, SITTING.set(sitting)
        try:
            given = {name: GIVEN[name](sitting, self.course, sitting.problem) for name in names}
            if self.sparse and "X" in given:
                given["X"] = _sparse(given["X"])
            with np.errstate(all="ignore"), self._blaming(sitting.work):
                return self.function(**given)
        except Violation as violation:
            raise _with_the_call(violation, sitting) from None
        finally:
            SITTING.reset(token)

    @contextmanager
    def _blaming(self, work: Work) -> Iterator[None]:
        """The model answer passes, so an error that follows a result is that result's doing."""
        try:
            yield
        except (Violation, Unsuitable, Undecided):
            raise
        except Exception as error:
            if isinstance(error, HingecheckError) and not (
                work.calls and isinstance(error, ModelFailed)
            ):
                raise
            file = self.function.__code__.co_filename
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
            cause = f"{file}, line {frames[-1].lineno}" if frames else self.place
            cause += f": {type(error).__name__}: {error}"
            if not work.calls or isinstance(error, _OF_THE_INSTRUCTOR):
                raise ExerciseError(cause) from None
            returned = "None" if work.calls[-1].value is None else "something of the wrong form"
            raise Violation(f"It returned {returned} ({cause}).", Symptom.SHAPE) from None


def _sparse(X: Theirs) -> Theirs:
    from scipy import sparse  # which is slow to load

    return sparse.csr_matrix(X)


def _with_the_call(violation: Violation, sitting: Sitting) -> Violation:
    work, call = sitting.work, sitting.last_call
    message = "\n".join(filter(None, [violation.message, work.shown]))
    reply = violation.reply or (call.reply if call else None)
    whole = Violation(message, violation.symptom, violation.on, reply)
    whole.function, whole.table = work.function, violation.table
    whole.met = sum(not comparison.wrong.any() for comparison in sitting.compared)
    return whole


def _require_unchanged(name: str, before: Theirs, after: Theirs) -> None:
    """It has a sitting of its own, so that it counts as none of the exercise's comparisons."""
    token = SITTING.set(replace(SITTING.get(), goes_on=False, compared=[]))
    try:
        require_close(after, before.toarray() if hasattr(before, "toarray") else before)
    except Violation:
        message = f"It wrote to its argument {name}. Work on a copy."
        raise Violation(message, Symptom.CHANGED) from None
    finally:
        SITTING.reset(token)
