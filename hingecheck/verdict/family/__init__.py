"""The relatives of the binary C-SVM, and the settings that name one of them."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from hingecheck.errors import HingecheckError
from hingecheck.validation import Word
from hingecheck.verdict.family.nu import NuClassifier, OneClass
from hingecheck.verdict.family.regression import Regression
from hingecheck.verdict.family.several import CrammerSinger, OneVsOne, OneVsRest
from hingecheck.verdict.formulation import STANDARD, Formulation, Model, Targets

MODELS: Mapping[Model, type[Formulation]] = {
    kind.model: kind
    for kind in (
        Formulation,
        NuClassifier,
        Regression,
        OneClass,
        OneVsOne,
        OneVsRest,
        CrammerSinger,
    )
}


def _in_order(given: object) -> object:
    return [given[label] for label in sorted(given)] if isinstance(given, Mapping) else given


_Weights = Annotated[tuple[Annotated[float, Field(ge=0)], ...], BeforeValidator(_in_order)]


class Settings(BaseModel):
    """What tells the members of the family apart, as a user gives it."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    model: Annotated[Model, Word] | None = None
    nu: Annotated[float | None, Field(gt=0, le=1, description="above 0 and at most 1")] = None
    epsilon: Annotated[float | None, Field(ge=0, description="a number from 0 up")] = None
    class_weight: Annotated[
        Annotated[Literal["balanced"], Word] | _Weights | None,
        Field(description="'balanced', or a number from 0 up for each class"),
    ] = None

    @property
    def settings(self) -> dict[str, object]:
        given = {name: getattr(self, name) for name in Settings.model_fields}
        return {name: value for name, value in given.items() if value not in (None, ())}


def formulate(base: Formulation, settings: Mapping[str, object]) -> Formulation:
    """The formulation that differs from the base in these settings, of which `model` is one."""
    given = {key: value for key, value in settings.items() if value is not None}
    kind = MODELS[Model(str(given.pop("model", base.model)))]
    names = {field.name for field in fields(kind)}
    if foreign := given.keys() - names:
        raise HingecheckError(f"The model {kind.model} has no {min(foreign)}.")
    kept = {name: getattr(base, name) for name in names if hasattr(base, name)}
    form = kind(**kept | given)  # type: ignore[arg-type]
    _require_coherent(form)
    return form


def _require_coherent(form: Formulation) -> None:
    if form.class_weight and (not form.takes_c or form.targets is Targets.NUMBERS):
        raise HingecheckError(
            f"class_weight is for classifiers with a C, and not for {form.model}."
        )
    if not form.takes_c and Formulation(form.loss, form.bias) != STANDARD:
        raise HingecheckError("A model with nu has the plain hinge loss and a free b.")
