"""The one record of a graded submission. It is what is stored, and every output renders it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self, cast

from pydantic import BaseModel, Field, PrivateAttr

from hingecheck.course.assignment import Assignment
from hingecheck.marking import scoring
from hingecheck.marking.score import Adjustment, Flag, Mark, Overrides, Score, add_up
from hingecheck.reports import html, page, terminal
from hingecheck.reports.data import SCHEMA, Stored
from hingecheck.reports.report import Report
from hingecheck.reports.wording import harmless

_UNCHECKED = {"schema": SCHEMA, "passed": False, "claims": [], "diagnoses": []}
_FROM_SCORING = (Flag.OVERRIDDEN, Flag.UNMARKED)


@dataclass
class Sender:
    """A student or a team."""

    student: str  # unique in the class
    name: str  # as the download spells it
    id: str = ""  # on the platform
    platform: str = ""
    reply_to: str = ""  # the name by which the platform knows feedback to be theirs
    id_is_theirs: bool = False  # a gradebook has shown that it is nobody else's
    late: bool = False
    late_on_platform: bool = False  # so a late policy there may charge for it too
    draft: bool = False

    @property
    def key(self) -> str:
        return self.id or f"/{self.name}"


@dataclass(frozen=True)
class Attempt:
    """Which of a student's work was graded, with what tells it from older and newer work."""

    files: str = ""  # a digest of their contents
    source: str = ""  # the folder or zip that it came in
    number: int = 0  # of the upload, on a platform that counts them
    saved: float = 0  # when its newest file was last changed
    replaced: tuple[str, ...] = ()  # the digests of the attempts before it
    marked_before: Overrides = field(default_factory=dict)  # what the instructor set for those
    flags: Mapping[Flag, str] = field(default_factory=dict)  # about how it was handed in


@dataclass(frozen=True)
class Response:
    """What a student wrote or drew for a part that a person marks."""

    source: str  # the file, and the cell of a notebook
    text: str = ""
    attachment: str = ""  # a picture or a document, as a path in the folder of results


class Graded(BaseModel, extra="allow", populate_by_name=True):
    """Beside its own fields, it has the keys of the report's JSON."""

    version: Literal[3] = 3
    student: str = ""
    title: str = ""  # of the assignment
    total: float | None = Field(default=None, alias="score")
    max_score: float = 0
    marks: list[Mark] = []
    adjustments: list[Adjustment] = []
    unmarked: dict[str, float] = {}
    flags: dict[Flag, str] = {}
    kept_marks: list[Mark] | None = None  # an earlier release gave these, on a scale of its own

    sender: Sender | None = None
    attempt: Attempt = Attempt()
    responses: dict[str, list[Response]] = {}  # by part
    terms: str = ""  # a digest of the problems and of how they were put
    digest: str = ""  # of the terms, the files and the release

    html: str = ""  # the report as its student reads it, for the body of a page
    text: str = ""  # and as a terminal shows it
    _report: Report | None = PrivateAttr(default=None)

    @classmethod
    def of(
        cls,
        assignment: Assignment,
        report: Report | None = None,
        flags: Mapping[Flag, str] | None = None,
    ) -> Self:
        """Without a report, nothing could be run."""
        findings = _UNCHECKED if report is None else report.to_dict()
        graded = cls.model_validate({**findings, "flags": flags or {}})
        graded._report = report
        return graded.scored(assignment)

    @property
    def report(self) -> Report | None:
        """The report itself, which lasts until the record is `rendered`."""
        return self._report

    @property
    def findings(self) -> Stored | None:
        """The report as JSON data."""
        extra = self.model_extra or {}
        return cast(Stored, extra) if extra.get("claims") else None

    @property
    def score(self) -> Score:
        return Score(self.max_score, self.marks, self.flags, self.adjustments, self.unmarked)

    def but(self, **fields: object) -> Self:
        return self.model_copy(update=fields)

    def scored(self, assignment: Assignment, overrides: Overrides | None = None) -> Self:
        """Under today's points, rubric and overrides. It needs no new run."""
        flags = {flag: text for flag, text in self.flags.items() if flag not in _FROM_SCORING}
        parts = assignment.parts
        if self.kept_marks is None:
            earned = scoring.marks(assignment, self.findings)
        else:
            earned = [_worth(parts[m.part], m) for m in self.kept_marks if m.part in parts]
        penalty = assignment.rubric.late_penalty if self.sender and self.sender.late else 0
        score = add_up(parts, earned, flags, penalty, overrides or {})
        return self.but(title=assignment.title, total=score.total, **vars(score))

    def rendered(self) -> Self:
        """Fit to be stored for the instructor, or sent to another process.

        The report becomes the student's text and HTML, and only the JSON keys gain its repairs.
        """
        if (report := self.report) is None:
            return self
        body, text = page.fragment(report, styled=False), terminal.whole(report).plain
        shown = self.but(**report.with_repairs().to_dict(), html=body, text=text)
        shown._report = None
        return shown

    def to_dict(self) -> dict[str, object]:
        """What `check --assignment --json` writes."""
        of_a_class = {"sender", "attempt", "responses", "terms", "kept_marks", "html", "text"}
        return self.model_dump(mode="json", by_alias=True, exclude=of_a_class)

    def to_html(self) -> str:
        """The student's copy: one page that needs no other file."""
        shown = {"title": self.title, "student": self.student, "body": self.rendered().html}
        return html.render(__package__, "student.html", score=self.score.for_student, **shown)

    def to_text(self) -> str:
        """The student's copy, where a page cannot be sent."""
        return harmless(f"{self.title}\n{self.score.for_student}\n\n{self.rendered().text}\n")


def _worth(points: float, mark: Mark) -> Mark:
    share = mark.score / mark.max_score if mark.max_score else 0
    return replace(mark, score=round(share * points, 2), max_score=points)
