"""The relatives of the binary C-SVM. A formulation in any module of this package is found."""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping
from dataclasses import fields
from functools import cache
from typing import Any

from hingecheck.errors import HingecheckError
from hingecheck.kinds import Model, Targets
from hingecheck.verdict.formulation import Bias, Formulation, Loss

# With these values a setting changes nothing, and is the same as none.
_NEUTRAL = {"l1_ratio": 0, "intercept_scaling": 1}


@cache
def models() -> Mapping[Model, list[type[Formulation]]]:
    """The formulations of each model, the plainest first."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    found: dict[Model, list[type[Formulation]]] = {}
    for kind in _descendants(Formulation):
        if "model" in vars(kind):
            found.setdefault(kind.model, []).append(kind)
    return dict(sorted(found.items()))


def _descendants(kind: type[Formulation]) -> Iterator[type[Formulation]]:
    yield kind
    for child in kind.__subclasses__():
        yield from _descendants(child)


def formulate(base: Formulation, settings: Mapping[str, object]) -> Formulation:
    """The formulation that differs from the base in these settings, of which `model` is one."""
    given = {key: value for key, value in settings.items() if value is not None}
    model = Model(str(given.pop("model", base.model)))
    if model not in models():
        raise HingecheckError(f"model is one of {', '.join(models())}, not {str(model)!r}.")
    values: dict[str, Any] = {f.name: getattr(base, f.name) for f in fields(base)} | given
    if values["bias"] != Bias.PENALISED:
        values.pop("intercept_scaling", None)
    values = {k: v for k, v in values.items() if v is not None and _NEUTRAL.get(k) != v}
    kind = max(models()[model], key=lambda kind: len(_names(kind) & values.keys()))
    if foreign := (given.keys() & values.keys()) - _names(kind):
        raise HingecheckError(f"The model {model} has no {min(foreign)}.")
    form = kind(**{name: values[name] for name in _names(kind) & values.keys()})
    _require_coherent(form)
    return form


def _names(kind: type[Formulation]) -> set[str]:
    return {field.name for field in fields(kind)}


def _require_coherent(form: Formulation) -> None:
    if form.class_weight and form.targets not in (Targets.SIGNS, Targets.CLASSES):
        raise HingecheckError(f"class_weight is for classifiers, and not for {form.model}.")
    plain = (form.loss, form.bias) == (Loss.HINGE, Bias.FREE) and "l1_ratio" not in form.settings
    if "nu" in form.settings and not plain:
        raise HingecheckError("A model with nu has the plain hinge loss, ½‖w‖² and a free b.")
