"""A score, with the account of how it came about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum


class Flag(StrEnum):
    """Why the instructor should look at a submission."""

    FORBIDDEN = "forbidden-call"
    CHOSEN_FILE = "chosen-file"
    UNLOADABLE = "unloadable"
    STARTER = "untouched-starter"
    DRAFT = "draft"
    OVERRIDDEN = "overridden"
    MISSING_MODULE = "missing-module"
    MISREAD = "misread"
    TOO_SLOW = "too-slow"
    REFUSED = "refused"
    UNDECIDED = "undecided"
    ERROR = "grader-error"
    OUTDATED = "outdated"

    @property
    def words(self) -> str:
        return _WORDS[self]


_WORDS = {
    Flag.FORBIDDEN: "It calls a forbidden module",
    Flag.CHOSEN_FILE: "One of several files was chosen",
    Flag.UNLOADABLE: "It could not be loaded",
    Flag.STARTER: "The starter is untouched",
    Flag.DRAFT: "It is a draft",
    Flag.OVERRIDDEN: "The instructor set a mark",
    Flag.MISSING_MODULE: "A module is missing",
    Flag.MISREAD: "It does not follow the handout's interface",
    Flag.TOO_SLOW: "It is too slow to finish",
    Flag.REFUSED: "It was not run to the end",
    Flag.UNDECIDED: "A claim is undecided",
    Flag.ERROR: "The grader was in trouble",
    Flag.OUTDATED: "The grade is out of date",
}
# These prove nothing about the work, so they leave it without a score.
WITHHOLDING = frozenset(
    {
        Flag.MISSING_MODULE,
        Flag.MISREAD,
        Flag.TOO_SLOW,
        Flag.REFUSED,
        Flag.UNDECIDED,
        Flag.ERROR,
        Flag.OUTDATED,
    }
)


@dataclass(frozen=True)
class Mark:
    part: str
    score: float
    max_score: float
    reason: str


@dataclass(frozen=True)
class Adjustment:
    """What is added to the sum of the marks, or taken from it."""

    cause: str
    points: float
    reason: str


@dataclass(frozen=True)
class Score:
    max_score: float
    marks: Sequence[Mark] = ()  # none if it is left for the instructor
    flags: Mapping[Flag, str] = field(default_factory=dict)
    adjustments: Sequence[Adjustment] = ()

    @property
    def total(self) -> float | None:
        points = [*(m.score for m in self.marks), *(a.points for a in self.adjustments)]
        return round(sum(points), 2) if points else None

    @property
    def headline(self) -> str:
        return "Not graded" if self.total is None else f"{self.total:g} of {self.max_score:g}"

    @property
    def account(self) -> list[str]:
        marks = [f"{m.part}: {m.score:g} of {m.max_score:g}. {m.reason}" for m in self.marks]
        return marks + [f"{a.cause}: {a.points:+g}. {a.reason}" for a in self.adjustments]

    def __str__(self) -> str:
        lines = [*self.account, *(f"{flag}: {text}" for flag, text in self.flags.items())]
        return "\n  ".join([f"Score: {self.headline}", *lines])


def decimal(score: float) -> str:
    return f"{score:.2f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class Override:
    score: float
    reason: str


Overrides = Mapping[str, Override]  # of one student, by part
TOTAL = ""  # the part that stands for the whole score
