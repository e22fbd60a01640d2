"""The folder that `grade` fills: a record and a page for each student. A later run starts there."""

import csv
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock, Timeout
from pydantic import BaseModel

from hingecheck import migrations
from hingecheck.errors import HingecheckError
from hingecheck.files import as_json, write
from hingecheck.marking.exam import Exam
from hingecheck.marking.graded import Graded, Sender

TABLE, REPORTS, OWNER = "grades.csv", "reports", "assignment.json"


class Owner(BaseModel):
    """What tells the folder's assignment from another. An edit changes one trait at a time."""

    version: Literal[1] = 1
    file: str
    title: str
    seed: str  # a digest, as is the task
    task: str
    parts: list[str]

    @classmethod
    def of(cls, exam: Exam, file: Path | None, folder: Path) -> "Owner":
        terms = exam.assignment
        return cls(
            file=Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix() if file else "",
            title=terms.title,
            seed=digest(exam.seed),
            task=digest(terms.what_is_run),
            parts=list(terms.parts),
        )

    def differences(self, other: "Owner") -> list[str]:
        traits = ("file", "title", "seed", "task")
        unlike = [trait for trait in traits if getattr(self, trait) != getattr(other, trait)]
        return unlike if {*self.parts} & {*other.parts} else [*unlike, "parts"]


class Known(NamedTuple):
    """A student whom the folder held when the run began."""

    sender: Sender
    so_far: float | None
    is_current: bool


class Results:
    def __init__(self, folder: Path, exam: Exam, file: Path | None) -> None:
        """`file` is the assignment's. Hold the lock while this is in use."""
        self.folder, self._exam, self._terms = folder, exam, exam.terms
        for leftover in folder.rglob(".*.partial"):
            leftover.unlink(missing_ok=True)
        self._owner, self._listed = Owner.of(exam, file, folder), _listed(folder / TABLE)
        self._parts_that_are_run = {mark.part for mark in Graded.of(exam.assignment).marks}
        self._require_our_folder()
        self._stems: dict[str, str] = {}  # by the sender's key
        self.earlier: dict[str, Known] = {}
        for record in sorted(folder.glob(f"{REPORTS}/[!.]*.json")):
            graded = self._load(record.stem)
            assert graded.sender
            if twin := self._stems.get(key := graded.sender.key):
                raise HingecheckError(
                    f"{record} and {twin}.json are both records of {graded.student}. Delete one."
                )
            self._stems[key] = record.stem
            self.earlier[key] = Known(graded.sender, graded.score.so_far, self.is_current(graded))
        self._taken = {stem.casefold() for stem in self._stems.values()}

    def claim(self) -> None:
        """Say whose the folder is, before the first record is written."""
        _update(self.folder / OWNER, as_json(self._owner.model_dump()))

    def is_current(self, graded: Graded) -> bool:
        if graded.kept_marks:
            return {mark.part for mark in graded.kept_marks} == self._parts_that_are_run
        return graded.terms == self._terms or graded.kept_marks is not None

    def read(self, sender: Sender) -> Graded:
        return self._load(self._stems[sender.key])

    def keep(self, graded: Graded) -> str:
        """Returns the path of the page."""
        assert graded.sender
        stem = self.stem(graded.sender)
        record = graded.model_dump(mode="json", by_alias=True)
        _update(self.folder / REPORTS / f"{stem}.json", as_json(record))
        _update(self.folder / _page(stem), graded.to_html())
        return _page(stem)

    def stem(self, sender: Sender) -> str:
        """The name of the student's files, which never changes."""
        if sender.key not in self._stems:
            stem = re.sub(r"[^\w.-]+", "_", sender.student).lstrip(".")
            if stem.casefold() in self._taken or not 0 < len(stem.encode()) < 200:
                stem = f"{stem[:40]}-{digest(sender.key)[:8]}"
            self._stems[sender.key] = stem
            self._taken.add(stem.casefold())
        return self._stems[sender.key]

    def rekey(self, old: str, new: str) -> None:
        """For a student who was known by name, and now has an id."""
        self.earlier[new], self._stems[new] = self.earlier.pop(old), self._stems.pop(old)

    def orphans(self) -> Iterator[Path]:
        """The pages that the last table listed, of students whose record has been deleted."""
        for page in self._listed.keys() - set(map(_page, self._stems.values())):
            yield self.folder / REPORTS / Path(page).name

    def _require_our_folder(self) -> None:
        file, advice = self.folder / OWNER, "Give each assignment a folder of its own"
        if not file.exists():
            return
        try:
            owner = Owner.model_validate_json(file.read_bytes())
        except (OSError, ValueError):
            raise HingecheckError(f"{file} is damaged. Delete it, and run this again.") from None
        if len(unlike := owner.differences(self._owner)) > 1:
            raise HingecheckError(
                f"{self.folder} holds the grades of another assignment, {owner.title!r}, which "
                f"differs in its {' and '.join(unlike)}. {advice} with --out. If this is that "
                f"assignment after an edit, delete {file} and run this again."
            )

    def _load(self, stem: str) -> Graded:
        file = self.folder / REPORTS / f"{stem}.json"
        try:
            record = json.loads(file.read_bytes())
            if is_old := migrations.is_old_grade(record):
                row, page = self._listed.get(_page(stem), {}), _text(self.folder / _page(stem))
                record = migrations.grade(record, page, row, self._terms)
            graded = Graded.model_validate(record)
            if not (graded.sender and isinstance(record["claims"], list)):
                raise ValueError
            if self.is_current(graded):
                graded.scored(self._exam.assignment)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            raise HingecheckError(
                f"{file} is damaged, or comes from a later release. Restore it, or delete it and "
                "give that student's work to grade again."
            ) from None
        if is_old and not (self.folder / OWNER).exists():
            self._require_the_same_assignment(graded)
        return graded

    def _require_the_same_assignment(self, old: Graded) -> None:
        """An earlier release left no word of whose the folder is, but for its pages' title."""
        if not self.is_current(old) or old.title not in ("", self._owner.title):
            raise HingecheckError(
                f"{self.folder} holds the grades of another assignment, {old.title!r}. Name that "
                "one with --assignment, or give this one a folder of its own with --out."
            )


@contextmanager
def locked(folder: Path, on_waiting: Callable[[], None]) -> Iterator[None]:
    """Runs into one folder take turns, so that each table holds the other's rows."""
    lock = FileLock(folder / ".lock")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_waiting()
            lock.acquire()
    except OSError as error:
        raise HingecheckError(f"Cannot write in {folder}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:32]


def _listed(table: Path) -> dict[str, dict[str, str]]:
    """The rows of the last run's table, by their report."""
    with suppress(KeyError, csv.Error):
        rows = csv.DictReader(_text(table).splitlines(keepends=True), restval="")
        return {row["report"]: row for row in rows}
    return {}


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""


def _page(stem: str) -> str:
    return f"{REPORTS}/{stem}.html"


def _update(file: Path, text: str) -> None:
    """A file that is right already keeps its date."""
    with suppress(OSError):
        if file.read_bytes() == text.encode(errors="backslashreplace"):
            return
    write(file, text)
