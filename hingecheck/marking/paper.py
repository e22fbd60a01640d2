"""What one run finds about one submission. Its score and its pages are made from this alone."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from hingecheck.course.assignment import Assignment
from hingecheck.marking import scoring
from hingecheck.marking.score import Flag, Mark, Overrides, Score, add_up
from hingecheck.reports import html
from hingecheck.reports.data import SCHEMA, Stored


@dataclass(frozen=True)
class Paper:
    report: Stored | None = None
    flags: Mapping[Flag, str] = field(default_factory=dict)
    html: str = ""  # the report, for the body of a page
    text: str = ""  # and as a terminal shows it
    marks: Sequence[Mark] | None = None  # from the first release, which stored too little to redo

    def score(
        self, assignment: Assignment, late: bool = False, overrides: Overrides | None = None
    ) -> Score:
        earned = scoring.marks(assignment, self.report) if self.marks is None else self.marks
        penalty = assignment.rubric.late_penalty if late else 0
        return add_up(assignment.parts, earned, self.flags, penalty, overrides or {})

    def to_dict(self, score: Score) -> dict[str, object]:
        unchecked = {"schema": SCHEMA, "passed": False, "claims": [], "diagnoses": []}
        return {
            **(self.report or unchecked),
            "score": score.total,
            "max_score": score.max_score,
            "marks": list(map(asdict, score.marks)),
            "adjustments": list(map(asdict, score.adjustments)),
            "flags": dict(score.flags),
        }

    def to_html(self, score: Score, title: str, student: str = "") -> str:
        context = {"score": score, "title": title, "student": student, "body": self.html}
        return html.render(__package__, "student.html", **context)
