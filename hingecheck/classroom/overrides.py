"""The marks that the instructor sets by hand, in two tables whose rows no run changes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from hingecheck import files
from hingecheck.classroom.names import bare
from hingecheck.classroom.sheet import BOM, Sheet, at, no_formula, whole_number
from hingecheck.errors import HingecheckError
from hingecheck.marking.graded import Sender
from hingecheck.marking.score import LATE, TOTAL, Mark, Override, Overrides

OVERRIDES, MARKS = "overrides.csv", "marks.csv"
_WORDS = {OVERRIDES: "reason", MARKS: "comment"}  # the heading of the last column
_NUMBER = r"\d+(?:[.,]\d\d?0*)?"
_MOST_MISTAKES = 10
_QUOTE_IT = "Put quotes around a cell that holds a comma, and write a score as 77.5"


class Decisions:
    """What overrides.csv and marks.csv say. `parts` has what each part is worth."""

    def __init__(
        self,
        folder: Path,
        senders: Iterable[Sender],
        parts: Mapping[str, float],
        written: Iterable[str],
    ) -> None:
        self._folder, self._parts, self._written = folder, parts, tuple(written)
        self._exact: dict[str, str] = {}
        self._loose: dict[str, set[str]] = defaultdict(set)
        for sender in senders:
            self._exact[no_formula(sender.student).strip()] = self._exact[sender.student] = (
                sender.key
            )
            for name in filter(None, map(bare, (sender.student, sender.id))):
                self._loose[name].add(sender.key)
        self._own: dict[str, dict[str, Override]] = defaultdict(dict)
        self.groups: dict[str, dict[str, Override]] = defaultdict(dict)  # by cause or fingerprint
        for name in filter(lambda name: (folder / name).exists(), _WORDS):
            self._read(name)

    def own(self, sender: Sender) -> Overrides:
        return self._own.get(sender.key, {})

    def overruled(self, sender: Sender) -> frozenset[str]:
        """The marks of this very student that the instructor has set."""
        return frozenset(self.own(sender).keys() - {LATE, *self._written})

    def of(self, sender: Sender, marks: Sequence[Mark]) -> Overrides:
        """A student's own row beats that for their answers, which beats that for a cause."""
        shared = {
            mark.part: self.groups[group][mark.part]
            for mark in marks
            for group in groups_of(mark)
            if mark.part in self.groups.get(group, ())
        }
        return shared | dict(self.own(sender))

    def add_blank_rows(self, senders: Sequence[Sender]) -> None:
        """One for each part that a person marks, unless the table has it. Rows there stay."""
        for name in (OVERRIDES, MARKS) if self._written else (OVERRIDES,):
            if not (self._folder / name).exists():
                files.write(self._folder / name, f"{BOM}student,part,score,{_WORDS[name]}\n")
        if not self._written:
            return
        sheet, there = self._sheet(MARKS), set()  # read again, as it may have been saved since
        for row in sheet.body:
            part = self._named_parts().get(bare(sheet.cell(row, "part")))
            there |= {(key, part) for key in self._keys(sheet.cell(row, "student"))}
        rows = [
            [{"student": no_formula(s.student), "part": part}.get(h, "") for h in sheet.headings]
            for part in self._written
            for s in senders
            if (s.key, part) not in there
        ]
        if rows:
            files.write(sheet.file, sheet.saved(rows))

    def _sheet(self, name: str) -> Sheet:
        file, words = self._folder / name, _WORDS[name]
        refusal = f"{file} needs the headings student, part, score, {words}, in a UTF-8 CSV file."
        return Sheet(file, {"student", "score", words}.issubset, refusal, typed=True)

    def _read(self, name: str) -> None:
        sheet, mistakes = self._sheet(name), []
        for line, row in zip(sheet.lines, sheet.body, strict=True):
            student, part, score, words = (
                sheet.cell(row, heading) for heading in ("student", "part", "score", _WORDS[name])
            )
            try:
                _require_whole(sheet, row, words)
                if name == OVERRIDES and student and not (score or words):
                    raise ValueError("it has no score")
                if score or words:
                    theirs, part = self._rows_of(student), self._part(part, student)
                    if part in theirs:
                        raise ValueError(f"{student} has this mark set twice")
                    theirs[part] = self._override(part, score, words)
            except ValueError as error:
                mistakes.append(f"{sheet.file}, line {line}: {error}.")
        if mistakes:
            raise HingecheckError("\n".join(mistakes[:_MOST_MISTAKES]))

    def _keys(self, student: str) -> set[str]:
        """As grades.csv names them, or by their id."""
        if student in self._exact:
            return {self._exact[student]}
        return self._loose.get(bare(whole_number(student)), set())

    def _group(self, student: str) -> str:
        """A team may be called Group 1, and its name comes first."""
        match = re.fullmatch(r"group ([0-9a-f]{8}|[a-z][\w-]+)", student.lower())
        return match[1] if match and not self._keys(student) else ""

    def _rows_of(self, student: str) -> dict[str, Override]:
        if group := self._group(student):
            return self.groups[group]
        if len(keys := self._keys(student)) != 1:
            raise ValueError(f"{student!r} does not name one student of grades.csv")
        return self._own[min(keys)]

    def _named_parts(self) -> dict[str, str]:
        """A part is also known without the word for its kind, as hinge is for exercise hinge."""
        short = {bare(part.split()[-1]): part for part in self._parts}
        return short | {"": TOTAL, "total": TOTAL, LATE: LATE} | {bare(p): p for p in self._parts}

    def _part(self, part: str, student: str) -> str:
        found, parts = self._named_parts().get(bare(part)), ", ".join(self._parts)
        if found is None:
            raise ValueError(f"it is for {part!r}, and the parts are {parts} and total")
        if not self._group(student) or found in self._parts:
            return found
        if part or len(self._parts) > 1:
            raise ValueError(f"a group's row needs one of the parts {parts}")
        return min(self._parts)

    def _override(self, part: str, score: str, words: str) -> Override:
        if not score and part in self._parts:
            return Override(0, words, only_comments=True)
        most = {TOTAL: sum(self._parts.values()), LATE: 0, **self._parts}[part]
        if not re.fullmatch(_NUMBER, score) or float(score.replace(",", ".")) > most:
            raise ValueError(f"the score {score!r} is not a number from 0 to {most:g}")
        if not (words or part in self._written):
            raise ValueError("it has no reason, which the student's report has to give")
        return Override(float(score.replace(",", ".")), words)


def groups_of(mark: Mark) -> Iterator[str]:
    """The names by which a row can set this mark for everyone who went wrong alike."""
    return filter(None, (*mark.causes, mark.fingerprint))


def _require_whole(sheet: Sheet, row: Sequence[str], words: str) -> None:
    """A stray comma or quote would move words, or another student's row, into the wrong cell."""
    if any(re.search("[\udc80-\udcff]", cell) for cell in row):
        raise ValueError("it is not in UTF-8. Save the file as CSV UTF-8")
    if any(at(row, n) and not at(sheet.titles, n) for n in range(len(row))) or words.isdigit():
        raise ValueError(f"it has more cells than it should. {_QUOTE_IT}")
    cell = f"[^{sheet.delimiter}\r\n]*{sheet.delimiter}"
    if any(re.search(rf"[\r\n]{cell}{cell}\s*(?:{_NUMBER})?\s*{sheet.delimiter}", c) for c in row):
        raise ValueError("a quote is not closed, so that a cell runs on into the next row")
