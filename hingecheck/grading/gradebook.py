"""Fill the grades into the instructor's own export from Canvas or Moodle."""

import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain, takewhile
from pathlib import Path

from hingecheck.errors import HingecheckError
from hingecheck.grading.results import Grade, decimal
from hingecheck.grading.submissions import Submission

LARGEST_FILE = 100 << 20
_BOM = "\ufeff"
_NAMES = ("student", "full name", "sis user id", "sis login id", "email address", "id number", "id")


class Sheet:
    """A CSV file that is written back in the form it came in."""

    def __init__(self, file: Path, column: str | None) -> None:
        self.file = file
        try:
            if file.stat().st_size > LARGEST_FILE:
                raise HingecheckError(f"{file} is over the limit of {LARGEST_FILE >> 20} MB.")
            # Bytes that are not UTF-8 go back out as they came in.
            self._text = file.read_bytes().decode(errors="surrogateescape")
            self._delimiter, self._rows, top = self._table(column)
        except (OSError, csv.Error) as error:
            raise HingecheckError(f"Cannot read {file} as CSV: {error}.") from None
        self.titles, self.body = [cell.strip() for cell in self._rows[top]], self._rows[top + 1 :]
        self.headings = [title.casefold() for title in self.titles]

    def cell(self, row: Sequence[str], heading: str) -> str:
        return _at(row, self.headings.index(heading)) if heading in self.headings else ""

    def column(self, found: Sequence[int], choices: Collection[int] = ()) -> int:
        if len(found) != 1:
            titles = ", ".join(repr(self.titles[n]) for n in choices or range(len(self.titles)))
            raise HingecheckError(
                f"Name the column of {self.file} to fill in, with --column. It has {titles}."
            )
        return found[0]

    def saved(self) -> bytes:
        text = io.StringIO()
        text.write(_BOM * self._text.startswith(_BOM))
        ending = "\r\n" if "\r\n" in self._text else "\n"
        csv.writer(text, delimiter=self._delimiter, lineterminator=ending).writerows(self._rows)
        return text.getvalue().encode(errors="surrogateescape")

    def _table(self, column: str | None) -> tuple[str, list[list[str]], int]:
        """The separator under which some row is a header, the rows, and which one that is."""
        telling = {"identifier", column.strip().casefold() if column else "identifier"}
        for delimiter in ",;\t":
            text = io.StringIO(self._text.removeprefix(_BOM), newline="")
            rows = list(csv.reader(text, delimiter=delimiter))
            for top, row in enumerate(rows[:20]):
                cells = [cell.strip().casefold() for cell in row]
                if _heads_canvas(cells) or (len(cells) > 1 and telling.intersection(cells)):
                    return delimiter, rows, top
        raise HingecheckError(
            f"{self.file} is not a UTF-8 CSV export of a Canvas gradebook (Student, ID, …) or a "
            "Moodle grading worksheet (Identifier, …). For a worksheet in another language, name "
            "its grade column with --column."
        )


@dataclass(frozen=True, eq=False)
class Row:
    cells: list[str]
    id: str
    maximum: str  # as it is written, and empty if the export does not say
    team: str = ""


def _canvas(sheet: Sheet, asked: str | None, title: str) -> tuple[int, list[Row]]:
    def id_of(cells: Sequence[str]) -> str:
        number = sheet.cell(cells, "id").removesuffix(".0")  # as pandas saves it
        return number if re.search(r"\d", number) else ""

    wanted, headings = (asked or title).strip().casefold(), list(enumerate(sheet.headings))
    numbered = {n: m[1] for n, cell in headings if (m := re.fullmatch(r"(.*?)\s*\(\d+\)", cell))}
    found = [n for n, cell in headings if wanted in (cell, numbered.get(n))]
    column = sheet.column(found if found or asked else list(numbered), numbered)
    # Points Possible, however it is spelt: the one row above the students with a number.
    above = (_at(cells, column) for cells in takewhile(lambda row: not id_of(row), sheet.body))
    maximum = next(filter(re.compile(r"\d").search, above), "")
    return column, [Row(cells, id_of(cells), maximum) for cells in filter(id_of, sheet.body)]


