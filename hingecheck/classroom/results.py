"""The students' reports in the folder that `grade` fills. A later run starts from them."""

import csv
import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal, cast

from pydantic import BaseModel

from hingecheck.classroom.grade import Grade
from hingecheck.classroom.lms.roster import Platform, Sender, bare
from hingecheck.files import as_json, write
from hingecheck.marking.exam import Exam
from hingecheck.marking.paper import Paper
from hingecheck.marking.score import WITHHOLDING, Flag, Mark, Overrides, Score
from hingecheck.reports.data import Stored
from hingecheck.reports.report import Outcome

TABLE, REPORTS = "grades.csv", "reports"
_OF_THE_GRADE = ("student", "score", "max_score", "marks", "adjustments", "flags", "digest", "run")
_DRAFT = "Moodle lists it as a draft that was never submitted."
_OUTDATED = "It was graded on other problems or terms. Give it to grade again."


class _Run(BaseModel):
    """What a report's JSON file holds, beside the report, so that no second run is needed."""

    version: Literal[1] = 1
    sender: Sender
    terms: str
    flags: dict[Flag, str]
    html: str
    text: str
    marks: list[Mark] | None


@dataclass(frozen=True)
class Record:
    sender: Sender
    paper: Paper
    digest: str  # of the files and the terms
    terms: str  # a digest too, and empty if the first release wrote the record
    total: float | None = None  # as it was last given out


