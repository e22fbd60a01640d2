"""A few lines of Python that repeat a failure."""

import ast
import inspect
from pathlib import Path

from hingecheck.checking.log import Finding
from hingecheck.checking.options import Options
from hingecheck.claims.claim import law_of
from hingecheck.claims.suite import CONTRACT, COURSE
from hingecheck.problems.clouds import Cloud
from hingecheck.problems.records import to_record
from hingecheck.reports.report import is_shown
from hingecheck.solvers.target import Command, label
from hingecheck.verdict.problem import Problem

_CHOOSE_THE_PROBLEMS = {"search", "most_rows", "stress"}


def snippet(finding: Finding, options: Options, target: object, cloud: Cloud | None = None) -> str:
    if law_of(finding.claim).suite is COURSE:  # its message holds the call that repeats it
        return ""
    problem = _written(finding.problem, cloud)
    if not problem and options.own_problems:
        return ""
    lines, named = _expression(target)
    arguments = [named]
    if takes_the_whole_check(finding, cloud):
        chosen = options.model_dump(include=_CHOOSE_THE_PROBLEMS, exclude_defaults=True)
        arguments += [f"seed={options.seed}", *(f"{k}={v!r}" for k, v in chosen.items())]
    else:
        lines.append(f"problem = {problem}")
        arguments.append("problems=[problem]")
        if law_of(finding.claim).suite is not CONTRACT:
            arguments.append(f"claims=[{finding.claim.id!r}]")
    arguments += [f"{name}={value!r}" for name, value in options.for_one_call.items()]
    call = f"report = hingecheck.check({', '.join(arguments)})"
    return "\n".join(["import hingecheck", *lines, call, "assert report.passed, report"])


def takes_the_whole_check(finding: Finding, cloud: Cloud | None) -> bool:
    """Whether the problem is too long to write out, so that only its seed can repeat it."""
    return not (is_shown(finding.problem) or cloud) or len(finding.problem.delivery.earlier) > 3


def _written(problem: Problem, cloud: Cloud | None) -> str:
    """The problem as Python, if that is short."""
    if is_shown(problem):
        return repr(to_record(problem))
    return f"hingecheck.strategies.cloud({cloud.arguments})" if cloud else ""


def _expression(target: object) -> tuple[list[str], str]:
    """The imports and the expression that name the solver."""
    if isinstance(target, str | Path):
        return [], repr(str(target))
    if isinstance(target, Command):
        return [], f"hingecheck.Command({label(target)!r})"
    kind = target if inspect.isclass(target) or inspect.isroutine(target) else type(target)
    written = label(target) if kind is target else " ".join(repr(target).split())
    try:
        ast.parse(written)
    except SyntaxError:
        return [], "solver"
    public = [part for part in str(kind.__module__).split(".") if not part.startswith("_")]
    return [f"from {'.'.join(public)} import {kind.__name__}"] if public else [], written
