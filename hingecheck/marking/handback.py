"""A report as a student under an assignment should read it."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from hingecheck.reports.report import ClaimResult, Report

_FLAG = re.compile(r"(?<![\w-])--[A-Za-z]")
_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z])")
_INSTEAD = "The assignment settles such things, so the code has to follow the handout."


def without_flags(text: str) -> str:
    """The text, less its advice on flags, which an assignment does not allow."""
    if not _FLAG.search(text):
        return text
    return " ".join([*filter(None, map(_cause, _SENTENCE_END.split(text))), _INSTEAD])


def _cause(sentence: str) -> str:
    """A sentence that names a flag may first say, up to a colon or a "so", what is wrong."""
    if not (flag := _FLAG.search(sentence)):
        return sentence
    cause = re.match(r"(?!If |Say |Declare )(.+?)(?::|, so) ", sentence[: flag.start()])
    return f"{cause[1]}." if cause else ""


def reworded(report: Report, ours: Callable[[str], str], theirs: Callable[[str], str]) -> Report:
    """With our own words passed through one function, and code and output through the other."""

    def claim(result: ClaimResult) -> ClaimResult:
        failure = result.failure and replace(
            result.failure,
            message=ours(result.failure.message),
            traceback=theirs(result.failure.traceback),
            output=theirs(result.failure.output),
            snippet=theirs(result.failure.snippet),
        )
        return replace(result, failure=failure)

    diagnoses = (replace(d, text=ours(d.text), hint=ours(d.hint)) for d in report.diagnoses)
    return replace(
        report,
        claims=tuple(map(claim, report.claims)),
        notes=tuple(note for note in map(ours, report.notes) if note != _INSTEAD),
        diagnoses=tuple(diagnoses),
    )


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
