"""The files for the whole class, which every run writes anew."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hingecheck import archives, files
from hingecheck.classroom import overview, tables
from hingecheck.classroom.grade import Grade, Remark, Remarks
from hingecheck.classroom.gradebook import Filled
from hingecheck.classroom.platform import platforms
from hingecheck.classroom.results import OWNER, REPORTS, TABLE, Results
from hingecheck.errors import HingecheckError
from hingecheck.marking.exam import Exam
from hingecheck.worker.setup import FILE_TYPES

WORKBOOK = "grades.xlsx"
GRADEBOOK, UPLOAD, FEEDBACK = "gradebook.csv", "upload.csv", "feedback.zip"
_OUTDATED = "outdated"


class Written(NamedTuple):
    grades: Sequence[Grade]
    remarks: Remarks
    filled: Filled | None


def require_apart(out: Path, submissions: Path | None, inputs: Sequence[Path | None]) -> None:
    """Refuse a folder in which the results would replace an input, or hide a student's work."""
    if submissions and _overlap(out.resolve(), submissions.resolve()):
        raise HingecheckError(f"--out needs a folder of its own, and {out} holds submissions.")
    if out.is_file():
        raise HingecheckError(f"--out needs a folder of its own, and {out} is a file.")
    names = TABLE, WORKBOOK, GRADEBOOK, UPLOAD, FEEDBACK, OWNER, overview.PAGE, overview.WRITTEN
    files.require_apart([out / name for name in names], [submissions, *inputs])


def _overlap(out: Path, source: Path) -> bool:
    code = (file for file in out.rglob("*") if file.suffix.lower() in FILE_TYPES)
    inside = source == out or source.is_relative_to(out / REPORTS)
    return inside or (out.is_relative_to(source) and any(code))


def write(
    results: Results, exam: Exam, grades: Sequence[Grade], filled: Filled | None, found: Remarks
) -> Written:
    out, scored = results.folder, [grade for grade in grades if grade.score.total is not None]
    known = platforms()
    reached = [g for g in scored if (p := known.get(g.sender.platform)) and p.reaches(g.sender)]
    found = {**found, Remark.UNCHARGED: [g.sender.student for g in scored if g.for_upload]}
    contents = {FEEDBACK: archives.zipped(_feedback(results, reached))} if reached else {}
    if any(grade.sender.platform for grade in grades):
        addressed = {grade.sender.key for grade in reached}
        found[Remark.UNREACHED] = [
            g.sender.student for g in scored if g.sender.key not in addressed
        ]
    if filled:
        contents |= {GRADEBOOK: filled.content, UPLOAD: filled.upload}
        found |= filled.remarks
    stale = [out / name for name in (GRADEBOOK, UPLOAD, FEEDBACK) if name not in contents]
    found[Remark.SET_ASIDE] = list(_set_aside(out, [*stale, *results.orphans()]))
    remarks = {remark: found[remark] for remark in Remark if found.get(remark)}
    files.write(out / TABLE, tables.as_csv(grades))
    files.write(out / WORKBOOK, tables.as_workbook(grades, list(exam.assignment.parts)))
    for name, content in (overview.pages(exam, grades, remarks) | contents).items():
        files.write(out / name, content)
    return Written(grades, remarks, filled)


def _feedback(results: Results, grades: Sequence[Grade]) -> Iterator[tuple[str, bytes]]:
    """Each report gives the score that is uploaded."""
    known = platforms()
    for grade in grades:
        sender, graded = grade.sender, results.read(grade.sender).but(**vars(grade.uploaded))
        yield sender.reply_to, known[sender.platform].feedback(graded, sender.reply_to)


def _set_aside(out: Path, stale: Sequence[Path]) -> Iterator[str]:
    """So that nobody uploads them. They are moved, since the instructor may have edited them."""
    for file in filter(Path.is_file, stale if (out / TABLE).exists() else ()):
        try:
            (out / _OUTDATED).mkdir(exist_ok=True)
            file.replace(out / _OUTDATED / file.name)
        except OSError as error:
            raise HingecheckError(f"Cannot move {file}: {error.strerror}.") from None
        yield file.name
