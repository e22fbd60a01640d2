"""hingecheck check"""

import ast
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hingecheck.cli.output import progress, results
from hingecheck.errors import HingecheckError

if TYPE_CHECKING:
    from hingecheck.checking.harness import Progress
    from hingecheck.checking.options import Options
    from hingecheck.marking.graded import Graded
    from hingecheck.reports.report import Report
    from hingecheck.worker.values import Message


def option(metavar: str | None, description: str, *names: str) -> object:
    return typer.Option(*names, metavar=metavar, help=description, show_default=False)


Words = list[str] | None


def check(
    context: typer.Context,
    solver: Annotated[
        str | None,
        typer.Argument(help="file.py, file.ipynb, file.py:name or package.module:name."),
    ] = None,
    command: Annotated[str | None, option("LINE", "Check a program in any language.")] = None,
    assignment: Annotated[Path | None, option("FILE", "Score it by this assignment.")] = None,
    params: Annotated[
        Words, option("KEY=VALUE", "A further argument for the solver.", "--param")
    ] = None,
    accuracy: Annotated[
        str | None, option("LEVEL", "approximate, standard (the default), strict or exact.")
    ] = None,
    seed: Annotated[int | None, option("N", "Chooses the problems. 0 by default.")] = None,
    stress: Annotated[bool, option(None, "Add extreme scales, offsets and C.", "--stress")] = False,
    library: Annotated[
        bool, option(None, "Add weights, labels, layouts, predictions and more.", "--library")
    ] = False,
    search: Annotated[
        float | None, option("SECONDS", "Then let Hypothesis hunt for a failure.")
    ] = None,
    most_rows: Annotated[
        int | None, option("N", "The size of the largest problems. 0 keeps to the small ones.")
    ] = None,
    claims: Annotated[
        Words, option("ID", "Of the further claims, run only this.", "--claim")
    ] = None,
    exercises: Annotated[
        Words, option("NAME[=FUNCTION]", "Require this exercise.", "--exercise")
    ] = None,
    timeout: Annotated[float | None, option("SECONDS", "For each call. 10 by default.")] = None,
    total_timeout: Annotated[
        float | None, option("SECONDS", "For all calls together. 60 by default.")
    ] = None,
    memory: Annotated[int | None, option("MB", "For the solver. 2048 by default.")] = None,
    loss: Annotated[str | None, option("LOSS", "hinge or squared-hinge.", "--loss")] = None,
    bias: Annotated[str | None, option("KIND", "free, penalised or none.")] = None,
    l1_ratio: Annotated[float | None, option("X", "The share of the penalty that is ‖w‖₁.")] = None,
    intercept_scaling: Annotated[float | None, option("X", "A penalised b counts as b/X.")] = None,
    objective: Annotated[
        str | None,
        option(
            "FORM", "c-sum, c-mean, lambda-sum, lambda-mean, full-lambda-sum or full-lambda-mean."
        ),
    ] = None,
    cost_name: Annotated[str | None, option("NAME", "The parameter that takes C or λ.")] = None,
    conventions: Annotated[
        Words, option("WORD", "The form of its data or answer, such as minus-b.", "--convention")
    ] = None,
    model: Annotated[
        str | None,
        option(
            "NAME",
            "c-svc, nu-svc, svr, nu-svr, one-class, one-vs-one, one-vs-rest or crammer-singer.",
        ),
    ] = None,
    nu: Annotated[float | None, option("X", "Give every problem this ν.")] = None,
    epsilon: Annotated[float | None, option("X", "Give every problem this ε.")] = None,
    class_weight: Annotated[
        str | None, option("WEIGHTS", "balanced, or a weight for each class, as in 1,3.")
    ] = None,
    kernel: Annotated[
        str | None, option("NAME", "linear, rbf, poly, sigmoid or precomputed.")
    ] = None,
    gamma: Annotated[float | None, option("X", "The kernel's gamma.")] = None,
    degree: Annotated[int | None, option("N", "The polynomial kernel's degree.")] = None,
    coef0: Annotated[float | None, option("X", "The polynomial kernel's constant.")] = None,
    data: Annotated[
        Path | None, option("FILE", "Certify one fit of your CSV, LIBSVM or .npz file.")
    ] = None,
    cost: Annotated[float | None, option("X", "C for --data.", "--C")] = None,
    label_column: Annotated[str | None, option("NAME", "The CSV column of labels.")] = None,
    weight_column: Annotated[str | None, option("NAME", "The CSV column of weights.")] = None,
    drop_column: Annotated[Words, option("NAME", "A CSV column to leave out.")] = None,
    known: Annotated[Path | None, option("FILE", "Accept the failures in this file.")] = None,
    write_known: Annotated[Path | None, option("FILE", "Record today's failures.")] = None,
    show_repair: Annotated[
        bool, option(None, "Show the edit that mends the code, if one is found.", "--show-repair")
    ] = False,
    json: Annotated[Path | None, option("FILE", "Write the report as JSON.")] = None,
    html: Annotated[Path | None, option("FILE", "Write the report as a page, with plots.")] = None,
    junit: Annotated[Path | None, option("FILE", "Write the report as JUnit XML.")] = None,
    upstream: Annotated[Path | None, option("FILE", "Write each failure as a bug report.")] = None,
    github: Annotated[
        bool, option(None, "Write GitHub annotations and a step summary.", "--github")
    ] = False,
) -> None:
    """Hold one solver to the claims."""
    from hingecheck.solvers import launch

    launch.warm_up()  # the solver's process loads numpy while this one does
    from hingecheck.reports import terminal
    from hingecheck.reports.report import Report
    from hingecheck.reports.wording import harmless

    if (solver is None) == (command is None):
        raise HingecheckError("Name one solver: a SOLVER such as my_svm.py, or a --command.")
    _require_apart(context)
    try:
        report, marked = _checked(context)
    except BaseException as error:  # the files must not go on showing an earlier run
        cause = str(error) if isinstance(error, HingecheckError) else "The check did not finish."
        unchecked = Report.of_error(str(solver or command), cause)
        _write(context, unchecked, unchecked)
        raise
    results.print(terminal.whole(report))
    if marked:
        results.print(f"\n{harmless(marked.score)}")
    _write(context, report, marked or report)
    raise typer.Exit(report.exit_code)


