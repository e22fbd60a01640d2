"""Try an assignment before it is handed out."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hingecheck.course import handout, model_answer
from hingecheck.course.assignment import Assignment
from hingecheck.course.materials import RECORDING_FILE
from hingecheck.course.model_answer import ModelFails
from hingecheck.course.part import check, parts_of
from hingecheck.course.subjects import Mistaken
from hingecheck.errors import ExerciseError, HingecheckError
from hingecheck.exercises.model import Mistake, Recording
from hingecheck.files import write
from hingecheck.kinds import KernelName
from hingecheck.marking.exam import Exam
from hingecheck.marking.graded import Graded
from hingecheck.marking.score import Flag
from hingecheck.reports import terminal
from hingecheck.reports.report import Report
from hingecheck.worker.conventions import Convention


class Verified(NamedTuple):
    good: bool
    text: str


def verify(exam: Exam, folder: Path, model: Path | None, more_seeds: int) -> Iterator[Verified]:
    """On the public seed, the exam's own and some more. `model` replaces the assignment's."""
    yield from _of_the_marks(replace(exam, sandbox=None), folder, model, more_seeds)
    for fault in handout.faults(exam.assignment, folder / handout.FILE):
        yield Verified(False, fault)


def _of_the_marks(exam: Exam, folder: Path, model: Path | None, more: int) -> Iterator[Verified]:
    own = _for_our_own_answer(exam.assignment) if model is None else exam.assignment
    files = model_answer.handed_in(own)
    if model:
        files = {Path(own.solver.file).with_suffix(model.suffix).name: model.read_bytes()}
    public, seconds, recordings = own.seed, [], dict[int, Recording]()
    seeds = {public + step: f"seed {public + step}" for step in range(more + 1)}
    seeds |= {exam.seed: "the private seed"} | {public: "the public seed"}
    for seed, name in seeds.items():
        try:
            sitting = replace(exam, assignment=own, seed=seed, starter=b"").certified()
        except ExerciseError as error:
            yield from _failures_of_the_model(error, name)
            return
        started, graded = time.monotonic(), sitting.mark(files)
        seconds.append(time.monotonic() - started)
        yield (earned := _earns(graded, graded.score.out_of, f"On {name}, the model answer"))
        if not earned.good:
            return
        recordings |= {seed: Recording.model_validate_json(sitting.recording)} if own.course else {}
    yield _starter(replace(sitting, assignment=exam.assignment, starter=exam.starter))
    for tries in zip(*(recording.mistakes for recording in recordings.values()), strict=True):
        yield _caught(tries, sitting)
    if recordings:
        yield from _renewed(folder / RECORDING_FILE, recordings[public])
    took, limit = f"{max(seconds):.1f} s here", own.limits.total_seconds
    yield Verified(
        True, f"A submission like the model answer takes {took}, and may take {limit:g} s."
    )


def _for_our_own_answer(assignment: Assignment) -> Assignment:
    """Without a course there is no model answer, so ours is called in the way that it expects."""
    changes: dict[str, object] = {}
    if not assignment.course:
        if assignment.solver.kernel is not KernelName.LINEAR:
            raise HingecheckError(
                "The assignment has a kernel, so name your solution with --model."
            )
        sign = tuple({Convention.MINUS_B} & {*assignment.solver.conventions})
        changes = {"name": "fit", "params": {}, "cost_name": "", "conventions": sign}
        changes |= {"forbidden": ()}
    return assignment.model_copy(update={"solver": assignment.solver.model_copy(update=changes)})


def _failures_of_the_model(error: ExerciseError, seed: str) -> Iterator[Verified]:
    if not isinstance(error, ModelFails):
        yield Verified(False, f"On {seed}: {error}")
        return
    for place, report in error.reports.items():
        fault = "the model answer fails this part" if report.failures else "no problem suits it"
        yield Verified(False, "\n".join([f"On {seed}: {place}: {fault}.", *_explained(report)]))


def _explained(report: Report | None) -> Iterator[str]:
    """Its failures, as a student would read them."""
    if report is not None:
        yield from (terminal.failure(claim, report).plain.rstrip() for claim in report.failures)
        yield from report.notes


def _starter(exam: Exam) -> Verified:
    file = exam.assignment.solver.file
    if not exam.starter:
        return Verified(False, f"There is no starter, {file}, to try.")
    return _earns(exam.mark({file: exam.starter}), 0, "The starter")


def _earns(graded: Graded, due: float, who: str) -> Verified:
    score = graded.score
    got = "no score" if score.so_far is None else f"{score.so_far:g} of {score.out_of:g}"
    if score.so_far == due:
        return Verified(True, f"{who} gets {got}.")
    odd = [mark for mark in score.marks if mark.score != (due and mark.max_score)]
    flags = [text for flag, text in score.flags.items() if flag not in _EXPECTED]
    lines = [
        *replace(score, marks=odd).account,
        *flags,
        *_explained(graded.report if due else None),
    ]
    return Verified(False, "\n".join([f"{who} should get {due:g}, and gets {got}.", *lines]))


_EXPECTED = (Flag.MODEL_ANSWER, Flag.UNMARKED, Flag.STARTER)


def _caught(tries: Sequence[Mistake], exam: Exam) -> Verified:
    """`tries` is the one mistake on each seed. One that no exercise meets may fail a solver."""
    mistake = tries[-1]
    name = f"The mistake {mistake.name} in {mistake.of}"
    catchers = (
        [*mistake.gives] if all(each.gives for each in tries) else _solvers_failed(mistake, exam)
    )
    if catchers:
        return Verified(True, f"{name} is caught by {', '.join(catchers)}.")
    missed = sum(not each.gives for each in tries)
    return Verified(False, f"{name} gets full marks on {missed} of {len(tries)} seeds.")


def _solvers_failed(mistake: Mistake, exam: Exam) -> list[str]:
    with (
        model_answer.model_for(exam.assignment, exam.seed, exam.recording) as model,
        model_answer.running(exam.assignment) as process,
    ):
        mistaken = Mistaken(process, {mistake.of: mistake.variant})
        solvers = (part for part in parts_of(exam.assignment, exam.seed, model) if part.adapter)
        return [part.name for part in solvers if check(part, mistaken, repairs=False).failures]


def _renewed(file: Path, fresh: Recording) -> Iterator[Verified]:
    """One that would misjudge students is a fault. One that only lacks something is renewed."""
    text, before = fresh.model_dump_json() + "\n", file.read_bytes() if file.is_file() else None
    if before is not None and before.splitlines() == text.encode().splitlines():
        return
    write(file, text)
    if before is not None and _contradicts(before, fresh):
        yield Verified(
            False,
            f"{file.name} no longer matched the assignment, so students' checks would have been "
            "wrong. It has been written anew: hand that one out, and run verify again.",
        )
    else:
        yield Verified(True, f"Wrote {file} anew. Hand it out with the other files.")


def _contradicts(stored: bytes, fresh: Recording) -> bool:
    def rounded(text: str | bytes) -> dict[str, object]:
        """Another machine may differ in the last digits."""
        return dict(json.loads(text, parse_float=lambda x: round(float(x) / 3.14159, 5))["answers"])

    try:
        old, new = rounded(stored), rounded(fresh.model_dump_json())
    except (ValueError, LookupError, TypeError):
        return True
    return any(old[call] != new[call] for call in old.keys() & new.keys())
