"""The kind of problem to pose: as the user declared, or else as the solver's own settings say."""

from dataclasses import replace

from hingecheck.checking.options import Options
from hingecheck.errors import HingecheckError, Misread
from hingecheck.problems.pool import Posing
from hingecheck.solvers.running import OwnKernel, Profile
from hingecheck.solvers.setup import Feature
from hingecheck.verdict.formulation import KernelName


def posing_for(options: Options, profile: Profile) -> Posing:
    own = profile.kernel
    kernel = options.kernel or _kernel_of(own)
    if kernel is KernelName.LINEAR:
        return Posing(options.form)
    gamma = options.gamma or (None if isinstance(own.gamma, str) else own.gamma)
    degree = own.degree if options.degree is None else options.degree
    coef0 = own.coef0 if options.coef0 is None else options.coef0
    pose = Posing(options.form, kernel, gamma, degree, float(coef0))
    _require_usable(pose, options, Feature.GAMMA in profile.features)
    return replace(pose, degree=int(degree))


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
