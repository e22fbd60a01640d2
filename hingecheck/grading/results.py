"""The folder that `grade` fills. The students' reports are also what a later run resumes from."""

import csv
import hashlib
import io
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hingecheck.files import write, write_json
from hingecheck.grading.exam import Paper
from hingecheck.grading.marking import Flag
from hingecheck.grading.submissions import Submission
from hingecheck.reports.wording import harmless


@dataclass(frozen=True)
class Grade:
    """As much of a report as the tables for the class need."""

    submission: Submission
    page: str
    score: float | None
    max_score: float
    diagnoses: tuple[str, ...]
    failed: tuple[str, ...]
    flags: Mapping[Flag, str]
    digest: str = ""


class Results:
    def __init__(self, folder: Path, submissions: Sequence[Submission]) -> None:
        self.folder = folder
        stems = {s.student: re.sub(r"[^\w.-]+", "_", s.student).lstrip(".") for s in submissions}
        alike = Counter(stem.casefold() for stem in stems.values())
        for student, stem in stems.items():
            if alike[stem.casefold()] > 1 or not 0 < len(stem.encode()) < 200:
                stems[student] = f"{stem[:40]}-{hashlib.sha256(student.encode()).hexdigest()[:8]}"
        self._stems = stems
        for leftover in (*folder.glob(".*.partial"), *folder.glob("reports/.*.partial")):
            leftover.unlink(missing_ok=True)

    def kept(self, submission: Submission, digest: str) -> Grade | None:
        """The grade from an earlier run, if it has a score and nothing has changed since."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            if self._file(submission, "html").exists():
                grade = self._grade(submission)
                return grade if grade.digest == digest and grade.score is not None else None
        return None

    def keep(self, submission: Submission, digest: str, paper: Paper) -> Grade:
        record = {"student": submission.student} | paper.record | {"digest": digest}
        # The JSON vouches for the page, so it goes first and comes back last.
        with suppress(OSError):
            self._file(submission, "json").unlink()
        write(self._file(submission, "html"), paper.page)
        write_json(self._file(submission, "json"), record)
        return self._grade(submission)

    def write_table(self, grades: Sequence[Grade]) -> None:
        text = io.StringIO()
        table = csv.writer(text)
        header = "student score max_score id late failed diagnoses flags note report"
        table.writerow(header.split())
        for grade in grades:
            who = grade.submission
            score = "" if grade.score is None else decimal(grade.score)
            lists = map(" ".join, (grade.failed, grade.diagnoses, grade.flags))
            note = " ".join(" ".join(grade.flags.values()).split())[:500]
            row = who.student, score, decimal(grade.max_score), who.id, "late" * who.late
            table.writerow(map(_as_text, (*row, *lists, note, grade.page)))
        write(self.folder / "grades.csv", text.getvalue())

    def _file(self, submission: Submission, suffix: str) -> Path:
        return self.folder / "reports" / f"{self._stems[submission.student]}.{suffix}"

    def _grade(self, submission: Submission) -> Grade:
        record = json.loads(self._file(submission, "json").read_bytes())
        return Grade(
            submission,
            self._file(submission, "html").relative_to(self.folder).as_posix(),
            record["score"],
            record["max_score"],
            tuple(diagnosis["id"] for diagnosis in record["diagnoses"]),
            tuple(claim["id"] for claim in record["claims"] if claim["outcome"] == "failed"),
            {Flag(flag): text for flag, text in record["flags"].items()},
            record["digest"],
        )


def decimal(score: float) -> str:
    return f"{score:.2f}".rstrip("0").rstrip(".")


def _as_text(cell: str) -> str:
    """A spreadsheet takes a cell that starts with one of these signs for a formula."""
    # Where the list separator is a semicolon or a tab, a cell also starts after each of those.
    return re.sub(r"(^|[;\t\n])(?=[\s\"]*[=+\-@])", r"\1'", harmless(cell))
