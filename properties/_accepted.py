"""The shared law of claims that pose special problems and just ask for an accepted answer."""

from collections.abc import Callable
from dataclasses import replace
from statistics import median

from hingecheck.checking.approximate import MEDIAN, NINETIETH
from hingecheck.claims.law import OPTIMAL, Violation, require_optimal
from hingecheck.claims.solver import Solver
from hingecheck.kinds import Model
from hingecheck.problems.edges import with_params
from hingecheck.problems.pool import Posing, posable, well_conditioned_pool
from hingecheck.verdict.family import formulate
from hingecheck.verdict.formulation import Formulation
from hingecheck.verdict.problem import Problem
from hingecheck.verdict.rule import Accuracy
from hingecheck.worker.symptom import Symptom

# With what these need in turn, every law of a single call. A solver that breaks one of them on
# plain problems would break it again on each special kind.
ON_PLAIN_PROBLEMS = (OPTIMAL, "inputs-unchanged", "kkt-three-cases")

_PEERS = 21
_FAR_OFF, _TIMES_WORSE = 3 * MEDIAN, 10
# An iterative solver may take other steps on sparse rows, as scikit-learn's does for b.
_FAR_OFF_IF_SPARSE = 5 * NINETIETH


def is_accepted(solver: Solver, problem: Problem) -> None:
    require_optimal(solver, problem, solver(problem), "Another answer has a lower objective.")


def is_as_good(solver: Solver, problem: Problem, special: Callable[[Problem], Problem]) -> None:
    """The answer is accepted.

    At `approximate` one poor answer proves nothing, so the law fails only if the solver is far
    worse at the median on problems made `special` than on the same problems left plain.
    """
    if solver.accuracy is not Accuracy.APPROXIMATE:
        return is_accepted(solver, problem)

    def excess(posed: Problem) -> float:
        return solver.rule(posed).excess(solver(posed))

    far_off = _FAR_OFF_IF_SPARSE if problem.delivery.layout.is_sparse else _FAR_OFF
    if excess(problem) <= far_off:
        return None
    own = with_params(problem, {})
    pose = replace(Posing.of(own), form=_plainest(own.form))
    plain = list(posable(map(pose, well_conditioned_pool(0)[:_PEERS])))
    typical = sorted(posable(map(special, plain)), key=excess)
    such = excess(shown := typical[len(typical) // 2]) if typical else 0
    if such > far_off and such > _TIMES_WORSE * (usual := median(map(excess, plain))):
        message = (
            f"On such problems the objective exceeds the minimum by {such:.1%} at the median, "
            f"against {usual:.1%} on plain ones. This is the median one:"
        )
        raise Violation(message, Symptom.NOT_OPTIMAL, on=(shown, solver(shown)))
    return None


def _plainest(form: Formulation) -> Formulation:
    """The formulation without class weights, and with two classes in place of several."""
    binary = Model.C_SVC if form.takes_c else Model.NU_SVC
    return formulate(replace(form, class_weight=None), {"model": form.scheme and binary})
