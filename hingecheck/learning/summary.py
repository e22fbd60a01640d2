"""End a pytest run with what it proved, tested and refuted.

This is a plugin and no conftest, because the process that prints may have collected nothing: under
xdist it sees only the workers' reports. It loads in every run, and is silent if no claim ran.
"""

import inspect
import textwrap
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter

    from hingecheck.claims.claim import Check, Claim, Evidence


@dataclass(frozen=True)
class _CheckRun:
    """One check of a claim, as text that can travel in a report."""

    claim: str
    status: str
    evidence: str
    usually: str
    statement: str
    description: str


_ENTRY = pytest.StashKey[_CheckRun]()


def include(test: pytest.Item, claim: "Claim", evidence: "Evidence", check: "Check") -> None:
    description = inspect.getdoc(check) or ""
    test.stash[_ENTRY] = _CheckRun(
        claim.id, str(claim.status), str(evidence), claim.usually, claim.statement, description
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.when == "call" and _ENTRY in item.stash:
        vars(report)["hingecheck"] = asdict(item.stash[_ENTRY])
    return report


def pytest_terminal_summary(terminalreporter: "TerminalReporter", config: pytest.Config) -> None:
    def entries(outcome: str) -> list[_CheckRun]:
        reports = terminalreporter.stats.get(outcome, [])
        found = (
            _CheckRun(**report.hingecheck) for report in reports if hasattr(report, "hingecheck")
        )
        return sorted(found, key=lambda entry: (entry.claim, entry.description))

    passed, failed = entries("passed"), {entry.claim for entry in entries("failed")}
    if passed or failed:
        terminalreporter.section("the claims")
        # One failing check leaves its whole claim in doubt.
        standing = [entry for entry in passed if entry.claim not in failed]
        for line in _summary(standing, sorted(failed), config.get_verbosity() > 0):
            terminalreporter.line(line)


def _summary(standing: list[_CheckRun], failed: list[str], verbose: bool) -> Iterator[str]:
    from hingecheck.claims.claim import Evidence

    claims = Counter(evidence for evidence, _ in {(e.evidence, e.claim) for e in standing})
    yield from _count("Proved", claims[Evidence.PROOF], "by symbolic algebra")
    yield from _count("Tested", claims[Evidence.PROPERTY], "on random and worked examples")
    yield from _count("Recomputed", claims[Evidence.FIGURE], "against known values")
    counterexamples = [e for e in standing if e.evidence == Evidence.COUNTEREXAMPLE and e.usually]
    yield from _refuted(counterexamples)
    if failed:
        yield from _line("FAILED", f"{len(failed)}: {', '.join(failed)}")
    if verbose:
        yield from _refutations(counterexamples)
    elif counterexamples:
        yield "Add -v to see each counterexample."


def _refuted(counterexamples: list[_CheckRun]) -> Iterator[str]:
    from hingecheck.claims.claim import Status

    false = sorted({e.claim for e in counterexamples if e.status == Status.FALSE})
    conditional = {e.claim for e in counterexamples if e.status == Status.HOLDS_IF}
    yield from _count("Refuted", len(false), f"false as usually taught: {', '.join(false)}")
    yield from _count("Qualified", len(conditional), "refuted if the condition is left out")


def _refutations(counterexamples: list[_CheckRun]) -> Iterator[str]:
    for claim in {entry.claim: entry for entry in counterexamples}.values():
        yield f"\n{claim.claim} ({claim.status})"
        yield from _line("  As taught", claim.usually)
        for entry in counterexamples:
            if entry.claim == claim.claim:
                yield from _line("  But", entry.description)
        yield from _line("  In truth", claim.statement)


def _count(heading: str, claims: int, how: str) -> list[str]:
    noun = "claim" if claims == 1 else "claims"
    return _line(heading, f"{claims} {noun}, {how}") if claims else []


def _line(heading: str, text: str) -> list[str]:
    return textwrap.wrap(
        text,
        100,
        initial_indent=f"{heading:13}",
        subsequent_indent=" " * 13,
        break_on_hyphens=False,
    )
