"""The relatives of the binary C-SVM."""

from collections.abc import Mapping
from dataclasses import fields

from hingecheck.errors import HingecheckError
from hingecheck.kinds import Model, Targets
from hingecheck.verdict.family.multiclass import CrammerSinger, OneVsOne, OneVsRest
from hingecheck.verdict.family.nu import NuClassifier, OneClass
from hingecheck.verdict.family.regression import Regression
from hingecheck.verdict.formulation import STANDARD, Formulation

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
