"""Fill the grades into the instructor's own export from Canvas or Moodle."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from hingecheck.classroom.grade import Grade, Remark, Remarks
from hingecheck.classroom.lms import canvas, moodle
from hingecheck.classroom.lms.roster import Platform, Row, Sender
from hingecheck.classroom.lms.sheet import Sheet, at, put
from hingecheck.errors import HingecheckError
from hingecheck.marking.score import Score, decimal

_SIGNATURE = "hingecheck:"  # starts our part of a comment


@dataclass(frozen=True)
class Filled:
    content: bytes  # the whole export
    upload: bytes  # our grades alone, so that an old export cannot revert other marks
    count: int
    remarks: Remarks


class Gradebook:
    def __init__(self, file: Path, column: str | None, title: str, keep: bool = False) -> None:
        """With `keep`, a mark that is there already stays."""
        advice = (
            f"It has no column {column!r}."
            if column
            else "For a worksheet in another language, name its grade column with --column."
        )
        self._sheet = sheet = Sheet(
            file,
            lambda cells: canvas.is_header(cells) or moodle.is_header(cells, column),
            f"{file} is not a UTF-8 CSV export of a Canvas gradebook (Student, ID, …) or a "
            f"Moodle grading worksheet (Identifier, …). {advice}",
        )
        if canvas.is_header(sheet.headings):
            self.platform, self._roster = Platform.CANVAS, canvas.roster(sheet, column, title)
        else:
            self.platform, self._roster = Platform.MOODLE, moodle.roster(sheet, column)
        self.heading, self._keep = sheet.titles[self._roster.column], keep

    @property
    def enrolled(self) -> dict[str, str]:
        return {row.id: row.name for row in self._roster.rows}

    def date(self, senders: Sequence[Sender]) -> None:
        """Moodle's download does not say what is late or a draft, and its worksheet does."""
        if others := {sender.platform for sender in senders} - {None, self.platform}:
            raise HingecheckError(
                f"{self._sheet.file} is from {self.platform}, and the work is from {others.pop()}."
            )
        for sender, rows in zip(senders, self._roster.match(senders), strict=True):
            if rows and sender.platform is Platform.MOODLE:
                sender.late = all(row.late for row in rows)  # one member's extension is the team's
                sender.draft = all(row.draft for row in rows)

    def fill(self, grades: Sequence[Grade]) -> Filled:
        roster, remarks = self._roster, defaultdict[Remark, list[str]](list)
        matches = roster.match([grade.sender for grade in grades])
        claims, written = Counter(chain(*matches)), []
        for grade, rows in zip(grades, matches, strict=True):
            if set(map(claims.get, rows)) == {1}:
                written += [row.cells for row in rows if self._enter(grade.score, row, remarks)]
            else:
                remarks[Remark.UNMATCHED].append(grade.sender.student)
        remarks[Remark.ABSENT] = [_name(row) for row in roster.rows if row not in claims]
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
            if self._keep:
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
