"""A check, from start to finish: plan, run, doubt, blame, minimise, diagnose, report and mend."""

from dataclasses import replace
from pathlib import Path

from hingecheck.checking import doubts, known, upstream
from hingecheck.checking.advice import Adviser, loaded
from hingecheck.checking.blame import blame
from hingecheck.checking.cure import cure_for
from hingecheck.checking.diagnosis.order import diagnose
from hingecheck.checking.diagnosis.probes import Explanation
from hingecheck.checking.harness import Harness, Progress
from hingecheck.checking.log import Exhibits, Log, by_failed_claim
from hingecheck.checking.mend import mend
from hingecheck.checking.minimise import minimise, showing
from hingecheck.checking.options import Options
from hingecheck.checking.plan import Plan, asked_for, plan_for
from hingecheck.checking.report import report
from hingecheck.checking.run import run
from hingecheck.claims.catalogue import Catalogue, claims
from hingecheck.claims.law import OPTIMAL
from hingecheck.errors import HingecheckError
from hingecheck.reports.report import Report
from hingecheck.solvers.subject import Subject
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.problem import Problem
from hingecheck.worker.symptom import DEATHS

_MOST_RECORDING_ROUNDS = 8


def check(
    target: object,
    options: Options,
    *,
    progress: Progress | None = None,
    write_known: Path | None = None,
) -> Report:
    """The report on a solver. If it cannot be judged, the error gives the way forward."""
    catalogue = claims()
    asked_for(options, catalogue)  # a mistyped id should not wait for the solver to load
    try:
        with loaded(target, options) as process:
            found = examine(process, options, catalogue, progress=progress, write_known=write_known)
    except HingecheckError as error:
        if advice := Adviser().way_forward(error, target, options):
            error.args = (f"{error}\n{advice}",)
        raise
    return found.with_repairs() if options.show_repair else found


def examine(
    subject: Subject,
    options: Options,
    catalogue: Catalogue,
    *,
    scored: bool = False,
    brackets: dict[Problem, Bracket] | None = None,
    progress: Progress | None = None,
    write_known: Path | None = None,
    repairs: bool = True,
) -> Report:
    """The report on code that is loaded. `brackets` is a store of them, to read and to add to."""
    kept = options.known or (write_known if write_known and write_known.exists() else None)
    accepted = known.read(kept, catalogue) if kept else ()
    plan = plan_for(options, subject.profile, catalogue, accepted, scored)
    harness = Harness(plan, subject, progress, brackets)
    log, exhibits = _recorded(plan, harness, write_known) if write_known else _tried(plan, harness)
    cure = cure_for(plan, log, exhibits, harness)
    explanation = Explanation((cure.diagnosis,)) if cure else diagnose(plan, log, exhibits, harness)
    if explanation.shows and (better := showing(explanation.shows, exhibits, plan, log, harness)):
        exhibits, explanation = better, diagnose(plan, log, better, harness)  # its words cite them
    found = report(plan, log, exhibits, explanation, harness)
    if cure:
        found = cure.unblocking(found, plan)
    elif repairs and exhibits:
        found = found.mended_by(mend(plan, log, exhibits, harness))
    if options.known and not write_known:
        found = known.with_new_claims(found, options.known, options.claims)
    if options.upstream:
        upstream.write(found, subject.profile, plan.options.objective, options.upstream)
    return found


def _tried(plan: Plan, harness: Harness) -> tuple[Log, Exhibits]:
    log = run(plan, harness)
    doubts.settle(plan, log, harness)
    return log, {
        claim: minimise(log.against(claim), plan, log, harness) for claim in blame(plan, log)
    }


def _recorded(plan: Plan, harness: Harness, file: Path) -> tuple[Log, Exhibits]:
    """Add each failure to the known ones, and try again for what it was blocking."""
    if plan.options.data:
        raise HingecheckError("Failures are not recorded for --data.")
    for _ in range(_MOST_RECORDING_ROUNDS):
        log, exhibits = _tried(plan.exhaustive, harness)
        if plan.options.approximate and OPTIMAL in by_failed_claim(exhibits):
            cause = "rests on many answers at approximate accuracy, so it cannot be recorded"
            raise HingecheckError(f"A failure of {OPTIMAL} {cause}.")
        plan = replace(plan, known=known.updated(plan.known, log, exhibits, harness.rulebook))
        deaths = sum(finding.symptom in DEATHS for finding in log.findings)
        if not exhibits or deaths >= known.MOST_LISTED_DEATHS:
            break
    known.write(plan.known, file)
    return log, exhibits
