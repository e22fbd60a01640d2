"""Which term is wrong: fit the student's values to the right answer's terms, and confirm that."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np

from hingecheck.exercises.sitting import Comparison
from hingecheck.reference import Array

FEWEST = 3  # values to fit to, and as many others to confirm on
_EXACT = 1e-5  # of the largest entry, which single precision meets
_MOST_TERMS = 5
_LARGEST_DENOMINATOR = 1000
_PLAIN = {
    0: ("missing", "is missing"),
    1 / 2: ("halved", "is half of what it should be"),
    2: ("doubled", "is twice what it should be"),
    -1: ("negated", "has the wrong sign"),
}
# How the id of each such cause ends.
BY_A_SIZE = ("summed", "averaged")
ENDINGS = (*(word for word, _ in _PLAIN.values()), *BY_A_SIZE, "scaled", "shifted")


@dataclass(frozen=True)
class Factor:
    """A number, which may be multiplied or divided by a size of the input."""

    number: Fraction = Fraction(1)
    power: int = 0
    size: str = ""

    @property
    def ending(self) -> str:
        if self.power:
            return "summed" if self.power > 0 else "averaged"
        return _PLAIN.get(float(self.number), ("scaled",))[0]

    def __str__(self) -> str:
        if not self.power:
            scaled = ("", f"is {self.number} times what it should be")
            return _PLAIN.get(float(self.number), scaled)[1]
        also = "" if self.number == 1 else f", and multiplied by {self.number}"
        return f"is {'multiplied' if self.power > 0 else 'divided'} by {self.size}{also}"


@dataclass(frozen=True)
class TermFit:
    """The student's value is the sum of each right term times its factor, plus a constant."""

    factors: Mapping[str, Factor]
    shift: Fraction
    confirmed_on: int


def fit(values: Sequence[Comparison]) -> TermFit | None:
    """The simplest fit to every other value that also gives the rest exactly."""
    names = [name for name in values[0].terms if any(v.terms[name].any() for v in values)]
    if len(values) < 2 * FEWEST or not 0 < len(names) <= _MOST_TERMS:
        return None
    scales = [max(np.abs(v.found).max(), np.abs(v.right).max()) or 1 for v in values]
    owner = np.repeat(np.arange(len(values)), [value.found.size for value in values])
    weight, fitted = 1 / np.array(scales)[owner], owner % 2 == 0
    found = weight * np.concatenate([value.found.ravel() for value in values])
    terms = [weight * np.concatenate([v.terms[name].ravel() for v in values]) for name in names]
    for size, lengths, powers in _scalings(values, len(names)):
        scaled = [term * lengths[owner] ** power for term, power in zip(terms, powers, strict=True)]
        design = np.column_stack([*scaled, weight])
        solution, _, rank, _ = np.linalg.lstsq(design[fitted], found[fitted], rcond=1e-9)
        *numbers, shift = (Fraction(x).limit_denominator(_LARGEST_DENOMINATOR) for x in solution)
        errors = np.abs(design @ np.array([*numbers, shift], dtype=float) - found)
        is_tested = design[~fitted].any(axis=0).all() and rank == design.shape[1]
        if is_tested and errors.max() <= _EXACT:
            factors = (
                Factor(n, p, size if p else "") for n, p in zip(numbers, powers, strict=True)
            )
            return TermFit(dict(zip(names, factors, strict=True)), shift, len(values) // 2)
    return None


def _scalings(
    values: Sequence[Comparison], terms: int
) -> Iterator[tuple[str, Array, tuple[int, ...]]]:
    """A size, its length in each call, and its power in each term. The fewest powers come first."""
    yield "", np.ones(len(values)), (0,) * terms
    each = [dict(_sizes(value)) for value in values]
    shared = [size for size in each[0] if all(size in sizes for sizes in each)]
    distinct = {tuple(sizes[size] for sizes in each): size for size in reversed(shared)}
    for powers in sorted(product((0, 1, -1), repeat=terms), key=np.count_nonzero)[1:]:
        for lengths, size in distinct.items():
            yield size, np.array(lengths, dtype=float), powers


def _sizes(value: Comparison) -> Iterator[tuple[str, int]]:
    for name, argument in value.call.arguments.items() if value.call else ():
        if isinstance(argument, np.ndarray) and argument.size:
            axes = ("rows", "columns") if argument.ndim == 2 else ("entries",)
            for axis, length in zip(axes, argument.shape, strict=False):
                yield f"the number of {axis} of {name}", length
