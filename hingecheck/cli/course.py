"""hingecheck init, grade and gradescope"""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hingecheck.cli.check import option
from hingecheck.cli.output import errors, results
from hingecheck.errors import HingecheckError
from hingecheck.files import write

if TYPE_CHECKING:
    from hingecheck.grading.exam import Exam
    from hingecheck.grading.results import Grade

_MOST_LISTED = 20
_FILLED = "gradebook.csv"


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")],
    preset: Annotated[str | None, option("NAME", "qp (the default), smo or subgradient.")] = None,
) -> None:
    """Write an assignment, a starter file and a handout."""
    from hingecheck.grading.presets import write_assignment

    for file, remark in write_assignment(folder, preset):
        _say(f"{file}: {remark}")
    _say(f"Then: hingecheck grade SUBMISSIONS --assignment {folder} --out grades")


def grade(
    submissions: Annotated[
        Path, typer.Argument(help="A folder of files or sub-folders, or a Canvas or Moodle zip.")
    ],
    out: Annotated[Path, option("DIR", "Where the grades and reports go.")],
    assignment: Annotated[Path | None, option("FILE", "The assignment.toml from init.")] = None,
    gradebook: Annotated[Path | None, option("FILE", "A Canvas or Moodle CSV to fill in.")] = None,
    column: Annotated[str | None, option("NAME", "The gradebook's column to fill.")] = None,
    seed: Annotated[int | None, option("N", "In place of the seed in private.toml.")] = None,
    jobs: Annotated[int | None, option("N", "How many at once. One a core by default.")] = None,
    scheduler: Annotated[str | None, option("ADDRESS", "Run on this Dask cluster.")] = None,
    sandbox: Annotated[
        bool, option(None, "Run submissions under bubblewrap.", "--sandbox")
    ] = False,
) -> None:
    """Grade a class. Run it again to resume, or to regrade what changed."""
    from hingecheck.grading import confinement, executors, overview
    from hingecheck.grading.assignment import private_file
    from hingecheck.grading.classroom import Classroom
    from hingecheck.grading.gradebook import Gradebook
    from hingecheck.grading.results import Results
    from hingecheck.grading.submissions import collect

    connect = executors.chosen(jobs, scheduler)
    _require_apart(out, submissions, gradebook, column)
    exam = _exam(assignment, seed, sandbox)
    seeds = [private_file(assignment)] if assignment else []
    if sandbox:
        confinement.require_hidden([submissions, out, *seeds])
    book = Gradebook(gradebook, column, exam.assignment.title) if gradebook else None
    handed_in, strays = collect(submissions, [out, *(file.parent for file in seeds)])
    folder = Results(out, handed_in)
    with closing(connect()) as executor:
        room = Classroom(exam, folder, executor)
        done = {g.submission.key: g for g in _shown(room.grade(handed_in), len(handed_in))}
    grades = [done[submission.key] for submission in handed_in]
    folder.write_table(grades)
    _say(overview.summary(grades))
    if room.reused:
        _say(f"{room.reused} had not changed, and were not run again.")
    remarks = {"Not a submission, so passed over": strays}
    if book:
        filled = book.fill(grades)
        write(out / _FILLED, filled.content)
        _say(f"Filled {filled.count} grades into {out / _FILLED}.")
        remarks["Not matched to one row of the gradebook"] = filled.unmatched
        remarks["In the gradebook with no submission"] = filled.absent
        remarks["Excused in the gradebook, and left so"] = filled.excused
    _conclude(exam, out, grades, remarks)


def _require_apart(out: Path, submissions: Path, book: Path | None, column: str | None) -> None:
    if column and not book:
        raise HingecheckError("--column goes with --gradebook.")
    if out.resolve() == submissions.resolve() or out.is_file():
        raise HingecheckError(f"--out needs a folder of its own, and {out} is not one.")
    if book and book.resolve() in {(out / name).resolve() for name in ("grades.csv", _FILLED)}:
        raise HingecheckError(f"{book} would be overwritten. Move it, or change --out.")


def _conclude(exam: "Exam", out: Path, grades: list["Grade"], found: dict[str, list[str]]) -> None:
    from hingecheck.grading import marking, overview

    remarks = {remark: names for remark, names in found.items() if names}
    write(out / "index.html", overview.page(exam, grades, remarks))
    flagged = [f"{g.submission.student} ({', '.join(g.flags)})" for g in grades if g.flags]
    for remark, names in ({"For you to look at": flagged} | remarks).items():
        if names:
            more = f"; and {len(names) - _MOST_LISTED} more" * (len(names) > _MOST_LISTED)
            _say(f"{remark}: {'; '.join(names[:_MOST_LISTED])}{more}")
    _say(f"Wrote {out / 'grades.csv'}, {out / 'index.html'} and the reports in {out / 'reports'}.")
    if any(marking.Flag.ERROR in grade.flags for grade in grades):
        raise HingecheckError("Some submissions met an error of ours. A second run retries them.")


def gradescope(
    assignment: Annotated[Path, typer.Argument(help="The assignment.toml from init.")],
    out: Annotated[Path, option("FILE", "autograder.zip by default.")] = Path("autograder.zip"),
    minutes: Annotated[int, option("N", "Gradescope's timeout. 10 by default.")] = 10,
) -> None:
    """Write a Gradescope autograder."""
    from hingecheck.grading.gradescope import autograder

    if not 1 <= minutes <= 40:
        raise HingecheckError(f"--minutes is from 1 to 40, as on Gradescope, not {minutes}.")
    write(out, autograder(assignment, _exam(assignment, None, False).seed, minutes))
    _say(f"Wrote {out}. It holds the grading seed, so upload it and do not hand it out.")


def _exam(file: Path | None, seed: int | None, sandbox: bool) -> "Exam":
    from hingecheck.grading import assignment
    from hingecheck.grading.confinement import Walls
    from hingecheck.grading.exam import Exam

    terms = assignment.read(file) if file else assignment.Assignment()
    if file and seed is None and (seed := assignment.private_seed(file)) is None:
        _say(f"There is no {assignment.private_file(file)}, so the public seed is used.")
    seed = terms.seed if seed is None else seed
    terms.options(seed)  # refuses a bad seed now, and not once for each student
    return Exam(terms, seed, Walls.BUBBLEWRAP if sandbox else Walls.NONE)


def _shown(grades: Iterable["Grade"], total: int) -> Iterator["Grade"]:
    """A bar on a terminal, and a line for each student in a log."""
    from rich.progress import MofNCompleteColumn, Progress

    from hingecheck.reports.wording import harmless

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        for done, grade in enumerate(bar.track(grades, total, description="grading"), 1):
            if not errors.is_terminal:
                score = "not graded" if grade.score is None else f"{grade.score:g}"
                errors.print(harmless(f"[{done}/{total}] {grade.submission.student}: {score}"))
            yield grade


def _say(text: str) -> None:
    from hingecheck.reports.wording import harmless

    results.print(harmless(text))


COMMANDS = (init, grade, gradescope)
