"""What can be proved when the kernel is indefinite, so that the dual has many local optima.

The best α is feasible, and agrees with its own margins. An α that does not is no optimum.
"""

from fractions import Fraction

import numpy as np

from hingecheck.reference import Array
from hingecheck.verdict.family.multiclass import Binaries
from hingecheck.verdict.family.penalised import PenalisedClassifier
from hingecheck.verdict.family.translated import Translated
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import to_float


def unmet(problem: Problem, answer: Answer, tolerance: float, precision: float) -> str:
    """The condition that α breaks, or "". Inner products may be off by the `precision`."""
    assert problem.kernel and answer.alpha is not None
    gram = problem.kernel.gram(problem.X, problem.X)
    # With the rows of the Gram matrix as features, the signed α acts as w.
    flat, w = problem.but(inherited=gram), answer.alpha * problem.form.signs(problem)
    rounding = precision * float(abs(gram).max())
    if not isinstance(problem.form, Binaries):
        own = Answer(w, answer.b, answer.alpha)
        return _unmet(flat, own, np.arange(problem.n), tolerance, rounding)
    for i, rows, part in problem.form.parts(flat):
        own = Answer(w[i], float(answer.intercept[i]), answer.alpha[i, rows])
        if cause := _unmet(part, own, rows, tolerance, rounding):
            return f"For score {i}: {cause}"
    return ""


def _unmet(problem: Problem, answer: Answer, rows: Array, tolerance: float, rounding: float) -> str:
    form = problem.form
    if not isinstance(form, Translated):
        form = PenalisedClassifier(class_weight=form.class_weight)
    assert answer.alpha is not None
    given = form.by_piece(problem, answer.alpha)
    if form.pieces(problem) > 1:  # the sign of α says which piece it belongs to
        given = given.clip(0)
    total = float(abs(given).sum())
    t = Fraction(tolerance + min(rounding * total, 0.01))
    allowance = t * Fraction(total)
    alpha = form.feasible(problem, answer.alpha)
    if (distance := abs(alpha - given.ravel()).sum()) > allowance:
        return (
            f"α is not feasible: its bounds and its sum need a change of {to_float(distance):.4g}."
        )
    costs = np.repeat(problem.costs, form.pieces(problem))
    shortfall = form.shortfall(problem, answer)
    beyond, inside = form.loss_function.slackness(shortfall, alpha.floats(), costs, t)
    if (beyond + inside).sum() <= allowance:
        return ""
    worst = int(np.argmax((beyond + inside).numerators))
    row, by = rows[worst // form.pieces(problem)], shortfall.floats()[worst]
    state = "falls short by {:.4g}, yet its α is below its bound"
    state = state if by > 0 else "is safe by {:.4g}, yet its α is not 0"
    return f"α is not stationary: row {row} {state.format(abs(by))}."
