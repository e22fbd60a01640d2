"""A check, from start to finish: plan, run, doubt, blame, minimise, diagnose and report."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from hingecheck.checking import doubts, known
from hingecheck.checking.advice import Adviser, loaded
from hingecheck.checking.blame import blame
from hingecheck.checking.diagnosis.order import diagnose
from hingecheck.checking.harness import Harness, Progress
from hingecheck.checking.log import Exhibits, Log
from hingecheck.checking.minimise import minimise, showing
from hingecheck.checking.options import Options
from hingecheck.checking.plan import Plan, asked_for, plan_for
from hingecheck.checking.report import report
from hingecheck.checking.run import run
from hingecheck.claims.catalogue import Catalogue, claims
from hingecheck.errors import HingecheckError
from hingecheck.reports.report import Report
from hingecheck.solvers.process import Limits, SolverProcess
from hingecheck.solvers.subject import Subject
from hingecheck.solvers.target import Place
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.problem import Problem
from hingecheck.worker.setup import Setup
from hingecheck.worker.symptom import DEATHS

_MOST_RECORDING_ROUNDS = 8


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
    place = place or Place()
    more = {"brackets": brackets, "progress": progress, "write_known": write_known}
    if start is not SolverProcess or options.assigned:
        with start(target, options.setup(catalogue), options.limits, place) as process:
            return examine(process, options, catalogue, **more)  # type: ignore[arg-type]
    try:
        with loaded(target, options, catalogue, place) as process:
            return examine(process, options, catalogue, **more)  # type: ignore[arg-type]
    except HingecheckError as error:
        if advice := Adviser(catalogue, place).way_forward(error, target, options):
            error.args = (f"{error}\n{advice}",)
        raise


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
    if explanation.shows and (better := showing(explanation.shows, exhibits, plan, log, harness)):
        exhibits, explanation = better, diagnose(plan, log, better, harness)  # its words cite them
    return report(plan, log, exhibits, explanation, harness)


def _tried(plan: Plan, harness: Harness) -> tuple[Log, Exhibits]:
    log = run(plan, harness)
    doubts.settle(plan, log, harness)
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
