"""One run of `hingecheck grade`, and what it tells the instructor."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import MofNCompleteColumn, Progress

from hingecheck.classroom import outputs, overrides, overview
from hingecheck.classroom.classroom import Classroom
from hingecheck.classroom.executors import Executor
from hingecheck.classroom.grade import Grade, Remark
from hingecheck.classroom.gradebook import Filled, Gradebook
from hingecheck.classroom.lms.roster import Platform, Sender
from hingecheck.classroom.results import REPORTS, TABLE, Results
from hingecheck.classroom.submissions import Submission, collect
from hingecheck.cli.check import option
from hingecheck.cli.output import errors, say
from hingecheck.course import assignment, model_answer, starter
from hingecheck.errors import HingecheckError
from hingecheck.marking.exam import Exam
from hingecheck.marking.score import Flag
from hingecheck.reports.wording import harmless
from hingecheck.solvers.confinement import Walls

_MOST_LISTED = 20


def exam(file: Path | None, seed: int | None, sandbox: bool = False) -> Exam:
    terms = assignment.read(file) if file else assignment.Assignment()
    if file and seed is None and (seed := assignment.private_seed(file)) is None:
        say(f"There is no {assignment.private_file(file)}, so the public seed is used.")
    seed = terms.seed if seed is None else seed
    terms.options(seed)  # refuses a bad seed now, and not once for each student
    model_answer.required(terms)
    walls = Walls.BUBBLEWRAP if sandbox else Walls.NONE
    return Exam(terms, seed, walls, starter=starter.beside(file, terms) if file else b"")


class Run:
    def __init__(self, exam: Exam, out: Path, book: Gradebook | None) -> None:
        self._exam, self._out, self._book = exam, out, book
        self._results = Results(out, exam)
        self._submissions: list[Submission] = []
        self._carried: list[Sender] = []
        self._remarks: dict[Remark, Sequence[str]] = {}

    def admit(self, source: Path | None, leave_out: Sequence[Path], late: bool) -> None:
        """Settle who is in the class, and refuse what is wrong before anything runs."""
        terms, book = self._exam.assignment, self._book
        enrolled = book.enrolled if book else {}
        if source:
            found = collect(source, leave_out, terms.solver.file, enrolled)
            self._submissions, self._remarks[Remark.STRAY] = found
        else:
            self._require_grades()
        senders = [submission.sender for submission in self._submissions]
        self._carried = self._results.enrol(senders, enrolled.values())
        self._remarks[Remark.RECOGNISED] = self._results.recognised
        everyone = senders + self._carried
        if book:
            book.date(everyone)
        elif terms.rubric.late_penalty and not late:
            self._remarks[Remark.UNDATED] = self._undated(senders)
        for sender in senders:
            sender.late |= late
        self._results.overrides = overrides.read(
            self._out / outputs.OVERRIDES, everyone, terms.parts
        )

    def grades(self, connect: Callable[[], Executor]) -> list[Grade]:
        with closing(connect()) as executor:
            room = Classroom(self._exam, self._results, executor)
            grades = list(_shown(room.grade(self._submissions), len(self._submissions)))
        grades += map(self._results.carried, self._carried)
        say(overview.summary(grades))
        if room.reused:
            say(f"{room.reused} had not changed, and were not run again.")
        if self._submissions:
            self._remarks[Remark.CARRIED] = [sender.student for sender in self._carried]
        return sorted(grades, key=lambda grade: grade.sender.order)

    def conclude(self, grades: Sequence[Grade]) -> None:
        filled = self._book.fill(grades) if self._book else None
        self._remarks[Remark.CHANGED] = list(self._changes(grades))
        remarks = outputs.write(self._results, self._exam, grades, filled, self._remarks)
        flags = {grade.sender.student: ", ".join(grade.score.flags) for grade in grades}
        _list("For you to look at", [f"{name} ({flags[name]})" for name in flags if flags[name]])
        for remark, names in remarks.items():
            _list(remark, names)
        self._say_what_was_written(filled)
        if any(Flag.ERROR in grade.score.flags for grade in grades):
            raise HingecheckError(
                "Some submissions met trouble of ours. A second run retries them."
            )

    def _say_what_was_written(self, filled: Filled | None) -> None:
        out = self._out
        say(f"Wrote {out / TABLE}, {out / outputs.PAGE} and the reports in {out / REPORTS}.")
        say(f"For Excel, open {out / outputs.WORKBOOK}.")
        if self._book and filled:
            say(
                f"Filled {filled.count} grades into the column {self._book.heading!r} of "
                f"{out / outputs.GRADEBOOK}. Upload {out / outputs.UPLOAD} to "
                f"{self._book.platform}: it holds those grades alone."
            )
        if (out / outputs.FEEDBACK).exists():
            say(f"To hand the reports back, upload {out / outputs.FEEDBACK}.")

    def _require_grades(self) -> None:
        if not self._results.earlier:
            raise HingecheckError(f"Name the submissions: {self._out} has no grades yet.")
        if self._results.is_for_other_terms:
            raise HingecheckError(
                f"The work in {self._out} was run on other problems or terms. Give the "
                "--assignment and the seed that it had, or name the submissions to run it again."
            )

    def _undated(self, senders: Sequence[Sender]) -> list[str]:
        new = [sender for sender in senders if sender.key not in self._results.earlier]
        return [sender.student for sender in new if sender.platform is Platform.MOODLE]

    def _changes(self, grades: Sequence[Grade]) -> Iterator[str]:
        for grade in grades:
            before = self._results.earlier.get(grade.sender.key)
            if before and before.total != grade.score.total:
                then, now = _number(before.total), _number(grade.score.total)
                yield f"{grade.sender.student} ({then} → {now})"


def _shown(grades: Iterable[Grade], total: int) -> Iterator[Grade]:
    """A bar on a terminal, and a line for each student in a log."""
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        for done, grade in enumerate(bar.track(grades, total, description="grading"), 1):
            if not errors.is_terminal:
                line = f"[{done}/{total}] {grade.sender.student}: {_number(grade.score.total)}"
                errors.print(harmless(line))
            yield grade


def _number(score: float | None) -> str:
    return "not graded" if score is None else f"{score:g}"


def _list(heading: str, names: Sequence[str]) -> None:
    if names:
        more = f"; and {len(names) - _MOST_LISTED} more" * (len(names) > _MOST_LISTED)
        say(f"{heading}: {'; '.join(names[:_MOST_LISTED])}{more}")


def grade(
    out: Annotated[Path, option("DIR", "Where the grades and reports go.")],
    submissions: Annotated[
        Path | None,
        typer.Argument(
            help="A folder of files or sub-folders, or a Canvas or Moodle zip. "
            "Without it, the work already in --out is scored again, and nothing is run."
        ),
    ] = None,
    assignment: Annotated[Path | None, option("FILE", "The assignment.toml from init.")] = None,
    gradebook: Annotated[Path | None, option("FILE", "A Canvas or Moodle CSV to fill in.")] = None,
    column: Annotated[str | None, option("NAME", "The gradebook's column to fill.")] = None,
    keep_marks: Annotated[
        bool, option(None, "Replace no mark that the gradebook has.", "--keep-marks")
    ] = False,
    late: Annotated[bool, option(None, "All of these submissions are late.", "--late")] = False,
    seed: Annotated[int | None, option("N", "In place of the seed in private.toml.")] = None,
    jobs: Annotated[int | None, option("N", "How many at once. One a core by default.")] = None,
    scheduler: Annotated[str | None, option("ADDRESS", "Run on this Dask cluster.")] = None,
    sandbox: Annotated[
        bool, option(None, "Run submissions under bubblewrap.", "--sandbox")
    ] = False,
) -> None:
    """Grade a class. Run it again to resume, to add late work, or to apply a new rubric."""
    from hingecheck.classroom import executors
    from hingecheck.course.assignment import own_files
    from hingecheck.solvers import confinement

    connect = executors.chosen(jobs, scheduler)
    if (column or keep_marks) and not gradebook:
        raise HingecheckError("--column and --keep-marks go with --gradebook.")
    if late and not submissions:
        raise HingecheckError("--late goes with the submissions that are late.")
    ours = own_files(assignment) if assignment else []
    outputs.require_apart(out, submissions, [gradebook, *ours])
    sitting = exam(assignment, seed, sandbox)
    if sandbox:
        confinement.require_hidden(filter(None, [submissions, out, *ours[1:]]))
    book = Gradebook(gradebook, column, sitting.assignment.title, keep_marks) if gradebook else None
    run = Run(sitting, out, book)
    run.admit(submissions, [out, *(file.parent for file in ours)], late)
    run.conclude(run.grades(connect))


def gradescope(
    assignment: Annotated[Path, typer.Argument(help="The assignment.toml from init.")],
    out: Annotated[Path, option("FILE", "autograder.zip by default.")] = Path("autograder.zip"),
    minutes: Annotated[int, option("N", "Gradescope's timeout. 10 by default.")] = 10,
    show_score: Annotated[
        str, option("WHEN", "at-once (the default), after-due-date, after-published or never.")
    ] = "at-once",
    show_report: Annotated[str | None, option("WHEN", "The same, for the report.")] = None,
) -> None:
    """Write a Gradescope autograder."""
    from hingecheck import files
    from hingecheck.classroom.gradescope import Showing, autograder, settings
    from hingecheck.course.assignment import own_files

    if not 1 <= minutes <= 40:
        raise HingecheckError(f"--minutes is from 1 to 40, as on Gradescope, not {minutes}.")
    showing = Showing.of(show_score, show_report or show_score)
    files.require_apart([out], own_files(assignment))
    sitting = exam(assignment, None, False)
    files.write(out, autograder(assignment, sitting.seed, minutes, showing))
    say(f"Wrote {out}. It holds the grading seed, so upload it and do not hand it out.")
    for advice in settings(sitting.assignment, minutes):
        say(advice)


COMMANDS = (grade, gradescope)
