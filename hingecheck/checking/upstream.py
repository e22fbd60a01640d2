"""Each failure as a bug report in Markdown, which needs nothing of ours to be repeated."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hingecheck import files
from hingecheck.reports.report import ClaimResult, Failure, Report
from hingecheck.reports.wording import answer_rows, harmless
from hingecheck.solvers import protocol
from hingecheck.solvers.process import Profile
from hingecheck.verdict.problem import Problem
from hingecheck.worker.setup import Objective
from hingecheck.worker.symptom import DEATHS
from hingecheck.worker.values import Message


def write(report: Report, profile: Profile, objective: Objective, path: Path) -> None:
    failed = [claim for claim in report.claims if claim.failure]
    sections = ["\n\n".join(_section(claim, report, profile, objective)) for claim in failed]
    files.write(path, harmless("\n\n".join(sections) or "Nothing failed.") + "\n")


def _section(
    claim: ClaimResult, report: Report, profile: Profile, objective: Objective
) -> Iterator[str]:
    failure = claim.failure
    assert failure
    yield f"# Does not hold: {claim.statement}"
    if failure.is_exercise or not failure.is_small:
        yield "## To reproduce" if failure.is_exercise else "The problem is too large to write out."
        yield _fenced(failure.message if failure.is_exercise else failure.snippet)
        return
    problems = (*failure.problem.delivery.earlier, failure.problem)
    requests = [_request(problem, objective) for problem in problems]
    yield "## To reproduce"
    if profile.ask:
        asked = {"inspect": "script", "requests": requests, "run": failure.symptom not in DEATHS}
        told = profile.ask(asked, 100_000)
        script: Message = told.get("value") or {"source": failure.snippet}
        yield _fenced(script["source"], "python")
        output, versions = script.get("output", ""), script.get("versions", "")
    else:
        lines = "\n".join(map(json.dumps, requests))
        yield _fenced(f"{report.solver} <<'END'\n{lines}\nEND", "sh")
        output, versions = failure.output, ""
    if output:
        yield from ("## What comes back", _fenced(output))
    yield from ("## Why that is wrong", _fenced("\n".join(_evidence(failure))))
    if claim is next(iter(report.failures), None):
        yield from (_fenced(each.text.replace("--param ", "")) for each in report.diagnoses)
    if versions:
        yield from ("## Versions", _fenced(versions))


def _request(problem: Problem, objective: Objective) -> Message:
    request = protocol.request(problem, objective)
    return {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in request.items()}


def _evidence(failure: Failure) -> Iterator[str]:
    problem = failure.problem
    yield failure.message
    if not failure.better:
        return
    kernel = f", under the {problem.kernel.name} kernel" if problem.kernel else ""
    weights = ", where a row's weight multiplies its loss" if problem.weights is not None else ""
    cost = f" C is {problem.C:g}." if problem.form.takes_c else ""
    yield f"The objective is {problem.form.description}{kernel}{weights}.{cost}"
    for name, (_, *cells) in zip(("returned", "better  "), answer_rows(failure), strict=True):
        yield "   ".join([name, *cells])


def _fenced(text: str, language: str = "") -> str:
    """A fence that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.strip()}\n{fence}"
