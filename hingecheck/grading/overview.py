"""The page for the whole class."""

import statistics
from collections import Counter
from collections.abc import Sequence

from hingecheck.grading.exam import Exam
from hingecheck.grading.grade import Grade, Remarks
from hingecheck.grading.score import decimal
from hingecheck.reports import html

_BANDS = (*(f"{low} to under {low + 10}%" for low in range(0, 100, 10)), "full marks")


def summary(grades: Sequence[Grade]) -> str:
    scores = [grade.score.total for grade in grades if grade.score.total is not None]
    counted = f"{len(scores)} of {len(grades)} submissions have a score"
    if not scores:
        return f"{counted}."
    median, mean = decimal(statistics.median(scores)), decimal(statistics.mean(scores))
    return f"{counted}: median {median}, mean {mean}, out of {decimal(grades[0].score.max_score)}."


def page(exam: Exam, grades: Sequence[Grade], remarks: Remarks) -> str:
    shares = [g.score.total / g.score.max_score for g in grades if g.score.total is not None]
    bands = Counter(_BANDS[int(round(10 * share, 9))] for share in shares)
    diagnoses = Counter(diagnosis for grade in grades for diagnosis in grade.diagnoses)
    failed = Counter(claim for grade in grades for claim in grade.failed)
    return html.render(
        __package__,
        "class.html",
        exam=exam,
        grades=grades,
        summary=summary(grades),
        remarks=remarks,
        bands=[(band, bands[band]) for band in reversed(_BANDS)],
        diagnoses=diagnoses.most_common(10),
        failed=failed.most_common(10),
        decimal=decimal,
    )
