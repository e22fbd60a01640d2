"""The assignment file, which students get, and the private file beside it, which they do not."""

import tomllib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import (
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from hingecheck import migrations
from hingecheck.checking.diagnosis.causes import CAUSES
from hingecheck.checking.options import Options, Seed, Terms
from hingecheck.claims import catalogue
from hingecheck.course.materials import Materials, exercise_of
from hingecheck.course.sections import (
    ONE_EDIT,
    PRIVATE_FILE,
    PUBLIC_FILE,
    CourseTable,
    ExerciseTable,
    LimitsTable,
    Rubric,
    SolverTable,
    Table,
    WrittenTable,
)
from hingecheck.errors import HingecheckError
from hingecheck.exercises.definition import SolverTask
from hingecheck.exercises.explaining import is_cause
from hingecheck.exercises.manner import MANNER
from hingecheck.solvers.process import Limits
from hingecheck.validation import Word
from hingecheck.worker.conventions import Convention
from hingecheck.worker.setup import Surroundings
from hingecheck.worker.values import Message

SOLVER = ""  # names the part that [solver] sets, as a report does: it is no exercise
_KERNEL = {"kernel", "gamma", "degree", "coef0"}
_NOT_RUN = {"course", "title", "preset", "seed", "packages", "rubric", "written", "version"}


class Assignment(Table):
    version: Literal[2] = Field(default=2, alias="schema")
    title: str = "Soft-margin SVM"
    preset: Annotated[
        Literal[
            "qp",
            "smo",
            "subgradient",
            "multiclass-loss",
            "pegasos",
            "gradient-descent",
            "kernel-dual",
            "kernel-torch",
        ],
        Word,
    ] = "qp"
    seed: Seed = 0
    packages: tuple[Annotated[str, Field(pattern=r"^\w[^\r\n]*$")], ...] = ()
    course: CourseTable | None = None
    solver: SolverTable = SolverTable()
    exercises: dict[Annotated[str, Word], ExerciseTable] = Field(default_factory=dict)
    written: dict[str, WrittenTable] = Field(default_factory=dict)
    limits: LimitsTable = LimitsTable()
    rubric: Rubric = Rubric()

    @model_validator(mode="before")
    @classmethod
    def _a_course_needs_no_solver(cls, given: object) -> object:
        match given:
            case {"course": {"file": file}} if isinstance(given, dict):
                if isinstance(solver := given.get("solver", {}), dict):
                    return given | {"solver": {"file": file, "points": 0} | solver}
        return given

    @model_validator(mode="after")
    def _can_be_graded(self) -> "Assignment":
        known = [*map(_word, self.materials.tasks), *catalogue.claims().exercises]
        if unknown := self.exercises.keys() - known:
            choices = ", ".join(known)
            raise ValueError(f"there is no exercise {min(unknown)!r}; the exercises are {choices}")
        if not any(self.run_parts.values()):
            raise ValueError("solver.points is 0, and no exercise has points either")
        for task in self.solvers.values():
            try:
                self.options_of(task, 0)
            except HingecheckError as error:
                raise ValueError(f"{task.judge.place}: {str(error).rstrip('.')}") from None
        return self

    @model_validator(mode="after")
    def _prices_known_causes(self) -> "Assignment":
        known = {*CAUSES, ONE_EDIT, MANNER, *(claim.id for claim in catalogue.claims().laws)}
        for name in self.rubric.ceilings.keys() - known:
            if not (is_cause(name) or name in self.materials.mistakes):
                raise ValueError(
                    f"rubric.ceilings: {name!r} is not the id of a diagnosis, of a typical "
                    "mistake or of a solver's claim"
                )
        return self

    @property
    def materials(self) -> Materials:
        return self.course.materials if self.course else Materials()

    @property
    def solvers(self) -> dict[str, SolverTask]:
        """The course's own, beside any in [solver]."""
        tasks = self.materials.tasks.items()
        return {name: task for name, task in tasks if isinstance(task, SolverTask)}

    @property
    def points(self) -> dict[str, float]:
        """Of each exercise and each of the course's solvers. [exercises] has the last word."""
        tasks = self.materials.tasks
        names = {_word(name): name for name in tasks}
        set_here = {names.get(word, word): table.points for word, table in self.exercises.items()}
        return {name: exercise_of(task).points for name, task in tasks.items()} | set_here

    @property
    def run_parts(self) -> dict[str, float]:
        """What each part that is marked by running it is worth, by name."""
        return ({SOLVER: self.solver.points} if self.solver.points else {}) | self.points

    def part(self, name: str) -> str:
        """The name of its mark."""
        return f"{'solver' if name in (SOLVER, *self.solvers) else 'exercise'} {name}".strip()

    @property
    def parts(self) -> dict[str, float]:
        """What each part is worth, by the name of its mark."""
        written = {f"written {name}": table.points for name, table in self.written.items()}
        return {self.part(name): points for name, points in self.run_parts.items()} | written

    @property
    def max_score(self) -> float:
        return sum(self.parts.values())

    @property
    def what_is_run(self) -> object:
        """The assignment as plain data, less what only turns a report into a score."""
        left_out: dict[str, bool | set[str]] = dict.fromkeys(_NOT_RUN, True)
        left_out["exercises"] = self._repriced
        ours, usual = (a.model_dump(mode="json", exclude=left_out) for a in (self, Assignment()))
        for table in ours["exercises"].values():
            table |= {"partial_credit": None}  # stored grades know the assignment by this digest
            if not table["textbook"]:
                del table["textbook"]
        terms = {"version": self.version, **_unlike(_without_worth(usual), _without_worth(ours))}
        if not self.course:
            return terms
        unused = {key for key in ("editions", "accept") if not getattr(self.course, key)}
        return [terms, self.course.model_dump(mode="json", exclude=unused), self.materials.digest]

    @property
    def _repriced(self) -> set[str]:
        """The entries of [exercises] that only change the points of the course's own."""
        return self.exercises.keys() & map(_word, self.materials.tasks)

    @property
    def functions(self) -> dict[str, str]:
        """Each exercise, with the name that is asked for its function, or ""."""
        ours = {n: table.function for n, table in self.exercises.items() if n not in self._repriced}
        return {name: "" for name in self.materials.tasks if name not in self.solvers} | ours

    @property
    def sign(self) -> int:
        """Of b in the score."""
        return -1 if Convention.MINUS_B in self.solver.conventions else 1

    def options(self, seed: int) -> Options:
        given = {
            "seed": seed,
            "most_rows": self.limits.most_rows,
            "timeout": self.limits.call_seconds,
            "memory": self.limits.memory_mb,
            "total_timeout": self.limits.total_seconds,
        }
        return Options.of(self.solver.model_dump(include={*Terms.model_fields, *_KERNEL}) | given)

    def options_of(self, task: SolverTask, seed: int) -> Options:
        """Its adapter takes our C and gives our b, whatever the course's conventions are."""
        shared = {"accuracy", "loss", "bias", "forbidden", "seed", "most_rows"}
        shared |= {"timeout", "memory", "total_timeout"}
        return Options.of(self.options(seed).model_dump(include=shared) | dict(task.options))

    @property
    def limits_of_a_file(self) -> Limits:
        """Its parts share a process, which gets the most that any of them may have."""
        each = [self.options(0), *(self.options_of(task, 0) for task in self.solvers.values())]
        return replace(each[0].limits, megabytes=max(options.limits.megabytes for options in each))

    @property
    def editions(self) -> dict[str, "Assignment"]:
        """The same assignment under each of its other sets of settings."""
        course, found = self.course, {}
        for name, settings in course.editions.items() if course else ():
            assert course
            changes = {"settings": course.settings | settings, "editions": {}, "accept": ()}
            if changes["settings"] != course.settings:
                found[name] = self.model_copy(update={"course": course.model_copy(update=changes)})
        return found

    def surroundings(self, folder: Path) -> Surroundings:
        if not self.course:
            return Surroundings()
        return Surroundings(str(folder), self.course.prelude, self.course.settings)


def _word(name: str) -> str:
    return name.lower().replace("_", "-")


def _without_worth(table: Message) -> Message:
    """Of the points, a run needs to know only whether there are any."""
    inner = {
        k: _without_worth(v) for k, v in table.items() if isinstance(v, dict) and k != "params"
    }
    return table | inner | {"points": bool(table.get("points"))}


def _unlike(usual: Message, table: Message) -> Message:
    """Without the defaults, so that a key which a release adds leaves stored grades current."""
    changed = {key: value for key, value in table.items() if (key, value) not in usual.items()}
    inner = (key for key in changed if isinstance(usual.get(key), dict))
    return changed | {key: _unlike(usual[key], table[key]) for key in inner}


class Private(Table):
    version: Literal[1] = Field(default=1, alias="schema")
    seed: Seed


File = TypeVar("File", bound=Table)


def read(path: Path) -> Assignment:
    """The assignment in this file, or in the folder that `init` wrote."""
    file = path / PUBLIC_FILE if path.is_dir() else path
    # Read as an assignment, it would make the grading seed the public one, which reports show.
    if PRIVATE_FILE in (file.name.lower(), file.resolve().name.lower()):
        raise HingecheckError(
            f"{file} holds the private seed, and is not the assignment. "
            f"Name {file.with_name(PUBLIC_FILE)} or its folder."
        )
    return _parse(Assignment, file, migrations.assignment)


def private_file(assignment: Path) -> Path:
    return (assignment if assignment.is_dir() else assignment.parent) / PRIVATE_FILE


def own_files(assignment: Path) -> list[Path]:
    """The assignment's file, and then those that are private."""
    public, private = (
        assignment / PUBLIC_FILE if assignment.is_dir() else assignment,
        private_file(assignment),
    )
    table = read(assignment).course
    return [public, private, *([private.parent / table.model] if table else [])]


def private_seed(assignment: Path) -> int | None:
    file = private_file(assignment)
    return _parse(Private, file).seed if file.exists() else None


def _parse(kind: type[File], file: Path, migrate: Callable[[Message], Message] = dict) -> File:
    try:
        content = migrate(tomllib.loads(file.read_text("utf-8-sig")))
        return kind.model_validate(content, context=file.parent)
    except OSError as error:
        raise HingecheckError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except ValidationError as error:
        raise HingecheckError("\n".join(f"{file}: {_mistake(m)}" for m in error.errors())) from None
    except ValueError as error:
        raise HingecheckError(f"{file} is not TOML in UTF-8: {error}.") from None


def _mistake(mistake: ErrorDetails) -> str:
    key = ".".join(part for part in mistake["loc"] if isinstance(part, str))
    message = {
        "model_type": "should be a table, written { key = value }",
        "tuple_type": "should be a list, written [ ... ]",
        "string_pattern_mismatch": "should be a name",
        "missing": "a value is missing",
    }.get(mistake["type"], mistake["msg"].removeprefix("Value error, ").removeprefix("Input "))
    given = "" if mistake["type"] in ("value_error", "missing") else f", not {mistake['input']!r}"
    return f"{key}{': ' if key else ''}{message}{given}."
