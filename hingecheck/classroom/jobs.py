"""Mark many submissions at once. Only those under way are held in memory."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import NamedTuple

from hingecheck.classroom.executors import CLUSTER_LOST, Executor
from hingecheck.classroom.submissions import Submission
from hingecheck.errors import HingecheckError
from hingecheck.marking.exam import Exam, Files
from hingecheck.marking.graded import Graded
from hingecheck.marking.score import Flag
from hingecheck.solvers.confinement import Unconfined

_MOST_TRIES = 2


class _Job(NamedTuple):
    submission: Submission
    files: Files
    tries: int = 1


def marked(
    exam: Exam, submissions: Iterable[Submission], executor: Executor
) -> Iterator[tuple[Submission, Graded]]:
    """In the order in which they finish."""
    exam = executor.submit(exam.certified).result()
    under_way: dict[Future[Graded], _Job] = {}

    def start(job: _Job) -> None:
        under_way[executor.submit(partial(mark, exam, job.files))] = job

    def finished() -> Iterator[tuple[Submission, Graded]]:
        for future in wait(under_way, return_when=FIRST_COMPLETED).done:
            job, graded = under_way.pop(future), _outcome(exam, future)
            if Flag.ERROR in graded.flags and job.tries < _MOST_TRIES:
                start(job._replace(tries=job.tries + 1))
            else:
                yield job.submission, graded.but(digest=exam.digest(job.files))

    for submission in submissions:
        while len(under_way) >= executor.room():
            yield from finished()
        start(_Job(submission, submission.files()))
    while under_way:
        yield from finished()


def mark(exam: Exam, files: Files) -> Graded:
    return exam.mark(files).rendered()


def _outcome(exam: Exam, future: Future[Graded]) -> Graded:
    if future.cancelled():
        raise HingecheckError(CLUSTER_LOST)
    match future.exception():
        case None:
            return future.result()
        case Unconfined() as error:
            raise error
        case error:
            return Graded.of(
                exam.assignment, flags={Flag.ERROR: f"{type(error).__name__}: {error}"}
            )
