"""The definitions that the proofs are about, and the two questions that they ask of sympy.

A proof goes through the real line piece by piece. Each piece is written with a positive symbol, so
it stands for all its points at once, and sympy can tell which side of a max applies on it.
"""

from typing import NamedTuple

import sympy as sp
from sympy import Expr

p, q, r, C = sp.symbols("p q r C", positive=True)
spare = sp.Symbol("spare", nonnegative=True)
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


def h(t: Expr) -> Expr:
    """The hinge, 12.28."""
    return larger(0, 1 - t)


def zero_one(t: Expr) -> Expr:
    return sp.Piecewise((1, t <= 0), (0, True))


def least_slack(t: Expr) -> Expr:
    """What 12.32 and 12.33 say that the slack of a row with margin t comes to."""
    return h(t)


def slope(t: Expr) -> Expr:
    """The slope that the usual subgradient takes."""
    return -1 if positive(1 - t) else 0


def kkt_term(alpha: Expr, t: Expr) -> Expr:
    """What a row adds to the duality gap."""
    return alpha * larger(0, t - 1) + (C - alpha) * larger(0, 1 - t)


def larger(a: Expr, b: Expr) -> Expr:
    assert nonnegative(a - b) or nonnegative(b - a), f"max({a}, {b}) is not one piece"
    return sp.sympify(a if nonnegative(a - b) else b)


def equal(a: Expr, b: Expr) -> bool:
    return bool(sp.cancel(sp.sympify(a - b)) == 0)


def nonnegative(value: Expr) -> bool:
    """True only if that is so for every value of the symbols."""
    return sp.factor(value).is_nonnegative is True


def positive(value: Expr) -> bool:
    return sp.factor(value).is_positive is True


def real(name: str, *shape: int) -> Expr:
    """A real symbol, or a matrix of them."""
    if not shape:
        return sp.Symbol(name, real=True)
    rows, columns = (*shape, 1)[:2]
    return sp.Matrix(rows, columns, lambda i, j: sp.Symbol(f"{name}{i}{j}", real=True))


def limit(value: Expr, symbol: Expr, to: int | str) -> Expr:
    return sp.limit(value, symbol, sp.sympify(to))
