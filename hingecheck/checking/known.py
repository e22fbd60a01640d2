"""Known failures: faults that a maintainer has accepted, each with the input that shows it.

An entry excuses only failures with its symptom, and only where its fault was seen to live: on one
kind of problem, within one library or stress claim, or else on the very inputs that failed.

The file also lists the claims that there were when it was written. A later one fails no gate.
"""

import json
import textwrap
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from hingecheck import files, migrations
from hingecheck.checking.log import Exhibits, Finding, Log, by_failed_claim
from hingecheck.claims.catalogue import Catalogue, claims
from hingecheck.claims.claim import Claim, law_of
from hingecheck.claims.law import OPTIMAL
from hingecheck.claims.solver import Rulebook
from hingecheck.claims.suite import CONTRACT
from hingecheck.errors import HingecheckError
from hingecheck.kinds import KernelName
from hingecheck.problems.pool import Posing
from hingecheck.problems.records import as_recorded, own_problem, to_record
from hingecheck.problems.traits import BY_NAME, confining_trait
from hingecheck.reports.report import ClaimResult, Outcome, Report
from hingecheck.validation import validated
from hingecheck.verdict.problem import Problem
from hingecheck.worker.symptom import Symptom

SCHEMA = 2
MOST_LISTED_DEATHS = 35  # in one run. Each costs a restart, and a hang a wait too
_Text = Annotated[str, Field(pattern=r"\S", description="some text")]
_TRAITS = f"one of {', '.join(BY_NAME)}"


