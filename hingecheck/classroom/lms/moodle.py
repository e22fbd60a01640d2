"""Moodle: the names in its download, and its grading worksheet.

Every heading and every word of a worksheet is translated, so its columns are known by their order:
identifier, name, further fields, status, group, marker, grade, maximum, workflow state, whether
the grade can be changed, when the work and the grade were last modified, and comments.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from hingecheck.classroom.lms.roster import Platform, Roster, Row, Sender, bare, only_column
from hingecheck.classroom.lms.sheet import Sheet, at

TYPED = ("onlinetext.html",)
_FOLDER = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_OTHER_NOES = "ei ez hayır tidak không нет не ні όχι לא لا 否 いいえ 아니오 아니요 ไม่"
_NO = re.compile("|".join(["n[a-z]{1,3}", *map(bare, _OTHER_NOES.split())]))
_MOMENT = re.compile(r"-|.*(\d{4}|\d:\d\d).*")
_FIRST_FIELD = 2  # after the identifier and the name


@dataclass(frozen=True)
class Folder:
    name: str  # of a student or a team
    id: str  # a participant's or a group's, which are counted apart; the default group has none
    file: str  # in a download without folders
    ending: str  # of a folder's name, which lost its last underscore in some version

    @property
    def reply_to(self) -> str:
        name = self.name.replace("_", " ")  # Moodle reads the id after the first underscore
        return f"{name}_{self.id}_assignsubmission_file{self.ending}/report.html" if self.id else ""


def folder(name: str) -> Folder | None:
    if not (match := _FOLDER.fullmatch(name)):
        return None
    ending = "" if match["file"] is None else "_"
    return Folder(match["name"], match["id"] or "", match["file"] or "", ending)


class Worksheet(Roster):
    def match(self, senders: Sequence[Sender]) -> list[list[Row]]:
        """A group's id may be someone else's as a participant, so an id alone is never enough."""
        own = [[row for row in self.row_of(sender) if _is(sender, row)] for sender in senders]
        column = self._group_column([s for s, rows in zip(senders, own, strict=True) if not rows])
        teams = self._teams(column)
        matches = [_team(sender, teams) or rows for sender, rows in zip(senders, own, strict=True)]
        self._read_status(column)
        return matches

    def _group_column(self, strangers: Sequence[Sender]) -> int | None:
        """The column that has the most names of the senders who are no participant."""
        if "group" in self.sheet.headings:
            return self.sheet.index("group")
        named = {
            column: sum(bool(_team(sender, teams)) for sender in strangers)
            for column in range(_FIRST_FIELD, self.column)
            for teams in [self._teams(column)]
        }
        return max(filter(named.get, reversed(named)), key=named.__getitem__, default=None)

    def _teams(self, column: int | None) -> dict[str, dict[str, list[Row]]]:
        """The members, by the team's bare name and then by its name in full."""
        teams: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in self.rows:
            if name := at(row.cells, column):
                teams[bare(name)][name.replace("_", " ")].append(row)
        return teams

    def _read_status(self, groups: int | None) -> None:
        """Its pieces are joined by dashes. Only lateness is a number that is not in a date."""
        nearest = [n for n in range(self.column - 1, 0, -1) if n != groups][:2]
        telling = (
            n for n in nearest for row in self.rows if re.search(r" - |[)）]$", at(row.cells, n))
        )
        column = self.sheet.index("status") or next(telling, None)
        for row in self.rows:
            state, *pieces = at(row.cells, column).split(" - ")
            row.draft = state.endswith((")", "）"))  # Draft (not submitted)
            row.late = any(re.search(r"\d", p) and not _MOMENT.fullmatch(p) for p in pieces)


def _team(sender: Sender, teams: dict[str, dict[str, list[Row]]]) -> list[Row]:
    if not (sender.id or sender.platform):
        return []
    alike = teams.get(bare(sender.name.replace("amp;", "")), {})  # what is left of an &
    return next(iter(alike.values())) if len(alike) == 1 else alike.get(sender.name, [])


def _is(sender: Sender, row: Row) -> bool:
    """Whether the names agree, if one is shorter than the other or the marking is blind."""
    if sender.platform is not Platform.MOODLE:
        return True
    ours, theirs = ({bare(word) for word in name.split()} for name in (sender.name, row.name))
    hidden = at(row.cells, 0).removesuffix(row.id)
    same = bare(sender.name) in (bare(row.name), bare(hidden))
    return same or not row.name or ours <= theirs or theirs <= ours


def is_header(cells: Sequence[str], asked: str | None) -> bool:
    return "identifier" in cells or (asked or "identifier").strip().casefold() in cells


def roster(sheet: Sheet, asked: str | None) -> Roster:
    wanted = (asked or "grade").strip().casefold()
    column = only_column(sheet, [n for n, cell in enumerate(sheet.headings) if cell == wanted])
    rows = [
        _row(sheet, column, cells, number[1])
        for cells in sheet.body
        if (number := re.fullmatch(r"\D*?(\d+)", at(cells, sheet.index("identifier") or 0)))
    ]
    every = range(len(sheet.titles))
    return Worksheet(sheet, column, rows, every, _comments(sheet, column, rows))


def _row(sheet: Sheet, column: int, cells: list[str], number: str) -> Row:
    if "identifier" in sheet.headings:
        name = sheet.cell(cells, "full name")
        maximum = sheet.cell(cells, "maximum grade") or sheet.cell(cells, "scale")
        changeable = [sheet.cell(cells, "grade can be changed")]
    else:
        name, maximum = at(cells, 1), at(cells, column + 1)
        changeable = cells[column + 2 : column + 4]
    fields = [cell for cell in cells[:column] if "@" in cell]
    aliases = [*fields, *(sheet.cell(cells, h) for h in ("id number", "username"))]
    locked = any(_NO.fullmatch(bare(cell)) for cell in changeable)
    return Row(cells, number, name, aliases, maximum, locked=locked)


def _comments(sheet: Sheet, column: int, rows: Sequence[Row]) -> int | None:
    """The column after the last one of dates."""
    if "identifier" in sheet.headings:
        return sheet.index("feedback comments")
    after = range(column + 2, len(sheet.titles))
    dated = [n for n in after if all(_MOMENT.fullmatch(at(row.cells, n)) for row in rows)]
    return dated[-1] + 1 if dated and dated[-1] + 1 in after else None