def _moodle(sheet: Sheet, asked: str | None, title: str) -> tuple[int, list[Row]]:
    def maximum(cells: Sequence[str]) -> str:
        if {"maximum grade", "scale", "identifier"}.isdisjoint(sheet.headings):
            return _at(cells, column + 1)  # in any language, it follows the grade
        return sheet.cell(cells, "maximum grade") or sheet.cell(cells, "scale")

    wanted = (asked or "grade").strip().casefold()
    column = sheet.column([n for n, cell in enumerate(sheet.headings) if cell == wanted])
    return column, [
        Row(cells, number[1], maximum(cells), sheet.cell(cells, "group"))
        for cells in sheet.body
        if (number := re.fullmatch(r"\D*?(\d+)", sheet.cell(cells, "identifier") or _at(cells, 0)))
    ]


@dataclass
class Filled:
    content: bytes = b""
    count: int = 0
    unmatched: list[str] = field(default_factory=list)  # submissions with no row of their own
    absent: list[str] = field(default_factory=list)  # rows with no submission
    excused: list[str] = field(default_factory=list)


class Gradebook:
    def __init__(self, file: Path, column: str | None, title: str) -> None:
        self._sheet = sheet = Sheet(file, column)
        platform = _canvas if _heads_canvas(sheet.headings) else _moodle
        self._column, self._rows = platform(sheet, column, title)
        if not self._rows:
            raise HingecheckError(f"{file} lists no students with an id.")
        self._teams, self._ids, self._names = (defaultdict[str, set[Row]](set) for _ in range(3))
        for row in self._rows:
            if not re.fullmatch(r"(\d+([.,]\d{1,2}|\.\d{4,})?)?", row.maximum):
                raise HingecheckError(
                    f"In {file}, {sheet.titles[self._column]!r} is out of {row.maximum!r}, "
                    "which is not a plain number of points."
                )
            self._teams[_key(row.team)].add(row)
            self._ids[row.id].add(row)
            for cell in filter(
                _key, [self._name(row), *(sheet.cell(row.cells, h) for h in _NAMES)]
            ):
                for form in (cell, cell.partition("@")[0], "".join(cell.split(",")[::-1])):
                    self._names[_key(form)].add(row)

    def fill(self, grades: Sequence[Grade]) -> Filled:
        matches = [self._match(grade.submission) for grade in grades]
        claims = Counter(chain(*matches))
        filled = Filled(absent=[self._name(row) for row in self._rows if row not in claims])
        for grade, rows in zip(grades, matches, strict=True):
            if set(map(claims.get, rows)) != {1}:
                filled.unmatched.append(grade.submission.student)
                continue
            for row in rows:
                row.cells.extend([""] * (self._column + 1 - len(row.cells)))
                if row.cells[self._column].strip().upper() == "EX":
                    filled.excused.append(grade.submission.student)
                elif grade.score is not None:
                    row.cells[self._column] = _scaled(grade.score, grade.max_score, row.maximum)
                    filled.count += 1
        filled.content = self._sheet.saved()
        return filled

    def _match(self, who: Submission) -> set[Row]:
        """By its team, by its id or, without one, by an unshared name."""
        if who.id and (name := _key(who.name)) and self._teams[name]:
            return self._teams[name]
        found = self._ids[who.id] if who.id else self._names[_key(who.name)]
        return found if len(found) == 1 else set()

    def _name(self, row: Row) -> str:
        headings = "lastname", "firstname", "student", "full name"
        last, first, student, full = (self._sheet.cell(row.cells, h) for h in headings)
        return ", ".join(filter(None, (last, first))) or student or full or _at(row.cells, 0)


def _scaled(score: float, out_of: float, maximum: str) -> str:
    """The score on the export's scale, with its decimal sign."""
    scaled = decimal(score * (float(maximum.replace(",", ".") or 0) or out_of) / out_of)
    return scaled.replace(".", ",") if "," in maximum else scaled


def _heads_canvas(cells: Sequence[str]) -> bool:
    return "id" in cells and ("student" in cells or "lastname" in cells)


def _at(row: Sequence[str], column: int) -> str:
    return row[column].strip() if column < len(row) else ""


def _key(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))
