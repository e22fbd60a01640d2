"""Grade every submission that has no current grade."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from functools import partial

from hingecheck.classroom.executors import CLUSTER_LOST, Executor
from hingecheck.classroom.grade import Grade
from hingecheck.classroom.lms.roster import Sender
from hingecheck.classroom.results import Results
from hingecheck.classroom.submissions import Submission
from hingecheck.errors import HingecheckError
from hingecheck.marking.exam import Exam, unmarked
from hingecheck.marking.paper import Paper
from hingecheck.marking.score import Flag

_MOST_TRIES = 2


@dataclass(frozen=True)
class _Sitting:
    sender: Sender
    digest: str
    job: Callable[[], Paper]
    tries: int = 1


class Classroom:
    def __init__(self, exam: Exam, results: Results, executor: Executor) -> None:
        self._exam, self._results, self._executor = exam, results, executor
        self._under_way: dict[Future[Paper], _Sitting] = {}
        self.reused = 0

    def grade(self, submissions: Sequence[Submission]) -> Iterator[Grade]:
        """The grades as they come. Only the submissions under way are held in memory."""
        for submission in submissions:
            sender = submission.sender
            try:
                files = submission.files()
            except HingecheckError as error:
                yield self._results.keep(sender, "", unmarked(Flag.REFUSED, error))
                continue
            digest = self._exam.digest(files)
            if kept := self._results.kept(sender, digest):
                self.reused += 1
                yield kept
                continue
            if not self._exam.brackets:
                self._exam = self._executor.submit(self._exam.certified).result()
            while len(self._under_way) >= self._executor.room():
                yield from self._finished()
            self._start(_Sitting(sender, digest, partial(self._exam.sit, files)))
        while self._under_way:
            yield from self._finished()

    def _start(self, sitting: _Sitting) -> None:
        self._under_way[self._executor.submit(sitting.job)] = sitting

    def _finished(self) -> Iterator[Grade]:
        for future in wait(self._under_way, return_when=FIRST_COMPLETED).done:
            sitting = self._under_way.pop(future)
            if future.cancelled():
                raise HingecheckError(CLUSTER_LOST)
            error = future.exception()
            paper = unmarked(Flag.ERROR, error) if error else future.result()
            if Flag.ERROR in paper.flags and sitting.tries < _MOST_TRIES:
                self._start(replace(sitting, tries=sitting.tries + 1))
            else:
                yield self._results.keep(sitting.sender, sitting.digest, paper)