class Results:
    def __init__(self, folder: Path, exam: Exam) -> None:
        self.folder, self._exam = folder, exam
        self.recognised: list[str] = []
        self.overrides: Mapping[str, Overrides] = {}
        for leftover in (*folder.glob(".*.partial"), *folder.glob(f"{REPORTS}/.*.partial")):
            leftover.unlink(missing_ok=True)
        self._listed = _listed(folder / TABLE)
        self._stems: dict[str, str] = {}  # by the sender's key
        self.earlier: dict[str, Record] = {}  # without their papers, which stay on disk
        for file in sorted(folder.glob(f"{REPORTS}/*.json")):
            if record := self._read(file.stem):
                self._stems[record.sender.key] = file.stem
                self.earlier[record.sender.key] = replace(record, paper=Paper())

    @property
    def is_for_other_terms(self) -> bool:
        terms = {record.terms for record in self.earlier.values()}
        return not terms & {self._exam.terms, ""}

    def enrol(self, senders: Sequence[Sender], enrolled: Iterable[str]) -> list[Sender]:
        """Give each sender their place, new or old. Returns those of earlier runs alone."""
        absent = {k: self.earlier[k].sender for k in self.earlier.keys() - {s.key for s in senders}}
        bearers = Counter(map(bare, enrolled))
        for sender in senders:
            self._recognise(sender, absent if bearers[bare(sender.name)] < 2 else {})
        labels = {record.sender.student for record in self.earlier.values()}
        taken = {stem.casefold() for stem in self._stems.values()}
        for sender in senders:
            if sender.key not in self._stems:
                sender.student += f" ({sender.id or 'no id'})" * (sender.student in labels)
                self._stems[sender.key] = stem = _stem(sender.student, taken)
                taken.add(stem.casefold())
        return sorted(absent.values(), key=lambda sender: sender.order)

    def kept(self, sender: Sender, digest: str) -> Grade | None:
        """The grade from an earlier run, if it has a score and the work has not changed since."""
        record = self._read(self._stems[sender.key])
        if record and record.digest == digest and not record.paper.flags.keys() & WITHHOLDING:
            return self._issue(replace(record, sender=sender))
        return None

    def carried(self, sender: Sender) -> Grade:
        return self._issue(replace(self._record(sender), sender=sender))

    def keep(self, sender: Sender, digest: str, paper: Paper) -> Grade:
        return self._issue(Record(sender, paper, digest, self._exam.terms))

    def feedback(self, grade: Grade) -> tuple[str, str]:
        """The student's report as a page, and as plain text."""
        paper, title = self._record(grade.sender).paper, self._exam.assignment.title
        page = paper.to_html(grade.score, title, grade.sender.student)
        return page, f"{title}\n{grade.score}\n\n{paper.text}\n"

    def orphans(self) -> Iterator[Path]:
        """The reports that the last table listed, of students whom nothing lists now."""
        current = {_page(stem) for stem in self._stems.values()}
        for page in self._listed.keys() - current:
            file = self.folder / REPORTS / Path(page).name
            yield from filter(Path.is_file, (file, file.with_suffix(".json")))

    def _recognise(self, sender: Sender, absent: dict[str, Sender]) -> None:
        if record := self.earlier.get(sender.key):
            sender.student = record.sender.student
            if sender.platform is Platform.MOODLE:  # only a worksheet can say otherwise
                sender.late, sender.draft = record.sender.late, record.sender.draft
        elif same := _namesake(sender, absent.values()):
            if same.id:
                sender.id, sender.platform, sender.reply_to = same.id, same.platform, same.reply_to
            sender.student = same.student
            self.recognised.append(same.student)
            self.earlier[sender.key] = self.earlier.pop(absent.pop(same.key).key)
            self._stems[sender.key] = self._stems.pop(same.key)

    def _issue(self, record: Record) -> Grade:
        """Score the record by today's rubric and overrides, and write both of its files."""
        sender, paper, stem = record.sender, record.paper, self._stems[record.sender.key]
        score = self._score(record)
        shown = {name: getattr(paper, name) for name in ("flags", "html", "text", "marks")}
        run = _Run(sender=sender, terms=record.terms, **shown).model_dump()
        document = {"student": sender.student, **paper.to_dict(score), "digest": record.digest}
        page = paper.to_html(score, self._exam.assignment.title, sender.student)
        _update(self.folder / REPORTS / f"{stem}.json", as_json(document | {"run": run}))
        _update(self.folder / _page(stem), page)
        if not paper.report:
            return Grade(sender, _page(stem), score)
        claims = [claim for claim in paper.report["claims"] if claim["outcome"] == Outcome.FAILED]
        failed = {claim["id"]: claim.get("statement", claim["id"]) for claim in claims}
        diagnoses = {d["id"]: d.get("title") or d["id"] for d in paper.report["diagnoses"]}
        return Grade(sender, _page(stem), score, diagnoses, failed)

    def _score(self, record: Record) -> Score:
        sender, paper, assignment = record.sender, record.paper, self._exam.assignment
        if record.terms:
            current = record.terms == self._exam.terms
        else:
            current = not paper.marks or assignment.parts == {
                mark.part: mark.max_score for mark in paper.marks
            }
        if not current:
            paper = replace(paper, flags={**paper.flags, Flag.OUTDATED: _OUTDATED}, marks=())
        if sender.draft:
            paper = replace(paper, flags={**paper.flags, Flag.DRAFT: _DRAFT})
        return paper.score(assignment, sender.late, self.overrides.get(sender.key))

    def _record(self, sender: Sender) -> Record:
        record = self._read(self._stems[sender.key])
        assert record
        return record

    def _read(self, stem: str) -> Record | None:
        with suppress(OSError, ValueError, LookupError, TypeError):
            document = json.loads((self.folder / REPORTS / f"{stem}.json").read_bytes())
            run = _Run.model_validate(document.get("run") or self._released(stem, document))
            report = {key: value for key, value in document.items() if key not in _OF_THE_GRADE}
            stored = cast(Stored, report) if report["claims"] else None
            paper = Paper(stored, run.flags, run.html, run.text, run.marks)
            return Record(run.sender, paper, document["digest"], run.terms, document["score"])
        return None

    def _released(self, stem: str, document: Mapping[str, object]) -> dict[str, object]:
        """The first release kept the id and lateness in the table, and the findings in the page."""
        row, student = self._listed.get(_page(stem), {}), str(document["student"])
        number, late = row.get("id", ""), bool(row.get("late"))
        sender = Sender(student, student.removesuffix(f" ({number})"), number, late)
        page = (self.folder / _page(stem)).read_text("utf-8")
        findings = re.search(r"<h1><span.*(?=</main>)", page, re.DOTALL)
        shown = {"html": findings[0] if findings else "", "text": "", "terms": ""}
        return {**document, **shown, "sender": asdict(sender)}


def _namesake(sender: Sender, others: Iterable[Sender]) -> Sender | None:
    """Work that comes once by the platform and once by hand has only its name in common."""
    alike = [other for other in others if bare(other.name) == bare(sender.name)]
    return alike[0] if len(alike) == 1 and bool(alike[0].id) != bool(sender.id) else None


def _listed(table: Path) -> dict[str, dict[str, str]]:
    """The rows of the last run's table, by their report."""
    with suppress(OSError, ValueError, KeyError, csv.Error), table.open(encoding="utf-8") as file:
        return {row["report"]: row for row in csv.DictReader(file, restval="")}
    return {}


def _stem(student: str, taken: set[str]) -> str:
    stem = re.sub(r"[^\w.-]+", "_", student).lstrip(".")
    if stem.casefold() in taken or not 0 < len(stem.encode()) < 200:
        return f"{stem[:40]}-{hashlib.sha256(student.encode()).hexdigest()[:8]}"
    return stem


def _page(stem: str) -> str:
    return f"{REPORTS}/{stem}.html"


def _update(file: Path, text: str) -> None:
    """A file that is right already keeps its date."""
    with suppress(OSError):
        if file.read_bytes() == text.encode(errors="backslashreplace"):
            return
    write(file, text)
