"""Fill the grades into the instructor's own export from a learning platform."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from hingecheck.classroom.grade import Grade, Remark, Remarks
from hingecheck.classroom.platform import platforms
from hingecheck.classroom.roster import Row
from hingecheck.classroom.sheet import Sheet, at, put, whole_number
from hingecheck.errors import HingecheckError
from hingecheck.marking.graded import Sender
from hingecheck.marking.score import Score, decimal

_SIGNATURE = "hingecheck:"  # starts our part of a comment


@dataclass(frozen=True)
class Filled:
    content: bytes  # the whole export
    upload: bytes  # our grades alone, so that an old export cannot revert other marks
    count: int
    remarks: Remarks


class Gradebook:
    def __init__(self, file: Path, column: str | None, title: str, replace: bool = False) -> None:
        """A mark that is there already stays, unless we are asked to `replace` it."""
        known = platforms()
        advice = (
            f"It has no column {column!r}."
            if column
            else "For a worksheet in another language, name its grade column with --column."
        )
        self._sheet = sheet = Sheet(
            file,
            lambda cells: any(platform.is_header(cells, column) for platform in known.values()),
            f"{file} is not a UTF-8 CSV export from {' or '.join(sorted(known))}. {advice}",
        )
        # A platform that knows the headings by itself comes before one that needs --column.
        platform = next(
            p
            for asked in (None, column)
            for p in known.values()
            if p.is_header(sheet.headings, asked)
        )
        self.platform, self._roster = platform.name, platform.roster(sheet, column, title)
        self.heading, self._replace = sheet.titles[self._roster.column], replace

    def read_groups(self, file: Path) -> None:
        """From the table that Canvas exports for a group set."""
        needed = "canvas_user_id", "group_name"
        refusal = f"{file} needs the headings {' and '.join(needed)}, in a UTF-8 CSV file."
        sheet = Sheet(file, set(needed).issubset, refusal)
        for line, cells in zip(sheet.lines, sheet.body, strict=True):
            number, group = (sheet.cell(cells, heading) for heading in needed)
            for row in self._roster.with_id(whole_number(number)):
                if row.group not in ("", group):
                    raise HingecheckError(f"{file}, line {line}: {row.name} is in two groups.")
                row.group = group

    @property
    def enrolled(self) -> dict[str, str]:
        return {row.id: row.name for row in self._roster.rows}

    def date(self, senders: Sequence[Sender]) -> set[str]:
        """Note what the export says of each sender. Returns the keys of those whom it dates."""
        if others := {sender.platform for sender in senders} - {"", self.platform}:
            raise HingecheckError(
                f"{self._sheet.file} is from {self.platform}, and the work is from {others.pop()}."
            )
        dated = set()
        for sender, rows in zip(senders, self._roster.match(senders), strict=True):
            if rows and sender.platform:
                sender.id_is_theirs = {*self._roster.with_id(sender.id)} <= {*rows}
            if rows and sender.platform and rows[0].late is not None:
                if all(row.late for row in rows):  # one member's extension is the team's
                    sender.late = sender.late_on_platform = True
                sender.draft = all(row.draft for row in rows)
                dated.add(sender.key)
        return dated

    def fill(self, grades: Sequence[Grade]) -> Filled:
        roster, remarks = self._roster, defaultdict[Remark, list[str]](list)
        matches = roster.match([grade.sender for grade in grades])
        claims, written = Counter(chain(*matches)), []
        for grade, rows in zip(grades, matches, strict=True):
            if set(map(claims.get, rows)) != {1}:
                remarks[Remark.UNMATCHED].append(grade.sender.student)
                continue
            written += [row.cells for row in rows if self._enter(grade.uploaded, row, remarks)]
            if roster.is_partial(grade.sender, rows):
                remarks[Remark.PARTIAL].append(grade.sender.student)
        remarks[Remark.ABSENT] = [_name(row) for row in roster.rows if row not in claims]
        if not remarks[Remark.ABSENT]:  # so no member of a group can have been left out
            remarks.pop(Remark.PARTIAL, None)
        if not all(_maximum(row) for row in roster.rows):
            remarks[Remark.UNSCALED].append(self.heading)
        upload = self._sheet.excerpt(written, roster.uploaded)
        return Filled(self._sheet.saved(), upload, len(written), remarks)

    def _enter(self, score: Score, row: Row, remarks: defaultdict[Remark, list[str]]) -> bool:
        """Write the grade into the row, unless something stands in the way."""
        column, comments = self._roster.column, self._roster.comments
        old = at(row.cells, column)
        if old.upper() == "EX" or row.locked:
            remarks[Remark.LOCKED if row.locked else Remark.EXCUSED].append(_name(row))
            return False
        if score.total is None:
            return False
        new = _scaled(score.total, score.max_score, row)
        if old and _plain(old) != _plain(new):
            if not self._replace:
                remarks[Remark.KEPT].append(f"{_name(row)} ({old}, not {new})")
                return False
            remarks[Remark.REPLACED].append(f"{_name(row)} ({old} → {new})")
        put(row.cells, column, new)
        if comments is not None:
            put(row.cells, comments, _comment(at(row.cells, comments), score))
        return True


def _comment(before: str, score: Score) -> str:
    """The account of the score, after the instructor's own words. Moodle shows it as HTML."""
    ours = html.escape(" ".join(f"{score.headline}. {' '.join(score.account)}".split()), False)
    return f"{before.partition(_SIGNATURE)[0].strip()} {_SIGNATURE} {ours}".strip()


def _name(row: Row) -> str:
    return row.name or at(row.cells, 0)


def _maximum(row: Row) -> float:
    return float(row.maximum.replace(",", ".") or 0)


def _scaled(score: float, out_of: float, row: Row) -> str:
    """The score on the export's scale, with its decimal sign."""
    scaled = decimal(score * (_maximum(row) or out_of) / out_of)
    return scaled.replace(".", ",") if "," in row.maximum else scaled


def _plain(mark: str) -> str:
    return decimal(float(mark.replace(",", "."))) if re.fullmatch(r"\d+[.,]?\d*", mark) else mark
