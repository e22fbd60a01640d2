"""The marks that the instructor sets by hand, in a file that no run changes."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from hingecheck.classroom.lms.roster import Sender, bare
from hingecheck.classroom.lms.sheet import Sheet
from hingecheck.errors import HingecheckError
from hingecheck.marking.score import TOTAL, Override, Overrides

HEADINGS = ("student", "part", "score", "reason")
BLANK_FILE = f"\ufeff{','.join(HEADINGS)}\n"  # the first character tells Excel that it is UTF-8


def read(file: Path, senders: Sequence[Sender], parts: Mapping[str, float]) -> dict[str, Overrides]:
    """By each sender's key. `parts` has what each part of the assignment is worth."""
    if not file.exists():
        return {}
    refusal = f"{file} needs the headings {', '.join(HEADINGS)}, in a UTF-8 CSV file."
    sheet = Sheet(file, {"student", "score", "reason"}.issubset, refusal)
    found: dict[str, dict[str, Override]] = defaultdict(dict)
    for row in sheet.body:
        student, part, score, reason = (sheet.cell(row, heading) for heading in HEADINGS)
        if not (student or score):
            continue
        try:
            theirs, part = found[_sender(student, senders).key], _part(part, parts)
            if part in theirs:
                raise ValueError("comes twice")
            theirs[part] = _override(score, reason, parts.get(part, sum(parts.values())))
        except ValueError as error:
            raise HingecheckError(f"In {file}, the override for {student!r} {error}.") from None
    return dict(found)


def _sender(student: str, senders: Sequence[Sender]) -> Sender:
    """As grades.csv names them, or by their id."""
    exact = [s for s in senders if student.removeprefix("'") == s.student]
    found = exact or [s for s in senders if bare(student) in (bare(s.student), bare(s.id) or None)]
    if len(found) != 1:
        raise ValueError(
            "does not name one student of grades.csv (accents need the file saved as UTF-8)"
        )
    return found[0]


def _part(part: str, parts: Mapping[str, float]) -> str:
    names = {"": TOTAL, "total": TOTAL} | {bare(name): name for name in parts}
    found = names.get(bare(part), names.get(bare(f"exercise {part}")))
    if found is None:
        raise ValueError(f"is for {part!r}, and the parts are {', '.join(parts)} and total")
    return found


def _override(score: str, reason: str, most: float) -> Override:
    plain = re.fullmatch(r"\d+([.,]\d\d?0*)?", score)
    if not plain or float(score.replace(",", ".")) > most:
        raise ValueError(f"has the score {score!r}, which is not a number from 0 to {most:g}")
    if not reason:
        raise ValueError("has no reason, which the student's report has to give")
    return Override(float(score.replace(",", ".")), reason)
