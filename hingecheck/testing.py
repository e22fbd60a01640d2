"""Claims about solvers as pytest tests."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from hingecheck.checking.examination import examine
from hingecheck.checking.options import Options
from hingecheck.checking.session import law_of, selected
from hingecheck.claims.claim import Claim
from hingecheck.errors import HingecheckError
from hingecheck.reports import terminal
from hingecheck.reports.findings import Outcome
from hingecheck.reports.report import Report
from hingecheck.reports.wording import harmless
from hingecheck.solvers.target import Command, label


@dataclass(eq=False)
class Subject:
    """A solver and its options. It is checked once, when the first of its tests runs.

    So a test's outcome does not depend on which others were selected, or on which worker runs it.
    """

    solver: object
    options: Options

    @cached_property
    def result(self) -> Report | HingecheckError:
        try:
            return examine(self.solver, self.options)
        except HingecheckError as error:
            return error

    def settle(self, claim_id: str) -> None:
        """End the running test as the claim ended."""
        __tracebackhide__ = True
        report = self.result
        if isinstance(report, HingecheckError):
            pytest.fail(harmless(report), pytrace=False)
        for note in report.notes:
            if note.startswith(f"The known failure of {claim_id} "):
                warnings.warn(note, stacklevel=1)
        claim = next((claim for claim in report.claims if claim.id == claim_id), None)
        if claim is None:
            pytest.skip("the file has no function for it")
        match claim.outcome:
            case Outcome.FAILED:
                root = report if claim is report.failures[0] else None
                pytest.fail(terminal.failure(claim, root).plain, pytrace=False)
            case Outcome.INCONCLUSIVE:
                pytest.fail(f"inconclusive: {claim.reason}", pytrace=False)
            case Outcome.KNOWN:
                pytest.xfail(claim.reason)
            case Outcome.BLOCKED:
                pytest.skip(f"blocked: {claim.reason}")
            case Outcome.SKIPPED:
                pytest.skip(claim.reason)


@dataclass(frozen=True, repr=False)
class SolverClaim:
    """The `claim` that a parametrized test receives."""

    id: str
    _subject: Subject

    def __call__(self, solver: object) -> None:
        __tracebackhide__ = True
        same = solver is self._subject.solver
        (self._subject if same else Subject(solver, self._subject.options)).settle(self.id)

    def __repr__(self) -> str:
        return self.id


def parametrize(solvers: Iterable[object], shared: Mapping[str, Any]) -> Callable[..., Any]:
    if isinstance(solvers, str) or not isinstance(solvers, Iterable):
        raise HingecheckError("parametrize_with_claims takes a list of solvers.")
    pairs = [given if isinstance(given, tuple) else (given, {}) for given in solvers]
    if not pairs or any(len(pair) != 2 or not isinstance(pair[1], Mapping) for pair in pairs):
        raise HingecheckError("parametrize_with_claims takes solvers, or pairs (solver, options).")
    names = Counter(_name(solver) for solver, _ in pairs)
    cases = []
    for solver, own in pairs:
        subject, name = Subject(solver, Options.of({**shared, **own})), _name(solver)
        if names[name] > 1:  # its options tell it apart
            name += "".join(f"-{key}={value}" for key, value in own.items() if key != "known")
        cases += [
            pytest.param(solver, SolverClaim(claim.id, subject), id=f"{name}-{claim.id}")
            for claim in selected(subject.options)
            if _expected(claim, subject.options)
        ]
    return pytest.mark.parametrize(("solver", "claim"), cases)


def _name(solver: object) -> str:
    """The same on every machine, so without folders."""
    if isinstance(solver, Command):
        return " ".join(Path(word).name for word in solver.words)
    if isinstance(solver, str | Path):
        return Path(solver).name
    return label(getattr(solver, "func", solver)).replace(" ", "")


def _expected(claim: Claim, options: Options) -> bool:
    return law_of(claim).exercise in ("", *options.exercises)
