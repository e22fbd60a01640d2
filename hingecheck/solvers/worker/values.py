"""What every way of reading an answer shares."""

from contextlib import suppress
from typing import Any

import numpy as np

from hingecheck.reference import Array

ADAPTER = """\
Any solver can be checked through three lines like these, added to its file:
    def fit(X, y, C):
        model = MySVM(C); model.learn(X, y)
        return model.my_w, model.my_b"""

Found = dict[str, tuple[str, Array]]  # for each of w, b and alpha: where it was, and its value


class Unreadable(Exception):
    def __init__(self, message: str, symptom: str = "shape") -> None:
        super().__init__(message)
        self.symptom = symptom


def numeric(value: Any) -> Array | None:
    """The value as floats, whichever library's array it is, or None."""
    if hasattr(value, "detach"):
        value = value.detach().numpy()
    value = value.toarray() if hasattr(value, "toarray") else getattr(value, "value", value)
    if value is None or isinstance(value, bool | str):
        return None
    with suppress(TypeError, ValueError):
        return np.array(value, dtype=float)
    return None
