"""Which column of a table holds what, as its first rows tell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, filterfalse, product, zip_longest
from typing import NamedTuple

from hingecheck.data.cells import is_text, label_of, number_in
from hingecheck.errors import HingecheckError

_LABEL_NAMES = ("label", "labels", "class", "target", "y")
_ID = re.compile(r"(.*[\W_])?(?i:id)|.*[a-z]I[dD]|Unnamed: 0")
_MOST_LISTED = 30


class Named(NamedTuple):
    """The columns that the user named, each by its heading or its position from 1."""

    label: str | None = None
    weight: str | None = None
    dropped: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Column:
    position: int
    heading: str
    cells: list[str]  # the first few

    def __str__(self) -> str:
        return self.heading or str(self.position + 1)

    @property
    def values(self) -> set[float | str]:
        return set(map(label_of, self.cells))

    @property
    def holds_words(self) -> bool:
        return all(map(is_text, self.cells))

    def likeness_to_labels(self) -> tuple[bool, bool, int]:
        return self.holds_words and len(self.values) == 2, self.holds_words, self.position

    @property
    def names_the_rows(self) -> bool:
        """It is the unnamed first one of R and pandas, or is called an id and used as one."""
        whole = all((number_in(cell) or 0.0).is_integer() for cell in self.cells)
        is_id = _ID.fullmatch(self.heading) and whole and 2 * len(self.values) > len(self.cells)
        return bool(is_id) or not (self.position or self.heading)


@dataclass(frozen=True)
class ColumnRoles:
    has_header: bool
    width: int
    label: Column
    weights: list[Column]  # one, or none
    coordinates: list[Column]
    left_out: list[Column]
    rivals: list[Column]  # which might have been meant for the label

    def __str__(self) -> str:
        sentences = (
            ("The coordinates are in column{s} {names}.", self.coordinates),
            ("The weights are in column {names}.", self.weights),
            ("Left out: column{s} {names}.", self.left_out),
            ("If the label is in column {names} instead, give --label-column.", self.rivals),
        )
        return " ".join(
            sentence.format(s="s" * (len(columns) > 1), names=_listed(columns))
            for sentence, columns in sentences
            if columns
        )


def roles(rows: list[list[str]], named: Named) -> ColumnRoles:
    if len(rows) < 2:
        raise HingecheckError("it needs at least two rows of data.")
    stacks = [[*map(str.strip, stack)] for stack in zip_longest(*rows, fillvalue="")]
    while not any(stacks[-1][:2]):
        stacks.pop()
    headed = [Column(i, top, cells) for i, (top, *cells) in enumerate(stacks)]
    if _has_header(headed, named.label):
        return _assign(headed, named, has_header=True)
    columns = [Column(i, "", cells) for i, cells in enumerate(stacks)]
    return _assign(columns, named, has_header=False)


def _assign(columns: list[Column], named: Named, has_header: bool) -> ColumnRoles:
    call = partial(_called, columns)
    weights, dropped = [*map(call, filter(None, [named.weight]))], set(map(call, named.dropped))
    unused = dropped | {column for column in columns if has_header and column.names_the_rows}
    free = _without(columns, *unused, *weights)
    label, rivals = (call(named.label), []) if named.label else _label(free or columns)
    coordinates = _without(free, label)
    if not coordinates or label in (*weights, *dropped):
        raise HingecheckError("labels, weights and coordinates each need columns of their own.")
    left_out = _without(columns, label, *weights, *coordinates)
    return ColumnRoles(has_header, len(columns), label, weights, coordinates, left_out, rivals)


def _without(columns: list[Column], *others: Column) -> list[Column]:
    return list(filterfalse(set(others).__contains__, columns))


def _has_header(columns: list[Column], label: str | None) -> bool:
    """Whether the first row, which these columns take for their headings, really is that."""
    headings = [column.heading for column in columns]
    label_names = {*_LABEL_NAMES, (label or "").casefold()} - {"y"}  # Y may mean yes
    if label_names & set(map(str.casefold, filter(is_text, headings))):
        return True
    likely = _likely_label(columns)
    if _is_numbering(columns, likely):
        return True
    # A row of numbers with a label is data, although a cell of it may say NA.
    if label_of(likely.heading) in likely.values and any(map(_is_number, headings)):
        return False
    return any(is_text(c.heading) and any(map(_is_number, c.cells)) for c in columns)


def _is_numbering(columns: list[Column], label: Column) -> bool:
    """pandas heads the columns of an array 0, 1, 2…, which could also be a short row of data."""
    indexed = not columns[0].heading
    numbered = columns[indexed:-1]
    counts = bool(numbered) and all(c.heading == str(i) for c, i in zip(numbered, count()))
    is_no_label = label.heading not in label.cells and (len(label.values) > 1 or len(columns) > 3)
    return counts and (indexed or is_no_label)


def _is_number(cell: str) -> bool:
    return number_in(cell) is not None


def _called(columns: list[Column], wanted: str) -> Column:
    """By its name in any letter case, or by its position from 1."""
    key = wanted.strip().casefold()
    found = [column for column in columns if str(column).casefold() == key]
    found = found or [column for column in columns if str(column.position + 1) == key]
    if len(found) > 1:
        raise HingecheckError(f"{len(found)} columns are named {wanted!r}.")
    if not found:
        raise HingecheckError(f"it has no column {wanted!r}, only {_listed(columns)}.")
    return found[0]


def _likely_label(columns: list[Column]) -> Column:
    """It is named like a label, or holds two words, or is last. A y may be a coordinate."""
    for name, column in product(_LABEL_NAMES, columns):
        if column.heading.casefold() == name and (name != "y" or len(column.values) <= 2):
            return column
    return max(columns, key=Column.likeness_to_labels)


def _label(columns: list[Column]) -> tuple[Column, list[Column]]:
    """The label, and its rivals. Labels stand at an end, so words in between prove nothing."""
    label, ends = _likely_label(columns), (columns[0], columns[-1])
    if label.heading.casefold() in _LABEL_NAMES:
        return label, []
    rivals = [end for end in ends if end is not label and len(end.values) == 2]
    if rivals and label not in ends:
        raise HingecheckError(
            f"the label could be in column {label} or in column {rivals[-1]}. Name it with "
            "--label-column, and leave out a column of words with --drop-column."
        )
    return label, rivals


def _listed(columns: list[Column]) -> str:
    more = len(columns) - _MOST_LISTED
    return ", ".join(map(str, columns[:_MOST_LISTED])) + f" and {more:,} more" * (more > 0)
