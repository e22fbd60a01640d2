"""Set any function as an exercise, and judge it by the mathematics or against a model answer.

    @exercise(points=10)
    def svm_obj(work, X, y, w, b, objective):
        '''svm_obj(x, y, th, th0, lam) is the mean hinge loss plus lam·‖th‖².'''
        value = work.svm_obj(X.T, y[None], w[:, None], [[b]], objective.cost)
        require_close(value, objective(w, b))

The names in `__all__` are public, and docs/exercises.md describes them.
"""

from hingecheck.claims.law import Violation, assume, require
from hingecheck.exercises.definition import exercise, solver
from hingecheck.exercises.drawing import well_conditioned
from hingecheck.exercises.model import mistake
from hingecheck.exercises.objective import Declared
from hingecheck.exercises.requirements import (
    is_close,
    require_close,
    require_optimal,
    require_optimal_alpha,
    require_optimal_scores,
    require_subgradient,
    same_as_model,
    updated,
)
from hingecheck.exercises.sitting import terms
from hingecheck.verdict.problem import Problem
from hingecheck.worker.calls import SETTINGS
from hingecheck.worker.setup import Signature
from hingecheck.worker.values import Theirs
from hingecheck.worker.wire import tensor

__all__ = [
    "SETTINGS",
    "Declared",
    "Problem",
    "Signature",
    "Theirs",
    "Violation",
    "assume",
    "exercise",
    "is_close",
    "mistake",
    "require",
    "require_close",
    "require_optimal",
    "require_optimal_alpha",
    "require_optimal_scores",
    "require_subgradient",
    "same_as_model",
    "solver",
    "tensor",
    "terms",
    "updated",
    "well_conditioned",
]
