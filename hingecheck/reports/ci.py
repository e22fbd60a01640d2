"""A report for continuous integration: JUnit XML, and GitHub's annotations and step summary."""

import html
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hingecheck.errors import HingecheckError
from hingecheck.reports import terminal
from hingecheck.reports.report import ClaimResult, Outcome, Report
from hingecheck.reports.wording import harmless

_MOST_ANNOTATIONS = 10  # of one level; GitHub drops the rest
_LONGEST_DETAIL = 20_000  # characters for one claim, to stay under a summary's limit of 1 MiB
_NOTHING = "No claim was checked."
_JUNIT_TAGS = {
    Outcome.FAILED: "failure",
    Outcome.INCONCLUSIVE: "error",
    Outcome.SKIPPED: "skipped",
    Outcome.BLOCKED: "skipped",
    Outcome.KNOWN: "skipped",
    Outcome.NEW: "skipped",
}


def junit(report: Report) -> str:
    """One test case for each claim, in the dialect that pytest writes."""
    root = Element("testsuites", name="hingecheck")
    suite = SubElement(root, "testsuite", name=harmless(report.solver))
    for claim in report.claims:
        case = SubElement(suite, "testcase", classname=harmless(report.solver), name=claim.id)
        if tag := _JUNIT_TAGS.get(claim.outcome):
            child = SubElement(case, tag, message=harmless(_headline(claim)))
            if tag == "skipped":
                child.set("type", f"pytest.{'xfail' if claim.outcome is Outcome.KNOWN else 'skip'}")
            child.text = _detail(claim, report) if claim.outcome is Outcome.FAILED else None
    if _checked_nothing(report):
        case = SubElement(suite, "testcase", classname=harmless(report.solver), name="check")
        SubElement(case, "error", message=harmless(report.error) or _NOTHING)
    SubElement(suite, "system-out").text = harmless("\n".join(_remarks(report)))
    tags = Counter(element.tag for element in suite.iter())
    counted = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    suite.attrib |= {name: str(tags[tag]) for name, tag in counted.items()}
    indent(root)
    document = tostring(root, "unicode", xml_declaration=False)
    # XML cannot hold these two characters in any spelling.
    document = re.sub("[\ufffe\uffff]", "\ufffd", document)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{document}\n'


def publish(report: Report) -> None:
    """Print the annotations and, inside GitHub Actions, add to the step's summary."""
    for line in annotations(report):
        print(line)
    if file := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(file).open("a", encoding="utf-8") as page:
                page.write(summary(report))
        except OSError as error:
            raise HingecheckError(f"Cannot write {file}: {error.strerror}.") from None


def annotations(report: Report) -> Iterator[str]:
    undecided = [claim for claim in report.claims if claim.outcome is Outcome.INCONCLUSIVE]
    errors = [(claim.id, _detail(claim, report)) for claim in [*report.failures, *undecided]]
    if _checked_nothing(report):
        errors.append(("check", report.error or _NOTHING))
    warnings = [("note", note) for note in report.notes]
    place = f"file={_escaped(report.source, ':,')}," if report.source else ""
    for level, entries in (("error", errors), ("warning", warnings)):
        for name, text in entries[:_MOST_ANNOTATIONS]:
            title = _escaped(f"hingecheck {name}: {report.solver}", ":,")
            yield f"::{level} {place}title={title}::{_escaped(text)}"


def summary(report: Report) -> str:
    """Users' text goes only inside blocks of HTML, where Markdown is not read."""

    def text(words: str) -> str:
        return html.escape(harmless(words)).replace("\n", "&#10;")

    blocks = [f"<h3>{report.verdict}: <code>{text(report.solver)}</code></h3>"]
    blocks += [f"<p>{text(remark)}</p>" for remark in _remarks(report)]
    blocks += [f"<pre>{text(_detail(claim, report))}</pre>" for claim in report.failures]
    rows = "".join(
        f"<tr><td>{claim.id}</td><td>{claim.outcome}</td><td>{text(claim.reason)}</td></tr>"
        for claim in sorted(report.claims, key=lambda claim: claim.outcome is Outcome.PASSED)
    )
    table = f"<table><tr><th>Claim</th><th>Outcome</th><th>Reason</th></tr>{rows}</table>"
    blocks.append(f"<details><summary>Every claim</summary>{table}</details>")
    return "".join(f"{block}\n\n" for block in blocks)


def _remarks(report: Report) -> list[str]:
    summary = report.error or f"{report.summary}. Judged on {report.terms}."
    return [*map(str, report.certificates), summary, *report.notes]


def _checked_nothing(report: Report) -> bool:
    return report.exit_code == 2 and all(c.outcome != Outcome.INCONCLUSIVE for c in report.claims)


def _headline(claim: ClaimResult) -> str:
    if claim.outcome is Outcome.FAILED and claim.failure:
        return claim.failure.message
    return f"{claim.outcome}: {claim.reason}"


def _detail(claim: ClaimResult, report: Report) -> str:
    if claim.outcome is not Outcome.FAILED:
        return _headline(claim)
    return terminal.failure(claim, report).plain[:_LONGEST_DETAIL]


def _escaped(text: str, also: str = "") -> str:
    """As a workflow command needs it."""
    return "".join(f"%{ord(c):02X}" if c in f"%\n{also}" else c for c in harmless(text))