class _Written(BaseModel):
    """An entry as the file has it."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    claim: _Text
    reason: _Text
    symptom: _Text
    input: dict[str, object]
    only_when: str = Field("", pattern=f"^({'|'.join(BY_NAME)})?$", description=_TRAITS)
    also: list[str] = Field([], description="a list of fingerprints")


@dataclass(frozen=True, eq=False)
class Entry:
    claim: Claim
    reason: str
    symptom: str
    input: Mapping[str, object]
    only_when: str = ""  # the name of a trait
    also: list[str] = field(default_factory=list)  # fingerprints of other failing inputs

    @property
    def is_narrow(self) -> bool:
        return law_of(self.claim).suite is not CONTRACT

    @property
    def notice(self) -> str:
        return f"The known failure of {self.claim.id} passes now, so remove it: {self.reason}"

    def problem(self, pose: Posing) -> Problem:
        recorded = self.input.get("kernel")
        kernel = recorded["name"] if isinstance(recorded, Mapping) else KernelName.LINEAR
        if kernel != pose.kernel and "kernel" not in self._params:
            raise HingecheckError(
                f"The known failure of {self.claim.id} is for the {kernel} kernel, and the "
                f"solver's is {pose.kernel}. Give each solver a file of its own."
            )
        return own_problem(self.input, pose)

    @property
    def _params(self) -> dict[str, object]:
        params = self.input.get("params")
        return params if isinstance(params, dict) else {}

    def foresees_a_hang(self, problem: Problem, rulebook: Rulebook) -> bool:
        if self.symptom != Symptom.TIMEOUT:
            return False
        if self.only_when:
            return self._has_the_trait(problem, rulebook)
        return not self.is_narrow and self._lists(problem)

    def covers(self, finding: Finding, rulebook: Rulebook) -> bool:
        problem = finding.problem
        # Where (w, b) goes wrong, α sometimes goes wrong alone. That is no second fault.
        milder = (self.symptom, finding.symptom) == (Symptom.NOT_OPTIMAL, Symptom.ALPHA)
        if finding.symptom != self.symptom and not (milder and self.is_narrow):
            return False
        if not self._params.items() <= dict(problem.delivery.params).items():
            return False
        if self.only_when:  # the fault shows under any claim that poses such a problem
            return self._has_the_trait(problem, rulebook)
        return finding.claim is self.claim and (self.is_narrow or self._lists(problem))

    def _has_the_trait(self, problem: Problem, rulebook: Rulebook) -> bool:
        return bool(BY_NAME[self.only_when].holds(problem, rulebook.optimum(problem)))

    def _lists(self, problem: Problem) -> bool:
        return problem.fingerprint in (*self.also, as_recorded(self.input).fingerprint)


def hangs_on(entries: Iterable[Entry], rulebook: Rulebook, problem: Problem) -> bool:
    """Whether the solver is known to hang on it, so that waiting would teach nothing."""
    return any(entry.foresees_a_hang(problem, rulebook) for entry in entries)


def hangs_under(entries: Iterable[Entry], claim: Claim | None) -> bool:
    return any((entry.claim, entry.symptom) == (claim, Symptom.TIMEOUT) for entry in entries)


def updated(
    entries: Iterable[Entry], log: Log, exhibits: Exhibits, rulebook: Rulebook
) -> tuple[Entry, ...]:
    """Without those that pass now, and with one for each new failure."""
    kept = [entry for entry in entries if entry not in log.mended]
    return (
        *kept,
        *(_entry(exhibit, log, rulebook) for exhibit in by_failed_claim(exhibits).values()),
    )


def _entry(exhibit: Finding, log: Log, rulebook: Rulebook) -> Entry:
    entry = Entry(
        exhibit.claim, exhibit.violation.message, exhibit.symptom, to_record(exhibit.problem)
    )
    if entry.is_narrow:
        return entry
    others = [finding.problem for finding in log.findings if finding.is_like(exhibit)]
    trait = confining_trait([exhibit.problem, *others], list(log.replies), rulebook.optimum)
    # A trait that most problems have would excuse too much.
    if trait and trait.degenerate:
        return replace(entry, only_when=trait.name)
    return replace(entry, also=sorted({problem.fingerprint for problem in others}))


def read(path: Path, catalogue: Catalogue) -> tuple[Entry, ...]:
    with _reading(path) as document:
        return tuple(_read_entry(dict(record), catalogue) for record in document["failures"])


def with_new_claims(report: Report, path: Path, named: Collection[str]) -> Report:
    """The report, in which a claim that is newer than the file fails only if it was named."""
    with _reading(path) as document:
        covered = {*document["claims"], *named, *(entry["claim"] for entry in document["failures"])}
    new = [c.id for c in report.claims if c.id not in covered and c.outcome is not Outcome.SKIPPED]
    if not new:
        return report
    reason = f"it does not hold, and is newer than {path.name}"

    def announced(claim: ClaimResult) -> ClaimResult:
        is_red = claim.id in new and claim.outcome in (Outcome.FAILED, Outcome.INCONCLUSIVE)
        return replace(claim, outcome=Outcome.NEW, reason=reason) if is_red else claim

    note = (
        f"These claims are newer than {path.name}, and cannot fail the gate until you accept them "
        f"with --write-known: {', '.join(new)}."
    )
    return replace(report, claims=tuple(map(announced, report.claims)), notes=(*report.notes, note))


@contextmanager
def _reading(path: Path) -> Iterator[migrations.Document]:
    try:
        document = migrations.known_failures(json.loads(path.read_bytes()))
        if document["schema"] != SCHEMA:
            raise HingecheckError(f"its schema is {document['schema']!r}, and not {SCHEMA}")
        listed = document["claims"]
        if not (isinstance(listed, list) and OPTIMAL in listed):
            raise HingecheckError("its claims must be the list that --write-known wrote")
        yield document
    except OSError as error:
        raise HingecheckError(f"Cannot read {path}: {error.strerror}.") from None
    except (KeyError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise HingecheckError(f"Cannot use the known failures in {path}: {cause}") from None


def _read_entry(record: Mapping[str, object], catalogue: Catalogue) -> Entry:
    written = validated(_Written, record, f"in the entry for {record['claim']}, the ")
    as_recorded(written.input)  # a bad input should not wait for the solver to load
    return Entry(catalogue.about_solvers(written.claim), **written.model_dump(exclude={"claim"}))


def write(entries: Iterable[Entry], path: Path) -> None:
    """One line a field, so that a change to the file reads well in a review."""
    records = [
        ",\n".join(
            f"   {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}"
            for key, value in (vars(entry) | {"claim": entry.claim.id}).items()
            if value
        )
        for entry in entries
    ]
    listed = ",\n".join(f"  {{\n{record}\n  }}" for record in records)
    ids = json.dumps(sorted(claim.id for claim in claims().laws))
    covered = textwrap.fill(ids, 98, subsequent_indent="  ", break_on_hyphens=False)
    fields = f'"schema": {SCHEMA}', f'"failures": [\n{listed}\n ]', f'"claims": {covered}'
    files.write(path, "{\n " + ",\n ".join(fields) + "\n}\n")
