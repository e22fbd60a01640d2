"""A score, with the account of how it came about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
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
    PENDING = "pending"
    UNMARKED = "unmarked"
    MODEL_ANSWER = "model-answer"
    OTHER_EDITION = "other-edition"
    OTHER_WORK = "other-work"
    MATCHED_BY_NAME = "matched-by-name"
    RESUBMITTED = "resubmitted"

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
    Flag.PENDING: "It has not been run yet",
    Flag.UNMARKED: "A part is still to be marked",
    Flag.MODEL_ANSWER: "It is a published model answer",
    Flag.OTHER_EDITION: "It is right for another edition of the assignment",
    Flag.OTHER_WORK: "Other work of theirs was passed over",
    Flag.MATCHED_BY_NAME: "It was matched by name alone",
    Flag.RESUBMITTED: "Your marks were set for earlier work",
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
        Flag.PENDING,
    }
)
# A student's copy leaves these out.
INSTRUCTORS_ONLY = frozenset(
    {Flag.MODEL_ANSWER, Flag.OTHER_WORK, Flag.MATCHED_BY_NAME, Flag.RESUBMITTED}
)


@dataclass(frozen=True)
class Mark:
    part: str
    score: float
    max_score: float
    reason: str
    causes: Mapping[str, str] = field(default_factory=dict)  # the named mistakes, in words, by id
    fingerprint: str = ""  # shared by submissions that give the same wrong answers on this part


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
    unmarked: Mapping[str, float] = field(default_factory=dict)  # the parts that await a person

    @property
    def so_far(self) -> float | None:
        points = [*(m.score for m in self.marks), *(a.points for a in self.adjustments)]
        return round(sum(points), 2) if points else None

    @property
    def total(self) -> float | None:
        """The final score, which does not exist while a part is unmarked."""
        return None if self.unmarked else self.so_far

    @property
    def out_of(self) -> float:
        """The most that `so_far` could be."""
        return round(self.max_score - sum(self.unmarked.values()), 2)

    @property
    def headline(self) -> str:
        if self.so_far is None:
            return "Not graded"
        return f"{self.so_far:g} of {self.out_of:g}{' so far' if self.unmarked else ''}"

    @property
    def account(self) -> list[str]:
        marks = [f"{m.part}: {m.score:g} of {m.max_score:g}. {m.reason}" for m in self.marks]
        return marks + [f"{a.cause}: {a.points:+g}. {a.reason}" for a in self.adjustments]

    @property
    def for_student(self) -> "Score":
        shown = {flag: text for flag, text in self.flags.items() if flag not in INSTRUCTORS_ONLY}
        return replace(self, flags=shown)

    def __str__(self) -> str:
        lines = [*self.account, *(f"{flag}: {text}" for flag, text in self.flags.items())]
        return "\n  ".join([f"Score: {self.headline}", *lines])


def decimal(score: float) -> str:
    return f"{score:.2f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class Override:
    score: float
    reason: str
    only_comments: bool = False  # so the mark stays as it is


Overrides = Mapping[str, Override]  # of one student, by part
TOTAL, LATE = "", "late"  # stand in place of a part, to set the whole score or to waive lateness


def add_up(
    parts: Mapping[str, float],
    earned: Sequence[Mark],
    flags: Mapping[Flag, str],
    late_penalty: float,
    overrides: Overrides,
) -> Score:
    """The marks, less a share for lateness, with what the instructor has set in place of either.

    A part that has no mark among those `earned` is one that a person marks.
    """
    by_hand = {part: parts[part] for part in parts if all(m.part != part for m in earned)}
    marks = _overridden(parts, () if flags.keys() & WITHHOLDING else earned, overrides)
    if any(mark.part not in marks for mark in earned):
        marks = {}
    points, penalties = sum(mark.score for mark in marks.values()), []
    if LATE not in overrides and (cost := round(late_penalty * points, 2)):
        reason = f"It was handed in late. That costs {100 * late_penalty:g}% of {points:g}."
        penalties.append(Adjustment(LATE, -cost, reason))
    unmarked = {part: points for part, points in by_hand.items() if marks and part not in marks}
    score = Score(sum(parts.values()), list(marks.values()), flags, penalties, unmarked)
    if total := overrides.get(TOTAL):
        reason = f"The instructor set the score to {total.score:g}: {total.reason}"
        change = Adjustment("override", round(total.score - (score.so_far or 0), 2), reason)
        score = replace(score, adjustments=[*penalties, change], unmarked={})
    reasons = (override.reason for part, override in overrides.items() if part not in by_hand)
    more = {Flag.OVERRIDDEN: "; ".join(reasons), Flag.UNMARKED: _awaited(score)}
    return replace(score, flags={**flags, **{flag: text for flag, text in more.items() if text}})


def _overridden(
    parts: Mapping[str, float], earned: Sequence[Mark], overrides: Overrides
) -> dict[str, Mark]:
    marks = {mark.part: mark for mark in earned}
    for part in overrides.keys() & parts:
        score, words = overrides[part].score, overrides[part].reason
        words = f"{words}." if words[-1:].isalnum() else words
        if (mark := marks.get(part)) and overrides[part].only_comments:
            marks[part] = replace(mark, reason=f"{mark.reason} The instructor adds: {words}")
        elif mark:
            reason = f"Set by the instructor: {words} It had earned {mark.score:g}."
            marks[part] = replace(mark, score=score, reason=reason)
        elif not overrides[part].only_comments:
            reason = f"Marked by the instructor{': ' if words else '.'}{words}"
            marks[part] = Mark(part, score, parts[part], reason)
    return {part: marks[part] for part in parts if part in marks}


def _awaited(score: Score) -> str:
    parts = (f"{part} ({points:g} points)" for part, points in score.unmarked.items())
    return f"The instructor has yet to mark {', '.join(parts)}." if score.unmarked else ""
