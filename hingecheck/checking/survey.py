"""Run every law on its problems, and gather what fails."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from hingecheck.checking import approximate
from hingecheck.checking.known import KnownFailures
from hingecheck.checking.session import Session, law_of
from hingecheck.checking.trial import Finding, Trial
from hingecheck.claims.claim import Claim
from hingecheck.claims.law import OPTIMAL, Scope
from hingecheck.errors import HingecheckError
from hingecheck.problems.pool import pool, well_conditioned_pool
from hingecheck.problems.records import from_record
from hingecheck.problems.worked import worked
from hingecheck.reports.findings import Outcome
from hingecheck.solvers.protocol import Reply
from hingecheck.verdict.problem import Problem

# Past these, more failures would only repeat what is known. A death costs a restart.
MOST_FAILURES, MOST_DEATHS = 60, 5
MOST_KNOWN_HANGS = 3  # for one claim
DEATHS = ("timeout", "memory", "exit", "garbage")
_UNUSABLE = ("unreadable", "unloadable")


class Survey:
    def __init__(self, session: Session, known: KnownFailures, exhaustive: bool = False) -> None:
        self._session, self._known, self._exhaustive = session, known, exhaustive
        self.outcomes: dict[str, Counter[Outcome]] = defaultdict(Counter)
        self.findings: dict[str, list[Finding]] = defaultdict(list)
        self.replies: dict[Problem, Reply] = {}  # to the pool, and wrong ones to other problems
        self.failed: list[Problem] = []  # those of them that were answered wrongly
        self.skipped: dict[str, str] = {}
        self.history: list[Problem] = []
        options = session.options
        self._given = [
            problem if problem.kernel else session.pose(problem, rescale=False)
            for record in (*options.problems, *filter(None, [options.data]))
            for problem in [from_record(record, options.form)]
        ]
        generate = well_conditioned_pool if session.approximate else pool
        self._pool = self._given or [session.pose(problem) for problem in generate(options.seed)]

    def run(self) -> None:
        session = self._session
        sampled = [claim for claim in session.claims if law_of(claim).scope is not Scope.EVERY_CALL]
        self._meet(sampled)
        self._record(Trial({}, self._known.replay(session)))
        if len(sampled) < len(session.claims) and not (self._given and sampled):
            self._run_pool()
        self.skipped = {claim.id: session.why_skipped(claim) for claim in session.claims}
        for claim in sampled:
            if not self.blocker(claim) and not self.skipped[claim.id]:
                self._run_sample(claim)
        self.history = list(session.running.history)

    def blocker(self, claim: Claim) -> str:
        """The failed claim that makes this one pointless to report, if there is one."""
        by_id = {other.id: other for other in self._session.claims}
        for need in filter(by_id.__contains__, law_of(claim).needs):
            root = self.blocker(by_id[need]) or (need if self.findings[need] else "")
            # A rare crash does not account for many wrong answers.
            if root and (
                claim.id != OPTIMAL or len(self.findings[root]) >= len(self.findings[OPTIMAL])
            ):
                return root
        return ""

    def _meet(self, sampled: Sequence[Claim]) -> None:
        """A command names its features with its first answer, and some runs need them sooner."""
        session, weighted = self._session, any(p.weights is not None for p in self._given)
        unsure = (self._known.entries or self._given) and any(map(session.why_skipped, sampled))
        if unsure or (weighted and "weights" not in session.running.profile.features):
            session.solver.reply(session.pose(worked("gap")))
        if weighted and "weights" not in session.running.profile.features:
            raise HingecheckError("The rows have weights, but the solver takes no sample_weight.")

    def _run_pool(self) -> None:
        session, deaths, hung = self._session, 0, False
        session.stage = "checking"
        for problem in self._pool:
            with session.hurried(hung):
                findings = self._record(session.bench.audit(problem))
            self.replies[problem] = session.solver.replies[problem]
            # A solver that only writes to its inputs still has answers worth judging.
            if any(finding.symptom != "changed" for finding in findings):
                self.failed.append(problem)
            deaths += any(finding.symptom in DEATHS for finding in findings)
            hung |= any(finding.symptom == "timeout" for finding in findings)
            if deaths >= MOST_DEATHS or (
                len(self.failed) >= MOST_FAILURES and not self._exhaustive
            ):
                break
        faults = [reply.fault for reply in self.replies.values() if reply.fault]
        if faults and faults[0].symptom in _UNUSABLE and len(faults) == len(self.replies):
            raise HingecheckError(faults[0].message)
        if session.approximate:
            self._record(approximate.judge(session.solver, self.replies))

    def _run_sample(self, claim: Claim) -> None:
        session, law = self._session, law_of(claim)
        session.stage = claim.id
        wanted = len(self._given) or law.count + len(law.examples)
        enough_hangs = session.timeouts + MOST_KNOWN_HANGS
        for problem in self._given or self._problems_for(claim):
            with session.hurried(self._known.expects_a_hang(claim)):
                findings = self._record(session.bench.attempt(claim, problem))
            if session.timeouts >= enough_hangs and not self._exhaustive:
                return
            for finding in findings:
                if finding.claim is not claim and finding.reply and finding.symptom != "changed":
                    self.replies[finding.problem] = finding.reply
                    self.failed.append(finding.problem)
            tried = self.outcomes[claim.id]
            refused = law.scope is Scope.LIBRARY and tried[Outcome.SKIPPED] >= wanted
            if findings or refused or tried.total() - tried[Outcome.SKIPPED] >= wanted:
                return

    def _problems_for(self, claim: Claim) -> Iterator[Problem]:
        law = law_of(claim)
        yield from (self._session.pose(worked(name)) for name in law.examples)
        # Each claim starts at its own place, so that together they reach more of the pool.
        start = zlib.crc32(claim.id.encode()) % len(self._pool)
        problems: Sequence[Problem] = self._pool[start:] + self._pool[:start]
        for problem in problems:
            yield law.prepare(problem) if law.prepare else problem

    def _record(self, trial: Trial) -> list[Finding]:
        """Count the outcomes, and keep the findings that are news."""
        for claim_id, outcome in trial.outcomes.items():
            self.outcomes[claim_id][outcome] += 1
        news = [f for f in trial.findings if not self._known.covers(f, self._session.solver)]
        for finding in news:
            self.findings[finding.claim.id].append(finding)
        return news
