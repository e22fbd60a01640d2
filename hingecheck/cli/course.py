"""hingecheck init, grade and gradescope"""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from hingecheck.cli.check import option
from hingecheck.cli.output import say
from hingecheck.errors import HingecheckError

_PRESETS = (
    "qp (the default), smo, subgradient, multiclass-loss, pegasos, gradient-descent or kernel-dual."
)


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")],
    preset: Annotated[str | None, option("NAME", _PRESETS)] = None,
) -> None:
    """Write an assignment, a starter file and a handout."""
    from hingecheck.course.presets import write_assignment

    for file, remark in write_assignment(folder, preset):
        say(f"{file}: {remark}")
    say(f"To try it: hingecheck verify {folder}")
    say(f"Then: hingecheck grade SUBMISSIONS --assignment {folder} --out grades")


def verify(
    assignment: Annotated[Path, typer.Argument(help="The assignment.toml, or its folder.")],
    model: Annotated[Path | None, option("FILE", "A solution to try as the model answer.")] = None,
    seeds: Annotated[int, option("N", "Seeds beside the public and private. 1 by default.")] = 1,
) -> None:
    """Try an assignment: the model answer, the starter, the typical mistakes and the time."""
    from hingecheck.cli import grading
    from hingecheck.course.assignment import private_file
    from hingecheck.course.presets import HANDOUT_FILE, refresh_recording
    from hingecheck.marking import verify

    if model and not model.is_file():
        raise HingecheckError(f"There is no file {model}.")
    exam, sound = grading.exam(assignment, None, False), True
    handout = private_file(assignment).with_name(HANDOUT_FILE)
    for result in chain(
        verify.verify(exam, model.read_bytes() if model else None, max(seeds, 0)),
        verify.handout_is_current(exam.assignment, handout),
    ):
        say(f"{'ok    ' if result.good else 'WRONG '}{result.text}".replace("\n", "\n      "))
        sound &= result.good
    if sound and (file := refresh_recording(assignment)):
        say(f"Wrote {file} anew. Hand it out with the other files.")
    say("It is ready to hand out." if sound else "It is not ready to hand out.")
    raise typer.Exit(0 if sound else 1)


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
    from hingecheck.classroom import executors, outputs
    from hingecheck.classroom.gradebook import Gradebook
    from hingecheck.cli import grading
    from hingecheck.course.assignment import own_files
    from hingecheck.solvers import confinement

    connect = executors.chosen(jobs, scheduler)
    if (column or keep_marks) and not gradebook:
        raise HingecheckError("--column and --keep-marks go with --gradebook.")
    if late and not submissions:
        raise HingecheckError("--late goes with the submissions that are late.")
    ours = own_files(assignment) if assignment else []
    outputs.require_apart(out, submissions, [gradebook, *ours])
    exam = grading.exam(assignment, seed, sandbox)
    if sandbox:
        confinement.require_hidden(filter(None, [submissions, out, *ours[1:]]))
    book = Gradebook(gradebook, column, exam.assignment.title, keep_marks) if gradebook else None
    run = grading.Run(exam, out, book)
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
    from hingecheck.cli import grading
    from hingecheck.course.assignment import own_files

    if not 1 <= minutes <= 40:
        raise HingecheckError(f"--minutes is from 1 to 40, as on Gradescope, not {minutes}.")
    showing = Showing.of(show_score, show_report or show_score)
    files.require_apart([out], own_files(assignment))
    exam = grading.exam(assignment, None, False)
    files.write(out, autograder(assignment, exam.seed, minutes, showing))
    say(f"Wrote {out}. It holds the grading seed, so upload it and do not hand it out.")
    for advice in settings(exam.assignment, minutes):
        say(advice)


COMMANDS = (init, verify, grade, gradescope)
