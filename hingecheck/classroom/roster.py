"""The students of a gradebook, and the row that takes each one's grade."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from hingecheck.classroom.names import bare
from hingecheck.classroom.sheet import Sheet
from hingecheck.errors import HingecheckError
from hingecheck.marking.graded import Sender

_UNEDITED = "Give the export as the platform wrote it."


@dataclass(eq=False)
class Row:
    cells: list[str]
    id: str
    name: str
    aliases: Sequence[str]  # logins, addresses and the like
    maximum: str  # with no mark of thousands, and empty if the export does not say
    late: bool | None = None  # unless the export does not say
    draft: bool = False
    locked: bool = False
    group: str = ""


@dataclass
class Roster:
    """The students of an export. Each platform reads its own."""

    sheet: Sheet
    column: int  # which takes the grade
    rows: list[Row]
    uploaded: Sequence[int]  # the columns that go back to the platform
    comments: int | None = None
    _by_id: dict[str, list[Row]] = field(init=False)
    _by_name: dict[str, set[Row]] = field(init=False)

    def __post_init__(self) -> None:
        if not self.rows:
            raise HingecheckError(f"{self.sheet.file} lists no students with an id. {_UNEDITED}")
        self._by_id, self._by_name = defaultdict(list), defaultdict(set)
        for row in self.rows:
            if not re.fullmatch(r"(\d+([.,]\d+)?([eE][-+]?\d\d?)?)?", row.maximum):
                refuse_maximum(self.sheet, self.column, row.maximum)
            if "".join(row.cells[len(self.sheet.titles) :]).strip():
                raise HingecheckError(
                    f"In {self.sheet.file}, the row with the id {row.id} has more cells than "
                    f"there are headings. {_UNEDITED}"
                )
            self._by_id[row.id].append(row)
            for alias in filter(bare, (row.name, *row.aliases)):
                for form in (alias, alias.partition("@")[0], "".join(alias.split(",")[::-1])):
                    self._by_name[bare(form)].add(row)

    def match(self, senders: Sequence[Sender]) -> list[list[Row]]:
        """The rows of each sender: none, if there is any doubt."""
        groups = defaultdict(list)
        for row in self.rows:
            groups[row.group].append(row)
        named = defaultdict(list)
        for group in filter(bare, groups):
            named[bare(group)].append(groups[group])

        def rows_of(sender: Sender) -> list[Row]:
            own, alike = self.row_of(sender), named[bare(sender.name)]
            if sender.id:  # which is that of the member who handed the work in
                return next((rows for rows in alike if own and own[0] in rows), own)
            return alike[0] if len(alike) == 1 and not own else own

        return list(map(rows_of, senders))

    def is_partial(self, sender: Sender, rows: Sequence[Row]) -> bool:
        """Whether the work seems to be a group's, of which these rows are not all the members."""
        return False

    def with_id(self, number: str) -> list[Row]:
        return self._by_id[number]

    def row_of(self, sender: Sender) -> list[Row]:
        found = self._by_id[sender.id] if sender.id else self._by_name[bare(sender.name)]
        return list(found) if len(found) == 1 else []


def only_column(sheet: Sheet, found: Sequence[int], choices: Collection[int] = ()) -> int:
    if len(found) != 1:
        titles = ", ".join(repr(sheet.titles[n]) for n in choices or range(len(sheet.titles)))
        raise HingecheckError(
            f"Name the column of {sheet.file} to fill in, with --column. It has {titles}."
        )
    return found[0]


def refuse_maximum(sheet: Sheet, column: int, maximum: str) -> NoReturn:
    raise HingecheckError(
        f"In {sheet.file}, {sheet.titles[column]!r} is out of {maximum!r}, "
        "which is not a plain number of points."
    )
