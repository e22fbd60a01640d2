"""An estimator's parameters at the edges of their ranges, and the problems that they declare."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from random import Random

from hingecheck.errors import HingecheckError
from hingecheck.kinds import KernelName, Model, Targets
from hingecheck.problems.pool import Posing
from hingecheck.verdict.family import formulate
from hingecheck.verdict.formulation import Bias, Formulation, Loss
from hingecheck.verdict.problem import Problem
from hingecheck.worker import declared
from hingecheck.worker.values import Message

# Only parameters whose meaning is known are varied, since any other might change the problem.
EDGES: Mapping[str, tuple[object, ...]] = {
    "loss": tuple(name for losses in declared.LOSSES.values() for name in losses),
    "penalty": ("l1", "l2", "elasticnet"),
    "l1_ratio": (0.0, 1.0),
    "fit_intercept": (False, True),
    "intercept_scaling": (0.0, 0.25, 4.0),
    "multi_class": ("ovr", "crammer_singer"),
    "class_weight": ("balanced",),
    "kernel": ("linear", "poly", "rbf", "sigmoid"),
    "degree": (0, 1, 2),
    "gamma": (0.0, 4.0),
    "coef0": (-1.0, 1.0),
    "epsilon": (0.0, 100.0),
    "nu": (0.03125, 1.0),
    # These choose a method or a format, and leave the problem as it is.
    "dual": (False, True),
    "shrinking": (False, True),
    "cache_size": (0.001,),
    "probability": (False, True),
    "decision_function_shape": ("ovo", "ovr"),
    "break_ties": (False, True),
    "warm_start": (True,),
    "average": (False, True),
    "random_state": (2**32 - 1,),
}
_OF_THE_KERNEL = ("kernel", "gamma", "degree", "coef0")


def varied(problem: Problem) -> Problem:
    """With one to four parameters changed. Over the pool, nearly every pair of values meets."""
    rng, own, params = Random(problem.seed), problem.form.parameters, dict[str, object]()
    choices = [
        (key, value)
        for key in EDGES
        for value in EDGES[key]
        if key in own and value != own[key] and _can_be_posed(problem, {key: value})
    ]
    for key, value in rng.sample(choices, min(len(choices), rng.choice((1, 2, 3, 3, 4)))):
        if _can_be_posed(problem, params | {key: value}):
            params[key] = value
    return with_params(problem, params)


def fewer(problem: Problem) -> Iterator[Problem]:
    """With one parameter as it was."""
    params = dict(problem.delivery.params)
    for gone in params:
        rest = {key: value for key, value in params.items() if key != gone}
        if _can_be_posed(problem, rest):
            yield with_params(problem, rest)


def with_params(problem: Problem, params: Mapping[str, object]) -> Problem:
    """The same rows, as the estimator is to solve them once its parameters are changed."""
    changes = _changes(problem, params)
    kernel = {key: changes.pop(key) for key in _OF_THE_KERNEL if key in changes}
    form = problem.form
    if "class_weight" in changes:
        form = replace(form, class_weight=None)
    delivery = replace(problem.delivery, params=tuple(sorted(params.items())))
    problem = problem.but(form=formulate(form, changes), delivery=delivery)
    return _with_kernel(problem, kernel) if kernel else problem


def _can_be_posed(problem: Problem, params: Mapping[str, object]) -> bool:
    try:
        changes = _changes(problem, params)
        formulate(problem.form, {key: changes.get(key) for key in ("loss", "bias", "l1_ratio")})
    except HingecheckError:
        return False
    name = problem.kernel.name if problem.kernel else KernelName.LINEAR
    own_kernel = name not in EDGES["kernel"] and changes.keys() & _OF_THE_KERNEL
    binary = problem.form.targets is not Targets.CLASSES
    foreign = changes.keys() & {"nu", "epsilon"} - problem.form.settings.keys()
    # C would have to be given in other terms.
    rescaled = changes.keys() & {"objective", "fixed"}
    return not (own_kernel or foreign or rescaled or (binary and "multi_class" in params))


def _changes(problem: Problem, params: Mapping[str, object]) -> Message:
    """Only what differs is taken, so that whatever the user has declared still stands."""
    form = problem.form
    before, after = (
        _declared(form, {**form.parameters, **given})
        for given in (dict(problem.delivery.params), params)
    )
    return {key: after.get(key) for key in before | after if before.get(key) != after.get(key)}


def _declared(form: Formulation, settings: Message) -> Message:
    model = form.model
    if "multi_class" in settings and form.targets is Targets.CLASSES:
        jointly = settings["multi_class"] == "crammer_singer"
        model = Model.CRAMMER_SINGER if jointly else Model.ONE_VS_REST
    direct = (*_OF_THE_KERNEL, "nu", "epsilon", "class_weight")
    found = {key: settings[key] for key in direct if key in settings} | {"model": model}
    found |= declared.terms(model, settings)
    kinds = {"loss": Loss, "bias": Bias}
    return found | {key: kind(found[key]) for key, kind in kinds.items() if key in found}


def _with_kernel(problem: Problem, changes: Message) -> Problem:
    settings: Message = {**problem.form.parameters, **dict(problem.delivery.params)}
    gamma = changes.get("gamma", problem.kernel.gamma if problem.kernel else settings.get("gamma"))
    pose = Posing(
        problem.form,
        KernelName(changes.get("kernel", Posing.of(problem).kernel)),
        gamma if isinstance(gamma, int | float) else None,
        settings.get("degree", 3),
        settings.get("coef0", 0.0),
    )
    return pose.with_kernel(problem.but(kernel=None))
