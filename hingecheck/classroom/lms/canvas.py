"""Canvas: the names in its download, its gradebook, and the feedback that it takes."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePosixPath

from hingecheck import archives
from hingecheck.classroom.lms.roster import Roster, Row, bare, only_column, refuse_maximum
from hingecheck.classroom.lms.sheet import Sheet, at
from hingecheck.errors import HingecheckError
from hingecheck.marking.choice import RENAMED

TYPED = ("link.html", "text.html")  # what stands for a link or for typed text
_LATE = r"(?:(?P<late>LATE|late)_)?"
_FILE = r"_(?:(?P<upload>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"{_LATE}(?P<id>anon_[A-Za-z0-9]+){_FILE}")
_AFTER_NAME = re.compile(rf"_{_LATE}(?P<id>\d+){_FILE}")
_ALIASES = ("sis user id", "sis login id", "id")
_IDENTIFYING = ("student", "lastname", "firstname", *_ALIASES, "integration id", "root account")


@dataclass(frozen=True)
class Upload:
    """A reading of the name NAME[_LATE]_ID_ATTACHMENT_FILE."""

    name: str
    late: bool
    id: str
    attachment: str  # empty for a link or typed text
    file: str

    @property
    def reply_to(self) -> str:
        """Canvas takes the first two numbers for the ids, so a group's name is left out."""
        owner = f"feedback_{self.id}" if self.id.isdigit() else self.id
        suffix = PurePosixPath(self.file).suffix
        return f"{owner}_{self.attachment}_report{suffix}" if self.attachment else ""


def upload(file: str, enrolled: Mapping[str, str]) -> Upload | None:
    """The likeliest reading. `enrolled` has the gradebook's names by id, if there is one.

    In mon_1_48_905_2_svm.py, a group's name may end in a number and a file's may begin with one.
    """

    def likelihood(reading: Upload) -> tuple[int, ...]:
        return (
            reading.id in enrolled and bare(enrolled[reading.id]) == bare(reading.name),
            reading.late,
            not reading.attachment,
            reading.id in enrolled,
            not re.search(r"_\d{4,}$", reading.name),  # ids are long, and groups are few
            min(len(reading.id), len(reading.attachment)),
            len(reading.name),
        )

    return max(_readings(file), key=likelihood, default=None)


def _readings(file: str) -> Iterator[Upload]:
    def reading(name: str, match: re.Match[str]) -> Upload:
        rest = match["upload"] or "", match["file"] or match["typed"]
        return Upload(name or match["id"], bool(match["late"]), match["id"], *rest)

    if match := _ANONYMOUS.fullmatch(file):
        yield reading("", match)
        return
    for end in range(len(file)):
        # Canvas takes the underscores from around a number inside a name.
        if (match := _AFTER_NAME.fullmatch(file, end)) and not re.search(r"_\d+_", file[:end]):
            yield reading(file[:end], match)


def first_names(files: Collection[str], wanted: str) -> dict[str, str]:
    """What a student called the files that Canvas renamed because an earlier attempt had them.

    A download holds one attempt, so problem-1.py and problem-2.py are the student's own names.
    """
    first = {file: RENAMED.sub("", file) for file in files}
    sharing = Counter(first.values())
    own = {*files, *(first[file] for file in files if file.lower() == wanted.lower())}
    return {file: name for file, name in first.items() if sharing[name] == 1 and name not in own}


def is_header(cells: Sequence[str]) -> bool:
    return "id" in cells and ("student" in cells or "lastname" in cells)


def roster(sheet: Sheet, asked: str | None, title: str) -> Roster:
    def id_of(cells: Sequence[str]) -> str:
        number = sheet.cell(cells, "id").removesuffix(".0")  # as pandas saves it
        return number if re.search(r"\d", number) else ""

    students = list(filter(id_of, sheet.body))
    column = _column(sheet, asked, title, students)
    # Points Possible, however it is spelt: the one row above the students with a number.
    above = (at(cells, column) for cells in takewhile(lambda row: not id_of(row), sheet.body))
    maximum = next(filter(re.compile(r"\d").search, above), "")
    if re.fullmatch(r"\d{1,3}[.,]\d{3}", maximum):  # Canvas writes two decimals, so who can say?
        refuse_maximum(sheet, column, maximum)
    maximum = re.sub(r"[.,\s](?=\d{3}[.,])", "", maximum)
    rows = [
        Row(cells, id_of(cells), _name(sheet, cells), _aliases(sheet, cells), maximum)
        for cells in students
    ]
    identifying = [n for n, cell in enumerate(sheet.headings) if cell in (*_IDENTIFYING, "section")]
    return Roster(sheet, column, rows, [*identifying, column])


def _column(sheet: Sheet, asked: str | None, title: str, students: list[list[str]]) -> int:
    """The one asked for, or named like the assignment, or else the only one if it is empty."""
    headings = dict(enumerate(sheet.headings))
    names = {n: m[1] for n in headings if (m := re.fullmatch(r"(.*?)\s*\(\d+\)", headings[n]))}
    wanted = (asked or title).strip().casefold()
    found = [n for n in headings if wanted in (headings[n], names.get(n))]
    if found or asked:
        return only_column(sheet, found, names)
    column = only_column(sheet, list(names), names)
    if bare(names[column]) != bare(title) and _has_marks(students, column):
        raise HingecheckError(
            f"The only assignment in {sheet.file} is {sheet.titles[column]!r}, which has marks "
            f"and is not named {title!r}. If it is the one to fill in, name it with --column."
        )
    return column


def _has_marks(students: list[list[str]], column: int) -> bool:
    return any(at(cells, column).upper() not in ("", "EX", "N/A") for cells in students)


def _name(sheet: Sheet, cells: Sequence[str]) -> str:
    parts = (sheet.cell(cells, heading) for heading in ("lastname", "firstname"))
    return ", ".join(filter(None, parts)) or sheet.cell(cells, "student")


def _aliases(sheet: Sheet, cells: Sequence[str]) -> list[str]:
    return [sheet.cell(cells, heading) for heading in _ALIASES]


def feedback(reply_to: str, page: str, text: str) -> bytes:
    """A student gets the file under the name of their own upload, so it must be of that type."""
    match PurePosixPath(reply_to).suffix.lower():
        case ".py":
            return "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines()).encode()
        case ".ipynb":
            cell = {"cell_type": "raw", "metadata": {}, "source": text}
            notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}
            return json.dumps(notebook).encode()
        case ".zip":
            return archives.zipped([("report.html", page.encode())])
    return text.encode()
