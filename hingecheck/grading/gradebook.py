"""Fill the grades into the instructor's own export from Canvas or Moodle."""

import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from hingecheck.errors import HingecheckError
from hingecheck.grading.results import Grade, decimal

LARGEST_FILE = 100 << 20
_BOM = "\ufeff"
_NAMES = ("student", "full name", "sis user id", "sis login id", "email address", "id number", "id")
_NUMBERED = re.compile(r"(.*?)\s*\(\d+\)")  # how Canvas heads an assignment's column
_PARTICIPANT = re.compile(r"\D*?(\d+)")


@dataclass
class Filled:
    content: bytes = b""
    count: int = 0
    unmatched: list[str] = field(default_factory=list)  # submissions with no row of their own
    absent: list[str] = field(default_factory=list)  # rows with no submission
    excused: list[str] = field(default_factory=list)


class Gradebook:
    def __init__(self, file: Path, column: str | None, title: str) -> None:
        self._file = file
        try:
            if file.stat().st_size > LARGEST_FILE:
                raise HingecheckError(f"{file} is over the limit of {LARGEST_FILE >> 20} MB.")
            # Bytes that are not UTF-8 go back out as they came in.
            self._text = file.read_bytes().decode(errors="surrogateescape")
            self._delimiter, self._rows, top = self._table(column)
        except (OSError, csv.Error) as error:
            raise HingecheckError(f"Cannot read {file} as CSV: {error}.") from None
        self._titles = [cell.strip() for cell in self._rows[top]]
        self._header = [title.casefold() for title in self._titles]
        self._body = self._rows[top + 1 :]
        self._is_canvas = _heads_canvas(self._header)
        self._column = self._find_column(column, title)
        self._students = [row for row in self._body if self._id(row)]
        if not self._students:
            raise HingecheckError(f"{file} lists no students with an id.")
        for row in self._students:
            self._maximum(row)  # so that a scale is refused before any grading

    def fill(self, grades: Sequence[Grade]) -> Filled:
        filled = Filled()
        matches = self._matches(grades)
        claims = Counter(number for numbers in matches for number in numbers)
        for grade, numbers in zip(grades, matches, strict=True):
            if not numbers or any(claims[number] > 1 for number in numbers):
                filled.unmatched.append(grade.submission.student)
                continue
            for row in (self._students[number] for number in numbers):
                row += [""] * (self._column + 1 - len(row))
                if row[self._column].strip().upper() == "EX":
                    filled.excused.append(grade.submission.student)
                elif grade.score is not None:
                    maximum, point = self._maximum(row)
                    scaled = grade.score * (maximum or grade.max_score) / grade.max_score
                    row[self._column] = decimal(scaled).replace(".", point)
                    filled.count += 1
        filled.absent = [self._name(r) for n, r in enumerate(self._students) if n not in claims]
        text = io.StringIO()
        ending = "\r\n" if "\r\n" in self._text else "\n"
        csv.writer(text, delimiter=self._delimiter, lineterminator=ending).writerows(self._rows)
        start = _BOM if self._text.startswith(_BOM) else ""
        filled.content = (start + text.getvalue()).encode(errors="surrogateescape")
        return filled

    def _table(self, column: str | None) -> tuple[str, list[list[str]], int]:
        """The separator under which some row is a header, the rows, and which one that is."""
        for delimiter in ",;\t":
            text = io.StringIO(self._text.removeprefix(_BOM), newline="")
            rows = list(csv.reader(text, delimiter=delimiter))
            for top, row in enumerate(rows[:20]):
                cells = [cell.strip().casefold() for cell in row]
                named = len(cells) > 1 and column and column.strip().casefold() in cells
                if _heads_canvas(cells) or (len(cells) > 1 and "identifier" in cells) or named:
                    return delimiter, rows, top
        raise HingecheckError(
            f"{self._file} is not a UTF-8 CSV export of a Canvas gradebook (Student, ID, …) or a "
            "Moodle grading worksheet (Identifier, …). For a worksheet in another language, name "
            "its grade column with --column."
        )

    def _find_column(self, asked: str | None, title: str) -> int:
        wanted = (asked or (title if self._is_canvas else "grade")).strip().casefold()
        matches = {n: _NUMBERED.fullmatch(cell) for n, cell in enumerate(self._header)}
        numbered = {n: match[1] for n, match in matches.items() if match and self._is_canvas}
        found = [n for n, cell in enumerate(self._header) if wanted in (cell, numbered.get(n))]
        found = found if found or asked else list(numbered)
        if len(found) != 1:
            choices = ", ".join(repr(self._titles[n]) for n in numbered or matches)
            raise HingecheckError(
                f"Name the column of {self._file} to fill in, with --column. It has {choices}."
            )
        return found[0]

    def _matches(self, grades: Sequence[Grade]) -> list[list[int]]:
        """Each submission's rows: by its team, by its id or, without one, by an unshared name."""
        teams, ids, names = defaultdict(list), defaultdict(list), defaultdict(set)
        for number, row in enumerate(self._students):
            ids[self._id(row)].append(number)
            if not self._is_canvas and (team := _key(self._cell(row, "group"))):
                teams[team].append(number)
            cells = [self._name(row), *(self._cell(row, heading) for heading in _NAMES)]
            for cell in filter(_key, cells):
                for form in (cell, cell.partition("@")[0], "".join(cell.split(",")[::-1])):
                    names[_key(form)].add(number)

        def rows(grade: Grade) -> list[int]:
            who, name = grade.submission, _key(grade.submission.name)
            if who.id and name in teams:
                return teams[name]
            found = ids[who.id] if who.id else list(names[name])
            return found if len(found) == 1 else []

        return list(map(rows, grades))

    def _maximum(self, row: Sequence[str]) -> tuple[float, str]:
        """What the column is out of (0 if it does not say), and the decimal sign in use."""
        if self._is_canvas:
            # Points Possible, however it is spelt: the one row above the students with a number.
            above = takewhile(lambda other: not self._id(other), self._body)
            cells = [_at(other, self._column) for other in above]
            cell = next((cell for cell in cells if re.search(r"\d", cell)), "")
        elif "maximum grade" in self._header or "scale" in self._header:
            cell = self._cell(row, "maximum grade") or self._cell(row, "scale")
        else:  # in any language, it follows the grade
            cell = "" if "identifier" in self._header else _at(row, self._column + 1)
        if cell and not re.fullmatch(r"\d+([.,]\d{1,2}|\.\d{4,})?", cell):
            raise HingecheckError(
                f"In {self._file}, {self._titles[self._column]!r} is out of {cell!r}, "
                "which is not a plain number of points."
            )
        return float(cell.replace(",", ".") or 0), "," if "," in cell else "."

    def _id(self, row: Sequence[str]) -> str:
        if self._is_canvas:
            number = self._cell(row, "id").removesuffix(".0")  # as pandas saves it
            return number if re.search(r"\d", number) else ""
        match = _PARTICIPANT.fullmatch(self._cell(row, "identifier") or _at(row, 0))
        return match[1] if match else ""

    def _name(self, row: Sequence[str]) -> str:
        parts = ", ".join(filter(None, (self._cell(row, h) for h in ("lastname", "firstname"))))
        return parts or self._cell(row, "student") or self._cell(row, "full name") or _at(row, 0)

    def _cell(self, row: Sequence[str], heading: str) -> str:
        return _at(row, self._header.index(heading)) if heading in self._header else ""


def _heads_canvas(cells: Sequence[str]) -> bool:
    return "id" in cells and ("student" in cells or "lastname" in cells)


def _at(row: Sequence[str], column: int) -> str:
    return row[column].strip() if column < len(row) else ""


def _key(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))
