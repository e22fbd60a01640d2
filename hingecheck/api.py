"""The public functions."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from hingecheck.checking import pipeline
from hingecheck.checking.options import Options
from hingecheck.errors import HingecheckError
from hingecheck.reports.report import Report
from hingecheck.solvers.target import Command
from hingecheck.verdict.certificate import Certificate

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
    w: ArrayLike | None,
    b: ArrayLike,
    *,
    alpha: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    loss: str = "hinge",
    bias: str = "free",
    accuracy: str = "standard",
    kernel: str = "linear",
    gamma: float | None = None,
    degree: int = 3,
    coef0: float = 0.0,
) -> Certificate:
    """How far from optimal (w, b) provably is. Of the two labels in y, the larger is positive.

    The solver's α can spare a solve. With a kernel it is the answer, and w is None.
    """
    from hingecheck.checking.certify import certify  # scipy is slow to load

    kernel_terms = {"kernel": kernel, "gamma": gamma, "degree": degree, "coef0": coef0}
    terms = Options.of({"loss": loss, "bias": bias, "accuracy": accuracy} | kernel_terms)
    return certify({"X": X, "y": y, "C": C, "weights": weights}, terms, w, b, alpha)


def parametrize_with_claims(solvers: Iterable[object], **options: object) -> "MarkDecorator":
    """Make a test `def test(solver, claim): claim(solver)` run once for each solver and claim.

    The options are those of `check`, with the library claims on. A pair (solver, options) gives
    one solver options of its own.
    """
    from hingecheck.testing import parametrize

    return parametrize(solvers, {"library": True} | options)
