"""A table of points, as people and spreadsheets save it."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from typing import Any

import numpy as np

from hingecheck.errors import HingecheckError
from hingecheck.problems.cells import Labels, is_number, is_text, label_of
from hingecheck.problems.records import require_within_limits

Table = dict[str, Any]  # X, y and weights
Row = tuple[int, list[str]]  # with its line number

_SEPARATORS = "\t;|, "  # the comma late, since it may be the decimal mark
_LABEL_NAMES = ("label", "labels", "class", "target", "y")
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read_table(
    sample: list[str], rest: Iterable[str], label: str | None, weight: str | None
) -> Table:
    separator, width = _shape(sample)

    def body(lines: Iterable[str]) -> Iterator[Row]:
        return dropwhile(lambda row: _is_title(row[1], width), _rows(lines, separator))

    columns = _Columns([cells for _, cells in body(sample)], label, weight)
    labels = Labels(f" in column {columns.names[columns.label]} (see --label-column)")
    values, decimals = array("d"), _Decimals()
    rows = islice(body(chain(sample, rest)), columns.has_header, None)
    for count, (number, cells) in enumerate(rows, 1):
        if len(cells) < columns.width or any(map(str.strip, cells[columns.width :])):
            raise HingecheckError(f"line {number} has {len(cells)} cells, not {columns.width}.")
        require_within_limits(count, len(columns.features))
        values.extend(decimals.read([cells[i] for i in columns.numeric], number, columns))
        labels.add(cells[columns.label], number)
    decimals.require_one_reading()
    y = labels.signs()
    block = np.asarray(values).reshape(len(y), -1)
    for row, i in np.argwhere(~np.isfinite(block))[:1]:
        place = f"row {row + 1} of the data, column {columns.names[columns.numeric[i]]}"
        raise HingecheckError(f"{place} holds {block[row, i]}.")
    if weight:
        return {"X": block[:, :-1], "y": y, "weights": block[:, -1]}
    return {"X": block, "y": y, "weights": None}


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    if separator == " ":
        lines = map(str.strip, lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if any(map(str.strip, cells)) and not cells[0].startswith("# "):
            yield reader.line_num, cells


def _shape(sample: list[str]) -> tuple[str, int]:
    """The first separator that splits most lines, and into how many cells."""
    for separator in _SEPARATORS:
        widths = Counter(len(cells) for _, cells in reversed(list(_rows(sample, separator))))
        if widths and (width := widths.most_common(1)[0][0]) > 1:
            return separator, width
    raise HingecheckError("it needs a row for each point, with a label and at least one number.")


def _is_title(cells: list[str], width: int) -> bool:
    return not any(map(is_number, cells)) and 2 * sum(map(is_text, cells)) <= width


class _Columns:
    """Which column holds what, from the first rows."""

    def __init__(self, rows: list[list[str]], label: str | None, weight: str | None) -> None:
        if len(rows) < 2:
            raise HingecheckError("it needs at least two rows of data.")
        self.width = max(i + 1 for row in rows[:2] for i, cell in enumerate(row) if cell.strip())
        top, below = ([*map(str.strip, row), *[""] * self.width][: self.width] for row in rows[:2])
        label_names = {*_LABEL_NAMES, (label or "").casefold()} - {"", "y"}  # Y may mean yes
        self.has_header = any(
            is_text(name) and (is_number(cell) or name.casefold() in label_names)
            for name, cell in zip(top, below, strict=True)
        )
        self.names = [name if self.has_header and name else str(i) for i, name in enumerate(top, 1)]
        self.label = self._named(label) if label else self._likely_label(rows[1:])
        weights = [self._named(weight)] if weight else []
        # R and pandas write their row numbers first, under no name.
        index = [0] if self.has_header and not top[0] else []
        self.features = [i for i in range(self.width) if i not in (self.label, *weights, *index)]
        self.numeric = self.features + weights
        if not self.features or self.label in weights:
            raise HingecheckError("labels, weights and coordinates each need columns of their own.")

    def _named(self, wanted: str) -> int:
        """By its name in any letter case, or by its position from 1."""
        for names in (self.names, [str(i + 1) for i in range(self.width)]):
            found = [i for i, name in enumerate(names) if _same(name, wanted)]
            if len(found) > 1:
                raise HingecheckError(f"{len(found)} columns are named {wanted!r}.")
            if found:
                return found[0]
        raise HingecheckError(f"it has no column {wanted!r}, only {', '.join(self.names[:30])}.")

    def _likely_label(self, rows: list[list[str]]) -> int:
        """It is named like a label, or holds words, or is last. A y may be a coordinate."""
        for name in _LABEL_NAMES:
            for i in (i for i, other in enumerate(self.names) if _same(other, name)):
                if name != "y" or len({label_of(row[i]) for row in rows if len(row) > i}) <= 2:
                    return i
        words = [i for i, cell in enumerate(rows[0][: self.width]) if is_text(cell)]
        words = [i for i in words if all(is_text("".join(row[i : i + 1])) for row in rows)]
        return words[-1] if words else self.width - 1


def _same(name: str, other: str) -> bool:
    return name.strip().casefold() == other.strip().casefold()


class _Decimals:
    """Numbers with a decimal point or a decimal comma, so long as the file leaves no doubt."""

    def __init__(self) -> None:
        self._comma = ""  # where the first one is
        self._has_point = self._comma_is_decimal = False

    def read(self, cells: list[str], line: int, columns: _Columns) -> list[float]:
        self._has_point = self._has_point or "." in "".join(cells)
        try:
            return list(map(float, cells))
        except ValueError:
            places = (f"line {line}, column {columns.names[i]}" for i in columns.numeric)
            return list(map(self._unusual, cells, places))

    def require_one_reading(self) -> None:
        if self._comma and (self._has_point or not self._comma_is_decimal):
            raise HingecheckError(
                f"{self._comma}, where the comma may mark decimals or thousands. "
                "Write every number with a decimal point and no grouping."
            )

    def _unusual(self, cell: str, place: str) -> float:
        text = cell.strip().replace("−", "-")
        if _DECIMAL_COMMA.fullmatch(text):
            self._comma = self._comma or f"{place} holds {text!r}"
            self._comma_is_decimal |= not _THOUSANDS.fullmatch(text)
            text = text.replace(",", ".")
        try:
            return float(text)
        except ValueError:
            found = f"holds {text[:40]!r}, which is not a number" if text else "is empty"
            raise HingecheckError(f"{place} {found}.") from None
