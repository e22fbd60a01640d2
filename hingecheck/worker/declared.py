"""The problem that an estimator's parameters declare, in scikit-learn's vocabulary."""

import re
from collections.abc import Collection, Mapping
from numbers import Real

from hingecheck.errors import Misread
from hingecheck.kinds import Model, Targets
from hingecheck.worker.setup import Objective
from hingecheck.worker.values import Message, Theirs

# For each kind of y, the losses that make an SVM, and whether each is squared.
LOSSES = {
    Targets.SIGNS: {"hinge": False, "squared_hinge": True},
    Targets.NUMBERS: {
        "epsilon_insensitive": False,
        "squared_epsilon_insensitive": True,
        "squared_error": True,
    },
}
_OTHER_LOSSES = ("log", "log_loss", "logistic", "modified_huber", "perceptron", "huber")
_L1_RATIOS = {"l2": 0, "l1": 1}
_TOLERANCE = re.compile(r"(^|_)tol(erance)?$")
_STEPS = re.compile(r"(iter|iteration|epoch|step|passe)s?$")


def takes_alpha(names: Collection[str]) -> bool:
    """Whether it weighs the penalty against the mean loss, as the SGD estimators do."""
    return {"alpha", "loss", "penalty"} <= set(names) and "C" not in names


def is_stochastic(settings: Mapping[str, Theirs]) -> bool:
    return {"learning_rate", "eta0", "shuffle"} <= settings.keys()


def stopping_rule(settings: Mapping[str, Theirs]) -> tuple[Message, Message]:
    """Its tolerances, and its limits on the number of steps."""
    set_ = {k: v for k, v in settings.items() if type(v) in (int, float) and v > 0}
    return (
        {key: value for key, value in set_.items() if _TOLERANCE.search(key)},
        {key: value for key, value in set_.items() if _STEPS.search(key) and type(value) is int},
    )


def is_about_stopping(name: str) -> bool:
    return bool(_TOLERANCE.search(name) or _STEPS.search(name))


def terms(model: Model, settings: Mapping[str, Theirs]) -> Message:
    """What the parameters say of the objective. A word of another vocabulary says nothing."""
    if settings.get("early_stopping") and "validation_fraction" in settings:
        raise refusal(settings, "early_stopping", "holds rows back from the fit")
    found = _bias(settings) | ({"accuracy": "approximate"} if is_stochastic(settings) else {})
    if model is Model.CRAMMER_SINGER:  # which ignores its loss and its penalty
        return found | {"loss": "hinge", "l1_ratio": 0}
    if model.targets is Targets.NONE:
        return found | ({"objective": Objective.LAMBDA_MEAN} if is_stochastic(settings) else {})
    found |= {"objective": Objective.LAMBDA_MEAN} if "alpha" in settings else {}
    return found | _penalty(settings) | _loss(model, settings)


def _bias(settings: Mapping[str, Theirs]) -> Message:
    if not settings.get("fit_intercept", True) or settings.get("intercept_scaling") == 0:
        return {"bias": "none"}
    if isinstance(scaling := settings.get("intercept_scaling"), Real):
        return {"bias": "penalised", "intercept_scaling": float(scaling)}
    return {"bias": "free"} if "fit_intercept" in settings else {}


def _penalty(settings: Mapping[str, Theirs]) -> Message:
    penalty = settings.get("penalty", "")
    if penalty is None and "alpha" in settings:
        raise refusal(settings, "penalty", "leaves out the margin, so this is no SVM")
    ratios = _L1_RATIOS | {"elasticnet": settings.get("l1_ratio")}
    ratio = ratios.get(str(penalty))
    return {} if ratio is None else {"l1_ratio": float(ratio)}


def _loss(model: Model, settings: Mapping[str, Theirs]) -> Message:
    name = str(settings.get("loss"))
    own = LOSSES.get(model.targets, LOSSES[Targets.SIGNS])
    if name not in own or (name == "squared_error" and "alpha" not in settings):
        if name in _OTHER_LOSSES or any(name in losses for losses in LOSSES.values()):
            raise refusal(settings, "loss", f"is no loss of an SVM. Those are {', '.join(own)}")
        return {}
    found: Message = {"loss": "squared-hinge" if own[name] else "hinge"}
    if name == "squared_error":  # half the squared error, which is a tube of no width
        return found | {"epsilon": 0.0, "fixed": True, "objective": Objective.FULL_LAMBDA_MEAN}
    return found


def refusal(settings: Mapping[str, Theirs], key: str, cause: str) -> Misread:
    return Misread(f"The solver's {key}={settings[key]!r} {cause}.")
