"""The page for the whole class."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from hingecheck.classroom.grade import Grade, Remarks
from hingecheck.classroom.lms.roster import bare
from hingecheck.marking.exam import Exam
from hingecheck.marking.score import Mark, decimal
from hingecheck.reports import html

_BANDS = (*(f"{low} to under {low + 10}%" for low in range(0, 100, 10)), "Full marks")
_OUTCOMES = ("full marks", "some marks", "no marks")

Groups = dict[str, list[int]]  # the rows of the table of students, by what they have in common


class Part(NamedTuple):
    worth: float
    mean: float | None
    groups: Groups


def summary(grades: Sequence[Grade]) -> str:
    scores = [grade.score.total for grade in grades if grade.score.total is not None]
    counted = f"{len(scores)} of {len(grades)} submissions have a score"
    if not scores:
        return f"{counted}."
    median, mean = decimal(statistics.median(scores)), decimal(statistics.mean(scores))
    return f"{counted}: median {median}, mean {mean}, out of {decimal(grades[0].score.max_score)}."


def page(exam: Exam, grades: Sequence[Grade], remarks: Remarks) -> str:
    bands = _groups(grades, _band)
    return html.render(
        __package__,
        "class.html",
        exam=exam,
        grades=grades,
        summary=summary(grades),
        remarks=remarks,
        bands={band: bands.get(band, []) for band in reversed(_BANDS)},
        parts={name: _part(grades, name, worth) for name, worth in exam.assignment.parts.items()},
        outcomes=_OUTCOMES,
        diagnoses=_groups(grades, lambda grade: grade.diagnoses.values()),
        failed=_groups(grades, lambda grade: grade.failed.values()),
        states=_groups(grades, _states),
        decimal=decimal,
        bare=bare,
    )


def _groups(grades: Sequence[Grade], having: Callable[[Grade], Iterable[str]]) -> Groups:
    """The largest first."""
    groups: Groups = defaultdict(list)
    for row, grade in enumerate(grades):
        for words in dict.fromkeys(having(grade)):
            groups[words].append(row)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _band(grade: Grade) -> list[str]:
    total, most = grade.score.total, grade.score.max_score
    return [] if total is None else [_BANDS[int(round(10 * total / most, 9))]]


def _states(grade: Grade) -> list[str]:
    states = {"Without a score": grade.score.total is None, "Late": grade.sender.late}
    return [words for words in states if states[words]] + [f.words for f in grade.score.flags]


def _part(grades: Sequence[Grade], name: str, worth: float) -> Part:
    def marks(grade: Grade) -> list[Mark]:
        return [mark for mark in grade.score.marks if mark.part == name]

    def outcome(mark: Mark) -> str:
        return _OUTCOMES[0 if mark.score == worth else 1 if mark.score else 2]

    scores = [mark.score for grade in grades for mark in marks(grade)]
    found = _groups(grades, lambda grade: map(outcome, marks(grade)))
    groups = {f"{name}: {words}": found.get(words, []) for words in _OUTCOMES}
    return Part(worth, statistics.mean(scores) if scores else None, groups)
