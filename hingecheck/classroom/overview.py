"""The instructor's pages: one for the whole class, and one for the parts that a person marks."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from hingecheck.classroom.grade import Grade, Remarks
from hingecheck.classroom.names import bare
from hingecheck.classroom.responses import PICTURES
from hingecheck.marking.exam import Exam
from hingecheck.marking.score import Mark, decimal
from hingecheck.reports import html

PAGE, WRITTEN = "index.html", "written.html"
_BANDS = (*(f"{low} to under {low + 10}%" for low in range(0, 100, 10)), "Full marks")
_OUTCOMES = ("full marks", "some marks", "no marks")

Groups = dict[str, list[int]]  # the rows of the table of students, by what they have in common


class PartSummary(NamedTuple):
    worth: float
    mean: float | None
    groups: Groups


class SameAnswers(NamedTuple):
    """Students who give the same wrong answers on one part."""

    mark: Mark  # the first one's
    rows: list[int]


def summary(grades: Sequence[Grade]) -> str:
    scores = [grade.score.total for grade in grades if grade.score.total is not None]
    final = "final " if any(grade.score.unmarked for grade in grades) else ""
    counted = f"{len(scores)} of {len(grades)} submissions have a {final}score"
    if not scores:
        return f"{counted}."
    median, mean = decimal(statistics.median(scores)), decimal(statistics.mean(scores))
    return f"{counted}: median {median}, mean {mean}, out of {decimal(grades[0].score.max_score)}."


def pages(exam: Exam, grades: Sequence[Grade], remarks: Remarks) -> dict[str, bytes]:
    bands, assignment = _groups(grades, _band), exam.assignment
    written = {f"written {n}": t for n, t in assignment.written.items()}
    context = {
        "exam": exam,
        "grades": grades,
        "summary": summary(grades),
        "remarks": remarks,
        "bands": {band: bands.get(band, []) for band in reversed(_BANDS)},
        "parts": {name: _part(grades, name, worth) for name, worth in assignment.parts.items()},
        "outcomes": _OUTCOMES,
        "causes": _groups(grades, lambda grade: grade.causes.values()),
        "same": _same_answers(grades),
        "states": _groups(grades, _states),
        "written": written,
        "pictures": PICTURES,
        "changed_lines": _changed_lines,
        "decimal": decimal,
        "bare": bare,
    }
    templates = {PAGE: "class.html"} | ({WRITTEN: "written.html"} if written else {})
    return {
        page: html.render(__package__, template, **context).encode(errors="backslashreplace")
        for page, template in templates.items()
    }


def _groups(grades: Sequence[Grade], having: Callable[[Grade], Iterable[str]]) -> Groups:
    """The largest first."""
    groups: Groups = defaultdict(list)
    for row, grade in enumerate(grades):
        for words in dict.fromkeys(having(grade)):
            groups[words].append(row)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _same_answers(grades: Sequence[Grade]) -> list[SameAnswers]:
    found: dict[tuple[str, str], SameAnswers] = {}
    for row, grade in enumerate(grades):
        for mark in filter(lambda m: m.fingerprint and m.score < m.max_score, grade.score.marks):
            found.setdefault((mark.part, mark.fingerprint), SameAnswers(mark, [])).rows.append(row)
    return sorted((same for same in found.values() if same.rows[1:]), key=lambda s: -len(s.rows))


def _changed_lines(diff: str) -> str:
    """The report beneath says where they are."""
    return "\n".join(line for line in diff.splitlines()[2:] if line.startswith(("+", "-")))


def _band(grade: Grade) -> list[str]:
    total, most = grade.score.total, grade.score.max_score
    return [] if total is None else [_BANDS[int(round(10 * total / most, 9))]]


def _states(grade: Grade) -> list[str]:
    states = {
        "For you to look at": any(grade.concerns),
        "Without a score": grade.score.total is None,
        "Late": grade.sender.late,
    }
    return [words for words in states if states[words]] + [f.words for f in grade.score.flags]


def _part(grades: Sequence[Grade], name: str, worth: float) -> PartSummary:
    def marks(grade: Grade) -> list[Mark]:
        return [mark for mark in grade.score.marks if mark.part == name]

    def outcome(mark: Mark) -> str:
        return _OUTCOMES[0 if mark.score == worth else 1 if mark.score else 2]

    scores = [mark.score for grade in grades for mark in marks(grade)]
    found = _groups(grades, lambda grade: map(outcome, marks(grade)))
    groups = {f"{name}: {words}": found.get(words, []) for words in _OUTCOMES}
    return PartSummary(worth, statistics.mean(scores) if scores else None, groups)
