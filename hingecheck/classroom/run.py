"""One run of `grade`: admit the work, mark what has no current grade, and write the tables."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from hingecheck.classroom import enrolment, jobs, outputs
from hingecheck.classroom.executors import Executor
from hingecheck.classroom.grade import Grade, Remark
from hingecheck.classroom.gradebook import Gradebook
from hingecheck.classroom.names import alphabetical
from hingecheck.classroom.overrides import Decisions, groups_of
from hingecheck.classroom.platform import platforms
from hingecheck.classroom.responses import Finder
from hingecheck.classroom.results import Results, digest
from hingecheck.classroom.submissions import Submission
from hingecheck.errors import HingecheckError
from hingecheck.marking.exam import Exam
from hingecheck.marking.graded import Attempt, Graded, Sender
from hingecheck.marking.score import LATE, WITHHOLDING, Flag

_PENDING = "The run stopped before it came to this work. Give it to grade again."
_OUTDATED = "It was graded on other problems or terms. Give it to grade again."
_DRAFT = "The platform lists it as a draft that was never submitted."
_OF_ONE_RUN = (Flag.OUTDATED, Flag.DRAFT, Flag.RESUBMITTED, Flag.OTHER_WORK, Flag.MATCHED_BY_NAME)


class Run:
    def __init__(
        self, exam: Exam, results: Results, book: Gradebook | None, charge_late: bool = False
    ) -> None:
        self._exam, self._results, self._book = exam, results, book
        self._terms, self._platforms = exam.terms, platforms()
        self._charge_late = charge_late
        self._markers = {
            f"written {name}": table.answer or name
            for name, table in exam.assignment.written.items()
        }
        self._grades: dict[str, Grade] = {}  # by the sender's key
        self._expected: set[str] = set()
        self.remarks: dict[Remark, list[str]] = defaultdict(list)
        self.to_mark: list[Submission] = []
        self.reused = 0

    def admit(self, submissions: Sequence[Submission], source: Path | None, late: bool) -> None:
        """Refuse what is wrong, and then give everyone a record before anything is run.

        So a run that is killed forgets nobody, and no lateness.
        """
        results, senders = self._results, [submission.sender for submission in submissions]
        if not submissions:
            self._require_grades()
        enrolment.enrol(submissions, results, self._book.enrolled if self._book else {})
        given = {sender.key for sender in senders}
        carried = [
            replace(each.sender) for key, each in results.earlier.items() if key not in given
        ]
        self._expected = given | results.earlier.keys()
        if late:
            self._require_all_late(submissions)
        undated = self._date(senders, carried, late)
        self.remarks[Remark.ALIKE] = enrolment.alike([*senders, *carried])
        parts = self._exam.assignment.parts
        self._decisions = Decisions(results.folder, senders + carried, parts, self._markers)
        results.claim()
        for submission in submissions:
            assert source
            self._admit(submission, source, is_dated=submission.sender.key not in undated)
        for sender in carried:
            self._issue(results.read(sender), sender)

    def mark(self, connect: Callable[[], Executor]) -> Iterator[Grade]:
        """The grades as they come."""
        if not self.to_mark:
            return
        with closing(connect()) as executor:
            for submission, graded in jobs.marked(self._exam, self.to_mark, executor):
                admitted = self._results.read(submission.sender)
                kept = {"attempt": admitted.attempt, "responses": admitted.responses}
                yield self._issue(graded.but(terms=self._terms, **kept), submission.sender)

    def conclude(self) -> outputs.Written:
        grades = sorted(self._grades.values(), key=lambda g: alphabetical(g.sender.student))
        labels = {grade.sender.student for grade in grades}
        assert self._grades.keys() == self._expected, "a student has no row"
        assert len(labels) == len({g.page for g in grades}) == len(grades), "two share a row"
        self._note_changes(grades)
        self._decisions.add_blank_rows([grade.sender for grade in grades])
        filled = self._book.fill(grades) if self._book else None
        return outputs.write(self._results, self._exam, grades, filled, self.remarks)

    def _require_grades(self) -> None:
        folder, earlier = self._results.folder, self._results.earlier.values()
        if not earlier:
            raise HingecheckError(f"Name the submissions: {folder} has no grades yet.")
        if not any(known.is_current for known in earlier):
            raise HingecheckError(
                f"The work in {folder} was run on other problems or terms. Give the "
                "--assignment and the seed that it had, or name the submissions to run it again."
            )

    def _require_all_late(self, submissions: Sequence[Submission]) -> None:
        """Lateness is never forgotten, so it must not reach work that merely lies beside."""
        results, on_time, new = self._results, [], []
        for submission in submissions:
            sender = submission.sender
            known = results.earlier.get(sender.key)
            if not known or results.read(sender).attempt.files != _opened(submission)[2]:
                new.append(sender.student)
            elif not known.sender.late:
                on_time.append(sender.student)
        if on_time and new:
            raise HingecheckError(
                f"--late would apply to work graded as on time, such as {on_time[0]}'s. "
                f"Give it a folder with the late work alone, such as {new[0]}'s."
            )

    def _date(self, senders: Sequence[Sender], carried: Sequence[Sender], late: bool) -> set[str]:
        """Returns the keys of those whose lateness nothing in this run tells."""
        earlier = self._results.earlier
        for sender in senders:
            if known := earlier.get(sender.key):
                sender.draft, sender.id_is_theirs = known.sender.draft, known.sender.id_is_theirs
            sender.late |= late
        dated = self._book.date([*senders, *carried]) if self._book else set()
        undated = [
            sender
            for sender in senders
            if sender.platform and not self._platforms[sender.platform].dates_its_download
            if not (late or sender.key in dated)
        ]
        if self._book or self._exam.assignment.rubric.late_penalty:
            self.remarks[Remark.UNDATED] = [sender.student for sender in undated]
        return {sender.key for sender in undated}

    def _admit(self, submission: Submission, source: Path, is_dated: bool) -> None:
        sender, results = submission.sender, self._results
        files, refusal, contents = _opened(submission)
        attempt = Attempt(
            contents,
            digest(str(source.resolve())),
            submission.number,
            submission.saved,
            flags=submission.flags,
        )
        stored = results.read(sender) if sender.key in results.earlier else None
        if stored and self._stands(stored, attempt, sender, is_dated, source):
            return
        responses = Finder(self._markers, results.folder).responses(files)
        graded = self._record(stored, attempt, refusal).but(responses=responses)
        if stored:
            attempt = self._succeeding(stored, attempt, graded, sender)
        self._issue(graded.but(attempt=attempt), sender)
        if refusal:
            return
        if graded.digest == self._exam.digest(files) and not graded.flags.keys() & WITHHOLDING:
            self.reused += 1
        else:
            self.to_mark.append(submission)

    def _stands(
        self, stored: Graded, given: Attempt, sender: Sender, is_dated: bool, source: Path
    ) -> bool:
        """Whether the stored work is the newer. Either way, a student who was late stays so."""
        before, attempt = stored.sender, stored.attempt
        assert before
        is_late = sender.late or (not is_dated and before.late_on_platform)
        is_same = given.files == attempt.files
        why = "" if is_same else enrolment.why_older(given, is_late, attempt, before.late)
        is_waived = LATE in self._decisions.own(sender)
        if before.late and sender.platform and not (is_late or why or is_waived):
            self.remarks[Remark.STILL_LATE].append(sender.student)
        sender.late |= before.late
        sender.late_on_platform |= before.late_on_platform
        if not sender.reply_to or 0 < given.number < attempt.number:
            sender.reply_to = before.reply_to
        if not why:
            return False
        self.remarks[Remark.OLDER].append(f"{sender.student} ({why})")
        flags = dict(attempt.flags)
        if note := given.flags.get(Flag.MATCHED_BY_NAME):
            flags[Flag.MATCHED_BY_NAME] = note
        passed_over = {Flag.OTHER_WORK: f"The work in {source.name} was taken for older: {why}."}
        if given.files not in attempt.replaced:  # it has never been graded, so the doubt remains
            flags |= passed_over
        self._issue(stored.but(attempt=replace(attempt, flags=flags)), sender, passed_over)
        return True

    def _record(self, stored: Graded | None, given: Attempt, refusal: str) -> Graded:
        """What stands for the work until it has been run."""
        if stored and stored.attempt.files == given.files and not refusal:
            return stored
        flags = {Flag.REFUSED: refusal} if refusal else {Flag.PENDING: _PENDING}
        return Graded.of(self._exam.assignment, flags=flags).but(terms=self._terms)

    def _succeeding(self, stored: Graded, given: Attempt, new: Graded, sender: Sender) -> Attempt:
        """The attempt, with what must be remembered of those before it."""
        old = stored.attempt
        if given.files == old.files:
            number, flags = max(old.number, given.number), {**old.flags, **given.flags}
            return replace(old, number=number, flags=flags)
        if not old.files:  # it was empty, or an earlier release did not record it
            return given
        self.remarks[Remark.NEWER].append(sender.student)
        marks = {
            part: override
            for part, override in self._decisions.own(sender).items()
            if part != LATE
            and (part not in self._markers or new.responses[part] != stored.responses.get(part))
        }
        return replace(given, replaced=(*old.replaced, old.files), marked_before=marks)

    def _issue(self, graded: Graded, sender: Sender, flags: dict[Flag, str] | None = None) -> Grade:
        """Score the record by today's rubric and overrides, and store it."""
        assignment, decisions = self._exam.assignment, self._decisions
        graded = graded.but(student=sender.student, sender=sender)
        graded = graded.but(flags=self._flags(graded, sender) | (flags or {})).scored(assignment)
        if overrides := decisions.of(sender, graded.marks):
            graded = graded.scored(assignment, overrides)
        for_upload, platform = None, self._platforms.get(sender.platform)
        if platform and platform.has_late_policy and sender.late_on_platform:
            on_time = graded.but(sender=replace(sender, late=False)).scored(assignment, overrides)
            if on_time.total != graded.total and not self._charge_late:
                for_upload = on_time.score
        grade = Grade.of(
            graded, self._results.keep(graded), for_upload, decisions.overruled(sender)
        )
        self._grades[sender.key] = grade
        return grade

    def _flags(self, graded: Graded, sender: Sender) -> dict[Flag, str]:
        flags = {flag: text for flag, text in graded.flags.items() if flag not in _OF_ONE_RUN}
        own, before = self._decisions.own(sender), graded.attempt.marked_before
        if not (self._results.is_current(graded) or Flag.PENDING in flags):
            flags[Flag.OUTDATED] = _OUTDATED
        if sender.draft:
            flags[Flag.DRAFT] = _DRAFT
        if stale := [part or "the total" for part in before if own.get(part) == before[part]]:
            flags[Flag.RESUBMITTED] = (
                f"They handed in again after you marked {', '.join(stale)}. That mark stands, and "
                "this note goes when you change or delete its row."
            )
        return {**graded.attempt.flags, **flags}

    def _note_changes(self, grades: Sequence[Grade]) -> None:
        for grade in grades:
            student, before = grade.sender.student, self._results.earlier.get(grade.sender.key)
            if before and before.so_far != grade.score.so_far:
                then, now = in_words(before.so_far), in_words(grade.score.so_far)
                self.remarks[Remark.CHANGED].append(f"{student} ({then} → {now})")
            if grade.from_earlier_release and grade.score.total is not None:
                self.remarks[Remark.EARLIER_RELEASE].append(student)
        groups = {(g, m.part) for grade in grades for m in grade.score.marks for g in groups_of(m)}
        self.remarks[Remark.EMPTY_GROUP] = [
            f"{group} ({part})"
            for group, parts in self._decisions.groups.items()
            for part in parts
            if (group, part) not in groups
        ]


def in_words(score: float | None) -> str:
    return "not graded" if score is None else f"{score:g}"


def _opened(submission: Submission) -> tuple[Mapping[str, bytes], str, str]:
    """Its files, or else why they are refused, and a digest of the two."""
    try:
        files, refusal = submission.files(), ""
    except HingecheckError as error:
        files, refusal = {}, str(error)
    contents = sorted(hashlib.sha256(data).hexdigest() for data in files.values())
    return files, refusal, digest([contents, refusal]) if files or refusal else ""
