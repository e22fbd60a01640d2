"""hingecheck grade and gradescope"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hingecheck.cli.check import option
from hingecheck.cli.output import errors, say
from hingecheck.errors import HingecheckError

if TYPE_CHECKING:
    from hingecheck.classroom.grade import Grade
    from hingecheck.classroom.gradebook import Gradebook
    from hingecheck.classroom.outputs import Written
    from hingecheck.marking.exam import Exam
    from hingecheck.solvers.confinement import Sandbox

_MOST_LISTED, _LONGEST_REASON = 20, 160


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
    groups: Annotated[Path | None, option("FILE", "Canvas's CSV of who is in each group.")] = None,
    replace_marks: Annotated[
        bool,
        option(None, "Replace the marks that the gradebook has.", "--replace-marks/--keep-marks"),
    ] = False,
    late: Annotated[bool, option(None, "All of these submissions are late.", "--late")] = False,
    charge_late: Annotated[
        bool, option(None, "Upload our late penalty: Canvas takes none.", "--charge-late")
    ] = False,
    seed: Annotated[int | None, option("N", "In place of the seed in private.toml.")] = None,
    jobs: Annotated[int | None, option("N", "How many at once. One a core by default.")] = None,
    scheduler: Annotated[str | None, option("ADDRESS", "Run on this Dask cluster.")] = None,
    sandbox: Annotated[
        bool, option(None, "Confine the submissions, as by default.", "--sandbox/--no-sandbox")
    ] = True,
) -> None:
    """Grade a class. Run it again to resume, to add late work, or to apply a new rubric."""
    from hingecheck.classroom import executors, outputs, results
    from hingecheck.classroom.grade import Remark
    from hingecheck.classroom.gradebook import Gradebook
    from hingecheck.classroom.platform import Clues
    from hingecheck.classroom.run import Run
    from hingecheck.classroom.submissions import collect
    from hingecheck.course.assignment import own_files
    from hingecheck.solvers.confinement import Sandbox

    connect = executors.chosen(jobs, scheduler)
    if (column or groups or replace_marks) and not gradebook:
        raise HingecheckError("--column, --groups and --replace-marks go with --gradebook.")
    if late and not submissions:
        raise HingecheckError("--late goes with the submissions that are late.")
    if not (submissions or (out / results.REPORTS).is_dir()):
        raise HingecheckError(f"Name the submissions: {out} has no grades yet.")
    ours = own_files(assignment) if assignment else []
    outputs.require_apart(out, submissions, [gradebook, groups, *ours])
    private = tuple(path.resolve() for path in (*ours, submissions, out, gradebook) if path)
    wall = Sandbox(private) if sandbox else None
    sitting = exam(assignment, seed, wall)
    terms = sitting.assignment
    book = Gradebook(gradebook, column, terms.title, replace_marks) if gradebook else None
    if book and groups:
        book.read_groups(groups)
    clues = Clues(terms.solver.file, book.enrolled if book else {})
    leave_out = [out, *(file.parent for file in ours)]
    handed_in, strays = collect(submissions, leave_out, clues) if submissions else ([], [])
    if submissions and wall and not scheduler:  # a worker proves its own
        wall.prove()
    with results.locked(out, lambda: errors.print("Waiting for another run into this folder.")):
        run = Run(sitting, results.Results(out, sitting, next(iter(ours), None)), book, charge_late)
        run.remarks[Remark.STRAY] = strays
        run.admit(handed_in, submissions, late)
        _follow(run.mark(connect), len(run.to_mark))
        _tell(run.conclude(), run.reused, out, book)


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
    sitting = exam(assignment, None)
    files.write(out, autograder(assignment, sitting.seed, minutes, showing))
    say(f"Wrote {out}. It holds the grading seed, so upload it and do not hand it out.")
    for advice in settings(sitting.assignment, minutes):
        say(advice)


def exam(file: Path | None, seed: int | None, sandbox: "Sandbox | None" = None) -> "Exam":
    """The assignment on its private seed, unless another is given."""
    from hingecheck.course import assignment, model_answer, starter
    from hingecheck.marking.exam import Exam

    terms = assignment.read(file) if file else assignment.Assignment()
    if file and seed is None and (seed := assignment.private_seed(file)) is None:
        say(f"There is no {assignment.private_file(file)}, so the public seed is used.")
    seed = terms.seed if seed is None else seed
    terms.options(seed)  # refuses a bad seed now, and not once for each student
    model_answer.required(terms)
    return Exam(terms, seed, sandbox, starter=starter.beside(file, terms) if file else b"")


def _follow(grades: "Iterable[Grade]", total: int) -> None:
    """A bar on a terminal, and a line for each student in a log."""
    from rich.progress import MofNCompleteColumn, Progress

    from hingecheck.classroom.run import in_words
    from hingecheck.reports.wording import harmless

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        for done, each in enumerate(bar.track(grades, total, description="grading"), 1):
            if not errors.is_terminal:
                score = in_words(each.score.so_far)
                errors.print(harmless(f"[{done}/{total}] {each.sender.student}: {score}"))


def _tell(written: "Written", reused: int, out: Path, book: "Gradebook | None") -> None:
    from hingecheck.classroom import outputs, overrides, overview, results
    from hingecheck.marking.score import Flag

    say(overview.summary(written.grades))
    if reused:
        say(f"{reused} had not changed, and were not run again.")
    if unmarked := sum(bool(each.score.unmarked) for each in written.grades):
        say(
            f"{unmarked} have a part for you to mark, and no final score until then. Read "
            f"{out / overview.WRITTEN}, fill in {out / overrides.MARKS}, and run this again."
        )
    for line in _concerns(written.grades):
        say(line)
    for remark, names in written.remarks.items():
        say(_listed(remark, names))
    page, reports = out / overview.PAGE, out / results.REPORTS
    say(f"Wrote {out / results.TABLE}, {page} and the reports in {reports}.")
    say(f"For Excel, open {out / outputs.WORKBOOK}.")
    if book and written.filled:
        say(
            f"Filled {written.filled.count} grades into the column {book.heading!r} of "
            f"{out / outputs.GRADEBOOK}. Upload {out / outputs.UPLOAD} to {book.platform}: it "
            "holds those grades alone."
        )
    if (out / outputs.FEEDBACK).exists():
        say(f"To hand the reports back, upload {out / outputs.FEEDBACK}.")
    if any(Flag.ERROR in each.score.flags for each in written.grades):
        raise HingecheckError("Some submissions met trouble of ours. A second run retries them.")


def _concerns(grades: "Sequence[Grade]") -> Iterator[str]:
    from textwrap import shorten

    found = {each.sender.student: [*each.concerns] for each in grades if any(each.concerns)}
    if found:
        names = [f"{name} ({', '.join(c.id for c in found[name])})" for name in found]
        yield _listed("For you to look at", names)
    for name in list(found)[:_MOST_LISTED]:
        reasons = " ".join(concern.detail for concern in found[name])
        yield f"  {name}: {shorten(reasons, _LONGEST_REASON, placeholder=' …')}"


def _listed(heading: str, names: Sequence[str]) -> str:
    more = [f"and {len(names) - _MOST_LISTED} more"] if names[_MOST_LISTED:] else []
    return f"{heading}: {'; '.join([*names[:_MOST_LISTED], *more])}"


COMMANDS = (grade, gradescope)
