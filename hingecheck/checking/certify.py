"""The certificate of one fit that the user has made already."""

from collections.abc import Mapping

from numpy.typing import ArrayLike

from hingecheck.checking.options import Options
from hingecheck.checking.posing import posing_for
from hingecheck.claims.solver import Rulebook
from hingecheck.data.dataset import from_data
from hingecheck.errors import HingecheckError
from hingecheck.kinds import KernelName
from hingecheck.problems.records import numbers
from hingecheck.reference import Array
from hingecheck.solvers.process import Profile
from hingecheck.verdict.certificate import Certificate
from hingecheck.verdict.problem import Answer, Problem


def certify(
    data: Mapping[str, object],
    terms: Options,
    w: ArrayLike | None,
    b: ArrayLike,
    alpha: ArrayLike | None,
) -> Certificate:
    if terms.approximate:
        raise HingecheckError("approximate judges many fits together. For one, read its gap.")
    if terms.kernel is KernelName.PRECOMPUTED:
        raise HingecheckError("certify takes rows, and the kernel linear, rbf or poly.")
    if terms.kernel is not KernelName.LINEAR and (not terms.gamma or w is not None):
        raise HingecheckError("With a kernel, give gamma and alpha, and None for w.")
    problem = from_data(data, posing_for(terms, Profile()))
    answer = _answer(problem, w, numbers(b, "b").ravel(), _multipliers(problem, alpha))
    rulebook = Rulebook(terms.accuracy, forgives_rounding=False)
    rulebook.prepare(problem, answer)
    return Certificate.of(rulebook(problem), answer)


def _answer(problem: Problem, w: ArrayLike | None, b: Array, alpha: Array | None) -> Answer:
    if w is None and alpha is None:
        raise HingecheckError("Give w or alpha.")
    slopes = numbers(w, "w").ravel() if w is not None else None
    width = problem.d if slopes is None else slopes.size
    if (width, b.size) != (problem.d, 1):
        sizes = f"not {width} and {b.size}"
        raise HingecheckError(f"w must have {problem.d} entries and b one, {sizes}.")
    if not problem.form.has_b and b.any():
        raise HingecheckError("With bias='none', b must be 0.")
    if slopes is not None:
        return Answer(slopes, float(b[0]), alpha)
    assert alpha is not None
    return Answer.from_alpha(problem, alpha, float(b[0]))


def _multipliers(problem: Problem, given: ArrayLike | None) -> Array | None:
    if given is None:
        return None
    alpha = numbers(given, "alpha").ravel()
    if alpha.size != problem.n:
        raise HingecheckError(f"alpha must have {problem.n} entries, one a row, not {alpha.size}.")
    if alpha.min() < 0 and abs(alpha @ problem.y) > 0.99 * abs(alpha).sum():
        raise HingecheckError("alpha has the signs of the labels. Give its absolute values.")
    return alpha
