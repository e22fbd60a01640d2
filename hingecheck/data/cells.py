"""What the cells of a data file hold: numbers, words and labels."""

import math
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from hingecheck.errors import HingecheckError
from hingecheck.kinds import Targets
from hingecheck.reference import Array

_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[,.]\d{3}")
_NO_TARGET = "and a regression needs a number there, with a decimal point and no grouping."


def number_in(cell: str) -> float | None:
    with suppress(ValueError):
        return float(cell.replace(",", ".").replace("−", "-"))
    return None


def is_text(cell: str) -> bool:
    return bool(cell.strip()) and number_in(cell) is None


@lru_cache(maxsize=64)
def label_of(cell: str) -> float | str:
    """1 and +1.0 are the same label, and so are Yes and yes."""
    text = unicodedata.normalize("NFKC", cell).strip().casefold().replace("−", "-")
    value = number_in(text)
    return text if value is None or not math.isfinite(value) else value


def _is_a_target(cell: str) -> bool:
    return isinstance(label_of(cell), float) and "," not in cell


@dataclass
class Labels:
    where: str = ""
    targets: Targets = Targets.SIGNS
    _seen: dict[float | str, str] = field(default_factory=dict)  # as each was first written
    _by_row: list[float | str] = field(default_factory=list)

    def add(self, cell: str, line: int) -> None:
        if not cell.strip():
            raise HingecheckError(f"line {line} has no label{self.where}.")
        self._by_row.append(label_of(cell))
        self._seen.setdefault(self._by_row[-1], cell.strip()[:40])
        if self.targets is Targets.SIGNS and len(self._seen) > 2:
            advice = "If there are meant to be more than two, declare the --model."
            raise HingecheckError(f"line {line} has a third label{self.where}: {self}. {advice}")
        if self.targets is Targets.NUMBERS and not _is_a_target(cell):
            raise HingecheckError(f"line {line} holds {cell[:40]!r}{self.where}, {_NO_TARGET}")

    def y(self) -> Array:
        if self.targets is Targets.SIGNS:
            return self._signs()
        if self.targets is Targets.NUMBERS:
            return np.array(self._by_row, float)
        places = {label: place for place, label in enumerate(self._sorted)}
        return np.array([places[label] for label in self._by_row], float)

    def _signs(self) -> Array:
        """The larger label is +1."""
        if len(self._seen) < 2:
            raise HingecheckError(f"it needs two labels{self.where}, and has {self}.")
        _, larger = self._sorted
        return np.where([label == larger for label in self._by_row], 1.0, -1.0)

    @property
    def meaning(self) -> str:
        if self.targets is Targets.CLASSES:
            return f"with the classes {', '.join(repr(self._seen[k]) for k in self._sorted[:30])}"
        if self.targets is not Targets.SIGNS:
            return "as a number" if self.targets is Targets.NUMBERS else "and is not used"
        smaller, larger = map(self._seen.get, self._sorted)
        return f"with {larger!r} as +1 and {smaller!r} as −1"

    @property
    def _sorted(self) -> list[float | str]:
        return sorted(self._seen, key=lambda label: (isinstance(label, str), label))

    def __len__(self) -> int:
        return len(self._by_row)

    def __str__(self) -> str:
        return ", ".join(map(repr, self._seen.values())) or "none"


@dataclass
class Decimals:
    """Numbers with a decimal point or a decimal comma, so long as the file leaves no doubt."""

    columns: list[str]
    points_may_group: bool  # until one is seen that cannot
    _comma: str = ""  # where the first one is
    _has_point: bool = False
    _comma_is_decimal: bool = False
    _grouped: dict[str, str] = field(default_factory=dict)  # by column, where 1.200 or the like is
    _whole: set[str] = field(default_factory=set)  # the columns that hold 980 or the like

    def read(self, cells: list[str], line: int) -> list[float]:
        self._has_point = self._has_point or "." in "".join(cells)
        if self.points_may_group:
            self._note_points(cells, line)
        with suppress(ValueError):
            return list(map(float, cells))
        places = (f"line {line}, column {name}" for name in self.columns)
        return list(map(self._unusual, map(str.strip, cells), places))

    def require_one_reading(self) -> None:
        if self._comma and (self._has_point or not self._comma_is_decimal):
            raise HingecheckError(
                f"{self._comma}, where the comma may mark decimals or thousands. "
                "Write every number with a decimal point and no grouping."
            )
        for name, place in self._grouped.items():
            if self.points_may_group and name in self._whole:
                raise HingecheckError(
                    f"{place}, where the point may mark decimals or thousands. Write the numbers "
                    "with no grouping or, if it marks decimals, put commas between the cells."
                )

    def _note_points(self, cells: list[str], line: int) -> None:
        for name, text in zip(self.columns, map(str.strip, cells), strict=True):
            if "." not in text:
                self._whole.add(name)
            elif _THOUSANDS.fullmatch(text):
                self._grouped.setdefault(name, f"line {line}, column {name} holds {text!r}")
            else:
                self.points_may_group = False

    def _unusual(self, text: str, place: str) -> float:
        if (value := number_in(text)) is None:
            found = f"holds {text[:40]!r}, which is not a number" if text else "is empty"
            raise HingecheckError(f"{place} {found}. Mend it, or see --drop-column.")
        if "," in text:
            self._comma = self._comma or f"{place} holds {text!r}"
            self._comma_is_decimal |= not _THOUSANDS.fullmatch(text)
        return value
