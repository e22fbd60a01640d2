"""A student's line in the tables for the class, and the lists that go with those tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Self

from hingecheck.marking.graded import Graded, Response, Sender
from hingecheck.marking.score import TOTAL, Flag, Score
from hingecheck.reports.report import Outcome

_EXPLAIN_A_ZERO = {Flag.UNLOADABLE, Flag.STARTER, Flag.FORBIDDEN}


class Remark(StrEnum):
    """Heads a list of names for the instructor."""

    STRAY = "Not a submission, so passed over"
    OLDER = "Older than the work that is graded already, so passed over"
    NEWER = "Handed in again, so the new work replaces the old"
    STILL_LATE = (
        "On time here but late in an earlier run, so still late "
        "(a row NAME,late,0,REASON in overrides.csv waives that)"
    )
    ALIKE = "Listed apart, though the names are alike"
    EARLIER_RELEASE = (
        "Graded by an earlier release, whose marks stand until you give the work to grade again"
    )
    EMPTY_GROUP = "In overrides.csv, but nobody is in that group"
    CHANGED = "Scores that changed since the last run"
    SET_ASIDE = "Out of date, so moved to the folder outdated"
    UNMATCHED = "Not matched to one row of the gradebook"
    PARTIAL = "Perhaps a group's work, of which one member has the mark (--groups gives it to all)"
    ABSENT = "In the gradebook with no submission"
    EXCUSED = "Excused in the gradebook, and left so"
    LOCKED = "Locked in the gradebook, and left so"
    KEPT = "Marks kept in the gradebook (--replace-marks replaces them)"
    REPLACED = "Marks replaced in the gradebook"
    UNCHARGED = (
        "Late, but uploaded without the penalty, since the platform may take its own "
        "(--charge-late takes ours)"
    )
    UNSCALED = "The gradebook gives no maximum, so the scores are not scaled in"
    UNDATED = "Lateness and drafts could not be read (they are in --gradebook, under Status) for"
    UNREACHED = (
        "Not in feedback.zip (which for Moodle needs --gradebook), since it could not be sure "
        "to reach them and nobody else"
    )


Remarks = Mapping[Remark, Sequence[str]]


class Concern(NamedTuple):
    """A reason for the instructor to look at a submission."""

    id: str
    words: str
    detail: str


@dataclass(frozen=True)
class Grade:
    """The little of a record that stays in memory for the whole run."""

    sender: Sender
    page: str  # the report, from the folder of results
    score: Score
    for_upload: Score | None = None  # if the platform is left to charge for lateness
    failed: Sequence[str] = ()  # the claims' ids
    causes: Mapping[str, str] = field(default_factory=dict)  # in words, by id
    first_failure: str = ""
    repairs: Mapping[str, str] = field(default_factory=dict)  # diffs, by the claim that each mends
    responses: Mapping[str, Sequence[Response]] = field(default_factory=dict)
    overruled: frozenset[str] = frozenset()  # the marks that the instructor set for this student
    from_earlier_release: bool = False

    @classmethod
    def of(
        cls, graded: Graded, page: str, for_upload: Score | None, overruled: frozenset[str]
    ) -> Self:
        assert graded.sender
        findings: Mapping[str, Any] = graded.findings or {"claims": [], "diagnoses": []}
        failed = [claim for claim in findings["claims"] if claim["outcome"] == Outcome.FAILED]
        causes = {cause["id"]: cause.get("title") or cause["id"] for cause in findings["diagnoses"]}
        for mark in graded.marks:
            causes |= mark.causes
        return cls(
            graded.sender,
            page,
            graded.score,
            for_upload,
            [claim["id"] for claim in failed],
            causes,
            failed[0].get("message", "").partition("\n")[0] if failed else "",
            {claim["id"]: claim["repair"] for claim in failed if claim.get("repair")},
            graded.responses,
            overruled,
            graded.kept_marks is not None,
        )

    @property
    def uploaded(self) -> Score:
        return self.for_upload or self.score

    @property
    def finding(self) -> str:
        """What is wrong with the work, in a few words."""
        return " ".join(f"{words}." for words in self.causes.values()) or self.first_failure

    @property
    def concerns(self) -> Iterator[Concern]:
        """Those that are still open. Unmarked parts have a list of their own."""
        score = self.score
        is_settled = self.overruled and score.so_far is not None
        for flag, text in score.flags.items():
            # A mark for one part does not answer a doubt about whose work it is.
            is_about_all = (
                flag in (Flag.FORBIDDEN, Flag.MODEL_ANSWER) and TOTAL not in self.overruled
            )
            is_open = flag is Flag.RESUBMITTED or is_about_all or not is_settled
            if is_open and flag not in (Flag.OVERRIDDEN, Flag.UNMARKED):
                yield Concern(flag, flag.words, text)
        if score.so_far == 0 and not (is_settled or score.flags.keys() & _EXPLAIN_A_ZERO):
            yield Concern("zero", "It earns nothing", self.finding or score.account[-1])
