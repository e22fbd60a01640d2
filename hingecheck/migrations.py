"""What earlier releases stored, in today's formats. No other module knows an old version."""

import copy
import html
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

Document = dict[str, Any]

# Those that there were when files of known failures did not yet list them.
_FIRST_CLAIMS = """
in-time no-crash well-shaped finite optimal inputs-unchanged dual-problem kkt-three-cases
history-free solution-unique objective-well-defined row-order-free w-from-violators margin-width
hard-margin-unique c-trades-margin large-c-is-hard-margin tiny-c-ignores-data nine-objectives
nine-error-table nine-slacks outlier-table add-easy-point outlier-pull-capped kernel-dual
beyond-margin-zero bound-count-is-violations many-free-means-unconverged drop-non-support
loo-support-bound loo-alpha-threshold radius-margin xi-alpha gamma-scale gamma-auto several-classes
weight-repeats-row fractional-weights weighted-mean zero-weight-deletes-row support-names-rows
sparse-input sparse-unsorted sparse-repeated sparse-weights numeric-labels text-labels fortran-order
strided-input float32-input integer-input read-only-input refit-forgets clone-fits-afresh
gamma-scale-sparse outlives-one-class outlives-nan outlives-wrong-width class-weights
balanced-classes class-and-row-weights balanced-counts-weights weights-of-several
class-weights-of-several sparse-of-several zero-weight-class scores-match-parameters
predictions-match-scores row-by-row predicts-own-labels unseen-rows predicts-among-several
labels-of-several sparse-scores survives-saving probabilities-add-up probabilities-match-predictions
large-scale tiny-scale far-from-origin huge-c tiny-c exercise-hinge exercise-zero-one
exercise-objective exercise-subgradient exercise-loo-bound exercise-zero-one-minimum
exercise-squared-fit exercise-hinge-metric wider-problems search
"""


def assignment(file: Document) -> Document:
    """An assignment file of any version, as the latest."""
    if file.get("schema", 1) != 1:
        return file
    file = copy.deepcopy(file)
    with suppress(AttributeError, TypeError):  # a table of the wrong form is for the reader to name
        solver = file.get("solver", {})
        if solver.pop("partial_credit", None) == [0, 0, 0]:
            file.setdefault("rubric", {}).setdefault("ceiling", 0)
        # Its handout promised small problems, and the textbook's objective in the exercises.
        if "schema" in file:
            file.setdefault("limits", {}).setdefault("most_rows", 0)
            for exercise in file.get("exercises", {}).values():
                exercise.setdefault("textbook", True)
    return file | {"schema": 2}


def known_failures(file: Document) -> Document:
    """A file of known failures of any version, as the latest."""
    return file | {"schema": 2, "claims": _FIRST_CLAIMS.split()} if file["schema"] == 1 else file


def is_old_grade(record: Document) -> bool:
    return "version" not in record


def grade(record: Document, page: str, row: Mapping[str, str], terms: str) -> Document:
    """A student's record of version 1 or 2, given their page and their row of grades.csv.

    It keeps its marks, unless it was run on today's `terms` and so can be scored as any other is.
    """
    record = dict(record)
    run = record.pop("run", None) or _first_run(record, page, row)
    sender = run["sender"] | {"platform": run["sender"].get("platform") or ""}
    sender["late_on_platform"] = sender["late"] and bool(sender["platform"])
    upload = re.search(r"_(\d+)_report\.\w+$", sender.get("reply_to", ""))  # Canvas's number
    can_be_scored = run["terms"] == terms and "forbidden-call" not in run["flags"]
    title = re.search(r'<main[^>]*>\s*<p class="quiet">(.*?)</p>', page)
    return record | {
        "version": 3,
        "title": html.unescape(title[1]) if title else "",
        "flags": run["flags"],
        "kept_marks": None if can_be_scored else run["marks"] or _earned(record),
        "sender": sender,
        "attempt": {"number": int(upload[1]) if upload else 0},
        "terms": run["terms"],
        "digest": "",
        "html": run["html"],
        "text": run["text"],
    }


def _first_run(record: Document, page: str, row: Mapping[str, str]) -> Document:
    """Version 1 kept the id and lateness in the table, and the findings in the page."""
    student, number = record["student"], row.get("id", "")
    name, late = student.removesuffix(f" ({number})"), bool(row.get("late"))
    findings = re.search(r"<h1><span.*(?=</main>)", page, re.DOTALL)
    return {
        "sender": {"student": student, "name": name, "id": number, "late": late},
        "terms": "",
        "flags": record["flags"],
        "marks": record["marks"],
        "html": findings[0] if findings else "",
        "text": "",
    }


def _earned(record: Document) -> list[Document]:
    """Version 2 stored marks with the overrides in them, and the cost of a forbidden call apart."""
    marks: list[Document] = copy.deepcopy(record["marks"])
    for mark in marks:
        if before := re.fullmatch(r"Set by .* It had earned ([\d.]+)\.", mark["reason"], re.DOTALL):
            mark |= {"score": float(before[1]), "reason": "An earlier release gave this mark."}
    for change in record.get("adjustments", ()):
        if change["cause"] == "forbidden call":
            left = 1 + change["points"] / sum(mark["score"] for mark in record["marks"])
            for mark in marks:
                mark["score"] *= left
                mark["reason"] += f" A forbidden call costs {1 - left:.0%} of that."
    return marks
