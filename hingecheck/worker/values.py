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


class Part(StrEnum):
    W = "w"
    B = "b"
    ALPHA = "alpha"


class Located(NamedTuple):
    place: str
    value: Array


Found = dict[Part, Located]


def places(found: Found) -> str:
    said = [f"{'α' if part is Part.ALPHA else part} from {at.place}" for part, at in found.items()]
    return ", ".join(said if Part.B in found else [*said, "no b, so b = 0"])


class Unreadable(Exception):
    def __init__(self, message: str, symptom: Symptom = Symptom.SHAPE) -> None:
        super().__init__(message)
        self.symptom = symptom


def numeric(value: Theirs) -> Array | None:
    """The value as floats, whichever library's array it is, or None."""
    with suppress(Exception):
        if hasattr(value, "detach"):
            value = value.detach().numpy()
        value = value.toarray() if hasattr(value, "toarray") else getattr(value, "value", value)
        if value is not None and not isinstance(value, bool | str):
            return np.array(value, dtype=float)
    return None
