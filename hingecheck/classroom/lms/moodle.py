"""Moodle: the names in its download, and its grading worksheet.

Every heading and every word of a worksheet is translated, so its columns are known by their order:
identifier, name, further fields, status, three dates if anyone has an override, group, marker,
grade, maximum, workflow state, whether the grade can be changed, when the work and the grade were
last modified, and comments.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from hingecheck.classroom.names import bare
from hingecheck.classroom.platform import Clues, Platform, Upload
from hingecheck.classroom.roster import Roster, Row, only_column
from hingecheck.classroom.sheet import Sheet, at
from hingecheck.marking.graded import Sender

_FOLDER = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_OTHER_NOES = "ei ez hayır tidak không нет не ні όχι לא لا 否 いいえ 아니오 아니요 ไม่"
_NO = re.compile("|".join(["n[a-z]{1,3}", *map(bare, _OTHER_NOES.split())]))
_MOMENT = re.compile(r"-|.*(\d{4}|\d:\d\d).*")
_DASH = re.compile(r"\s+[-‐‑−\udc96\udc97]\s+|\s*[‒–—―－]\s*")  # \udc96 is Windows-1252's
_DURATION = re.compile(r"\d\s*[^\W\d]|[^\W\d]\s+\d+\s*$")
_FIRST_FIELD = 2  # after the identifier and the name

_Teams = dict[str, dict[str, list[Row]]]  # the members, by the team's bare name and its full one


class Moodle(Platform):
    name, dates_its_download = "Moodle", False

    def uploads(self, paths: Sequence[PurePosixPath], clues: Clues) -> dict[PurePosixPath, Upload]:
        named = {path: _FOLDER.fullmatch(path.parts[0]) for path in paths}
        return {path: _upload(path, match) for path, match in named.items() if match}

    def is_header(self, cells: Sequence[str], column: str | None) -> bool:
        return "identifier" in cells or (column or "identifier").strip().casefold() in cells

    def roster(self, sheet: Sheet, column: str | None, title: str) -> Roster:
        wanted = (column or "grade").strip().casefold()
        ours = only_column(sheet, [n for n, cell in enumerate(sheet.headings) if cell == wanted])
        rows = [
            _row(sheet, ours, cells, number[1])
            for cells in sheet.body
            if (number := re.fullmatch(r"\D*?(\d+)", at(cells, sheet.index("identifier") or 0)))
        ]
        return Worksheet(sheet, ours, rows, range(len(sheet.titles)), _comments(sheet, ours, rows))

    def reaches(self, sender: Sender) -> bool:
        """A team's folder has the group's id, which some versions take for a participant's."""
        return bool(sender.reply_to) and sender.id_is_theirs


PLATFORM = Moodle()


def _upload(path: PurePosixPath, folder: re.Match[str]) -> Upload:
    """The id is a participant's or a group's, which are counted apart, or else there is none."""
    name, number = folder["name"], folder["id"] or ""
    file = "/".join(path.parts[1:]) or folder["file"] or path.name
    ending = "" if folder["file"] is None else "_"  # which some version dropped
    # Moodle reads the id after the first underscore.
    reply_to = f"{name.replace('_', ' ')}_{number}_assignsubmission_file{ending}/report.html"
    typed = file == "onlinetext.html"
    return Upload(name, number, file, reply_to=reply_to if number else "", typed=typed)


class Worksheet(Roster):
    def match(self, senders: Sequence[Sender]) -> list[list[Row]]:
        """A group's id may be someone else's as a participant, so an id alone is never enough."""
        own = [[row for row in self.row_of(sender) if _is(sender, row)] for sender in senders]
        column = self._group_column(senders, own)
        teams = self._teams(column)
        matches = [_team(sender, teams) or rows for sender, rows in zip(senders, own, strict=True)]
        self._read_status(column)
        return matches

    def _group_column(self, senders: Sequence[Sender], own: Sequence[list[Row]]) -> int | None:
        """The column that has the most of the teams' names in the download."""
        if "group" in self.sheet.headings:
            return self.sheet.index("group")

        def is_named(sender: Sender, rows: list[Row], column: int, teams: _Teams) -> bool:
            if not rows:
                return bool(_team(sender, teams))
            group = bare(at(rows[0].cells, column))
            return bool(group) and bare(sender.name) == group + bare(rows[0].name)

        named = {
            column: sum(is_named(*each, column, teams) for each in zip(senders, own, strict=True))
            for column in range(_FIRST_FIELD, self.column)
            for teams in [self._teams(column)]
        }
        return max(filter(named.get, reversed(named)), key=named.__getitem__, default=None)

    def _teams(self, column: int | None) -> _Teams:
        teams: _Teams = defaultdict(lambda: defaultdict(list))
        for row in self.rows:
            if name := at(row.cells, column):
                teams[bare(name)][name.replace("_", " ")].append(row)
        return teams

    def _read_status(self, groups: int | None) -> None:
        is_english = "identifier" in self.sheet.headings
        if column := self.sheet.index("status") if is_english else self._status_column(groups):
            for row in self.rows:
                row.late, row.draft = _status(at(row.cells, column))

    def _status_column(self, groups: int | None) -> int | None:
        """It begins with words in every row. Of such columns, only the marker's can follow it."""

        def is_words(column: int) -> bool:
            states = [_DASH.split(at(row.cells, column))[0] for row in self.rows]
            return all(bare(state) and not re.search(r"[\d@]", state) for state in states)

        first = _FIRST_FIELD if self.column > _FIRST_FIELD else 1  # blind marking has no names
        last = [n for n in range(self.column - 1, first - 1, -1) if n != groups and is_words(n)][:2]
        telling = [n for n in last if any(any(_status(at(row.cells, n))) for row in self.rows)]
        return next(iter(telling or last), None) if len(telling) < 2 else None


def _status(cell: str) -> tuple[bool, bool]:
    """Whether it says late, and whether it says "Draft (not submitted)".

    Its pieces are joined by dashes, and only lateness is a number that is not in a date.
    """
    state, *pieces = _DASH.split(cell)
    late = any(_DURATION.search(piece) and not _MOMENT.fullmatch(piece) for piece in pieces)
    return late, state.endswith((")", "）"))


def _team(sender: Sender, teams: _Teams) -> list[Row]:
    if not (sender.id or sender.platform):
        return []
    alike = teams.get(bare(sender.name.replace("amp;", "")), {})  # what is left of an &
    return next(iter(alike.values())) if len(alike) == 1 else alike.get(sender.name, [])


def _is(sender: Sender, row: Row) -> bool:
    """Whether the names agree, if one is shorter than the other or the marking is blind."""
    if sender.platform != Moodle.name or not row.name:
        return True
    ours, theirs = ({bare(word) for word in name.split()} for name in (sender.name, row.name))
    names = bare(row.name), bare(at(row.cells, 0).removesuffix(row.id))
    # Before version 4.1, each member of a team has a folder called GROUP-NAME.
    pieces = sender.name.split("-")
    same = any(bare("".join(pieces[first:])) in names for first in range(len(pieces)))
    return same or ours <= theirs or theirs <= ours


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
