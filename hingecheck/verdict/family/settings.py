"""The settings that name a member of the family. A solver's process has no need of pydantic."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

from hingecheck.kinds import Model
from hingecheck.validation import Word
from hingecheck.verdict.family import models


def _in_order(given: object) -> object:
    return [given[label] for label in sorted(given)] if isinstance(given, Mapping) else given


def _known(name: str) -> Model:
    if name not in models():
        raise ValueError(f"is one of {', '.join(models())}")
    return Model(name)


_Weights = Annotated[tuple[Annotated[float, Field(ge=0)], ...], BeforeValidator(_in_order)]


class Settings(BaseModel):
    """What tells the members of the family apart, as a user gives it."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    model: Annotated[Model, PlainValidator(_known), Word] | None = None
    nu: Annotated[float | None, Field(gt=0, le=1, description="above 0 and at most 1")] = None
    epsilon: Annotated[float | None, Field(ge=0, description="a number from 0 up")] = None
    l1_ratio: Annotated[float | None, Field(ge=0, le=1, description="from 0 to 1")] = None
    intercept_scaling: Annotated[float | None, Field(gt=0, description="above 0")] = None
    class_weight: Annotated[
        Annotated[Literal["balanced"], Word] | _Weights | None,
        Field(description="'balanced', or a number from 0 up for each class"),
    ] = None

    @property
    def settings(self) -> dict[str, object]:
        given = {name: getattr(self, name) for name in Settings.model_fields}
        return {name: value for name, value in given.items() if value not in (None, ())}
