"""The report: what became of each claim, with both answers for each failure. It is pure."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from hingecheck.checking.blame import leads, root_cause
from hingecheck.checking.diagnosis.probes import Explanation
from hingecheck.checking.distances import distances
from hingecheck.checking.harness import Harness
from hingecheck.checking.log import Exhibits, Finding, Log, by_failed_claim
from hingecheck.checking.options import Options
from hingecheck.checking.plan import Plan
from hingecheck.checking.posing import caveats
from hingecheck.checking.snippet import snippet, takes_the_whole_check
from hingecheck.checking.tally import tally
from hingecheck.claims.claim import Claim, law_of
from hingecheck.claims.law import OPTIMAL
from hingecheck.claims.solver import Rulebook
from hingecheck.kinds import KernelName
from hingecheck.reports.report import ClaimResult, Failure, Outcome, Report, counted
from hingecheck.solvers.protocol import Reply
from hingecheck.solvers.target import label, source_file
from hingecheck.verdict.certificate import Certificate
from hingecheck.verdict.formulation import Formulation
from hingecheck.verdict.rationals import to_float
from hingecheck.verdict.rule import Rule
from hingecheck.verdict.witness import witness
from hingecheck.worker.setup import Objective
from hingecheck.worker.symptom import Symptom

_FEWEST = 4  # problems on which a slow solver may pass


def report(
    plan: Plan,
    log: Log,
    exhibits: Exhibits,
    explanation: Explanation,
    harness: Harness,
) -> Report:
    options, rulebook, account = plan.options, harness.rulebook, harness.subject.account
    failure = partial(_failure, account.target, options, log, rulebook)
    claims = _listed(plan, log, exhibits)
    fits = log.answers.items() if options.data else ()
    worth_measuring = exhibits and (plan.scored or not plan.own_problems)
    measured = worth_measuring and type(plan.pose.form) is Formulation and plan.pose.is_convex
    return Report(
        solver=label(account.target),
        source=source_file(account.target),
        reading=account.reading,
        data=_data_read(plan),
        formulation=_formulation(plan),
        accuracy=str(options.accuracy),
        seed=options.seed,
        solver_calls=account.calls,
        claims=tuple(_result(claim, plan, log, exhibits, failure) for claim in claims),
        diagnoses=explanation.diagnoses,
        notes=(*_notes(plan, log, harness), *explanation.remarks),
        tally=tally(plan, log, rulebook, OPTIMAL in by_failed_claim(exhibits)),
        distances=distances(plan, log, rulebook) if measured else None,
        requested=tuple(claim.id for claim in plan.requested),
        forbidden_calls=account.forbidden_calls,
        missing_module=account.missing_module,
        certificates=tuple(Certificate.of(rulebook(problem), answer) for problem, answer in fits),
    )


def _notes(plan: Plan, log: Log, harness: Harness) -> Iterator[str]:
    subject = harness.subject
    yield from (*subject.account.notes, *plan.notes, *harness.notes)
    yield from caveats(plan.pose, subject.profile, all(p.is_convex for p in log.replies))
    yield from (entry.notice for entry in log.mended)
    if log.cut_short:
        finished = counted(len(log.trials), "problem")
        yield f"It is slow, so it was judged on the {finished} that it finished in time."


def _formulation(plan: Plan) -> str:
    if all(law_of(claim).exercise for claim in plan.claims):
        return ""
    pose, objective = plan.pose, plan.options.objective
    kernel = "" if pose.kernel is KernelName.LINEAR else f" with the {pose.kernel} kernel"
    if objective is Objective.C_SUM:
        return pose.form.description + kernel
    return f"{objective.formula}, which problems state as {pose.form.description}{kernel}"


def _listed(plan: Plan, log: Log, exhibits: Exhibits) -> list[Claim]:
    """Those planned, and any other that turned out to fail."""
    planned = [claim for claim in plan.claims if not _left_out(claim, plan, log)]
    claims = dict.fromkeys([*planned, *(exhibit.claim for exhibit in exhibits.values())])
    return sorted(claims, key=lambda claim: not leads(claim, exhibits))


def _left_out(claim: Claim, plan: Plan, log: Log) -> bool:
    asked = plan.options.library or claim in plan.named
    return law_of(claim).suite.unlisted and bool(log.skipped.get(claim.id)) and not asked


def _data_read(plan: Plan) -> str:
    if not plan.options.data:
        return ""
    problem = plan.own_problems[-1]
    account = plan.options.data.get("account", f"{problem.n:,} rows of {problem.d:,} columns.")
    return f"{account}" + (f" Gamma is {problem.kernel.gamma:g}." if problem.kernel else "")


def _result(
    claim: Claim, plan: Plan, log: Log, exhibits: Exhibits, failure: Callable[[Finding], Failure]
) -> ClaimResult:
    exercise = law_of(claim).exercise
    outcome, reason, finding = _outcome(claim, plan, log, exhibits)
    implied = outcome is Outcome.PASSED and law_of(claim).suite.implied
    return ClaimResult(
        claim.id,
        claim.statement,
        outcome,
        "they follow, since every answer was accepted" if implied else reason,
        checked=log.judged(claim),
        failure=failure(finding) if finding else None,
        exercise=exercise.name if exercise else "",
        mended=tuple(entry.notice for entry in log.mended if entry.claim is claim),
        implied=implied,
        reach=log.reached.get(claim.id),
    )


def _outcome(
    claim: Claim, plan: Plan, log: Log, exhibits: Exhibits
) -> tuple[Outcome, str, Finding | None]:
    """With its reason, and the finding to show."""
    if exhibit := by_failed_claim(exhibits).get(claim.id):
        return Outcome.FAILED, "", exhibit
    if reason := log.skipped.get(claim.id):
        return Outcome.SKIPPED, reason, None
    if known := log.known_failures(claim):
        reasons = dict.fromkeys(entry.reason for entry in known)
        return Outcome.KNOWN, "; ".join(reasons), next(iter(known.values()))
    if blamed := _blamed_instead(claim, plan, log, exhibits):
        return Outcome.BLOCKED, blamed, None
    if undecided := log.outcomes(claim)[Outcome.INCONCLUSIVE]:
        reason = f"on {undecided} problems the optimum is not known closely enough to decide"
        return Outcome.INCONCLUSIVE, reason, None
    if _ran_out_of_time(claim, plan, log):
        return Outcome.INCONCLUSIVE, "the time for the whole check ran out", None
    reach = str(log.reached.get(claim.id, ""))
    if log.judged(claim):
        return Outcome.PASSED, reach, None
    unjudged = "no time was left" if claim.id in log.cut_short else "no problem suited it"
    return Outcome.SKIPPED, reach or unjudged, None


def _ran_out_of_time(claim: Claim, plan: Plan, log: Log) -> bool:
    """Whether too little was judged of a claim without which a pass would mean nothing."""
    if claim.id == OPTIMAL:
        return bool(log.cut_short) and len(log.replies) < min(
            _FEWEST, len(plan.own_problems) or _FEWEST
        )
    essential = law_of(claim).exercise or claim in plan.requested
    return bool(essential) and claim.id in log.cut_short and not log.judged(claim)


def _blamed_instead(claim: Claim, plan: Plan, log: Log, exhibits: Exhibits) -> str:
    root = root_cause(claim, plan, log, exhibits)
    return f"{root.id} failed" if root else ""


def _failure(
    target: object, options: Options, log: Log, rulebook: Rulebook, finding: Finding
) -> Failure:
    violation, reply = finding.violation, finding.reply or Reply()
    problem, answer = violation.on or (finding.problem, reply.answer)
    poser, cloud = log.poser(finding.claim), log.clouds.get(finding.problem)
    origin = f"\nIt first failed on a problem of {poser.id}." if poser else ""
    failure = Failure(
        problem,
        violation.symptom,
        violation.message + origin,
        answer,
        traceback=reply.fault.traceback if reply.fault else "",
        output=reply.output,
        warnings=reply.warnings,
        snippet=snippet(finding, options, target, cloud),
        snippet_has_seed=takes_the_whole_check(finding, cloud),
        posed_by=poser.id if poser else "",
        function=violation.function,
        table=violation.table,
        is_exercise=bool(law_of(finding.claim).exercise),
    )
    if (failure.is_exercise and not violation.on) or not problem.is_convex:
        return failure
    return _beside_the_optimum(failure, rulebook(problem))


def _beside_the_optimum(failure: Failure, rule: Rule) -> Failure:
    answer = failure.answer if failure.answer and failure.answer.finite else None
    best = witness(rule, answer)
    objective = to_float(rule.objective(answer)) if answer else None
    failure = replace(failure, optimum=best, objective=objective)
    if failure.symptom != Symptom.NOT_OPTIMAL:
        return failure
    return replace(failure, better=best, better_objective=to_float(rule.objective(best)))
