"""hingecheck init and verify"""

from pathlib import Path
from typing import Annotated

import typer

from hingecheck.cli import grading
from hingecheck.cli.check import option
from hingecheck.cli.output import say
from hingecheck.errors import HingecheckError

_PRESETS = (
    "qp (the default), smo, subgradient, multiclass-loss, pegasos, gradient-descent, kernel-dual "
    "or kernel-torch."
)


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")],
    preset: Annotated[str | None, option("NAME", _PRESETS)] = None,
    solution: Annotated[
        Path | None, option("SOLUTION", "Draft it from your own script or notebook.", "--from")
    ] = None,
) -> None:
    """Write an assignment, a starter file and a handout."""
    from hingecheck.course.presets import write_assignment
    from hingecheck.drafting.draft import draft_assignment

    if preset and solution:
        raise HingecheckError("Give --preset or --from, not both.")
    written = draft_assignment(folder, solution) if solution else write_assignment(folder, preset)
    for file, remark in written:
        say(f"{file}: {remark}")
    say(f"To try it: hingecheck verify {folder}")
    say(f"Then: hingecheck grade SUBMISSIONS --assignment {folder} --out grades")


def verify(
    assignment: Annotated[Path, typer.Argument(help="The assignment.toml, or its folder.")],
    model: Annotated[Path | None, option("FILE", "A solution to try as the model answer.")] = None,
    seeds: Annotated[int, option("N", "Seeds beside the public and private. 1 by default.")] = 1,
) -> None:
    """Try an assignment: the model answer, the starter, the typical mistakes and the time."""
    from hingecheck.course.assignment import private_file
    from hingecheck.marking import verify

    if model and not model.is_file():
        raise HingecheckError(f"There is no file {model}.")
    exam, sound = grading.exam(assignment, None), True
    for result in verify.verify(exam, private_file(assignment).parent, model, max(seeds, 0)):
        say(f"{'ok    ' if result.good else 'WRONG '}{result.text}".replace("\n", "\n      "))
        sound &= result.good
    say("It is ready to hand out." if sound else "It is not ready to hand out.")
    raise typer.Exit(0 if sound else 1)


COMMANDS = (init, verify, *grading.COMMANDS)
