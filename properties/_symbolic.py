"""Run the reference's own functions on symbols, so that a proof is about the code.

numpy treats a `Number` as it would a Fraction. Arithmetic builds a sympy expression. A comparison
has to come out the same for every value of the symbols, so the run follows one path for them all.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache

import numpy as np
import sympy as sp
from sympy import Expr


def run(function: Callable[..., object], *arguments: Expr) -> Expr:
    """The function's value. A column of symbols is passed as a vector, and a matrix as rows."""
    return _expression(function(*map(_argument, arguments)))


def nonnegative(value: Expr) -> bool:
    """Whether sympy can show that it is at least 0 for every value of the symbols."""
    return _factored(value).is_nonnegative is True


def positive(value: Expr) -> bool:
    return _factored(value).is_positive is True


@cache
def _factored(value: Expr) -> Expr:
    """Expand first, which cancels most symbols: factoring is slow when there are many."""
    return sp.factor(sp.expand(value))


def exceeds(a: Expr, b: Expr) -> bool:
    """Whether a > b, which must not depend on the symbols."""
    above = positive(a - b)
    assert above or nonnegative(b - a), f"{a} > {b} holds for some values and not for others"
    return above


def _arithmetic(operation: Callable[[Expr, Expr], Expr]) -> Callable[[Number, object], Number]:
    def method(self: Number, other: object) -> Number:
        if isinstance(other, np.ndarray) and other.ndim:
            return NotImplemented  # type: ignore[no-any-return]
        return Number(operation(self.value, _expression(other)))

    return method


class Number:
    """A real number that depends on symbols."""

    def __init__(self, value: Expr) -> None:
        self.value = sp.sympify(value)

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(lambda a, b: b - a)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(lambda a, b: b / a)
    __pow__ = _arithmetic(operator.pow)

    def __neg__(self) -> Number:
        return Number(-self.value)

    def __abs__(self) -> Number:
        return -self if self < 0 else self

    def __gt__(self, other: object) -> bool:
        return exceeds(self.value, _expression(other))

    def __lt__(self, other: object) -> bool:
        return exceeds(_expression(other), self.value)

    def __ge__(self, other: object) -> bool:
        return not self < other

    def __le__(self, other: object) -> bool:
        return not self > other

    def __eq__(self, other: object) -> bool:
        return self >= other and self <= other

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object) -> object:
        if ufunc in _FUNCTIONS:
            return Number(_FUNCTIONS[ufunc](*map(_expression, inputs)))
        return getattr(ufunc, method)(*(np.asarray(given, dtype=object) for given in inputs))


# What numpy cannot build from arithmetic and comparisons.
_FUNCTIONS: dict[np.ufunc, Callable[..., Expr]] = {
    np.exp: sp.exp,
    np.log: sp.log,
    np.log1p: lambda a: sp.log(1 + a),
    np.logaddexp: lambda a, b: sp.log(sp.exp(a) + sp.exp(b)),
}


def _argument(given: Expr) -> object:
    if callable(given) and not isinstance(given, Expr):
        return given
    if not isinstance(given, sp.MatrixBase):
        return Number(given)
    numbers = np.array([[Number(entry) for entry in row] for row in given.tolist()])
    return numbers[:, 0] if given.cols == 1 else numbers


def _expression(value: object) -> Expr:
    match value:
        case Number():
            return value.value
        case tuple():
            return tuple(map(_expression, value))
        case np.ndarray() if value.ndim:
            return sp.Matrix([_expression(entry) for entry in value])
        case np.ndarray() | np.generic():
            return _expression(value.item())
        case bool():
            return sp.Integer(value)
    return sp.nsimplify(value, rational=True)
