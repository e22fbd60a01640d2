"""Grade every submission that has no current grade."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from functools import partial

from hingecheck.errors import HingecheckError
from hingecheck.grading.exam import Exam, Paper
from hingecheck.grading.executors import CLUSTER_LOST, Executor
from hingecheck.grading.marking import Flag
from hingecheck.grading.results import Grade, Results
from hingecheck.grading.submissions import Submission

_MOST_TRIES = 2


@dataclass(frozen=True)
class _Sitting:
    submission: Submission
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
            try:
                files = submission.files()
            except HingecheckError as error:
                yield self._unmarked(submission, Flag.REFUSED, error)
                continue
            digest = self._exam.digest(files)
            if kept := self._results.kept(submission, digest):
                self.reused += 1
                yield kept
                continue
            if not self._exam.brackets:
                self._exam = self._executor.submit(self._exam.certified).result()
            while len(self._under_way) >= self._executor.room():
                yield from self._finished()
            job = partial(self._exam.sit, submission.student, files)
            self._under_way[self._executor.submit(job)] = _Sitting(submission, digest, job)
        while self._under_way:
            yield from self._finished()

    def _finished(self) -> Iterator[Grade]:
        for future in wait(self._under_way, return_when=FIRST_COMPLETED).done:
            sitting = self._under_way.pop(future)
            if future.cancelled():
                raise HingecheckError(CLUSTER_LOST)
            error = future.exception()
            if error is None:
                yield self._results.keep(sitting.submission, sitting.digest, future.result())
            elif sitting.tries < _MOST_TRIES:
                again = replace(sitting, tries=sitting.tries + 1)
                self._under_way[self._executor.submit(sitting.job)] = again
            else:
                yield self._unmarked(sitting.submission, Flag.ERROR, error)

    def _unmarked(self, submission: Submission, flag: Flag, error: BaseException) -> Grade:
        paper = self._exam.paper(submission.student, self._exam.unmarked(flag, error))
        return self._results.keep(submission, "", paper)
