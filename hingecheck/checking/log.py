"""The record of a run. Nothing in it changes once it is made."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from hingecheck.claims.claim import Claim
from hingecheck.claims.law import Violation
from hingecheck.problems.clouds import Cloud
from hingecheck.reports.report import Outcome, Reach
from hingecheck.solvers.protocol import Reply
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.worker.symptom import Symptom

if TYPE_CHECKING:
    from hingecheck.checking.known import Entry


@dataclass(frozen=True)
class Finding:
    """A claim that is false of the solver, and the problem on which its law shows that."""

    claim: Claim
    problem: Problem
    violation: Violation
    reply: Reply | None = None

    @property
    def symptom(self) -> str:
        return self.violation.symptom

    @property
    def spoils_the_answer(self) -> bool:
        """A solver that only writes to its inputs still has answers worth judging."""
        return self.symptom != Symptom.CHANGED

    def is_like(self, other: "Finding") -> bool:
        return self.claim is other.claim and self.symptom == other.symptom


# For each blamed claim, the small finding to show. It may turn out to be another claim's.
Exhibits = Mapping[Claim, Finding]


def by_failed_claim(exhibits: Exhibits) -> dict[str, Finding]:
    """For each claim that fails, its first exhibit."""
    found: dict[str, Finding] = {}
    for exhibit in exhibits.values():
        found.setdefault(exhibit.claim.id, exhibit)
    return found


@dataclass(frozen=True)
class Trial:
    """One law on one problem, or the contract on one call."""

    outcomes: Mapping[str, Outcome]  # by claim id
    findings: tuple[Finding, ...] = ()
    excused: tuple[Finding, ...] = ()  # by a known failure
    posed_by: Claim | None = None  # the claim whose law it is, or None for the contract
    replies: Mapping[Problem, Reply] = field(default_factory=dict)  # the contract's call
    cloud: Cloud | None = None  # which makes the problem again, if it failed
    is_replay: bool = False  # of a known failure, whose input says nothing of how often it fails

    @property
    def wrong_replies(self) -> dict[Problem, Reply]:
        """Those that break the contract, and not just the law that asked for them."""
        return {
            finding.problem: finding.reply
            for finding in (() if self.is_replay else self.findings)
            if finding.reply and finding.spoils_the_answer and finding.claim is not self.posed_by
        }


@dataclass(frozen=True)
class Log:
    trials: tuple[Trial, ...] = ()
    skipped: Mapping[str, str] = field(default_factory=dict)  # by claim id, the reason or ""
    still_failing: Mapping["Entry", Finding] = field(default_factory=dict)  # the known failures
    mended: tuple["Entry", ...] = ()  # and those that pass now
    history: tuple[Problem, ...] = ()  # what the last process solved, in order
    reached: Mapping[str, Reach] = field(default_factory=dict)  # by the claims that explore
    cut_short: frozenset[str] = frozenset()  # the steps for which the time ran out

    def then(self, trials: Iterable[Trial]) -> "Log":
        return replace(self, trials=(*self.trials, *trials))

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for trial in self.trials for finding in trial.findings)

    def against(self, claim: Claim) -> list[Finding]:
        return [finding for finding in self.findings if finding.claim is claim]

    def poser(self, claim: Claim) -> Claim | None:
        """The other claim whose problem this one first failed on, if the pool showed nothing."""
        first = next((t for t in self.trials if any(f.claim is claim for f in t.findings)), None)
        return first.posed_by if first and first.posed_by is not claim else None

    @cached_property
    def clouds(self) -> Mapping[Problem, Cloud]:
        return {f.problem: t.cloud for t in self.trials if t.cloud for f in t.findings}

    def outcomes(self, claim: Claim) -> Counter[Outcome]:
        return Counter(t.outcomes[claim.id] for t in self.trials if claim.id in t.outcomes)

    def judged(self, claim: Claim) -> int:
        """On how many problems it passed or failed."""
        outcomes = self.outcomes(claim)
        return outcomes[Outcome.PASSED] + outcomes[Outcome.FAILED]

    def known_failures(self, claim: Claim) -> dict["Entry", Finding]:
        return {entry: found for entry, found in self.still_failing.items() if entry.claim is claim}

    @cached_property
    def replies(self) -> Mapping[Problem, Reply]:
        """Those to the pool, and the wrong ones to other problems."""
        return {p: r for t in self.trials for p, r in {**t.replies, **t.wrong_replies}.items()}

    @cached_property
    def answers(self) -> Mapping[Problem, Answer]:
        return {problem: reply.usable for problem, reply in self.replies.items() if reply.usable}

    @cached_property
    def failed(self) -> tuple[Problem, ...]:
        """The problems that were answered wrongly."""
        return tuple(problem for trial in self.trials for problem in trial.wrong_replies)
