"""Everything that can be said about a check: by a flag, by a keyword or in an assignment."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SkipValidation,
    field_validator,
    model_validator,
)

from hingecheck.claims.catalogue import Catalogue
from hingecheck.claims.suite import CONTRACT, LIBRARY, SEARCH, STRESS, WIDER, Suite
from hingecheck.errors import HingecheckError
from hingecheck.kinds import KernelName
from hingecheck.problems.exploring import Scope
from hingecheck.problems.pool import MOST_KERNEL_ROWS
from hingecheck.solvers.process import Limits
from hingecheck.validation import EmptyIsNone, NotText, Truth, Word, validated
from hingecheck.verdict.family.settings import Settings
from hingecheck.verdict.formulation import Bias, Formulation, Loss
from hingecheck.verdict.rule import Accuracy
from hingecheck.worker.conventions import Convention
from hingecheck.worker.setup import Objective, Setup

SECONDS, MEGABYTES = 10.0, 2048
TOTAL_SECONDS = 60.0  # for a plain check, or six calls' worth if that is more
DATA_SECONDS, DATA_MEGABYTES = 600.0, 8192  # for the user's own data


def _not_one(rows: int) -> int:
    if rows == 1:
        raise ValueError("a problem needs two rows")
    return rows


Seed = Annotated[int, Field(ge=0, strict=True, description="a whole number from 0 up")]
Amount = Annotated[int | float | None, Field(gt=0, description="a positive number"), NotText]
_ROWS = f"0, or a whole number from 2 to {MOST_KERNEL_ROWS}"
Rows = Annotated[int, Field(ge=0, le=MOST_KERNEL_ROWS, strict=True), AfterValidator(_not_one)]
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
    forbidden: tuple[str, ...] = ()  # the modules whose use the report is to name

    @property
    def form(self) -> Formulation:
        return Formulation(self.loss, self.bias)

    @property
    def approximate(self) -> bool:
        return self.accuracy is Accuracy.APPROXIMATE


class CallTerms(Terms, Settings):
    """All that it takes to repeat one call."""

    timeout: Amount = None
    memory: Amount = None
    # Without one, the solver's own is taken.
    kernel: Annotated[Annotated[KernelName, Word] | None, EmptyIsNone] = None
    gamma: Amount = None
    degree: Annotated[int | None, NotText] = None
    coef0: Annotated[int | float | None, NotText] = None
    exercises: dict[str, str | None] = {}  # those asked for, each with its function's name or none


class Options(CallTerms):
    seed: Seed = 0
    stress: Annotated[bool, Truth] = False
    library: Annotated[bool, Truth] = False
    search: Amount = None  # for so many seconds
    most_rows: Rows | None = Field(default=None, description=_ROWS)  # 0 keeps to the pool
    total_timeout: Amount = None
    show_repair: Annotated[bool, Truth] = False
    claims: tuple[str, ...] = ()
    problems: tuple[Record, ...] = ()
    data: Record | None = None
    known: Annotated[Path | None, EmptyIsNone] = None
    upstream: Annotated[Path | None, EmptyIsNone] = None

    @field_validator("conventions", "forbidden", "claims", "problems", mode="before")
    @classmethod
    def _one_is_a_list(cls, given: object) -> object:
        return [given] if isinstance(given, str | Mapping) or hasattr(given, "_asdict") else given

    @field_validator("problems")
    @classmethod
    def _named_tuples_will_do(cls, given: tuple[object, ...]) -> tuple[object, ...]:
        return tuple(each._asdict() if hasattr(each, "_asdict") else each for each in given)

    @model_validator(mode="after")
    def _has_room_to_search(self) -> Self:
        if self.search and (self.own_problems or self.most_rows == 0):
            other = "problems or data of your own" if self.own_problems else "most_rows = 0"
            raise ValueError(f"A search draws its own problems, so it cannot take {other}.")
        return self

    @field_validator("exercises", mode="before")
    @classmethod
    def _names_will_do(cls, given: object) -> object:
        names = [given] if isinstance(given, str) else given
        listed = isinstance(names, Iterable) and not isinstance(names, Mapping)
        return dict.fromkeys(names, "") if listed else given  # type: ignore[call-overload]

    @classmethod
    def of(cls, given: Mapping[str, object]) -> Self:
        if unknown := given.keys() - cls.model_fields:
            raise HingecheckError(
                f"There is no option {min(unknown)}. The solver's own arguments go in params; "
                f"the options are {', '.join(cls.model_fields)}."
            )
        return validated(cls, given)

    @property
    def own_problems(self) -> tuple[Mapping[str, object], ...]:
        return (*self.problems, self.data) if self.data else self.problems

    def runs(self, suite: Suite) -> bool:
        """Whether the suite's laws run without being named."""
        always = {CONTRACT: True, SEARCH: bool(self.search)}
        wanted = {
            LIBRARY: self.library and not self.data,
            STRESS: self.stress,
            WIDER: self.most_rows != 0,
        }
        displaced = self.claims or (self.own_problems and suite is not LIBRARY)
        return always.get(suite, wanted.get(suite, True) and not displaced)

    @property
    def scope(self) -> Scope:
        return Scope(self.seed, self.limits.seconds, self.most_rows, self.search, self.stress)

    @property
    def for_one_call(self) -> dict[str, object]:
        """The keywords that repeat a call, as plain values."""

        def plain(value: object) -> object:
            if isinstance(value, tuple):
                return list(map(plain, value))
            return str(value) if isinstance(value, StrEnum) else value

        values = {name: getattr(self, name) for name in CallTerms.model_fields}
        # An estimator declares these for itself, so stating the default says something too.
        stated = self.model_fields_set & {"loss", "bias", "objective", "accuracy"}
        changed = {k for k, v in values.items() if v != CallTerms.model_fields[k].default}
        return {k: plain(v) for k, v in values.items() if k in stated | changed}

    @property
    def limits(self) -> Limits:
        seconds, megabytes = (DATA_SECONDS, DATA_MEGABYTES) if self.data else (SECONDS, MEGABYTES)
        seconds = self.timeout or seconds
        # Whoever asks for more than a plain check, or gates on it, wants all of it.
        thorough = self.library or self.stress or self.search or self.known or self.own_problems
        total = None if thorough or self.most_rows else max(TOTAL_SECONDS, 6 * seconds)
        return Limits(seconds, int(self.memory or megabytes), self.total_timeout or total)

    def setup(self, catalogue: Catalogue) -> Setup:
        kernel = self.model_dump(include={"gamma", "degree", "coef0"}, exclude_none=True)
        curved = self.kernel in (KernelName.RBF, KernelName.POLY)
        return Setup(
            kernel={"name": str(self.kernel), **kernel} if curved else {},
            params=self.params,
            conventions=self.conventions,
            objective=self.objective,
            cost_name=self.cost_name,
            model=self.model,
            exercises={name: function or "" for name, function in self.exercises.items()},
            signatures={
                name: e.signature for name, e in catalogue.exercises.items() if e.signature
            },
            forbidden=self.forbidden,
        )
