"""The public functions."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from hingecheck.checking import pipeline
from hingecheck.checking.options import Options
from hingecheck.errors import HingecheckError
from hingecheck.problems.records import from_record, numbers
from hingecheck.reports.report import Report
from hingecheck.solvers.target import Command
from hingecheck.verdict.bracket import bracket
from hingecheck.verdict.certificate import Certificate
from hingecheck.verdict.problem import Answer
from hingecheck.verdict.rule import Rule

if TYPE_CHECKING:
    from pytest import MarkDecorator

__all__ = ["Certificate", "Command", "HingecheckError", "Report"]


def check(solver: object, *, write_known: Path | str | None = None, **options: object) -> Report:
    """Hold a solver to the claims, in a child process.

    The solver is a function fit(X, y, C), an estimator class or object, a `Command`, or a name such
    as "file.py" or "package.module:name". The options are those of `hingecheck check`.
    """
    file = Path(write_known) if write_known else None
    return pipeline.check(solver, Options.of(options), write_known=file)


def certify(
    X: ArrayLike,
    y: ArrayLike,
    C: float,
    w: ArrayLike,
    b: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    loss: str = "hinge",
    bias: str = "free",
    accuracy: str = "standard",
) -> Certificate:
    """How far from optimal (w, b) provably is. Of the two labels in y, the larger is positive."""
    terms = Options.of({"loss": loss, "bias": bias, "accuracy": accuracy})
    if terms.approximate:
        raise HingecheckError("approximate judges many fits together. For one, read its gap.")
    problem = from_record({"X": X, "y": y, "C": C, "weights": weights}, terms.form)
    slopes, intercept = numbers(w, "w").ravel(), numbers(b, "b").ravel()
    if (slopes.size, intercept.size) != (problem.d, 1):
        sizes = f"not {slopes.size} and {intercept.size}"
        raise HingecheckError(f"w must have {problem.d} entries and b one, {sizes}.")
    if not terms.form.has_b and intercept.any():
        raise HingecheckError("With bias='none', b must be 0.")
    rule = Rule(problem, bracket(problem), terms.accuracy, forgives_rounding=False)
    return Certificate.of(rule, Answer(slopes, float(intercept[0])))


def parametrize_with_claims(solvers: Iterable[object], **options: object) -> "MarkDecorator":
    """Make a test `def test(solver, claim): claim(solver)` run once for each solver and claim.

    The options are those of `check`, with the library claims on. A pair (solver, options) gives
    one solver options of its own.
    """
    from hingecheck.testing import parametrize

    return parametrize(solvers, {"library": True} | options)
