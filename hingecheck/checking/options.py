"""Everything that can be said about a check: by a flag, by a keyword or in an assignment."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SkipValidation,
    ValidationError,
    field_validator,
)
from pydantic_core import ErrorDetails

from hingecheck.claims.catalogue import Catalogue
from hingecheck.claims.suite import CONTRACT, LIBRARY, STRESS, Suite
from hingecheck.errors import HingecheckError
from hingecheck.solvers.running import Limits
from hingecheck.solvers.setup import Convention, Objective, Setup
from hingecheck.verdict.formulation import Bias, Formulation, KernelName, Loss
from hingecheck.verdict.rule import Accuracy

SECONDS, MEGABYTES = 10.0, 2048
DATA_SECONDS, DATA_MEGABYTES = 600.0, 8192  # for the user's own data

Word = BeforeValidator(
    lambda word: str(word).lower().replace("_", "-").replace("penalized", "penalised")
)
Seed = Annotated[int, Field(ge=0, strict=True, description="a whole number from 0 up")]
Amount = Annotated[int | float | None, Field(gt=0, description="a positive number")]
Record = SkipValidation[Mapping[str, object]]  # a problem, which `from_record` reads


class Terms(BaseModel):
    """What problem is solved, and how the solver is called. An assignment sets these too."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    params: dict[str, object] = {}
    accuracy: Annotated[Accuracy, Word] = Accuracy.STANDARD
    loss: Annotated[Loss, Word] = Loss.HINGE
    bias: Annotated[Bias, Word] = Bias.FREE
    objective: Annotated[Objective, Word] = Objective.C_SUM
    cost_name: str = ""
    conventions: tuple[Annotated[Convention, Word], ...] = ()
    forbidden: tuple[Annotated[str, Field(pattern=r"^\w+(\.\w+)*$")], ...] = ()  # modules to report

    @property
    def form(self) -> Formulation:
        return Formulation(self.loss, self.bias)

    @property
    def approximate(self) -> bool:
        return self.accuracy is Accuracy.APPROXIMATE


class Call(Terms):
    """All that it takes to repeat one call."""

    timeout: Amount = None
    memory: Amount = None
    kernel: Annotated[KernelName, Word] | None = None  # None takes the solver's word
    gamma: Amount = None
    degree: int | None = None
    coef0: int | float | None = None
    exercises: dict[str, str | None] = {}  # those asked for, each with its function's name or none


class Options(Call):
    seed: Seed = 0
    stress: Annotated[bool, BeforeValidator(bool)] = False
    library: Annotated[bool, BeforeValidator(bool)] = False
    total_timeout: Amount = None
    scored: bool = False  # by closeness, which takes the whole pool however much fails
    claims: tuple[str, ...] = ()
    problems: tuple[Record, ...] = ()
    data: Record | None = None
    known: Path | None = None

    @field_validator("conventions", "forbidden", "claims", "problems", mode="before")
    @classmethod
    def _one_is_a_list(cls, given: object) -> object:
        return [given] if isinstance(given, str | Mapping) else given

    @field_validator("exercises", mode="before")
    @classmethod
    def _names_will_do(cls, given: object) -> object:
        names = [given] if isinstance(given, str) else given
        listed = isinstance(names, Iterable) and not isinstance(names, Mapping)
        return dict.fromkeys(names, "") if listed else given  # type: ignore[call-overload]

    @classmethod
    def of(cls, given: Mapping[str, object]) -> Self:
        try:
            return cls.model_validate({k: v for k, v in given.items() if v is not None})
        except ValidationError as error:
            raise HingecheckError(_mistake(error.errors()[0])) from None

    @property
    def own_problems(self) -> tuple[Mapping[str, object], ...]:
        return (*self.problems, self.data) if self.data else self.problems

    def runs(self, suite: Suite) -> bool:
        """Whether the suite's laws run without being named."""
        wanted = {STRESS: self.stress, LIBRARY: self.library}.get(suite, True)
        return suite is CONTRACT or (wanted and not self.claims and not self.own_problems)

    @property
    def for_one_call(self) -> dict[str, object]:
        """The keywords that repeat a call, as plain values."""

        def plain(value: object) -> object:
            if isinstance(value, tuple):
                return list(map(plain, value))
            return str(value) if isinstance(value, StrEnum) else value

        values = {name: getattr(self, name) for name in Call.model_fields}
        return {k: plain(v) for k, v in values.items() if v != Call.model_fields[k].default}

    @property
    def limits(self) -> Limits:
        seconds, megabytes = (DATA_SECONDS, DATA_MEGABYTES) if self.data else (SECONDS, MEGABYTES)
        return Limits(self.timeout or seconds, int(self.memory or megabytes), self.total_timeout)

    def setup(self, catalogue: Catalogue) -> Setup:
        return Setup(
            params=self.params,
            conventions=self.conventions,
            objective=self.objective,
            cost_name=self.cost_name,
            exercises={name: function or "" for name, function in self.exercises.items()},
            signatures={name: task.signature for name, task in catalogue.exercises.items()},
            forbidden=self.forbidden,
        )


def _mistake(mistake: ErrorDetails) -> str:
    name, given = str(mistake["loc"][0]), mistake["input"]
    if name not in Options.model_fields:
        return (
            f"There is no option {name}. The solver's own arguments go in params; "
            f"the options are {', '.join(Options.model_fields)}."
        )
    if mistake["type"] == "enum":
        choices = mistake["ctx"]["expected"].replace(" or", ",").replace("'", "")
        return f"{name} is one of {choices}, not {given!r}."
    wanted = Options.model_fields[name].description
    demand = f"must be {wanted}" if wanted else mistake["msg"].partition(" ")[2]
    return f"{name} {demand}, not {given!r}."
