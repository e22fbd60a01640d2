"""The worked examples, with their exact optima."""

import json
from fractions import Fraction
from functools import cache
from importlib.resources import files
from typing import Any

from hingecheck.verdict.problem import Problem

STRESSFUL = ("gap-scaled", "gap-huge-c")


@cache
def examples() -> dict[str, dict[str, Any]]:
    """Each example by name: X, y, C, w, b_interval, objective and one α, as exact fractions."""
    listed = json.loads(files(__package__).joinpath("worked.json").read_bytes())
    return {example.pop("id"): _exact(example) for example in listed}


def worked(name: str) -> Problem:
    example = examples()[name]
    return Problem(example["X"], example["y"], example["C"])


def _exact(value: Any) -> Any:
    match value:
        case dict():
            return {key: item if key == "formula" else _exact(item) for key, item in value.items()}
        case list():
            return [_exact(item) for item in value]
        case str():
            return Fraction(value)
    return value
