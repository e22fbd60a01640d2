"""A check, from start to finish: plan, run, blame, minimise, diagnose and report."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from hingecheck.checking import known
from hingecheck.checking.blame import blame
from hingecheck.checking.diagnosis import diagnose
from hingecheck.checking.harness import Harness, Progress
from hingecheck.checking.log import Exhibits, Log
from hingecheck.checking.minimise import minimise
from hingecheck.checking.options import Options
from hingecheck.checking.plan import Plan, asked_for, plan_for
from hingecheck.checking.report import report
from hingecheck.checking.run import run
from hingecheck.claims.catalogue import Catalogue, claims
from hingecheck.errors import HingecheckError, Misread
from hingecheck.reports.report import Report
from hingecheck.solvers.process import Limits, SolverProcess
from hingecheck.solvers.subject import Subject
from hingecheck.solvers.target import Place
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.problem import Problem
from hingecheck.worker.setup import Setup
from hingecheck.worker.symptom import DEATHS

_MOST_RECORDING_ROUNDS = 8


class Doubted(Misread):
    """The failures in the report may come from how the code was called."""

    def __init__(self, reason: str, report: Report) -> None:
        super().__init__(f"The code was read as {report.reading}.\n{reason}")
        self.report = report


def check(
    target: object,
    options: Options,
    catalogue: Catalogue | None = None,
    *,
    place: Place | None = None,
    brackets: dict[Problem, Bracket] | None = None,
    progress: Progress | None = None,
    write_known: Path | None = None,
    start: Callable[[object, Setup, Limits, Place], SolverProcess] = SolverProcess,
) -> Report:
    """The report on a solver. `brackets` is a store of them, to read from and to add to."""
    catalogue = catalogue or claims()
    asked_for(options, catalogue)  # a mistyped id should not wait for the solver to load
    with start(target, options.setup(catalogue), options.limits, place or Place()) as process:
        return examine(
            process,
            options,
            catalogue,
            brackets=brackets,
            progress=progress,
            write_known=write_known,
        )


def examine(
    subject: Subject,
    options: Options,
    catalogue: Catalogue,
    *,
    scored: bool = False,
    brackets: dict[Problem, Bracket] | None = None,
    progress: Progress | None = None,
    write_known: Path | None = None,
) -> Report:
    """The report on code that is already loaded."""
    kept = options.known or (write_known if write_known and write_known.exists() else None)
    accepted = known.read(kept, catalogue) if kept else ()
    plan = plan_for(options, subject.profile, catalogue, accepted, scored or options.scored)
    harness = Harness(plan, subject, progress, brackets)
    log, exhibits = _recorded(plan, harness, write_known) if write_known else _tried(plan, harness)
    explanation = diagnose(plan, log, exhibits, harness)
    found = report(plan, log, exhibits, explanation, subject.account, harness.rulebook)
    if explanation.misreading:
        raise Doubted(explanation.misreading, found)
    return found


def _tried(plan: Plan, harness: Harness) -> tuple[Log, Exhibits]:
    log = run(plan, harness)
    return log, {
        claim: minimise(log.against(claim), plan, log, harness) for claim in blame(plan, log)
    }


def _recorded(plan: Plan, harness: Harness, file: Path) -> tuple[Log, Exhibits]:
    """Add each failure to the known ones, and try again for what it was blocking."""
    if plan.options.approximate or plan.options.data:
        raise HingecheckError("Failures are not recorded for --data or at approximate accuracy.")
    for _ in range(_MOST_RECORDING_ROUNDS):
        log, exhibits = _tried(plan.exhaustive, harness)
        plan = replace(plan, known=known.updated(plan.known, log, exhibits, harness.rulebook))
        deaths = sum(finding.symptom in DEATHS for finding in log.findings)
        if not exhibits or deaths >= known.MOST_LISTED_DEATHS:
            break
    known.write(plan.known, file)
    return log, exhibits
