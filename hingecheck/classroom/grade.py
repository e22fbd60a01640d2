"""A student's line in the tables for the class, and the lists that go with those tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from hingecheck.classroom.lms.roster import Sender
from hingecheck.marking.score import Score


class Remark(StrEnum):
    """Heads a list of names for the instructor."""

    STRAY = "Not a submission, so passed over"
    CARRIED = "Graded in an earlier run, and still listed"
    RECOGNISED = "Taken by name alone for a student of an earlier run"
    CHANGED = "Scores that changed since the last run"
    SET_ASIDE = "Out of date, so moved to the folder outdated"
    UNMATCHED = "Not matched to one row of the gradebook"
    ABSENT = "In the gradebook with no submission"
    EXCUSED = "Excused in the gradebook, and left so"
    LOCKED = "Locked in the gradebook, and left so"
    REPLACED = "Marks replaced in the gradebook (--keep-marks keeps them)"
    KEPT = "Marks kept in the gradebook"
    UNSCALED = "The gradebook gives no maximum, so the scores are not scaled in"
    UNDATED = "Lateness is in Moodle's worksheet, so without --gradebook it is not known for"
    UNREACHED = "Not in feedback.zip, which has no way to address them"


Remarks = Mapping[Remark, Sequence[str]]


@dataclass(frozen=True)
class Grade:
    sender: Sender
    page: str  # the report, from the folder of results
    score: Score
    diagnoses: Mapping[str, str] = field(default_factory=dict)  # in words, by id
    failed: Mapping[str, str] = field(default_factory=dict)  # the claims, likewise
