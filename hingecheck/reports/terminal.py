"""A report for the terminal. Nothing in it is ever read as markup."""

import re
import textwrap
from collections.abc import Sequence
from itertools import zip_longest

from rich.text import Text

from hingecheck.reports.report import IMPLIED, SHOWN_AS, ClaimResult, Outcome, Report
from hingecheck.reports.wording import answer_rows, harmless, problem_lines, without_ci_commands

WIDTH = 100
_STYLES = {
    Outcome.PASSED: "green",
    IMPLIED: "green",
    Outcome.FAILED: "bold red",
    Outcome.SKIPPED: "dim",
    Outcome.BLOCKED: "dim",
    Outcome.INCONCLUSIVE: "yellow",
    Outcome.KNOWN: "yellow",
    Outcome.NEW: "yellow",
}


def whole(report: Report) -> Text:
    text = Text()
    style = ("bold green", "bold red", "bold yellow")[report.exit_code]
    text.append(report.verdict, style).append(f"  {harmless(report.solver)}\n", "bold")
    text.append(f"{'read as':<13}", "dim").append(_paragraph(report.reading, 13).lstrip())
    for certificate in report.certificates:
        text.append(_paragraph(str(certificate)))
    for claim in [*report.failures, *(c for c in report.claims if c.outcome is Outcome.NEW)]:
        text.append("\n").append_text(failure(claim, report))
    text.append("\n")
    for (outcome, reason), ids in _grouped(report.claims).items():
        consequences = outcome is Outcome.BLOCKED and len(ids) > 3
        listed = f"{len(ids)} claims" if consequences else ", ".join(ids)
        listed += f": {reason}" if reason else ""
        text.append(f"{outcome:<13}", _STYLES[outcome]).append(_paragraph(listed, 13).lstrip())
    text.append("\n")
    facts = [("data", report.data)] if report.data else []
    facts += [("judged on", report.terms), *(("note", note) for note in report.notes)]
    for name, fact in facts:
        text.append(f"{name:<13}", "dim").append(_paragraph(fact, 13).lstrip())
    return text.append(f"{report.verdict}: {report.summary}", style)


def failure(claim: ClaimResult, report: Report | None = None) -> Text:
    """One failed claim, with what the whole run says about it."""
    assert claim.failure
    found = claim.failure
    heading = ("NEW", "bold yellow") if claim.outcome is Outcome.NEW else ("FAIL", "bold red")
    text = Text().append(*heading).append(f"  {claim.id}\n", "bold")
    text.append(_paragraph(f"Claim: {claim.statement}"), "dim").append(_paragraph(found.message))
    if found.table:
        text.append("\n").append(_block(found.table))
    text.append("\n").append(_block("\n".join(problem_lines(found))))
    rows = answer_rows(found)
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    for row in rows:
        text.append(_block("   ".join(map(str.ljust, row, widths)).rstrip()))
    for warning in found.warnings:
        text.append(_paragraph(f"It warned: {warning}"), "yellow")
    if found.traceback:
        text.append("\n").append(_block(found.traceback))
    if found.output:
        last = "\n".join(found.output.splitlines()[-12:])
        text.append("\n  It printed:\n", "dim").append(_block(last, "    | "))
    if report is not None and claim.outcome is Outcome.FAILED:
        text.append_text(_explanation(claim, report))
    if found.repair:
        text.append("\n").append(_paragraph(found.repair.sentence), "bold cyan")
        text.append(_block(found.repair.excerpt))
    if report is not None and (diff := report.diff(found)):
        text.append("\n").append(_block(diff, "    "))
    if found.snippet:
        text.append("\n  To reproduce:\n", "dim").append(_block(found.snippet, "    "))
    return text


def _explanation(claim: ClaimResult, report: Report) -> Text:
    text = Text()
    if claim is report.failures[0] and report.tally.failed and report.tally.tried > 1:
        text.append("\n").append(_paragraph(str(report.tally)))
    for diagnosis in report.diagnoses_of(claim):
        text.append("\n").append(f"  Diagnosis: {harmless(diagnosis.id)}\n", "bold cyan")
        text.append(_paragraph(diagnosis.text, 4)).append(_paragraph(diagnosis.hint, 4))
        if diagnosis.claim:
            text.append(f"    See: hingecheck explain {diagnosis.claim}\n", "dim")
    return text


def _grouped(claims: Sequence[ClaimResult]) -> dict[tuple[str, str], list[str]]:
    groups: dict[tuple[str, str], list[str]] = {}
    for claim in sorted(claims, key=lambda claim: SHOWN_AS.index(claim.shown_as)):
        groups.setdefault((claim.shown_as, claim.reason), []).append(claim.id)
    return groups


def _paragraph(words: str, indent: int = 2) -> str:
    margin = " " * indent
    wrapper = textwrap.TextWrapper(WIDTH, margin, margin, break_on_hyphens=False)
    # A flag stays on one line with its value, so that it can be copied.
    lines = re.sub(r"(--[a-z-]+) ", "\\1\0", harmless(words)).splitlines()
    wrapped = "".join(wrapper.fill(line) + "\n" for line in lines)
    return without_ci_commands(wrapped.replace("\0", " "))


def _block(lines: str, margin: str = "  ") -> str:
    indented = "".join(f"{margin}{line}\n" for line in harmless(lines).splitlines())
    return without_ci_commands(indented)
