"""What the platforms have in common: a student who sends work, and a row that takes its grade."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NoReturn

from hingecheck.classroom.lms.sheet import Sheet
from hingecheck.errors import HingecheckError

_LATIN = re.compile(r"LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS )?(\w\w?)\b")


class Platform(StrEnum):
    CANVAS = "Canvas"
    MOODLE = "Moodle"


@dataclass
class Sender:
    """A student or a team."""

    student: str  # unique in the class
    name: str  # as the download spells it
    id: str = ""  # on the platform
    late: bool = False
    draft: bool = False
    platform: Platform | None = None
    reply_to: str = ""  # the name by which the platform knows feedback to be theirs

    @property
    def key(self) -> str:
        return self.id or f"/{self.name}"

    @property
    def order(self) -> tuple[list[str], str]:
        """Alphabetical, with É among the Es, and Team 2 before Team 10."""
        padded = re.sub(r"\d+", lambda number: number[0].zfill(20), self.student)
        return [word for word in map(bare, padded.split()) if word], self.student


@dataclass(eq=False)
class Row:
    cells: list[str]
    id: str
    name: str
    aliases: Sequence[str]  # logins, addresses and the like
    maximum: str  # with no mark of thousands, and empty if the export does not say
    late: bool = False
    draft: bool = False
    locked: bool = False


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
            raise HingecheckError(f"{self.sheet.file} lists no students with an id.")
        self._by_id, self._by_name = defaultdict(list), defaultdict(set)
        for row in self.rows:
            if not re.fullmatch(r"(\d+([.,]\d+)?([eE][-+]?\d\d?)?)?", row.maximum):
                refuse_maximum(self.sheet, self.column, row.maximum)
            self._by_id[row.id].append(row)
            for alias in filter(bare, (row.name, *row.aliases)):
                for form in (alias, alias.partition("@")[0], "".join(alias.split(",")[::-1])):
                    self._by_name[bare(form)].add(row)

    def match(self, senders: Sequence[Sender]) -> list[list[Row]]:
        """The rows of each sender: none, if there is any doubt."""
        return [self.row_of(sender) for sender in senders]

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


def bare(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    letters = filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold()))
    return "".join(map(_plain, letters))


def _plain(letter: str) -> str:
    """Unicode does not take ø, ł or æ apart, but it says in their names what they are made of."""
    made_of = _LATIN.match(unicodedata.name(letter, ""))
    return made_of[1].lower() if made_of else letter