def _checked(context: typer.Context) -> "tuple[Report, Graded | None]":
    from hingecheck.checking import pipeline
    from hingecheck.solvers.target import Command

    flags = context.params
    with progress() as show:
        if flags["assignment"]:
            marked = _marked(context, show)
            assert marked.report is not None
            return marked.report, marked
        target = flags["solver"] if flags["command"] is None else Command(flags["command"])
        known = Path(flags["write_known"]) if flags["write_known"] else None
        return pipeline.check(target, _options(flags), progress=show, write_known=known), None


def _require_apart(context: typer.Context) -> None:
    from hingecheck.files import require_apart
    from hingecheck.solvers.target import Command, source_file

    def paths(*names: str) -> list[Path]:
        return [Path(flags[name]) for name in names if flags[name]]

    flags = context.params
    words = Command(flags["command"]).words if flags["command"] else [source_file(flags["solver"])]
    inputs = [*filter(Path.is_file, map(Path, words)), *paths("data")]
    for assignment in paths("assignment"):
        from hingecheck.course.assignment import own_files

        inputs += own_files(assignment)
    # Recording adds to the known failures, so those two may be one file.
    require_apart(paths("write_known"), inputs)
    require_apart(
        paths("json", "html", "junit", "upstream"), inputs + paths("known", "write_known")
    )


