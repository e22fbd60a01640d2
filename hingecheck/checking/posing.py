"""The kind of problem to pose: as the user declared, or else as the solver's own settings say."""

from collections.abc import Mapping
from dataclasses import replace

from hingecheck.checking.options import Options
from hingecheck.errors import HingecheckError, Misread
from hingecheck.kinds import KernelName, Model
from hingecheck.problems.pool import Posing
from hingecheck.problems.records import classes_in
from hingecheck.solvers.process import OwnKernel, Profile
from hingecheck.validation import validated
from hingecheck.verdict.family import formulate
from hingecheck.verdict.family.multiclass import MOST_CLASSES
from hingecheck.verdict.family.settings import Settings
from hingecheck.verdict.formulation import Formulation
from hingecheck.verdict.problem import Label
from hingecheck.worker.setup import Feature, Objective


def posing_for(options: Options, profile: Profile) -> Posing:
    form, own = _formulation(options, profile), profile.kernel
    kernel = options.kernel or _kernel_of(own)
    if kernel is KernelName.LINEAR:
        return Posing(form)
    gamma = options.gamma or (None if isinstance(own.gamma, str) else own.gamma)
    degree = own.degree if options.degree is None else options.degree
    coef0 = own.coef0 if options.coef0 is None else options.coef0
    pose = Posing(form, kernel, gamma, degree, float(coef0))
    _require_usable(pose, options, Feature.GAMMA in profile.features)
    return replace(pose, degree=int(degree))


def _formulation(options: Options, profile: Profile) -> Formulation:
    settings = {**_own_settings(profile), **options.settings}
    fixed = options.nu is not None or options.epsilon is not None
    form = formulate(options.form, settings | {"fixed": fixed})
    if form.scheme and isinstance(form.class_weight, tuple) and 0 in form.class_weight[:2]:
        form = formulate(form, {"model": form.scheme})  # two classes would leave only one
    for name in {Feature.NU, Feature.EPSILON} & form.settings.keys() - profile.features:
        if not fixed:
            raise HingecheckError(
                f"The solver takes no {name}, so declare its value with --{name}."
            )
    if not form.takes_c and options.objective is not Objective.C_SUM:
        raise HingecheckError("A model with nu has no C, so it takes no --objective.")
    return form


def _own_settings(profile: Profile) -> dict[str, object]:
    family, scheme = dict(profile.family), profile.family.get("scheme")
    if by_label := _class_weights(profile):
        # A lone label other than the first of two, such as the 1 of {1: 3}, names a later class.
        (first, *others), weights = by_label, list(by_label.values())
        place = 1 if isinstance(first, str) else int(min(max(first, 0), MOST_CLASSES))
        family["class_weight"] = weights if others else [*[1] * place, *weights]
    settings = validated(Settings, family, "The solver's ").settings
    return settings | {"scheme": scheme and Model(str(scheme))}


def _class_weights(profile: Profile) -> dict[Label, float]:
    pairs = profile.family.get("class_weight")
    return dict(pairs) if isinstance(pairs, list) else {}


def with_own_class_weights(record: Mapping[str, object], profile: Profile) -> Mapping[str, object]:
    """Where a user's problem has the labels that the solver's weights name, each gets its own."""
    by_label = _class_weights(profile)
    if not (by_label and isinstance(record, Mapping)):
        return record
    labels = classes_in(record.get("y"))[0].tolist()
    named = by_label.keys() <= set(labels)
    return {"class_weight": [by_label.get(k, 1) for k in labels], **record} if named else record


def _kernel_of(own: OwnKernel) -> KernelName:
    name = str(own.kernel).lower()
    if name.startswith("lin"):
        return KernelName.LINEAR
    if own.trusted and name in list(KernelName):
        return KernelName(name)
    raise Misread(
        f"The solver's kernel is {name!r}. Check it with --param kernel=linear, "
        "or declare the kernel with --kernel linear, rbf, poly or precomputed."
    )


def _require_usable(pose: Posing, options: Options, takes_gamma: bool) -> None:
    if not (pose.gamma or takes_gamma or pose.kernel is KernelName.PRECOMPUTED):
        raise HingecheckError("The solver takes no gamma, so declare its value with --gamma.")
    if options.objective.takes_lambda:
        raise HingecheckError("A kernel solver is judged by its α, whose scale λ leaves open.")
    positive = pose.coef0 >= 0 and pose.degree in range(1, 11)
    if (pose.kernel is KernelName.POLY and not positive) or (pose.gamma or 0) < 0:
        raise HingecheckError("A kernel needs gamma > 0, coef0 ≥ 0 and a degree from 1 to 10.")
