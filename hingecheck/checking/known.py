"""Known failures: faults that a maintainer has accepted, each with the input that shows it.

An entry excuses only failures with its symptom, and only where its fault was seen to live: on one
kind of problem, within one library or stress claim, or else on the very inputs that failed.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from hingecheck.checking.session import Session, law_of
from hingecheck.checking.trial import Finding
from hingecheck.claims import catalogue
from hingecheck.claims.claim import Claim
from hingecheck.claims.law import Scope
from hingecheck.claims.solver import Solver
from hingecheck.errors import HingecheckError
from hingecheck.files import write
from hingecheck.problems.records import from_record
from hingecheck.problems.traits import BY_NAME
from hingecheck.reports.findings import Outcome
from hingecheck.verdict.formulation import KernelName
from hingecheck.verdict.problem import Problem

SCHEMA = 1


@dataclass(frozen=True, eq=False)
class Entry:
    claim: str
    reason: str
    symptom: str
    input: dict[str, Any]
    only_when: str = ""  # the name of a trait
    also: list[str] = field(default_factory=list)  # fingerprints of other failing inputs

    @property
    def is_narrow(self) -> bool:
        return law_of(catalogue.named(self.claim)).scope is not Scope.EVERY_CALL

    def problem(self, session: Session) -> Problem:
        problem = from_record(self.input, session.options.form)
        kernel = problem.kernel.name if problem.kernel else KernelName.LINEAR
        if kernel is not session.pose.kernel:
            raise HingecheckError(
                f"The known failure of {self.claim} is for the {kernel} kernel, and the solver's "
                f"is {session.pose.kernel}. Give each solver a file of its own."
            )
        return problem

    def covers(self, finding: Finding, solver: Solver) -> bool:
        problem = finding.problem
        # Where (w, b) goes wrong, α sometimes goes wrong alone. That is no second fault.
        milder = self.is_narrow and (self.symptom, finding.symptom) == ("not-optimal", "alpha")
        if finding.symptom != self.symptom and not milder:
            return False
        if self.only_when:  # the fault shows under any claim that poses such a problem
            return bool(BY_NAME[self.only_when].holds(problem, solver.optimum(problem)))
        listed = problem.fingerprint in (*self.also, from_record(self.input).fingerprint)
        return finding.claim.id == self.claim and (self.is_narrow or listed)


class KnownFailures:
    def __init__(self, entries: Sequence[Entry] = ()) -> None:
        self.entries = list(entries)
        self.still_failing: dict[Entry, Finding] = {}
        self.mended: list[Entry] = []

    @staticmethod
    def read(path: Path) -> "KnownFailures":
        try:
            document = json.loads(path.read_bytes())
            if document["schema"] != SCHEMA:
                raise HingecheckError(f"its schema is {document['schema']!r}, and not {SCHEMA}")
            return KnownFailures([_checked(entry) for entry in document["failures"]])
        except OSError as error:
            raise HingecheckError(f"Cannot read {path}: {error.strerror}.") from None
        except (KeyError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            raise HingecheckError(f"Cannot use the known failures in {path}: {cause}") from None

    def write(self, path: Path) -> None:
        """One line a field, so that a change to the file reads well in a review."""
        entries = [
            ",\n".join(
                f"   {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}"
                for key, value in asdict(entry).items()
                if value
            )
            for entry in self.entries
        ]
        listed = ",\n".join(f"  {{\n{entry}\n  }}" for entry in entries)
        write(path, f'{{\n "schema": {SCHEMA},\n "failures": [\n{listed}\n ]\n}}\n')

    def replay(self, session: Session) -> list[Finding]:
        """Run each entry's own input, and give what failed. One that passes excuses nothing."""
        self.still_failing, self.mended = {}, []
        findings = []
        for entry in self.entries:
            claim, problem = catalogue.named(entry.claim), entry.problem(session)
            if claim not in session.claims or session.why_skipped(claim):
                continue
            session.stage = f"replaying {entry.claim}"
            # A short wait, so that a hang does not seem mended on a faster machine.
            with session.hurried(entry.symptom == "timeout"):
                trial = session.bench.attempt(claim, problem)
            findings += trial.findings
            if own := [finding for finding in trial.findings if finding.claim is claim]:
                self.still_failing[entry] = own[0]
            elif trial.outcomes.get(claim.id) is Outcome.PASSED:
                self.mended.append(entry)
        return findings

    def covers(self, finding: Finding, solver: Solver) -> bool:
        return any(entry.covers(finding, solver) for entry in self.still_failing)

    def expects_a_hang(self, claim: Claim) -> bool:
        return any((e.claim, e.symptom) == (claim.id, "timeout") for e in self.still_failing)


def _checked(record: dict[str, Any]) -> Entry:
    kinds = {"claim": str, "reason": str, "symptom": str, "input": dict}
    for name in kinds:
        if not record[name] or not str(record[name]).strip():
            raise HingecheckError(f"the entry for {record['claim']} has no {name}")
    kinds |= {"only_when": str, "also": list}
    for name, value in record.items():
        if name not in kinds:
            raise HingecheckError(f"an entry holds {', '.join(kinds)}, and not {name}")
        if not isinstance(value, kinds[name]):
            raise HingecheckError(f"{name} must be a {kinds[name].__name__}, not {value!r}")
    entry = Entry(**record)
    claim = catalogue.named(entry.claim)
    if not claim.law:
        raise HingecheckError(f"{entry.claim} is not the id of a claim about solvers")
    if entry.only_when and entry.only_when not in BY_NAME:
        raise HingecheckError(f"only_when is one of {', '.join(BY_NAME)}")
    from_record(entry.input)
    return replace(entry, claim=claim.id)
