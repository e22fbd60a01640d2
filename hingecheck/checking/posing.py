"""The kind of problem to pose: as the user declared, or else as the solver's own settings say."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from hingecheck.checking import received
from hingecheck.checking.options import Options, Terms
from hingecheck.errors import HingecheckError, Misread
from hingecheck.kinds import KernelName, Model
from hingecheck.problems.pool import Posing
from hingecheck.problems.records import classes_in
from hingecheck.solvers.process import OwnKernel, Profile
from hingecheck.solvers.protocol import texts
from hingecheck.validation import validated
from hingecheck.verdict.family import formulate
from hingecheck.verdict.family.multiclass import MOST_CLASSES
from hingecheck.verdict.family.settings import Settings
from hingecheck.verdict.formulation import STANDARD, Bias, Formulation
from hingecheck.verdict.problem import Label
from hingecheck.worker.setup import Feature, Objective

_TERMS = ("loss", "bias", "objective", "accuracy")


def as_declared(options: Options, profile: Profile) -> Options:
    """The options, with an estimator's word for whatever the user left unsaid."""
    said = {key: profile.family[key] for key in _TERMS if key in profile.family}
    unsaid = {key: said[key] for key in said.keys() - (options.model_fields_set - {"objective"})}
    return options.model_copy(update=validated(Terms, unsaid).model_dump(include=set(unsaid)))


def posing_for(options: Options, profile: Profile) -> Posing:
    form, own = _formulation(as_declared(options, profile), profile), profile.kernel
    kernel = options.kernel or _kernel_of(own)
    if kernel is KernelName.LINEAR:
        return Posing(form)
    if kernel is KernelName.FUNCTION and own.kernel != kernel:
        raise HingecheckError("Only an estimator's own parameter can make its kernel a function.")
    gamma = options.gamma or (None if isinstance(own.gamma, str) else own.gamma)
    degree = own.degree if options.degree is None else options.degree
    coef0 = own.coef0 if options.coef0 is None else options.coef0
    function = received.kernel_function(profile) if kernel is KernelName.FUNCTION else None
    pose = Posing(form, kernel, gamma, degree, float(coef0), function)
    _require_usable(pose, options, Feature.GAMMA in profile.features)
    return replace(pose, degree=int(degree))


def caveats(pose: Posing, profile: Profile, convex: bool) -> Iterator[str]:
    """What a reader might wrongly take to have been judged. `convex` is of all the problems."""
    if steps := texts(profile.family.get("front")):
        yield (
            f"The SVM is judged on the rows that it receives from {', '.join(steps)}, and the "
            "problems shown hold those rows. The steps themselves are not judged."
        )
    if not convex:
        yield (
            f"The {pose.kernel} kernel is not positive semidefinite on every problem. Where it is "
            "not, there is no single optimum, so α is only shown to be feasible and stationary. "
            "Left out there: that the objective is the lowest, and the claims that compare fits."
        )


def _formulation(options: Options, profile: Profile) -> Formulation:
    settings = {**_own_settings(profile), **options.settings}
    declared = options.nu is not None or options.epsilon is not None
    form = formulate(options.form, settings | {"fixed": declared or settings.get("fixed")})
    if form.scheme and isinstance(form.class_weight, tuple) and 0 in form.class_weight[:2]:
        form = formulate(form, {"model": form.scheme})  # two classes would leave only one
    for name in {Feature.NU, Feature.EPSILON} & form.settings.keys() - profile.features:
        if not form.fixed:
            raise _undeclared(name)
    if options.intercept_scaling and options.bias is not Bias.PENALISED:
        raise HingecheckError("--intercept-scaling is for a b that is penalised.")
    if form.model is Model.ONE_CLASS and options.objective is Objective.LAMBDA_MEAN:
        return formulate(form, {"averaged": True})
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
    parameters = family.get("parameters")
    return validated(Settings, family, "The solver's ").settings | {
        "scheme": scheme and Model(str(scheme)),
        "fixed": bool(family.get("fixed")),
        "parameters": parameters if isinstance(parameters, dict) else None,
        "front": received.front(profile) if family.get("front") else None,
    }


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
    error = Misread(f"The solver's kernel is {name!r}, and it cannot be told what that computes.")
    error.suggestions = [{"params": {"kernel": "linear"}}, {"kernel": "rbf"}, {"kernel": "poly"}]
    error.sketch = "Declare its kernel with --kernel linear, rbf, poly, sigmoid or precomputed."
    raise error


def _undeclared(name: str) -> HingecheckError:
    error = HingecheckError(f"The solver takes no {name}.")
    error.sketch = f"Declare the value that it uses with --{name}."
    return error


def _require_usable(pose: Posing, options: Options, takes_gamma: bool) -> None:
    needs_gamma = pose.kernel not in (KernelName.PRECOMPUTED, KernelName.FUNCTION)
    if needs_gamma and pose.gamma is None and not takes_gamma:
        raise _undeclared("gamma")
    if options.objective.takes_lambda:
        raise HingecheckError("A kernel solver is judged by its α, whose scale λ leaves open.")
    if "l1_ratio" in pose.form.settings:
        raise HingecheckError("An L1 penalty is on the columns, so it does not go with a kernel.")
    if (pose.kernel is KernelName.POLY and pose.degree not in range(11)) or (pose.gamma or 0) < 0:
        raise HingecheckError("A kernel needs gamma ≥ 0 and a degree from 0 to 10.")
    measured = options.approximate or options.data
    as_in_libsvm = options.form == STANDARD and pose.form.model is not Model.CRAMMER_SINGER
    if not pose.is_convex and (measured or not as_in_libsvm):
        raise HingecheckError(
            f"This {pose.kernel} kernel may not be positive semidefinite, and then there is no "
            "minimum to measure from. It is judged only with the hinge loss and a free b, and not "
            "for your own data or at approximate accuracy."
        )
