"""A report as it goes back to a student, with paths as they handed them in."""

from dataclasses import replace
from pathlib import Path

from hingecheck.reports.report import ClaimResult, Report


def relative(text: str, folder: Path | None) -> str:
    """Without the passing name of the scratch folder, which would differ from run to run."""
    return text.replace(f"{folder}/", "").replace(str(folder), ".") if folder else text


def relative_report(report: Report, folder: Path | None) -> Report:
    def claim(result: ClaimResult) -> ClaimResult:
        failure = result.failure and replace(
            result.failure,
            message=relative(result.failure.message, folder),
            traceback=relative(result.failure.traceback, folder),
            output=relative(result.failure.output, folder),
            snippet=relative(result.failure.snippet, folder),
        )
        return replace(result, failure=failure)

    notes = tuple(relative(note, folder) for note in report.notes)
    return replace(report, claims=tuple(map(claim, report.claims)), notes=notes)
