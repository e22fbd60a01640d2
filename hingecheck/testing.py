"""Claims about solvers as pytest tests."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest

from hingecheck.checking import pipeline
from hingecheck.checking.options import Options
from hingecheck.checking.plan import asked_for
from hingecheck.claims import catalogue
from hingecheck.claims.claim import Claim, law_of
from hingecheck.errors import HingecheckError
from hingecheck.reports import terminal
from hingecheck.reports.report import ClaimResult, Outcome, Report
from hingecheck.reports.wording import harmless
from hingecheck.solvers.target import Command, label


@dataclass(eq=False)
class CheckedSolver:
    """A solver and its options. It is checked once, when the first of its tests runs.

    So a test's outcome does not depend on which others were selected, or on which worker runs it.
    """

    solver: object
    options: Options
    claims: list[Claim]  # those asked for

    @staticmethod
    def of(solver: object, options: Options) -> "CheckedSolver":
        return CheckedSolver(solver, options, asked_for(options, catalogue.claims()))

    @cached_property
    def result(self) -> Report | HingecheckError:
        try:
            return pipeline.check(self.solver, self.options)
        except HingecheckError as error:
            return error

    def expects(self, claim: Claim) -> bool:
        exercise = law_of(claim).exercise
        return not exercise or exercise.name in self.options.exercises

    def settle(self, claim_id: str) -> None:
        """End the running test as the claim ended."""
        __tracebackhide__ = True
        report = self.result
        if isinstance(report, HingecheckError):
            pytest.fail(harmless(report), pytrace=False)
        for claim in report.claims:
            if claim.id == claim_id:
                named = bool(self.options.claims) and claim.id in report.requested
                return _end_as(claim, report, may_skip=not (named and report.skipped_all_requested))
        pytest.skip("it does not apply to this solver")


def _end_as(claim: ClaimResult, report: Report, may_skip: bool) -> None:
    __tracebackhide__ = True
    for notice in claim.mended:
        warnings.warn(notice, stacklevel=1)
    match claim.outcome:
        case Outcome.FAILED:
            root = report if claim is report.failures[0] else None
            pytest.fail(terminal.failure(claim, root).plain, pytrace=False)
        case Outcome.INCONCLUSIVE:
            pytest.fail(f"inconclusive: {claim.reason}", pytrace=False)
        case Outcome.KNOWN:
            pytest.xfail(claim.reason)
        case Outcome.NEW:
            warnings.warn(f"{claim.id}: {claim.reason}", stacklevel=1)
            pytest.xfail(claim.reason)
        case Outcome.BLOCKED:
            pytest.skip(f"blocked: {claim.reason}")
        case Outcome.SKIPPED if not may_skip:
            pytest.fail(f"all that was asked for was skipped: {claim.reason}", pytrace=False)
        case Outcome.SKIPPED:
            pytest.skip(claim.reason)


@dataclass(frozen=True, repr=False)
class SolverClaim:
    """The `claim` that a parametrized test receives."""

    id: str
    _checked: CheckedSolver

    def __call__(self, solver: object) -> None:
        __tracebackhide__ = True
        same = solver is self._checked.solver
        (self._checked if same else CheckedSolver.of(solver, self._checked.options)).settle(self.id)

    def __repr__(self) -> str:
        return self.id


def parametrize(solvers: Iterable[object], shared: Mapping[str, object]) -> pytest.MarkDecorator:
    if isinstance(solvers, str) or not isinstance(solvers, Iterable):
        raise HingecheckError("parametrize_with_claims takes a list of solvers.")
    pairs = list(map(_with_options, list(solvers) or [()]))
    names = Counter(_name(solver) for solver, _ in pairs)
    cases = []
    for solver, own in pairs:
        checked, name = CheckedSolver.of(solver, Options.of({**shared, **own})), _name(solver)
        if names[name] > 1:  # its options tell it apart
            name += "".join(f"-{key}={value}" for key, value in own.items() if key != "known")
        for claim in filter(checked.expects, checked.claims):
            case = SolverClaim(claim.id, checked)
            cases.append(pytest.param(solver, case, id=f"{name}-{claim.id}"))
    return pytest.mark.parametrize(("solver", "claim"), cases)


def _with_options(given: object) -> tuple[object, Mapping[str, object]]:
    if not isinstance(given, tuple):
        return given, {}
    if len(given) != 2 or not isinstance(given[1], Mapping):
        raise HingecheckError("parametrize_with_claims takes solvers, or pairs (solver, options).")
    return given


def _name(solver: object) -> str:
    """The same on every machine, so without folders."""
    if isinstance(solver, Command):
        return " ".join(Path(word).name for word in solver.words)
    if isinstance(solver, str | Path):
        return Path(solver).name
    return label(getattr(solver, "func", solver)).replace(" ", "")
