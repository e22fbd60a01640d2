"""Try an assignment before it is handed out."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hingecheck.course.assignment import Assignment
from hingecheck.errors import ExerciseError, HingecheckError
from hingecheck.exercises.model import Mistake, Recording
from hingecheck.kinds import KernelName
from hingecheck.marking.exam import Exam, Files
from hingecheck.marking.score import Score
from hingecheck.worker.setup import Convention


class Result(NamedTuple):
    good: bool
    text: str


def verify(exam: Exam, model: bytes | None, more_seeds: int) -> Iterator[Result]:
    """On the public seed, the exam's own and some more. `model` replaces the assignment's."""
    own = _for_our_own_answer(exam.assignment) if model is None else exam.assignment
    public, seconds = exam.assignment.seed, []
    seeds = {public + more: f"seed {public + more}" for more in range(more_seeds + 1)}
    seeds |= {exam.seed: "the private seed"} | {public: "the public seed"}
    recordings: list[Recording] = []
    for seed, name in seeds.items():
        try:
            sitting = replace(exam, assignment=own, seed=seed, starter=b"").certified()
        except ExerciseError as error:
            yield Result(False, f"On {name}: {error}")
            return
        files = sitting.model_answer if model is None else {own.solver.file: model}
        started, score = time.monotonic(), sitting.mark(files).score
        seconds.append(time.monotonic() - started)
        yield _earns(score, score.max_score, f"On {name}, the model answer")
        recordings += [Recording.model_validate_json(sitting.recording)] if own.course else []
    yield _starter(replace(sitting, assignment=exam.assignment), exam.starter)
    for tries in zip(*(recording.mistakes for recording in recordings), strict=True):
        yield _caught(tries, sitting, files)
    limit, slowest = exam.assignment.limits.total_seconds, max(seconds)
    took = (
        f"A submission like the model answer takes {slowest:.1f} s here, and may take {limit:g} s."
    )
    yield Result(True, took)


def handout_is_current(assignment: Assignment, file: Path) -> Iterator[Result]:
    """The instructor may reword it, so only the names of the exercises are looked for."""
    text = _plain(file.read_text("utf-8-sig", errors="replace")) if file.is_file() else None
    if absent := [name for name in assignment.points if text and _plain(name) not in text]:
        advice = "Add that, or delete the file and run hingecheck init again."
        yield Result(False, f"{file.name} does not mention {', '.join(absent)}. {advice}")


def _plain(text: str) -> str:
    return re.sub(r"[-_\\]", "", text.lower())


def _for_our_own_answer(assignment: Assignment) -> Assignment:
    """Without a course there is no model answer, so ours is called in the way that it expects."""
    if assignment.course:
        return assignment
    if assignment.solver.kernel is not KernelName.LINEAR:
        raise HingecheckError("The assignment has a kernel, so name your solution with --model.")
    sign = {Convention.MINUS_B} & {*assignment.solver.conventions}
    plain = {"name": "fit", "params": {}, "cost_name": "", "forbidden": (), "conventions": (*sign,)}
    return assignment.model_copy(update={"solver": assignment.solver.model_copy(update=plain)})


def _starter(exam: Exam, starter: bytes) -> Result:
    if not starter:
        return Result(False, f"There is no starter, {exam.assignment.solver.file}, to try.")
    return _earns(exam.mark({exam.assignment.solver.file: starter}).score, 0, "The starter")


def _earns(score: Score, due: float, who: str) -> Result:
    if score.total == due:
        return Result(True, f"{who} gets {score.headline}.")
    odd = [mark for mark in score.marks if mark.score != (due and mark.max_score)]
    lines = [*replace(score, marks=odd).account, *score.flags.values()]
    return Result(
        False, "\n".join([f"{who} should get {due:g}, and gets: {score.headline}.", *lines])
    )


def _caught(tries: Sequence[Mistake], exam: Exam, model: Files) -> Result:
    """`tries` is the one mistake on each seed. One that no exercise meets may fail a solver."""
    mistake = tries[-1]
    name = f"The mistake {mistake.name} in {mistake.of}"
    if all(each.gives for each in tries):
        return Result(True, f"{name} is caught by {', '.join(mistake.gives)}.")
    if exam.assignment.solvers and (report := exam.mark(model, mistake).report) is not None:
        failed = [c.exercise for c in report.failures if c.exercise in exam.assignment.solvers]
        if failed:
            return Result(True, f"{name} is caught by {', '.join(failed)}.")
    missed = sum(not each.gives for each in tries)
    return Result(False, f"{name} gets full marks on {missed} of {len(tries)} seeds.")
