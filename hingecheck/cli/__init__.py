"""The command line. Each command imports what it needs when it runs, so --help is quick."""

import signal
import sys
from typing import Annotated

import typer

from hingecheck.cli import check, course, demo, learn
from hingecheck.cli.output import errors
from hingecheck.errors import HingecheckError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (demo.demo, check.check, *learn.COMMANDS, *course.COMMANDS):
    app.command()(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("hingecheck"))
        raise typer.Exit


@app.callback()
def _hingecheck(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Judge soft-margin SVM solvers. Exit 0: passed. 1: a claim failed. 2: no verdict."""


def main() -> None:
    # Leave by an exception, so that child processes and partial files are cleaned up.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="hingecheck")
    except HingecheckError as error:
        from hingecheck.reports.wording import harmless

        errors.print(f"hingecheck: {harmless(error)}")
        sys.exit(2)
    except Exception:
        # Our own bug is no verdict on the solver, so it must not exit with 1.
        sys.excepthook(*sys.exc_info())
        sys.exit(2)
