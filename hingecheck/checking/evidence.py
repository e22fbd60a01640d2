"""Write a finding up: both answers, both objectives, and a snippet that reproduces it."""

import ast
import inspect
from dataclasses import MISSING, fields
from enum import StrEnum
from pathlib import Path
from typing import Any

from hingecheck.checking.options import Options
from hingecheck.checking.session import Session, law_of
from hingecheck.checking.trial import Finding
from hingecheck.claims.law import Scope
from hingecheck.problems.records import to_record
from hingecheck.reports.findings import SHOWN_ENTRIES, Failure
from hingecheck.solvers.protocol import Fault, Reply
from hingecheck.solvers.target import Command, label
from hingecheck.verdict.rationals import to_float
from hingecheck.verdict.witness import witness

_ABOUT_THE_RUN = (
    "seed",
    "stress",
    "library",
    "claims",
    "problems",
    "data",
    "known",
    "total_timeout",
)


def failure(session: Session, finding: Finding, solver: object) -> Failure:
    violation, reply = finding.violation, finding.reply or Reply()
    problem, answer = violation.on or (finding.problem, reply.answer)
    judged: dict[str, Any] = {}
    if not law_of(finding.claim).exercise or violation.on:
        rule = session.solver.rule(problem)
        usable = answer if answer and answer.finite else None
        judged["optimum"] = witness(rule, usable)
        if usable:
            judged["objective"] = to_float(rule.objective(usable))
        if violation.symptom == "not-optimal":
            judged["better"] = judged["optimum"]
            judged["better_objective"] = to_float(rule.objective(judged["optimum"]))
    return Failure(
        problem,
        violation.symptom,
        violation.message,
        answer,
        traceback=(reply.fault or Fault("", "")).traceback,
        output=reply.output,
        warnings=reply.warnings,
        snippet=_snippet(finding, session.options, solver),
        is_exercise=bool(law_of(finding.claim).exercise),
        **judged,
    )


def _snippet(finding: Finding, options: Options, solver: object) -> str:
    if finding.problem.X.size > SHOWN_ENTRIES:
        return ""
    imports, named = _expression(solver)
    arguments = [named]
    if len(finding.problem.delivery.earlier) > 3:  # it takes the whole run to get there
        lines = []
        arguments.append(f"seed={options.seed}")
    else:
        lines = [f"problem = {to_record(finding.problem)!r}"]
        arguments.append("problems=[problem]")
        if law_of(finding.claim).scope is not Scope.EVERY_CALL:
            arguments.append(f"claims=[{finding.claim.id!r}]")
    for option in fields(Options):
        value = getattr(options, option.name)
        default = {} if option.default is MISSING else option.default
        if option.name not in _ABOUT_THE_RUN and value != default:
            arguments.append(f"{option.name}={_literal(value)!r}")
    call = f"report = hingecheck.check({', '.join(arguments)})"
    return "\n".join(["import hingecheck", *imports, *lines, call, "assert report.passed, report"])


def _literal(value: object) -> object:
    if isinstance(value, tuple):
        return [_literal(item) for item in value]
    return str(value) if isinstance(value, StrEnum) else value


def _expression(solver: object) -> tuple[list[str], str]:
    """The imports and the expression that name the solver."""
    if isinstance(solver, str | Path):
        return [], repr(str(solver))
    if isinstance(solver, Command):
        return [], f"hingecheck.Command({label(solver)!r})"
    kind = solver if inspect.isclass(solver) or inspect.isroutine(solver) else type(solver)
    written = label(solver) if kind is solver else " ".join(repr(solver).split())
    try:
        ast.parse(written)
    except SyntaxError:
        return [], "solver"
    public = [part for part in str(kind.__module__).split(".") if not part.startswith("_")]
    return [f"from {'.'.join(public)} import {kind.__name__}"] if public else [], written
