"""Exact arithmetic on arrays.

One shared denominator makes every operation a pass over Python integers, with none of the gcds
that an array of Fractions would spend its time on.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from hingecheck.reference import Array

Number: TypeAlias = "Rationals | Fraction | float | Array"

_BLOCK = 200_000  # entries of a matrix that are held as Python integers at one time


@dataclass(frozen=True, eq=False, slots=True)
class Rationals:
    numerators: Any  # an array of Python integers, or one
    denominator: int

    __array_ufunc__ = None  # makes `array * rationals` call __rmul__

    @staticmethod
    def of(value: Number) -> Rationals:
        """Exactly the value given: every finite float is a rational."""
        if isinstance(value, Rationals):
            return value
        if not isinstance(value, np.ndarray):
            return Rationals(*value.as_integer_ratio())
        mantissas, exponents = np.frexp(np.asarray(value, dtype=float))
        lowest = min(int(exponents.min(initial=0)), 0)
        integers = np.ldexp(mantissas, 53).astype(np.int64).astype(object)
        return Rationals(integers << (exponents - lowest).astype(object), 1 << (53 - lowest))

    @staticmethod
    def joined(parts: Sequence[Rationals]) -> Rationals:
        common = math.lcm(*(part.denominator for part in parts))
        return Rationals(np.concatenate([part.over(common) for part in parts]), common)

    def over(self, denominator: int) -> Any:
        """The numerators over a multiple of the denominator."""
        factor = denominator // self.denominator
        return self.numerators if factor == 1 else self.numerators * factor

    def __add__(self, other: Number) -> Rationals:
        other = Rationals.of(other)
        common = math.lcm(self.denominator, other.denominator)
        return Rationals(self.over(common) + other.over(common), common)

    def __mul__(self, other: Number) -> Rationals:
        other = Rationals.of(other)
        return Rationals(self.numerators * other.numerators, self.denominator * other.denominator)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Rationals:
        return Rationals(-self.numerators, self.denominator)

    def __abs__(self) -> Rationals:
        return Rationals(abs(self.numerators), self.denominator)

    def __sub__(self, other: Number) -> Rationals:
        return self + -Rationals.of(other)

    def __rsub__(self, other: Number) -> Rationals:
        return -self + other

    def __matmul__(self, other: Number) -> Fraction:
        other = Rationals.of(other)
        return Fraction(self.numerators @ other.numerators, self.denominator * other.denominator)

    def where(self, condition: Array, otherwise: Number) -> Rationals:
        otherwise = Rationals.of(otherwise)
        common = math.lcm(self.denominator, otherwise.denominator)
        others = np.asarray(otherwise.over(common), dtype=object)
        return Rationals(np.where(condition, self.over(common), others), common)

    def signed(self, signs: Array) -> Rationals:
        """Each entry times its sign, ±1."""
        return Rationals(np.where(signs > 0, self.numerators, -self.numerators), self.denominator)

    def levelled(self, side: Array, by: Rationals | None = None) -> Rationals:
        """The heavier side scaled down to the sum of the other. `by` is weighed in its place."""
        one, other = ((by or self).numerators[rows].sum() for rows in (side, ~side))
        if one == other:
            return self
        light, heavy = sorted((one, other))
        scaled = np.where(side == (one < other), self.numerators * heavy, self.numerators * light)
        return Rationals(scaled, self.denominator * heavy)

    def positive_part(self) -> Rationals:
        return Rationals(np.maximum(self.numerators, 0), self.denominator)

    def at_most(self, limit: Number) -> Rationals:
        return self - (self - limit).positive_part()

    def sum(self) -> Fraction:
        return Fraction(self.numerators.sum(), self.denominator)

    def max(self) -> Fraction:
        return Fraction(self.numerators.max(), self.denominator)

    def floats(self) -> Array:
        return np.array([to_float(Fraction(n, self.denominator)) for n in self.numerators])


def to_float(value: Fraction) -> float:
    """The nearest float, which for a wild answer's objective may be infinite."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def row_products(X: Array, w: Array) -> Rationals:
    """X @ w."""
    weights = Rationals.of(w)
    parts = [
        Rationals(block.numerators @ weights.numerators, block.denominator * weights.denominator)
        for _, block in _blocks(X)
    ]
    return Rationals.joined(parts)


def row_combination(coefficients: Rationals, X: Array) -> Rationals:
    """coefficients @ X."""
    total = Rationals(0, 1)
    for rows, block in _blocks(X):
        numerators = coefficients.numerators[rows] @ block.numerators
        total += Rationals(numerators, coefficients.denominator * block.denominator)
    return total


def _blocks(X: Array) -> Iterator[tuple[slice, Rationals]]:
    height = max(1, _BLOCK // X.shape[1])
    for start in range(0, len(X), height):
        rows = slice(start, start + height)
        yield rows, Rationals.of(X[rows])
