"""Run one law on one problem, and decide which claim a failure belongs to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from hingecheck.claims.claim import Claim
from hingecheck.claims.law import Scope, Undecided, Unsuitable, Violation
from hingecheck.claims.solver import NoAnswer, Solver
from hingecheck.reports.findings import Outcome
from hingecheck.solvers.protocol import Reply
from hingecheck.verdict.problem import Problem


@dataclass(frozen=True)
class Finding:
    """A claim that is false of the solver, and the problem on which its law shows that."""

    claim: Claim
    problem: Problem
    violation: Violation
    reply: Reply | None

    @property
    def symptom(self) -> str:
        return self.violation.symptom

    def is_like(self, other: "Finding") -> bool:
        return self.claim is other.claim and self.symptom == other.symptom


@dataclass(frozen=True)
class Trial:
    """The outcome of each claim that was tried, and the findings among them."""

    outcomes: dict[str, Outcome]
    findings: list[Finding]


class Bench:
    def __init__(self, solver: Solver, every_call: Sequence[Claim]) -> None:
        self.solver, self._every_call = solver, every_call
        self._audits: dict[Problem, Trial] = {}

    def forget(self, problems: Iterable[Problem] | None = None) -> None:
        """Have the solver answer these problems again, or all of them."""
        for problem in list(self.solver.replies if problems is None else problems):
            self.solver.replies.pop(problem, None)
            self._audits.pop(problem, None)

    def audit(self, problem: Problem) -> Trial:
        """The laws of every call, each as far as the ones that it needs hold on this problem."""
        if problem not in self._audits:
            trial = Trial({}, [])
            for claim in self._every_call:
                assert claim.law
                if all(trial.outcomes.get(need) is Outcome.PASSED for need in claim.law.needs):
                    own = self._run(claim, problem)
                    trial.outcomes.update(own.outcomes)
                    trial.findings.extend(own.findings)
            self._audits[problem] = trial
        return self._audits[problem]

    def attempt(self, claim: Claim, problem: Problem) -> Trial:
        """The claim's law. If one of its calls was answered wrongly, that is the root cause."""
        assert claim.law
        if claim.law.scope is Scope.EVERY_CALL:
            return self.audit(problem)
        self.solver.asked.clear()
        own = self._run(claim, problem)
        for asked in dict.fromkeys(self.solver.asked):
            for earlier in asked.delivery.earlier:
                if (
                    findings := self.audit(earlier).findings
                ) and claim.law.scope is not Scope.STRESS:
                    return Trial({claim.id: Outcome.BLOCKED}, findings)
            fault = self.solver.replies[asked].fault
            if fault and fault.symptom == "unsupported" and claim.law.scope is Scope.LIBRARY:
                return Trial({claim.id: Outcome.SKIPPED}, [])
            audit = self.audit(asked)
            if audit.findings:
                return self._blame(claim, problem, asked)
            if Outcome.INCONCLUSIVE in audit.outcomes.values() and not own.findings:
                return Trial({claim.id: Outcome.INCONCLUSIVE}, [])
        return own

    def _blame(self, claim: Claim, problem: Problem, asked: Problem) -> Trial:
        """A wrong answer is the law's own failure only if what the law adds is what breaks it."""
        assert claim.law
        ordinary = claim.law.scope is not Scope.STRESS and asked.weights is None
        if ordinary and (findings := self.audit(asked.plain).findings):
            return Trial({claim.id: Outcome.BLOCKED}, findings)
        found = self.audit(asked).findings[0]
        return Trial({claim.id: Outcome.FAILED}, [replace(found, claim=claim, problem=problem)])

    def _run(self, claim: Claim, problem: Problem) -> Trial:
        assert claim.law
        try:
            claim.law.check(self.solver, problem)
        except Violation as violation:
            shown = violation.on[0] if violation.on else problem
            reply = violation.reply or self.solver.replies.get(shown)
            finding = Finding(claim, problem, violation.with_traceback(None), reply)
            return Trial({claim.id: Outcome.FAILED}, [finding])
        except (Unsuitable, NoAnswer):
            return Trial({claim.id: Outcome.SKIPPED}, [])
        except Undecided:
            return Trial({claim.id: Outcome.INCONCLUSIVE}, [])
        return Trial({claim.id: Outcome.PASSED}, [])
