"""The examples under a claim: the very problems that its checks run on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol, SupportsFloat

import numpy as np

from hingecheck.claims.claim import Claim, Evidence
from hingecheck.reference import Array
from hingecheck.verdict.problem import Problem


class ExactFit(Protocol):
    """A problem and its optimum, in fractions."""

    X: Array
    y: Array
    C: Fraction
    w: Array
    B: tuple[Fraction, Fraction]
    P: Fraction
    alpha: Array


@dataclass(frozen=True)
class Illustration:
    """A counterexample or an example: a check's docstring, and the fits that the check is given."""

    id: str
    heading: str
    text: str
    fits: Sequence[ExactFit]
    squared: bool  # whether it is about the squared loss too


def illustrations(claim: Claim) -> list[Illustration]:
    return [
        Illustration(
            f"{claim.id}-{check.__name__}",
            "Counterexample" if claim.usually and kind is Evidence.COUNTEREXAMPLE else "Example",
            " ".join(str(check.__doc__).split()),
            vars(check).get("fits", list)(),
            vars(check).get("squared", False),
        )
        for kind, check in claim.checks
        if kind is Evidence.COUNTEREXAMPLE or "fits" in vars(check)
    ]


def particulars(fit: ExactFit) -> list[list[str]]:
    """The problem and its optimum as lines of text, each in parts that may wrap."""
    low, high = fit.B
    rows = (_bracketed(row).replace(" ", "") for row in fit.X)  # so lines break between rows
    b = f"b = {low}" if low == high else f"any b in [{low}, {high}]"
    return [
        [f"X = {_bracketed(rows)}"],
        [f"y = {_bracketed(fit.y)}", f"C = {fit.C}"],
        [f"w = {_bracketed(fit.w)}", b, f"P* = {fit.P}"],
        [f"α = {_bracketed(fit.alpha)}"],
    ]


def address(problem: ExactFit | Problem, prompt: str = "", squared: bool = False) -> str:
    """The link that opens it in the playground, under the text of the element `prompt`.

    Points on a line go on the first axis, and past two dimensions there is no link. Many α can be
    optimal, and an example may be about one of them, so the link carries it.
    """
    X, y, alpha = problem.X, problem.y, getattr(problem, "alpha", ())
    if X.shape[1] > 2:
        return ""
    points = ";".join(_decimals([*[*x, 0][:2], label]) for x, label in zip(X, y, strict=True))
    data = f"C={_decimals([problem.C])}&points={points}&alpha={_decimals(alpha)}"
    return f"#playground?{data}&squared={squared:d}&prompt={prompt}"


def _bracketed(values: Iterable[object]) -> str:
    return f"[{', '.join(map(str, values))}]"


def _decimals(values: Iterable[SupportsFloat]) -> str:
    return ",".join(np.format_float_positional(float(value), trim="-") for value in values)
