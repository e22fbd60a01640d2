"""The public functions."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from numpy.typing import ArrayLike

from hingecheck.checking import pipeline
from hingecheck.checking.options import Options
from hingecheck.errors import HingecheckError
from hingecheck.reports.report import Report
from hingecheck.solvers.target import Command
from hingecheck.verdict.certificate import Certificate

if TYPE_CHECKING:
    from pytest import MarkDecorator

    from hingecheck.marking.inline import Feedback

__all__ = ["Certificate", "Command", "HingecheckError", "Report"]


@overload
def check(  # type: ignore[overload-overlap]
    solver: Path | str | None = None, *, assignment: Path | str, seed: int | None = None
) -> "Feedback": ...
@overload
def check(
    solver: object, *, write_known: Path | str | None = None, **options: object
) -> Report: ...
def check(solver: object = None, **options: Any) -> "Report | Feedback":
    """Hold a solver to the claims, in a child process.

    The solver is a function fit(X, y, C), an estimator class or object, a `Command`, or a name such
    as "file.py" or "package.module:name". The options are those of `hingecheck check`.

    With `assignment`, it scores a file or, if none is named, what the notebook has defined so far.
    """
    if (assignment := options.pop("assignment", None)) is not None:
        from hingecheck.marking import inline

        for name in options.keys() - {"seed"}:
            raise HingecheckError(f"{name} does not go with assignment, which sets the terms.")
        return inline.check(solver, Path(assignment), Options.of(options).seed if options else None)
    if solver is None:
        raise HingecheckError('Name a solver or, in a notebook, assignment="assignment.toml".')
    file = Path(known) if (known := options.pop("write_known", None)) else None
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
