"""The assignment file, which students get, and the private file beside it, which they do not."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from hingecheck.checking.options import Options
from hingecheck.errors import HingecheckError
from hingecheck.solvers.setup import Convention, Objective
from hingecheck.solvers.worker.exercises import EXERCISES
from hingecheck.verdict.formulation import Bias, KernelName, Loss
from hingecheck.verdict.rule import Accuracy

PUBLIC_FILE, PRIVATE_FILE = "assignment.toml", "private.toml"

Word = BeforeValidator(
    lambda word: str(word).lower().replace("_", "-").replace("penalized", "penalised")
)
Seed = Annotated[int, Field(ge=0, strict=True)]
Worth = Annotated[float, Field(ge=0, strict=True)]
Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Positive = Annotated[float, Field(gt=0, strict=True)]
Module = Annotated[str, Field(pattern=r"^\w+(\.\w+)*$")]


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _has_only_known_keys(cls, given: Any) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        if isinstance(given, dict) and (unknown := given.keys() - keys):
            raise ValueError(f"there is no key {min(unknown)!r}; the keys are {', '.join(keys)}")
        return given


class SolverTable(Table):
    file: str = "svm.py"
    name: Annotated[str, Field(pattern=r"^([^\W\d][\w.]*)?$")] = ""
    accuracy: Annotated[Accuracy, Word] = Accuracy.STANDARD
    loss: Annotated[Loss, Word] = Loss.HINGE
    bias: Annotated[Bias, Word] = Bias.FREE
    objective: Annotated[Objective, Word] = Objective.C_SUM
    cost_name: str = ""
    conventions: tuple[Annotated[Convention, Word], ...] = ()
    params: dict[str, Any] = {}
    forbidden: tuple[Module, ...] = ()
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


class LimitsTable(Table):
    call_seconds: Positive = 10
    total_seconds: Positive = 600
    memory_mb: Annotated[int, Field(ge=100, strict=True)] = 2048


class Assignment(Table):
    version: Literal[1] = Field(default=1, alias="schema")
    title: str = "Soft-margin SVM"
    preset: Annotated[Literal["qp", "smo", "subgradient"], Word] = "qp"
    seed: Seed = 0
    packages: tuple[Annotated[str, Field(pattern=r"^\w[^\r\n]*$")], ...] = ()
    solver: SolverTable = SolverTable()
    exercises: dict[Annotated[str, Word], ExerciseTable] = {}
    limits: LimitsTable = LimitsTable()

    @model_validator(mode="after")
    def _can_be_graded(self) -> "Assignment":
        if unknown := self.exercises.keys() - EXERCISES:
            choices = ", ".join(EXERCISES)
            raise ValueError(f"there is no exercise {min(unknown)!r}; the exercises are {choices}")
        if not self.max_score:
            raise ValueError("solver.points is 0, and no exercise has points either")
        return self

    @property
    def max_score(self) -> float:
        return self.solver.points + sum(exercise.points for exercise in self.exercises.values())

    def options(self, seed: int) -> Options:
        solver = self.solver
        return Options(
            params=solver.params,
            accuracy=solver.accuracy,
            seed=seed,
            timeout=self.limits.call_seconds,
            memory=self.limits.memory_mb,
            total_timeout=self.limits.total_seconds,
            loss=solver.loss,
            bias=solver.bias,
            objective=solver.objective,
            cost_name=solver.cost_name,
            conventions=solver.conventions,
            kernel=KernelName.LINEAR,  # or a solver could choose its own problem
            exercises={name: exercise.function for name, exercise in self.exercises.items()},
            forbidden=solver.forbidden,
            claims=() if solver.points else self.exercise_claims,
        )

    @property
    def exercise_claims(self) -> tuple[str, ...]:
        return tuple(f"exercise-{name}" for name in self.exercises)


class Private(Table):
    version: Literal[1] = Field(default=1, alias="schema")
    seed: Seed


File = TypeVar("File", bound=Table)


def read(path: Path) -> Assignment:
    """The assignment in this file, or in the folder that `init` wrote."""
    return _parse(Assignment, path / PUBLIC_FILE if path.is_dir() else path)


def private_file(assignment: Path) -> Path:
    return (assignment if assignment.is_dir() else assignment.parent) / PRIVATE_FILE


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


def _mistake(mistake: Any) -> str:
    key = ".".join(part for part in mistake["loc"] if isinstance(part, str))
    message = {
        "model_type": "should be a table, written { key = value }",
        "tuple_type": "should be a list, written [ ... ]",
        "string_pattern_mismatch": "should be a name",
        "missing": "a value is missing",
    }.get(mistake["type"], mistake["msg"].removeprefix("Value error, ").removeprefix("Input "))
    given = "" if mistake["type"] in ("value_error", "missing") else f", not {mistake['input']!r}"
    return f"{key}{': ' if key else ''}{message}{given}."
