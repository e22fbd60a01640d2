"""The assignment file, which students get, and the private file beside it, which they do not."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import (
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from hingecheck.checking.options import Options, Seed, Terms
from hingecheck.claims import catalogue
from hingecheck.claims.catalogue import Catalogue
from hingecheck.claims.claim import Claim, law_of
from hingecheck.course.materials import Materials, exercise_of
from hingecheck.course.sections import (
    PRIVATE_FILE,
    PUBLIC_FILE,
    CourseTable,
    ExerciseTable,
    LimitsTable,
    Rubric,
    SolverTable,
    Table,
)
from hingecheck.errors import HingecheckError
from hingecheck.exercises.definition import SolverTask, bound
from hingecheck.exercises.judging import Course
from hingecheck.exercises.model import Mistake, Model
from hingecheck.validation import Word
from hingecheck.worker.setup import Convention, Surroundings

_KERNEL = {"kernel", "gamma", "degree", "coef0"}
_NOT_RUN = {"course", "title", "preset", "seed", "packages", "rubric"}


class Assignment(Table):
    version: Literal[1, 2] = Field(default=1, alias="schema")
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
        ],
        Word,
    ] = "qp"
    seed: Seed = 0
    packages: tuple[Annotated[str, Field(pattern=r"^\w[^\r\n]*$")], ...] = ()
    course: CourseTable | None = None
    solver: SolverTable = SolverTable()
    exercises: dict[Annotated[str, Word], ExerciseTable] = Field(default_factory=dict)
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
        if not self.max_score:
            raise ValueError("solver.points is 0, and no exercise has points either")
        for task in self.solvers.values():
            try:
                self.options_of(task, 0)
            except HingecheckError as error:
                raise ValueError(f"{task.judge.place}: {str(error).rstrip('.')}") from None
        return self

    @model_validator(mode="after")
    def _has_one_scale(self) -> "Assignment":
        if self.by_closeness and "partial_credit" in self.solver.model_fields_set:
            raise ValueError("solver.partial_credit is for schema 1; schema 2 has [rubric]")
        of_closeness = self.rubric.model_fields_set & {"ceiling", "ceilings", "floor"}
        if of_closeness and not self.by_closeness:
            raise ValueError(f"rubric.{min(of_closeness)} needs schema = 2")
        if (self.course or self.solver.model_fields_set & _KERNEL) and not self.by_closeness:
            raise ValueError("a kernel, and the table [course], need schema = 2")
        return self

    @model_validator(mode="after")
    def _keeps_its_problems(self) -> "Assignment":
        if "most_rows" in self.limits.model_fields_set and not self.by_closeness:
            raise ValueError("limits.most_rows needs schema = 2")
        return self

    @property
    def by_closeness(self) -> bool:
        return self.version > 1

    @property
    def most_rows(self) -> int:
        """Schema 1 keeps to the pool, so that no grade changes in mid-term."""
        return self.limits.most_rows if self.by_closeness else 0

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

    def part(self, name: str) -> str:
        return f"{'solver' if name in self.solvers else 'exercise'} {name}"

    @property
    def parts(self) -> dict[str, float]:
        """What each part is worth, by the name of its mark."""
        others = {self.part(name): points for name, points in self.points.items()}
        return ({"solver": self.solver.points} if self.solver.points else {}) | others

    @property
    def max_score(self) -> float:
        return sum(self.parts.values())

    @property
    def what_is_run(self) -> object:
        """The assignment as plain data, less what only turns a report into a score."""
        left_out: dict[str, bool | set[str]] = dict.fromkeys(_NOT_RUN, True)
        left_out["exercises"] = self._repriced
        ours, usual = (a.model_dump(mode="json", exclude=left_out) for a in (self, Assignment()))
        terms = _unlike(_without_worth(usual), _without_worth(ours))
        return (
            [terms, self.course.model_dump(mode="json"), self.materials.digest]
            if self.course
            else terms
        )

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
            "scored": self.by_closeness,
            "most_rows": self.most_rows,
            "timeout": self.limits.call_seconds,
            "memory": self.limits.memory_mb,
            "total_timeout": self.limits.total_seconds,
            "assigned": True,
            "exercises": self.functions,
            "claims": () if self.solver.points else self.exercise_claims,
            "exercises_only": self.by_closeness and not self.solver.points,
        }
        return Options.of(self.solver.model_dump(include={*Terms.model_fields, *_KERNEL}) | given)

    def options_of(self, task: SolverTask, seed: int) -> Options:
        """Its adapter takes our C and gives our b, whatever the course's conventions are."""
        shared = {"accuracy", "loss", "bias", "forbidden", "seed", "scored", "most_rows"}
        shared |= {"timeout", "memory", "total_timeout", "assigned"}
        return Options.of(self.options(seed).model_dump(include=shared) | dict(task.options))

    @property
    def exercise_claims(self) -> tuple[str, ...]:
        laws, set_here = self.catalogue().laws, self.functions
        return tuple(c.id for c in laws if (e := law_of(c).exercise) and e.name in set_here)

    def setting(self, model: Model | None = None, trying: Mistake | None = None) -> Course:
        settings = self.course.settings if self.course else {}
        return Course(self.solver.objective, self.solver.form, self.sign, settings, model, trying)

    def catalogue(self, model: Model | None = None, trying: Mistake | None = None) -> Catalogue:
        """Our claims and the course's, with the exercises on these terms. Schema 1 keeps ours."""
        ours = catalogue.claims()
        if not self.by_closeness:
            return ours
        usual = [claim for claim in ours.laws if law_of(claim).exercise]
        exercises = (bound(claim, self.setting(model, trying)) for claim in self._posed(usual))
        return Catalogue.of([*(claim for claim in ours.values() if claim not in usual), *exercises])

    def _posed(self, usual: list[Claim]) -> list[Claim]:
        """A course has its own exercises, and of ours only those that it sets."""
        own = [task for task in self.materials.tasks.values() if isinstance(task, Claim)]
        return [c for c in usual if not self.course or exercise_of(c).name in self.exercises] + own

    def surroundings(self, folder: Path) -> Surroundings:
        if not self.course:
            return Surroundings()
        return Surroundings(str(folder), self.course.prelude, self.course.settings)


def _word(name: str) -> str:
    return name.lower().replace("_", "-")


def _without_worth(value: object) -> object:
    """Of the points, a run needs to know only whether there are any."""
    if not isinstance(value, dict):
        return value
    kept = {k: v if k == "params" else _without_worth(v) for k, v in value.items()}
    return kept | {"points": bool(value.get("points")), "partial_credit": None}


def _unlike(usual: object, value: object) -> object:
    """Without the defaults, so that a key which a release adds leaves stored grades current."""
    if not (isinstance(usual, dict) and isinstance(value, dict)):
        return value
    return {k: _unlike(usual.get(k), v) for k, v in value.items() if (k, v) not in usual.items()}


class Private(Table):
    version: Literal[1] = Field(default=1, alias="schema")
    seed: Seed


File = TypeVar("File", bound=Table)


def read(path: Path) -> Assignment:
    """The assignment in this file, or in the folder that `init` wrote."""
    return _parse(Assignment, path / PUBLIC_FILE if path.is_dir() else path)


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


def _parse(kind: type[File], file: Path) -> File:
    try:
        return kind.model_validate(tomllib.loads(file.read_text("utf-8-sig")), context=file.parent)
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
