"""Known failures: faults that a maintainer has accepted, each with the input that shows it.

An entry excuses only failures with its symptom, and only where its fault was seen to live: on one
kind of problem, within one library or stress claim, or else on the very inputs that failed.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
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

    def covers(self, finding: Finding, solver: Solver) -> bool:
        problem = finding.problem
        if finding.symptom != self.symptom:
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
            return KnownFailures([_checked(Entry(**entry)) for entry in document["failures"]])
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

    def replay(self, session: Session) -> None:
        """Run each entry's own input. One that no longer fails excuses nothing."""
        self.still_failing, self.mended = {}, []
        for entry in self.entries:
            claim = catalogue.named(entry.claim)
            if claim not in session.claims or session.why_skipped(claim):
                continue
            session.stage = f"replaying {entry.claim}"
            problem = from_record(entry.input, session.options.form)
            found = session.bench.attempt(claim, problem).findings
            same = [f for f in found if f.claim is claim and f.symptom == entry.symptom]
            if same:
                self.still_failing[entry] = same[0]
            elif not found:
                self.mended.append(entry)

    def covers(self, finding: Finding, solver: Solver) -> bool:
        return any(entry.covers(finding, solver) for entry in self.still_failing)

    def expects_a_hang(self, claim: Claim) -> bool:
        return any((e.claim, e.symptom) == (claim.id, "timeout") for e in self.still_failing)


def _checked(entry: Entry) -> Entry:
    claim = catalogue.named(str(entry.claim))
    if not claim.law or claim.id != entry.claim:
        raise HingecheckError(f"{entry.claim} is not the id of a claim about solvers")
    if not str(entry.reason).strip():
        raise HingecheckError(f"the entry for {entry.claim} has no reason")
    if entry.only_when and entry.only_when not in BY_NAME:
        raise HingecheckError(f"only_when is one of {', '.join(BY_NAME)}")
    from_record(entry.input)
    return entry
