"""Read what a user gave into a pydantic model, or say in one sentence what is wrong with it."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from hingecheck.errors import HingecheckError

Valid = TypeVar("Valid", bound=BaseModel)


def _not_text(given: object) -> object:
    if isinstance(given, str | bytes):
        raise ValueError("should be a number")
    return given


NotText = BeforeValidator(_not_text)  # pydantic would read "5" as 5
Truth = BeforeValidator(bool)
EmptyIsNone = BeforeValidator(lambda given: given or None)
Word = BeforeValidator(
    lambda word: str(word).strip().lower().replace("_", "-").replace("penalized", "penalised")
)


def validated(model: type[Valid], given: Mapping[str, object], whose: str = "") -> Valid:
    """None stands for the default. A field's description says what its value must be."""
    fields = model.model_fields
    stated = {key: value for key, value in given.items() if value is not None or key not in fields}
    try:
        return model.model_validate(stated)
    except ValidationError as error:
        raise HingecheckError(whose + _complaint(error.errors()[0], fields)) from None


def _complaint(mistake: ErrorDetails, fields: Mapping[str, FieldInfo]) -> str:
    if not mistake["loc"]:
        return str(mistake["ctx"]["error"])
    name, given = str(mistake["loc"][0]), mistake["input"]
    if name not in fields:
        return f"keys are {', '.join(fields)}, and not {name}."
    if mistake["type"] == "missing":
        return f"{name} is missing."
    if wanted := fields[name].description:
        return f"{name} must be {wanted}, not {given!r}."
    if mistake["type"] == "enum":
        choices = mistake["ctx"]["expected"].replace(" or", ",").replace("'", "")
        return f"{name} is one of {choices}, not {given!r}."
    demand = mistake["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{name} {demand}, not {given!r}."
