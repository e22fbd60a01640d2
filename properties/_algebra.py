"""What the proofs are written in: symbols, and the reference's functions run on them.

A proof goes through the real line piece by piece. Each piece is written with a positive symbol, so
it stands for all its points at once, and sympy can tell which side of a max applies on it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp
from sympy import Expr

from hingecheck.properties._symbolic import exceeds
from hingecheck.properties._symbolic import nonnegative as nonnegative
from hingecheck.properties._symbolic import positive as positive
from hingecheck.properties._symbolic import run as run
from hingecheck.reference import losses, primal

p, q, r, C = sp.symbols("p q r C", positive=True)
share = 1 / (1 + r)  # anything strictly between 0 and 1
MULTIPLIERS = (sp.S.Zero, share * C, C)  # every α in [0, C]


class Pieces(NamedTuple):
    """Every margin: t < 0, t = 0, 0 < t < 1, t = 1 and t > 1."""

    wrong: Expr
    on_boundary: Expr
    inside: Expr
    on_margin: Expr
    beyond: Expr


def pieces(symbol: Expr = p) -> Pieces:
    return Pieces(-symbol, sp.S.Zero, 1 / (1 + symbol), sp.S.One, 1 + symbol)


class SymbolicRow(NamedTuple):
    """One row in the plane and a line, in the order in which `primal` takes them."""

    X: Expr
    y: Expr
    w: Expr
    b: Expr


def rows(t: Expr, name: str = "w") -> Iterator[SymbolicRow]:
    """Any point of either class and any w, with the b that gives the point the margin t."""
    x, w = real("x", 1, 2), real(name, 2)
    return (SymbolicRow(x, sp.Matrix([y]), w, y * t - w.dot(x)) for y in (1, -1))


def h(t: Expr) -> Expr:
    return run(losses.hinge, t)


def zero_one(t: Expr) -> Expr:
    return run(losses.zero_one, t)


def objective(row: SymbolicRow, price: Expr = C) -> Expr:
    return run(primal.objective, *row, price)


def slack_objective(row: SymbolicRow, slack: Expr) -> Expr:
    return run(primal.slack_objective, *row, sp.Matrix([slack]), C)


def least_slack(t: Expr, target: Expr = 1) -> Expr:
    """The ξ at which one of ξ ≥ 0 and t ≥ target − ξ is tight and the other holds."""
    xi = real("xi")
    constraints = (xi, t - (target - xi))
    tight = (sp.solve(constraint, xi)[0] for constraint in constraints)
    return next(at for at in tight if all(nonnegative(c.subs(xi, at)) for c in constraints))


def gap_term(alpha: Expr, t: Expr) -> Expr:
    """What a row adds to the duality gap: its cost in the primal, less its part of the dual."""
    return C * h(t) - alpha * (1 - t)


def plus(value: Expr) -> Expr:
    """The positive part, (value)₊."""
    return value if exceeds(value, 0) else sp.S.Zero


def equal(a: Expr, b: Expr) -> bool:
    return bool(sp.cancel(sp.expand(a - b)) == 0)


def real(name: str, *shape: int) -> Expr:
    """A real symbol, or a matrix of them."""
    if not shape:
        return sp.Symbol(name, real=True)
    height, width = (*shape, 1)[:2]
    return sp.Matrix(height, width, lambda i, j: sp.Symbol(f"{name}{i}{j}", real=True))


def limit(value: Expr, symbol: Expr, to: int | str) -> Expr:
    return sp.limit(value, symbol, sp.sympify(to))
