"""The files for the whole class, which every run writes anew."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from hingecheck import archives, files
from hingecheck.classroom import overrides, overview, tables
from hingecheck.classroom.grade import Grade, Remark, Remarks
from hingecheck.classroom.gradebook import Filled
from hingecheck.classroom.lms import canvas
from hingecheck.classroom.lms.roster import Platform
from hingecheck.classroom.results import REPORTS, TABLE, Results
from hingecheck.errors import HingecheckError
from hingecheck.marking.exam import Exam
from hingecheck.reports.wording import harmless
from hingecheck.worker.setup import FILE_TYPES

WORKBOOK, PAGE, OVERRIDES = "grades.xlsx", "index.html", "overrides.csv"
GRADEBOOK, UPLOAD, FEEDBACK = "gradebook.csv", "upload.csv", "feedback.zip"
_OUTDATED = "outdated"


def require_apart(out: Path, submissions: Path | None, inputs: Sequence[Path | None]) -> None:
    """Refuse a folder in which the results would replace an input, or hide a student's work."""
    if submissions and _overlap(out.resolve(), submissions.resolve()):
        raise HingecheckError(f"--out needs a folder of its own, and {out} holds submissions.")
    if out.is_file():
        raise HingecheckError(f"--out needs a folder of its own, and {out} is a file.")
    names = TABLE, WORKBOOK, PAGE, GRADEBOOK, UPLOAD, FEEDBACK
    files.require_apart([out / name for name in names], [submissions, *inputs])


def _overlap(out: Path, source: Path) -> bool:
    code = (file for file in out.rglob("*") if file.suffix.lower() in FILE_TYPES)
    inside = source == out or source.is_relative_to(out / REPORTS)
    return inside or (out.is_relative_to(source) and any(code))


def write(
    results: Results, exam: Exam, grades: Sequence[Grade], filled: Filled | None, found: Remarks
) -> Remarks:
    """Returns the remarks, with its own among them."""
    out, (archive, unreached) = results.folder, _archive(results, grades)
    contents = {FEEDBACK: archive} if archive else {}
    if filled:
        contents |= {GRADEBOOK: filled.content, UPLOAD: filled.upload}
        found = {**found, **filled.remarks}
    stale = [out / name for name in (GRADEBOOK, UPLOAD, FEEDBACK) if name not in contents]
    moved = list(_set_aside(out, [*stale, *results.orphans()]))
    found = {**found, Remark.UNREACHED: unreached, Remark.SET_ASIDE: moved}
    remarks = {remark: found[remark] for remark in Remark if found.get(remark)}
    files.write(out / TABLE, tables.as_csv(grades))
    files.write(out / WORKBOOK, tables.as_workbook(grades, list(exam.assignment.parts)))
    files.write(out / PAGE, overview.page(exam, grades, remarks))
    if not (out / OVERRIDES).exists():
        files.write(out / OVERRIDES, overrides.BLANK_FILE)
    for name, content in contents.items():
        files.write(out / name, content)
    return remarks


def _archive(results: Results, grades: Sequence[Grade]) -> tuple[bytes, list[str]]:
    """The feedback for a platform, if any work came by one, and the students whom it misses."""
    scored = [grade for grade in grades if grade.score.total is not None]
    if not (addressed := [grade for grade in scored if grade.sender.reply_to]):
        return b"", []
    unreached = [grade.sender.student for grade in scored if not grade.sender.reply_to]
    return archives.zipped(_feedback(results, addressed)), unreached


def _feedback(results: Results, grades: Sequence[Grade]) -> Iterator[tuple[str, bytes]]:
    for grade in grades:
        (page, text), name = results.feedback(grade), grade.sender.reply_to
        on_canvas = grade.sender.platform is Platform.CANVAS
        yield name, canvas.feedback(name, page, harmless(text)) if on_canvas else page.encode()


def _set_aside(out: Path, stale: Sequence[Path]) -> Iterator[str]:
    """So that nobody uploads them. They are moved, since the instructor may have edited them."""
    for file in filter(Path.is_file, stale if (out / TABLE).exists() else ()):
        try:
            (out / _OUTDATED).mkdir(exist_ok=True)
            file.replace(out / _OUTDATED / file.name)
        except OSError as error:
            raise HingecheckError(f"Cannot move {file}: {error.strerror}.") from None
        yield file.name
