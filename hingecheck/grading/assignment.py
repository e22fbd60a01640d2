"""The assignment file, which students get, and the private file beside it, which they do not."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator
from pydantic_core import ErrorDetails

from hingecheck.checking.options import Options, Rows, Seed, Terms, Word
from hingecheck.claims import catalogue
from hingecheck.claims.claim import law_of
from hingecheck.errors import HingecheckError
from hingecheck.problems.wider import MOST_ROWS
from hingecheck.verdict.formulation import KernelName

PUBLIC_FILE, PRIVATE_FILE = "assignment.toml", "private.toml"
_NOT_RUN = {"title", "preset", "seed", "packages", "rubric"}

Worth = Annotated[float, Field(ge=0, strict=True)]
Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Positive = Annotated[float, Field(gt=0, strict=True)]


# The diagnoses which show that the solver is right but for one slip, and the most that each earns.
MISTAKES = {
    **dict.fromkeys(("scaled-c", "ignores-row"), 0.7),
    **dict.fromkeys(("bias-sign", "flipped-sign", "rescaled-data"), 0.55),
    **dict.fromkeys(("mean-loss", "inverse-c", "ignores-c"), 0.55),
    **dict.fromkeys(
        ("penalised-bias", "no-bias", "free-bias", "squared-hinge", "plain-hinge"), 0.55
    ),
    **dict.fromkeys(("wrong-alpha", "rounded"), 0.9),
}
CEILINGS = MISTAKES | dict.fromkeys(
    ("wrong-bias", "inputs-unchanged", "history-free", "wider-problems"), 0.9
)
_WITHOUT_A_CEILING = ("not-converged", "loose-tolerance")  # they come in all sizes


class Table(BaseModel):
    model_config = Terms.model_config

    @model_validator(mode="before")
    @classmethod
    def _has_only_known_keys(cls, given: object) -> object:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        if isinstance(given, dict) and (unknown := given.keys() - keys):
            raise ValueError(f"there is no key {min(unknown)!r}; the keys are {', '.join(keys)}")
        return given


class SolverTable(Table, Terms):
    file: str = "svm.py"
    name: Annotated[str, Field(pattern=r"^([^\W\d][\w.]*)?$")] = ""
    points: Worth = 100
    partial_credit: tuple[Share, Share, Share] = (0.9, 0.3, 0.1)

    @model_validator(mode="after")
    def _credit_falls(self) -> "SolverTable":
        if list(self.partial_credit) != sorted(self.partial_credit, reverse=True):
            raise ValueError("partial_credit must run from the largest share to the smallest")
        return self


class ExerciseTable(Table):
    points: Worth
    function: str = ""


class Rubric(Table):
    """What turns a stored report into a score. Changing it needs no new run."""

    late_penalty: Share = 0
    forbidden_penalty: Share = 0
    ceiling: Annotated[Share, Field(lt=1)] = 0.98  # for a solver that fails any claim
    floor: Share = 0.5  # for one whose every answer is explained by one of the MISTAKES
    ceilings: dict[Annotated[str, Word], Share] = CEILINGS  # by diagnosis or by failed claim

    @field_validator("ceilings")
    @classmethod
    def _add_to_the_usual(cls, given: dict[str, float]) -> dict[str, float]:
        known = [*CEILINGS, *_WITHOUT_A_CEILING, *(c.id for c in catalogue.claims().laws)]
        if unknown := given.keys() - known:
            raise ValueError(
                f"{min(unknown)!r} is not the id of a diagnosis or of a solver's claim"
            )
        return CEILINGS | given


class LimitsTable(Table):
    call_seconds: Positive = 10
    total_seconds: Positive = 600
    memory_mb: Annotated[int, Field(ge=100, strict=True)] = 2048
    disk_mb: Annotated[int, Field(ge=1, strict=True)] = 500
    most_rows: Rows = MOST_ROWS  # stated, so that no grade hangs on how far a busy machine gets


class Assignment(Table):
    version: Literal[1, 2] = Field(default=1, alias="schema")
    title: str = "Soft-margin SVM"
    preset: Annotated[Literal["qp", "smo", "subgradient"], Word] = "qp"
    seed: Seed = 0
    packages: tuple[Annotated[str, Field(pattern=r"^\w[^\r\n]*$")], ...] = ()
    solver: SolverTable = SolverTable()
    exercises: dict[Annotated[str, Word], ExerciseTable] = {}
    limits: LimitsTable = LimitsTable()
    rubric: Rubric = Rubric()

    @model_validator(mode="after")
    def _can_be_graded(self) -> "Assignment":
        known = catalogue.claims().exercises
        if unknown := self.exercises.keys() - known:
            choices = ", ".join(known)
            raise ValueError(f"there is no exercise {min(unknown)!r}; the exercises are {choices}")
        if not self.max_score:
            raise ValueError("solver.points is 0, and no exercise has points either")
        return self

    @model_validator(mode="after")
    def _has_one_scale(self) -> "Assignment":
        if self.by_closeness and "partial_credit" in self.solver.model_fields_set:
            raise ValueError("solver.partial_credit is for schema 1; schema 2 has [rubric]")
        of_closeness = self.rubric.model_fields_set & {"ceiling", "ceilings", "floor"}
        if of_closeness and not self.by_closeness:
            raise ValueError(f"rubric.{min(of_closeness)} needs schema = 2")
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
    def parts(self) -> dict[str, float]:
        """What each part is worth, by the name of its mark."""
        exercises = {f"exercise {name}": table.points for name, table in self.exercises.items()}
        return ({"solver": self.solver.points} if self.solver.points else {}) | exercises

    @property
    def max_score(self) -> float:
        return sum(self.parts.values())

    @property
    def what_is_run(self) -> object:
        """The assignment as plain data, less what only turns a report into a score."""
        ours, usual = (a.model_dump(mode="json", exclude=_NOT_RUN) for a in (self, Assignment()))
        return _unlike(_without_worth(usual), _without_worth(ours))

    def options(self, seed: int) -> Options:
        given = {
            "seed": seed,
            "scored": self.by_closeness,
            "most_rows": self.most_rows,
            "timeout": self.limits.call_seconds,
            "memory": self.limits.memory_mb,
            "total_timeout": self.limits.total_seconds,
            "kernel": KernelName.LINEAR,  # or a solver could choose its own problem
            "assigned": True,
            "exercises": {name: exercise.function for name, exercise in self.exercises.items()},
            "claims": () if self.solver.points else self.exercise_claims,
        }
        return Options.of(self.solver.model_dump(include=set(Terms.model_fields)) | given)

    @property
    def exercise_claims(self) -> tuple[str, ...]:
        laws = catalogue.claims().laws
        return tuple(c.id for c in laws if (e := law_of(c).exercise) and e.name in self.exercises)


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
    return [
        assignment / PUBLIC_FILE if assignment.is_dir() else assignment,
        private_file(assignment),
    ]


def private_seed(assignment: Path) -> int | None:
    file = private_file(assignment)
    return _parse(Private, file).seed if file.exists() else None


def _parse(kind: type[File], file: Path) -> File:
    try:
        return kind.model_validate(tomllib.loads(file.read_text("utf-8-sig")))
    except OSError as error:
        raise HingecheckError(f"Cannot read {file}: {error.strerror}.") from None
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
