"""A table of points, as people and spreadsheets save it."""

import csv
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from statistics import mode
from typing import TypedDict

import numpy as np

from hingecheck.data.cells import Decimals, Labels, is_text
from hingecheck.data.columns import Named, roles
from hingecheck.data.dataset import require_room
from hingecheck.errors import HingecheckError
from hingecheck.kinds import Targets
from hingecheck.reference import Array
from hingecheck.verdict.large.spaces import Matrix

Row = tuple[int, list[str]]  # with its line number

_SEPARATORS = "\t;|, "  # the comma late, since it may be the decimal mark


class LabelledData(TypedDict):
    X: Matrix
    y: Array
    weights: Array | None
    account: str  # what was read, for the user to check


def read_table(
    sample: list[str], rest: Iterable[str], named: Named, targets: Targets
) -> LabelledData:
    separator, width = _shape(sample)
    found = roles([cells for _, cells in _body(sample, separator, width)], named)
    numeric, d = found.coordinates + found.weights, len(found.coordinates)
    labels, values = Labels(f" in column {found.label} (see --label-column)", targets), array("d")
    decimals = Decimals(list(map(str, numeric)), points_may_group=separator != ",")
    for line, cells in islice(_body(chain(sample, rest), separator, width), found.has_header, None):
        if len(cells) < found.width or any(map(str.strip, cells[found.width :])):
            raise HingecheckError(f"line {line} has {len(cells)} cells, not {found.width}.")
        values.extend(decimals.read([cells[column.position] for column in numeric], line))
        labels.add(cells[found.label.position], line)
        require_room(len(labels) * d, d)
    decimals.require_one_reading()
    y, block = labels.y(), np.asarray(values).reshape(-1, len(numeric))
    for row, i in np.argwhere(~np.isfinite(block))[:1]:
        place = f"row {row + 1} of the data, column {numeric[i]}"
        raise HingecheckError(f"{place} holds {block[row, i]}.")
    account = f"The label is in column {found.label}, {labels.meaning}. {found}"
    return LabelledData(
        X=block[:, :d], y=y, weights=block[:, d] if named.weight else None, account=account
    )


def _shape(sample: list[str]) -> tuple[str, int]:
    """The first separator that splits most lines, and into how many cells."""
    for separator in _SEPARATORS:
        widths = [len(cells) for _, cells in _rows(sample, separator)]
        if (width := mode(widths[::-1] or [1])) > 1:
            return separator, width
    raise HingecheckError("it needs a row for each point, with a label and at least one number.")


def _body(lines: Iterable[str], separator: str, width: int) -> Iterator[Row]:
    return dropwhile(lambda row: _is_title(row[1], width), _rows(lines, separator))


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    trimmed = map(str.strip, lines) if separator == " " else lines
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if any(map(str.strip, cells)) and not cells[0].startswith("# "):
            yield reader.line_num, cells


def _is_title(cells: list[str], width: int) -> bool:
    filled = list(filter(str.strip, cells))
    return all(map(is_text, filled)) and 2 * len(filled) <= width
