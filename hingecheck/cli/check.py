"""hingecheck check"""

import ast
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hingecheck.cli.output import progress, results
from hingecheck.errors import HingecheckError

if TYPE_CHECKING:
    from hingecheck.checking.options import Options


def _option(metavar: str | None, description: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=description, show_default=False)


Words = list[str] | None


def check(
    context: typer.Context,
    solver: Annotated[
        str | None,
        typer.Argument(help="file.py, file.ipynb, file.py:name or package.module:name."),
    ] = None,
    command: Annotated[str | None, _option("LINE", "Check a program in any language.")] = None,
    param: Annotated[Words, _option("KEY=VALUE", "A further argument for the solver.")] = None,
    accuracy: Annotated[
        str | None, _option("LEVEL", "approximate, standard (the default), strict or exact.")
    ] = None,
    seed: Annotated[int | None, _option("N", "Chooses the problems. 0 by default.")] = None,
    stress: Annotated[
        bool, _option(None, "Add extreme scales, offsets and C.", "--stress")
    ] = False,
    library: Annotated[
        bool, _option(None, "Add weights, labels, sparse input, layouts and refits.", "--library")
    ] = False,
    claim: Annotated[Words, _option("ID", "Of the further claims, run only this.")] = None,
    exercise: Annotated[Words, _option("NAME[=FUNCTION]", "Require this exercise.")] = None,
    timeout: Annotated[float | None, _option("SECONDS", "For each call. 10 by default.")] = None,
    memory: Annotated[int | None, _option("MB", "For the solver. 2048 by default.")] = None,
    loss: Annotated[str | None, _option("LOSS", "hinge or squared-hinge.", "--loss")] = None,
    bias: Annotated[str | None, _option("KIND", "free, penalised or none.")] = None,
    objective: Annotated[
        str | None,
        _option(
            "FORM", "c-sum, c-mean, lambda-sum, lambda-mean, full-lambda-sum or full-lambda-mean."
        ),
    ] = None,
    cost_name: Annotated[str | None, _option("NAME", "The parameter that takes C or λ.")] = None,
    convention: Annotated[Words, _option("WORD", "minus-b, b-first or b-last.")] = None,
    kernel: Annotated[str | None, _option("NAME", "linear, rbf, poly or precomputed.")] = None,
    gamma: Annotated[float | None, _option("X", "The kernel's gamma.")] = None,
    degree: Annotated[int | None, _option("N", "The polynomial kernel's degree.")] = None,
    coef0: Annotated[float | None, _option("X", "The polynomial kernel's constant.")] = None,
    data: Annotated[
        Path | None, _option("FILE", "Certify one fit of your CSV, LIBSVM or .npz file.")
    ] = None,
    cost: Annotated[float | None, _option("X", "C for --data.", "--C")] = None,
    label_column: Annotated[str | None, _option("NAME", "The CSV column of labels.")] = None,
    weight_column: Annotated[str | None, _option("NAME", "The CSV column of weights.")] = None,
    known: Annotated[Path | None, _option("FILE", "Accept the failures in this file.")] = None,
    write_known: Annotated[Path | None, _option("FILE", "Record today's failures.")] = None,
    json: Annotated[Path | None, _option("FILE", "Write the report as JSON.")] = None,
    html: Annotated[Path | None, _option("FILE", "Write the report as a page, with plots.")] = None,
    junit: Annotated[Path | None, _option("FILE", "Write the report as JUnit XML.")] = None,
    github: Annotated[
        bool, _option(None, "Write GitHub annotations and a step summary.", "--github")
    ] = False,
) -> None:
    """Hold one solver to the claims."""
    from hingecheck.checking.examination import examine
    from hingecheck.files import write, write_json
    from hingecheck.reports import terminal
    from hingecheck.solvers.target import Command

    if (solver is None) == (command is None):
        raise HingecheckError("Name one solver: a SOLVER such as my_svm.py, or a --command.")
    options = _options(context.params)
    with progress() as show:
        subject = solver if command is None else Command(command)
        report = examine(subject, options, progress=show, write_known=write_known)
    results.print(terminal.report(report))
    if json:
        write_json(json, report.to_dict())
    if html:
        write(html, report.to_html())
    if junit or github:
        from hingecheck.reports import ci

        if junit:
            write(junit, ci.junit(report))
        if github:
            ci.publish(report)
    raise typer.Exit(report.exit_code)


def options_from_flags(flags: str) -> "Options":
    """The options that these flags would give `hingecheck check`."""
    app = typer.Typer(add_completion=False)
    app.command()(check)
    try:
        context = typer.main.get_command(app).make_context("check", shlex.split(flags))
    except Exception as error:  # whichever kind the parser raises
        raise HingecheckError(f"The flags {flags!r} cannot be read: {error}") from None
    return _options(context.params)


def _options(flags: dict[str, Any]) -> "Options":
    from hingecheck.checking.options import Options

    given = {name: value for name, value in flags.items() if name in Options.__annotations__}
    given |= {
        "params": dict(map(_parameter, flags["param"] or ())),
        "exercises": dict(word.partition("=")[::2] for word in flags["exercise"] or ()),
        "claims": flags["claim"],
        "conventions": flags["convention"],
    }
    if (flags["data"] is None) != (flags["cost"] is None):
        raise HingecheckError("--data and --C go together.")
    if flags["data"]:
        from hingecheck.problems.datafile import read

        table = read(Path(flags["data"]), flags["label_column"], flags["weight_column"])
        given["data"] = table | {"C": flags["cost"]}
    return Options(**{name: value for name, value in given.items() if value is not None})


def _parameter(assignment: str) -> tuple[str, Any]:
    """A Python literal, a power such as 10**8, or else text."""
    key, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals or not key.isidentifier():
        raise HingecheckError(f"--param takes KEY=VALUE, not {assignment!r}.")
    if power := re.fullmatch(r"(\d{1,3})\*\*(-?\d{1,2})", text):
        return key, int(power[1]) ** int(power[2])
    try:
        return key, ast.literal_eval(text.title() if text in ("true", "false") else text)
    except (SyntaxError, ValueError):
        return key, text
