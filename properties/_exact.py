"""A problem and its optimum in Fractions, on which the reference's definitions are exact."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from hingecheck.problems.worked import examples
from hingecheck.reference import Array


def fractions(values: Any) -> Array:
    return np.asarray(np.frompyfunc(Fraction, 1, 1)(np.array(values, dtype=object)))


@dataclass(frozen=True, eq=False)
class Example:
    X: Array
    y: Array
    C: Any
    w: Array
    B: tuple[Any, Any]
    objective: Fraction
    alpha: Array
    facts: dict[str, Any] = field(default_factory=dict)  # what else is recorded of it

    @staticmethod
    def named(name: str) -> Example:
        facts = examples()[name]
        X, y, w, alpha = (fractions(facts[key]) for key in ("X", "y", "w", "alpha"))
        low, high = facts["b_interval"]
        return Example(X, y, facts["C"], w, (low, high), facts["objective"], alpha, facts)
