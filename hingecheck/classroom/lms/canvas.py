"""Canvas: the names in its download, its gradebook, and the feedback that it takes."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePosixPath

from hingecheck import archives
from hingecheck.classroom.names import bare
from hingecheck.classroom.platform import Clues, Platform, Upload, is_work
from hingecheck.classroom.roster import Roster, Row, only_column, refuse_maximum
from hingecheck.classroom.sheet import Sheet, at, put, whole_number
from hingecheck.errors import HingecheckError
from hingecheck.marking.choice import RENAMED
from hingecheck.marking.graded import Graded, Sender

_LATE, _ID = r"(?:(?P<late>LATE|late)_)?", r"[1-9]\d*"
_FILE = rf"_(?:(?P<upload>{_ID})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"{_LATE}(?P<id>anon_[A-Za-z0-9]+){_FILE}")
_AFTER_NAME = re.compile(rf"_{_LATE}(?P<id>{_ID}){_FILE}")
_QUIZ = re.compile(rf"(?P<who>.*\d)_question_{_ID}_(?P<upload>{_ID})_(?P<file>.+)")
_YEAR, _DAY = r"20[1-9]\d", r"(?:[0-2]?\d|3[01])"
_DATE = re.compile(rf"(?<!\d)(?:{_YEAR}_{_DAY}_{_DAY}|{_DAY}_{_DAY}_{_YEAR})_")
_ALIASES = ("sis user id", "sis login id", "id")
_IDENTIFYING = ("student", "lastname", "firstname", *_ALIASES, "integration id", "root account")

Uploads = dict[PurePosixPath, Upload]


class Canvas(Platform):
    name, has_late_policy, has_plain_names = "Canvas", True, True

    def uploads(self, paths: Sequence[PurePosixPath], clues: Clues) -> Uploads:
        loose = [path for path in paths if len(path.parts) == 1]
        found = _likeliest(loose, clues)
        others = len({p.parts[0] for p in paths if p not in found and is_work(p.name)})
        return _under_first_names(found, clues) if _is_download(found, others, clues) else {}

    def is_header(self, cells: Sequence[str], column: str | None) -> bool:
        return "id" in cells and ("student" in cells or "lastname" in cells)

    def roster(self, sheet: Sheet, column: str | None, title: str) -> Roster:
        def id_of(cells: Sequence[str]) -> str:
            number = whole_number(sheet.cell(cells, "id"))
            return number if re.search(r"\d", number) else ""

        students = list(filter(id_of, sheet.body))
        ours = _column(sheet, column, title, students)
        # Points Possible, however it is spelt: the one row above the students with a number.
        above = (at(cells, ours) for cells in takewhile(lambda row: not id_of(row), sheet.body))
        maximum = next(filter(re.compile(r"\d").search, above), "")
        if re.fullmatch(r"\d{1,3}[.,]\d{3}", maximum):  # Canvas writes two decimals
            refuse_maximum(sheet, ours, maximum)
        maximum = re.sub(r"[.,\s](?=\d{3}[.,])", "", maximum)
        identifying = [n for n, h in enumerate(sheet.headings) if h in (*_IDENTIFYING, "section")]
        for cells in students:
            for n in identifying:
                if sheet.headings[n].endswith("id") and whole_number(at(cells, n)) != at(cells, n):
                    put(cells, n, whole_number(at(cells, n)))
        rows = [
            Row(cells, id_of(cells), _name(sheet, cells), _aliases(sheet, cells), maximum)
            for cells in students
        ]
        return Export(sheet, ours, rows, [*identifying, ours])

    def feedback(self, graded: Graded, reply_to: str) -> bytes:
        """A student gets the file under the name of their own upload, so it has that type."""
        text = graded.to_text()
        match PurePosixPath(reply_to).suffix.lower():
            case ".py":
                return "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines()).encode()
            case ".ipynb":
                cell = {"cell_type": "raw", "metadata": {}, "source": text}
                notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}
                return json.dumps(notebook).encode()
            case ".zip":
                return archives.zipped([("report.html", graded.to_html().encode())])
        return text.encode()


class Export(Roster):
    def is_partial(self, sender: Sender, rows: Sequence[Row]) -> bool:
        """A group's work bears the group's name, and the id of one member."""
        alone = sender.platform and not rows[0].group
        return bool(alone) and sorted(bare(sender.name)) != sorted(bare(rows[0].name))


PLATFORM = Canvas()


def _readings(file: str) -> Iterator[Upload]:
    """Of NAME[_LATE]_ID_ATTACHMENT_FILE, and of its anonymous form and its form for a quiz."""

    def reading(name: str, match: re.Match[str]) -> Upload:
        own, number = match["file"] or match["typed"], int(match["upload"] or 0)
        # Canvas takes the first two numbers for the ids, so a group's name is left out.
        owner = f"feedback_{match['id']}" if match["id"].isdigit() else match["id"]
        reply_to = f"{owner}_{number}_report{PurePosixPath(own).suffix}" if number else ""
        late = bool(match["late"])
        return Upload(name or match["id"], match["id"], own, late, number, reply_to, not number)

    if match := _ANONYMOUS.fullmatch(file):
        yield reading("", match)
    elif match := _QUIZ.fullmatch(file):  # the id is glued to the name, which may end in a digit
        who = match["who"]
        for end in range(len(who)):
            if re.fullmatch(_ID, who[end:]):
                yield Upload(
                    who[:end] or who, who[end:], match["file"], number=int(match["upload"])
                )
    else:
        for end in range(len(file)):
            # Canvas takes the underscores from around a number inside a name.
            if (match := _AFTER_NAME.fullmatch(file, end)) and not re.search(r"_\d+_", file[:end]):
                yield reading(file[:end], match)


def _likeliest(paths: Sequence[PurePosixPath], clues: Clues) -> Uploads:
    """In mon_1_48_905_2_svm.py, the group's name may end in a number, or the file's begin so."""
    enrolled, readings = clues.enrolled, {}
    for path in paths:
        found = [r for r in _readings(path.name) if r.id in enrolled or not _is_dated(path, r)]
        if found:
            readings[path] = found
    sure = {(found[0].name, found[0].id) for found in readings.values() if len(found) == 1}
    bearers = Counter(
        number for number, _ in {(r.id, r.name) for f in readings.values() for r in f}
    )

    def likelihood(reading: Upload) -> tuple[int, ...]:
        return (
            reading.id in enrolled and bare(enrolled[reading.id]) == bare(reading.name),
            reading.late,
            reading.typed,
            reading.id in enrolled,
            (reading.name, reading.id) in sure,
            bearers[reading.id] == 1,
            not re.search(rf"_(?!{_YEAR}$)\d{{4,}}$", reading.name),  # ids are long, groups few
            min(len(reading.id), len(str(reading.number))),
            len(reading.name) if reading.reply_to else len(reading.id),
        )

    return {path: max(found, key=likelihood) for path, found in readings.items()}


def _is_dated(path: PurePosixPath, reading: Upload) -> bool:
    """Whether the two numbers taken for ids are pieces of a date."""
    return any(f"{reading.id}_{reading.number}_" in date for date in _DATE.findall(path.name))


def _is_download(found: Uploads, others: int, clues: Clues) -> bool:
    """hw_3_1001_ann.py has the form too, and to misread it would make one student of several."""
    names, works, senders = (
        defaultdict(set),
        defaultdict[str, dict[str, str]](dict),
        defaultdict(set),
    )
    for path, upload in found.items():
        names[upload.id].add(upload.name)
        senders[_stem(upload.file)].add(upload.id)
        if is_work(upload.file):
            works[upload.id][_stem(upload.file)] = path.name
    is_vouched_for = _stem(clues.wanted) in senders or any(
        u.late or not u.reply_to or not u.id.isdigit() or u.id in clues.enrolled
        for u in found.values()
    )
    shared = next((number for number in names if len(names[number]) > 1), "")
    if is_vouched_for and shared:
        raise HingecheckError(
            f"The files are named as Canvas names them, but {' and '.join(sorted(names[shared]))} "
            f"both have the id {shared}. Give each student's files a folder of their own."
        )
    if is_vouched_for or shared or len(found) <= others:
        return is_vouched_for
    has_common_file = any(len(ids) > 1 for ids in senders.values())
    several = next(([*theirs.values()] for theirs in works.values() if len(theirs) > 1), None)
    if several and not has_common_file:
        raise HingecheckError(
            f"{several[0]} and {several[1]} may be one student's files from Canvas, or two "
            "students' files. If they are from Canvas, give its export with --gradebook. "
            "Otherwise give each student's files a folder of their own."
        )
    return has_common_file or len({upload.name for upload in found.values()}) == len(names)


def _stem(file: str) -> str:
    return PurePosixPath(RENAMED.sub("", file)).stem.lower()


def _under_first_names(found: Uploads, clues: Clues) -> Uploads:
    files = defaultdict(set)
    for upload in found.values():
        files[upload.id].add(upload.file)
    first = {number: _first_names(theirs, clues.wanted) for number, theirs in files.items()}

    def renamed(upload: Upload, names: Mapping[str, str]) -> Upload:
        if upload.file not in names:
            return upload
        alias = "" if is_work(upload.file) else upload.file  # the code may use either name of data
        return replace(upload, file=names[upload.file], alias=alias)

    return {path: renamed(upload, first[upload.id]) for path, upload in found.items()}


def _first_names(files: Collection[str], wanted: str) -> dict[str, str]:
    """What a student called the files that Canvas renamed because an earlier attempt had them.

    A download holds one attempt, so problem-1.py and problem-2.py are the student's own names.
    """
    first = {file: RENAMED.sub("", file) for file in files}
    sharing = Counter(first.values())
    own = {*files, *(first[file] for file in files if file.lower() == wanted.lower())}
    return {file: name for file, name in first.items() if sharing[name] == 1 and name not in own}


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
