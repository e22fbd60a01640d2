"""The run: put the plan to the solver, and log what comes of it."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from hingecheck.checking import approximate, other_cost
from hingecheck.checking.blame import blocker, excuse, foregone
from hingecheck.checking.explore import explore
from hingecheck.checking.harness import Harness
from hingecheck.checking.known import Entry, hangs_on, hangs_under
from hingecheck.checking.log import Log, Trial
from hingecheck.checking.plan import Plan, Step
from hingecheck.claims.suite import MOST_KNOWN_HANGS, Event
from hingecheck.errors import HingecheckError, OutOfTime
from hingecheck.reports.report import Outcome
from hingecheck.worker.setup import Feature
from hingecheck.worker.symptom import DEATHS, Symptom

_NO_VERDICT = (Symptom.UNLOADABLE, Symptom.VOID_CLASS)
# Shares of the time for the whole check. A failure leaves the rest for shrinking and diagnosing.
_POOL_SHARE, _LAWS_SHARE, _FAILING_SHARE = 0.8, 0.95, 0.4


def run(plan: Plan, harness: Harness) -> Log:
    _meet(plan, harness)
    _require_weights(plan, harness)
    log = _replay(plan, harness)
    for step in plan.opening:
        log = _after(step, plan, log, harness)
        _require_a_usable_reply(log)
        _require_sparse_input(log, harness)
    if plan.options.approximate:
        log = log.then(approximate.judge(plan, harness.rulebook, log.replies))
    elif plan.opening and not (log.findings or log.still_failing or plan.own_problems):
        log = log.then(other_cost.judge(plan, harness.rulebook, log.replies))
    offered = harness.offered
    skipped = {c.id: plan.why_skipped(c, offered) or foregone(c, plan, log) for c in plan.claims}
    for step in plan.samples:
        assert step.claim
        if not (skipped[step.claim.id] or blocker(step.claim, plan, log)):
            log = _after(step, plan, log, harness)
    return replace(log, skipped=skipped, history=harness.history)


def _after(step: Step, plan: Plan, log: Log, harness: Harness) -> Log:
    if step.claim and step.explorer:
        return explore(step.claim, step.explorer, plan, log, harness)
    trials: list[Trial] = []
    try:
        for trial in _take(step, plan, harness, log.still_failing):
            trials.append(trial)
    except OutOfTime:
        if plan.scored:  # a score must not depend on how far a machine gets
            raise
        log = replace(log, cut_short=log.cut_short | {step.name})
    return log.then(trials)


def _take(step: Step, plan: Plan, harness: Harness, known: Collection[Entry]) -> Iterator[Trial]:
    """The step's trials, until its quota is met."""
    claim, counts = step.claim, Counter[Event]()
    foreseen = partial(hangs_on, known, harness.rulebook)
    for problem in step.problems():
        expected = not claim and foreseen(problem)
        if expected and counts[Event.KNOWN_HANG] >= MOST_KNOWN_HANGS:
            continue
        # Once a hang is proved, further ones are not worth the full wait.
        hurried = hangs_under(known, claim) or expected or counts[Event.HANG] > 0
        share = _LAWS_SHARE if claim else _FAILING_SHARE if counts[Event.FINDING] else _POOL_SHARE
        with (
            harness.stage(step.name, hurried, paced=not claim),
            harness.until(1 if plan.scored else share),
        ):
            trial = excuse(harness.attempt(claim, problem, foreseen), known, harness.rulebook)
        yield trial
        counts.update(_events(trial))
        if step.is_done(counts):
            return


def _events(trial: Trial) -> list[Event]:
    symptoms = {finding.symptom for finding in trial.findings}
    declined = set(trial.outcomes.values()) == {Outcome.SKIPPED}
    happened = {
        Event.JUDGED: not declined,
        Event.DECLINED: declined,
        Event.FINDING: trial.findings,
        Event.WRONG_ANSWER: trial.wrong_replies,
        Event.DEATH: symptoms & DEATHS,
        Event.HANG: Symptom.TIMEOUT in symptoms,
        Event.KNOWN_HANG: any(finding.symptom == Symptom.TIMEOUT for finding in trial.excused),
    }
    return [event for event, sign in happened.items() if sign]


def _meet(plan: Plan, harness: Harness) -> None:
    """A command names its features with its first answer, and some runs need them sooner."""
    unsure = any(
        plan.why_skipped(step.claim, harness.offered) for step in plan.samples if step.claim
    )
    early = unsure and (plan.known or plan.own_problems)
    if early or plan.features_needed - harness.features:
        harness.reply(plan.first_problem)


def _require_weights(plan: Plan, harness: Harness) -> None:
    lacking = plan.features_needed - harness.features
    if Feature.WEIGHTS in lacking:
        raise HingecheckError("The rows have weights, but the solver takes no sample_weight.")
    if lacking:
        raise HingecheckError("The problem has a class_weight, but the solver takes none.")


def _require_sparse_input(log: Log, harness: Harness) -> None:
    """A solver that never offered to take a sparse X is not wrong to fail on one."""
    for problem, reply in log.replies.items():
        if (
            problem.is_sparse
            and reply.fault
            and not harness.features & {Feature.SPARSE, Feature.CSR}
        ):
            raise HingecheckError(
                "X is too large to fill in, so the solver was given a scipy.sparse.csr_matrix, "
                f"which it may not take: {reply.fault.message}"
            )


def _replay(plan: Plan, harness: Harness) -> Log:
    """Run each known failure's own input. One that passes excuses nothing."""
    trials = dict(_replayed(plan, harness))
    failing = {e: f for e, trial in trials.items() for f in trial.findings if f.claim is e.claim}
    replays = (Trial({}, trial.findings, is_replay=True) for trial in trials.values())
    return Log(
        tuple(excuse(replay, failing, harness.rulebook) for replay in replays),
        still_failing=failing,
        mended=tuple(e for e, t in trials.items() if t.outcomes.get(e.claim.id) is Outcome.PASSED),
    )


def _replayed(plan: Plan, harness: Harness) -> Iterator[tuple[Entry, Trial]]:
    for entry in plan.known:
        problem = entry.problem(plan.pose)
        if entry.claim in plan.claims and not plan.why_skipped(entry.claim, harness.offered):
            # A short wait, so that a hang does not seem mended on a faster machine.
            with harness.stage(f"replaying {entry.claim.id}", entry.symptom == Symptom.TIMEOUT):
                trial = harness.attempt(entry.claim, problem)
            yield entry, trial


def _require_a_usable_reply(log: Log) -> None:
    """Code that did not load whole, or that may refuse what it was given, has no verdict."""
    faults = [reply.fault for reply in log.replies.values() if reply.fault]
    unusable = faults and faults[0].symptom in _NO_VERDICT
    if unusable and len(faults) == len(log.replies):
        error = HingecheckError(faults[0].message)
        error.missing_module = faults[0].missing_module
        raise error
