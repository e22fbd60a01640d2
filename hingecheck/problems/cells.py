"""What the cells of a data file hold: numbers, words and labels."""

import math
import unicodedata

import numpy as np

from hingecheck.errors import HingecheckError
from hingecheck.reference import Array


def is_text(cell: str) -> bool:
    return bool(cell.strip()) and not is_number(cell)


def is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return False
    return True


class Labels:
    """Two labels. 1 and +1.0 are the same one, and so are Yes and yes."""

    def __init__(self, where: str = "") -> None:
        self._where = where
        self._seen: dict[float | str, str] = {}  # as each was first written
        self._is_first = bytearray()

    def add(self, cell: str, line: int) -> None:
        if not cell.strip():
            raise HingecheckError(f"line {line} has no label{self._where}.")
        label = label_of(cell)
        self._seen.setdefault(label, cell.strip()[:40])
        if len(self._seen) > 2:
            raise HingecheckError(f"line {line} has a third label{self._where}: {self._listed}.")
        self._is_first.append(label == next(iter(self._seen)))

    def signs(self) -> Array:
        """The larger label is +1."""
        if len(self._seen) < 2:
            raise HingecheckError(f"it needs two labels{self._where}, and has {self._listed}.")
        smaller = min(self._seen, key=lambda label: (isinstance(label, str), label))
        sign = -1.0 if smaller == next(iter(self._seen)) else 1.0
        return np.where(np.asarray(self._is_first), sign, -sign)

    @property
    def _listed(self) -> str:
        return ", ".join(map(repr, self._seen.values())) or "none"


def label_of(cell: str) -> float | str:
    text = unicodedata.normalize("NFKC", cell).strip().casefold().replace("−", "-")
    value = float(text.replace(",", ".")) if is_number(text) else math.nan
    return value if math.isfinite(value) else text
