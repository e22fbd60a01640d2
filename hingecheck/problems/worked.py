"""The worked examples, with their exact optima."""

import json
from fractions import Fraction
from functools import cache
from importlib.resources import files
from typing import TypedDict, cast

import numpy as np

from hingecheck.verdict.problem import Problem

STRESSFUL = ("gap-scaled", "gap-huge-c")


class _AtB(TypedDict):
    b: Fraction
    slack: list[Fraction]
    errors_sign_rule: int
    errors_ties_wrong: int


class _ZeroOne(TypedDict):
    minimum: int
    witnesses: list[_AtB]


class Example(TypedDict):
    X: list[list[Fraction]]
    y: list[int]
    C: Fraction
    w: list[Fraction]
    b_interval: list[Fraction]
    objective: Fraction
    alpha: list[Fraction]
    # Only some examples have these.
    at_b: list[_AtB]
    outlier_squared_loss_at_hinge_fit: Fraction
    squared_fit: dict[str, Fraction]
    zero_one: _ZeroOne


@cache
def examples() -> dict[str, Example]:
    listed = json.loads(files(__package__).joinpath("worked.json").read_bytes())
    return {example.pop("id"): cast(Example, _exact(example)) for example in listed}


def worked(name: str) -> Problem:
    example = examples()[name]
    return Problem(np.array(example["X"]), np.array(example["y"]), float(example["C"]))


def _exact(value: object) -> object:
    if isinstance(value, dict):
        return {key: item if key == "formula" else _exact(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_exact(item) for item in value]
    return Fraction(value) if isinstance(value, str) else value