def _write(context: typer.Context, report: "Report", result: "Report | Graded") -> None:
    from hingecheck.files import write, write_json
    from hingecheck.reports import ci

    flags = context.params
    if flags["json"]:
        write_json(Path(flags["json"]), result.to_dict())
    if flags["html"]:
        write(Path(flags["html"]), result.to_html())
    if flags["junit"]:
        write(Path(flags["junit"]), ci.junit(report))
    if flags["upstream"] and report.error:  # otherwise the check has written it
        write(Path(flags["upstream"]), f"No verdict: {report.error}\n")
    if flags["github"]:
        ci.publish(report)


def _marked(context: typer.Context, show: "Progress") -> "Graded":
    """What `grade` would say on the public seed."""
    from hingecheck.course.assignment import read
    from hingecheck.marking.marker import Marker

    flags = context.params
    free = ("solver", "assignment", "seed", "show_repair", "json", "html", "junit", "github")
    for parameter in context.command.params:
        value = flags[str(parameter.name)]
        if parameter.name not in free and (value or type(value) in (int, float)):
            flag = parameter.opts[0]
            raise HingecheckError(f"{flag} does not go with --assignment, which sets the terms.")
    assignment = read(Path(flags["assignment"]))
    seed = assignment.seed if flags["seed"] is None else flags["seed"]
    marked = Marker(assignment, seed, progress=show).mark([flags["solver"]])
    if marked.report is None:
        raise HingecheckError("\n".join(marked.flags.values()))
    if flags["show_repair"]:
        return marked.of(assignment, marked.report.with_repairs(), marked.flags)
    return marked


def options_from_flags(flags: str) -> "Options":
    """The options that these flags would give `hingecheck check`."""
    app = typer.Typer(add_completion=False)
    app.command()(check)
    try:
        context = typer.main.get_command(app).make_context("check", shlex.split(flags))
    except Exception as error:  # whichever kind the parser raises
        raise HingecheckError(f"The flags {flags!r} cannot be read: {error}") from None
    return _options(context.params)


def _options(flags: "Message") -> "Options":
    from hingecheck.checking.options import Options

    given = {name: value for name, value in flags.items() if name in Options.model_fields}
    given["params"] = dict(map(_parameter, flags["params"] or ()))
    given["exercises"] = dict(word.partition("=")[::2] for word in flags["exercises"] or ())
    given["class_weight"] = flags["class_weight"] and _parameter(f"w={flags['class_weight']}")[1]
    if flags["assignment"]:
        raise HingecheckError("--assignment is for the command hingecheck check.")
    if flags["data"] or flags["cost"] is not None:
        given["data"] = _data(flags, Options.of({"model": flags["model"]}))
    return Options.of(given)


def _data(flags: "Message", declared: "Options") -> "Message":
    """The file is read before the solver is, so only a declared model can say what y holds."""
    from hingecheck.data.datafile import read
    from hingecheck.verdict.family import formulate

    form = formulate(declared.form, declared.settings)
    if not flags["data"] or (flags["cost"] is None and form.takes_c):
        raise HingecheckError("--data and --C go together.")
    columns = flags["label_column"], flags["weight_column"], flags["drop_column"] or ()
    return {**read(Path(flags["data"]), *columns, form.targets), "C": flags["cost"]}


def _parameter(assignment: str) -> tuple[str, object]:
    """A Python literal, a power such as 10**8, or else text."""
    key, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals or not key.isidentifier():
        raise HingecheckError(f"--param takes KEY=VALUE, not {assignment!r}.")
    power = re.fullmatch(r"(\d{1,3})\*\*(-?\d{1,2})", text)
    try:
        if power:
            return key, int(power[1]) ** int(power[2])
        return key, ast.literal_eval(text.title() if text in ("true", "false") else text)
    except (SyntaxError, ValueError):
        return key, text
    except Exception as error:  # a literal with no value, such as 0**-1 or {[1]}
        raise HingecheckError(f"The value of {key} cannot be evaluated: {error}.") from None
