"""A table of points, as people and spreadsheets save it."""

import csv
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice, product, zip_longest
from statistics import mode
from typing import NamedTuple

import numpy as np

from hingecheck.errors import HingecheckError
from hingecheck.problems.cells import Decimals, Labels, is_text, label_of, number_in
from hingecheck.problems.records import require_within_limits
from hingecheck.reference import Array

Table = dict[str, Array | None]  # X, y and weights
Row = tuple[int, list[str]]  # with its line number

_SEPARATORS = "\t;|, "  # the comma late, since it may be the decimal mark
_LABEL_NAMES = ("label", "labels", "class", "target", "y")


class Column(NamedTuple):
    position: int
    heading: str
    cells: list[str]  # the first few

    def __str__(self) -> str:
        return self.heading or str(self.position + 1)


def read_table(
    sample: list[str], rest: Iterable[str], label: str | None, weight: str | None
) -> Table:
    columns, has_header = _columns([cells for _, cells in _body(sample, ())], label)
    labelled = _named(columns, label) if label else _likely_label(columns)
    weighted = [_named(columns, weight)] if weight else []
    # R and pandas write their row numbers first, under no name.
    index = columns[: has_header and not columns[0].heading]
    features = [column for column in columns if column not in (labelled, *weighted, *index)]
    if not features or labelled in weighted:
        raise HingecheckError("labels, weights and coordinates each need columns of their own.")
    rows = islice(_body(sample, rest), has_header, None)
    block, y = _values(rows, len(columns), features + weighted, labelled)
    return {"X": block[:, : len(features)], "y": y, "weights": block[:, -1] if weight else None}


def _values(
    rows: Iterable[Row], width: int, numeric: list[Column], label: Column
) -> tuple[Array, Array]:
    labels = Labels(f" in column {label} (see --label-column)")
    values, decimals = array("d"), Decimals(list(map(str, numeric)))
    for count, (number, cells) in enumerate(rows, 1):
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise HingecheckError(f"line {number} has {len(cells)} cells, not {width}.")
        require_within_limits(count, len(numeric))
        values.extend(decimals.read([cells[column.position] for column in numeric], number))
        labels.add(cells[label.position], number)
    decimals.require_one_reading()
    block = np.asarray(values).reshape(-1, len(numeric))
    for row, i in np.argwhere(~np.isfinite(block))[:1]:
        place = f"row {row + 1} of the data, column {numeric[i]}"
        raise HingecheckError(f"{place} holds {block[row, i]}.")
    return block, labels.signs()


def _body(sample: list[str], rest: Iterable[str]) -> Iterator[Row]:
    """The rows below any title, split at the first separator that splits most of the sample."""
    for separator in _SEPARATORS:
        widths = [len(cells) for _, cells in _rows(sample, separator)]
        if (width := mode(widths[::-1] or [1])) > 1:
            rows = _rows(chain(sample, rest), separator)
            return dropwhile(lambda row: _is_title(row[1], width), rows)
    raise HingecheckError("it needs a row for each point, with a label and at least one number.")


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    trimmed = map(str.strip, lines) if separator == " " else lines
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if any(map(str.strip, cells)) and not cells[0].startswith("# "):
            yield reader.line_num, cells


def _is_title(cells: list[str], width: int) -> bool:
    filled = list(filter(str.strip, cells))
    return all(map(is_text, filled)) and 2 * len(filled) <= width


def _columns(rows: list[list[str]], label: str | None) -> tuple[list[Column], bool]:
    """The columns of the first rows, and whether the very first holds their names."""
    if len(rows) < 2:
        raise HingecheckError("it needs at least two rows of data.")
    stacks = [[*map(str.strip, stack)] for stack in zip_longest(*rows, fillvalue="")]
    while not any(stacks[-1][:2]):
        stacks.pop()
    has_header = any(_is_name(top, below, label) for top, below, *_ in stacks)
    columns = [Column(i, top * has_header, cells) for i, (top, *cells) in enumerate(stacks)]
    return columns, has_header


def _is_name(top: str, below: str, label: str | None) -> bool:
    label_names = {*_LABEL_NAMES, (label or "").casefold()} - {"y"}  # Y may mean yes
    return is_text(top) and (number_in(below) is not None or top.casefold() in label_names)


def _named(columns: list[Column], wanted: str) -> Column:
    """By its name in any letter case, or by its position from 1."""
    key, names = wanted.strip().casefold(), list(map(str, columns))
    found = [column for column in columns if str(column).casefold() == key]
    found = found or [column for column in columns if str(column.position + 1) == key]
    if len(found) > 1:
        raise HingecheckError(f"{len(found)} columns are named {wanted!r}.")
    if not found:
        raise HingecheckError(f"it has no column {wanted!r}, only {', '.join(names[:30])}.")
    return found[0]


def _likely_label(columns: list[Column]) -> Column:
    """It is named like a label, or holds words, or is last. A y may be a coordinate."""
    for name, column in product(_LABEL_NAMES, columns):
        is_binary = len(set(map(label_of, column.cells))) <= 2
        if column.heading.casefold() == name and (is_binary or name != "y"):
            return column
    return max(columns, key=lambda column: (all(map(is_text, column.cells)), column.position))
