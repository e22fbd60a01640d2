"""Run an instructor's function as a law: what it is given, and whose fault an error is."""

import inspect
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from hingecheck.claims.law import Exercise, Spared, Undecided, Unsuitable, Violation
from hingecheck.claims.solver import Solver
from hingecheck.errors import ExerciseError, HingecheckError
from hingecheck.exercises.drawing import some_line
from hingecheck.exercises.model import Answers, Function, Mistake, Model, Sketch, Unrecorded
from hingecheck.exercises.objective import Declared
from hingecheck.exercises.requirements import SITTING, Sitting, require_close
from hingecheck.exercises.work import Call, Remote, Work
from hingecheck.verdict.formulation import STANDARD, Formulation
from hingecheck.verdict.problem import Problem
from hingecheck.worker.setup import Objective
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Theirs

# What a result of the wrong form can cause in code that is right.
_OF_A_WRONG_FORM = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)


@dataclass(frozen=True)
class Course:
    """What an assignment tells its exercises."""

    weighing: Objective = Objective.C_SUM
    form: Formulation = STANDARD
    sign: int = 1  # of b in the score
    settings: Mapping[str, object] = field(default_factory=dict)
    model: Model | None = None
    trying: Mistake | None = None  # made by the model answer on purpose, to learn what it gives

    @property
    def helps(self) -> bool:
        """Whether the model answer stands in for a student's wrong helpers."""
        return bool(self.model and not self.trying)


def _line(course: Course, problem: Problem) -> tuple[Theirs, float]:
    w, b = some_line(problem)
    return w, course.sign * b if course.form.has_b else 0.0


# What a parameter of each name is given.
GIVEN: dict[str, Callable[[Sitting, Course, Problem], object]] = {
    "work": lambda sitting, _, __: sitting.file,
    "model": lambda sitting, _, __: sitting.model,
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

    def __post_init__(self) -> None:
        if unknown := inspect.signature(self.function).parameters.keys() - GIVEN:
            choices = ", ".join(GIVEN)
            raise ExerciseError(f"{self.place}: {min(unknown)} is not one of {choices}.")

    @property
    def place(self) -> str:
        code = self.function.__code__
        return f"{code.co_filename}, line {code.co_firstlineno}"

    def __call__(self, solver: Solver, problem: Problem) -> None:
        sitting = self.sitting(solver, problem)
        try:
            self.run(sitting, problem)
        except Unrecorded:
            if not sitting.work.helped_by:
                raise
        if model := self.course.model:
            for call in sitting.work.calls:
                model.callers.setdefault(call.function, set()).add(self.exercise.name)
        if helpers := sitting.work.helpers:
            proved = f"it is right, given a right {helpers}"
            raise Spared(proved if model and model.channel else left_to_grading(helpers))

    def sitting(self, solver: Solver, problem: Problem) -> Sitting:
        assert solver.channel
        model, trying = self.course.model, self.course.trying
        instead = {trying.of: trying.variant} if trying else {}
        work = Work(solver.channel, self.exercise, model, problem.delivery.stand_ins, instead)
        if not self.in_place:
            work.check_inputs = _require_unchanged
        return Sitting(solver, work, Remote(work), Answers(model) if model else None)

    def run(self, sitting: Sitting, problem: Problem) -> Theirs:
        names, token = inspect.signature(self.function).parameters, SITTING.set(sitting)
        try:
            with np.errstate(all="ignore"), self._blaming(sitting.work):
                return self.function(**{n: GIVEN[n](sitting, self.course, problem) for n in names})
        except Violation as violation:
            raise self._with_the_call(violation, sitting, problem) from None
        finally:
            SITTING.reset(token)

    @contextmanager
    def _blaming(self, work: Work) -> Iterator[None]:
        """The model answer passes, so an error that a result brings about is the result's."""
        try:
            yield
        except (Violation, Unsuitable, Undecided, HingecheckError):
            raise
        except Exception as error:
            file = self.function.__code__.co_filename
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
            cause = f"{file}, line {frames[-1].lineno}" if frames else self.place
            cause += f": {type(error).__name__}: {error}"
            if not (work.calls and isinstance(error, _OF_A_WRONG_FORM)):
                raise ExerciseError(cause) from None
            returned = "None" if work.calls[-1].value is None else "something of the wrong form"
            raise Violation(f"It returned {returned} ({cause}).", Symptom.SHAPE) from None

    def _with_the_call(self, violation: Violation, sitting: Sitting, problem: Problem) -> Violation:
        work = sitting.work
        helped = work.helpers and f"That is with a right {work.helpers} in place of yours."
        message = "\n".join(filter(None, [violation.message, work.shown, helped]))
        reply = violation.reply or (work.calls[-1].reply if work.calls else None)
        whole = Violation(message, violation.symptom, violation.on, reply)
        whole.function = work.function
        whole.hints = self._hints(_sketch(sitting), problem.fingerprint)
        return whole

    def _hints(self, found: Sketch, problem: str) -> tuple[str, ...]:
        name, model = self.exercise.name, self.course.model
        if trying := self.course.trying:
            trying.gives.setdefault(name, {})[problem] = found
        known = [(m.hint, m.gives.get(name, {})) for m in model.recording.mistakes] if model else []
        return tuple({hint: None for hint, gives in known if _alike(gives.get(problem), found)})


def left_to_grading(helpers: str) -> str:
    """Why a student's own check, which has no model answer, does not charge a caller."""
    return f"it calls {helpers}, so mend that first; grading tries it with a right one"


def _require_unchanged(call: Call) -> None:
    for position, after in call.updated.items():
        name, before = [*call.arguments.items()][position]
        try:
            require_close(after, before)
        except Violation:
            message = f"It wrote to its argument {name}. Work on a copy."
            raise Violation(message, Symptom.CHANGED) from None


def _sketch(sitting: Sitting) -> Sketch:
    numbers = np.ravel(() if sitting.judged is None else sitting.judged)
    weights = np.cos(np.arange(len(numbers)) + 1)
    size, total, mixed = (
        float(f"{v:.6g}") for v in (abs(numbers).sum(), sum(numbers), numbers @ weights)
    )
    return (size, total, mixed) if len(numbers) else (-1, 0, 0)


def _alike(first: Sketch | None, second: Sketch) -> bool:
    """Loosely, as two optimisers agree. A size below 0 says that there were no numbers."""
    return bool(first) and np.allclose(first or 0, second, 0, 1e-3 * second[0] + 1e-9)
