"""What every way of reading an answer shares."""

from contextlib import suppress
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hingecheck.worker.symptom import Symptom

Array: TypeAlias = NDArray[Any]
Theirs: TypeAlias = Any  # an object of the solver's author, which may be anything
Message: TypeAlias = dict[str, Theirs]  # a line of the protocol, which carries such objects


class Quantity(StrEnum):
    W = "w"
    B = "b"
    ALPHA = "alpha"
    EXTRA = "extra"  # a number for each row, beside w and b: α, if it turns out to behave like it


class Located(NamedTuple):
    place: str
    value: Array


Found = dict[Quantity, Located]


_WORDS = {Quantity.ALPHA: "α", Quantity.EXTRA: "perhaps α"}


def places(found: Found) -> str:
    said = [f"{_WORDS.get(quantity, quantity)} from {at.place}" for quantity, at in found.items()]
    return ", ".join(said if Quantity.B in found else [*said, "no b, so b = 0"])


class Unreadable(Exception):
    def __init__(self, message: str, symptom: Symptom = Symptom.SHAPE) -> None:
        super().__init__(message)
        self.symptom = symptom


def numeric(value: Theirs) -> Array | None:
    """The value as floats, whichever library's array it is, or None."""
    with suppress(Exception):
        for unwrap in ("detach", "numpy", "toarray"):
            value = getattr(value, unwrap)() if hasattr(value, unwrap) else value
        value = getattr(value, "value", value)
        if value is not None and not isinstance(value, bool | str):
            return np.array(value, dtype=float)
    return None
