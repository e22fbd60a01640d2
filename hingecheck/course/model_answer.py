"""Check the model answer, and record what it and its typical mistakes give on a seed's problems."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath

from pydantic import ValidationError

from hingecheck.claims.law import Unsuitable
from hingecheck.claims.solver import Channel
from hingecheck.course import own_answer
from hingecheck.course.assignment import SOLVER, Assignment
from hingecheck.course.materials import laid_out
from hingecheck.course.part import Part, check, parts_of, setup_of, sittings
from hingecheck.course.subjects import Mistaken
from hingecheck.errors import ExerciseError, HingecheckError
from hingecheck.exercises.definition import judge_of
from hingecheck.exercises.explaining import record_terms, sketches
from hingecheck.exercises.manner import workloads
from hingecheck.exercises.model import MISTAKES, Mistake, ModelAnswer, Recording
from hingecheck.exercises.sitting import Sitting
from hingecheck.reports.report import Outcome, Report
from hingecheck.solvers.child import Serve
from hingecheck.solvers.process import SolverProcess
from hingecheck.solvers.protocol import Fault, Reply
from hingecheck.solvers.target import Place
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.problem import Problem
from hingecheck.worker import wire
from hingecheck.worker.values import Message

_TRACED = 3


class ModelFails(ExerciseError):
    """Every student would be charged for the parts that the model answer fails."""

    def __init__(self, message: str, reports: dict[str, Report]) -> None:
        super().__init__(message)
        self.reports = reports  # by the place in the instructor's file that sets each part

    def __reduce__(self) -> tuple[object, ...]:
        return ExerciseError, self.args


@contextmanager
def model_for(
    assignment: Assignment, seed: int, recorded: bytes = b""
) -> Iterator[ModelAnswer | None]:
    """Its process starts only for a call that is not on record."""
    with ExitStack() as stack:
        started = cache(lambda: stack.enter_context(running(assignment)))

        def channel(call: Message, serve: Serve) -> Reply:
            return _channel(started())(call, serve)

        if not assignment.course:
            yield None
            return
        name, recording = assignment.course.model, kept(assignment, seed, recorded)
        if assignment.materials.model is None:
            yield ModelAnswer(name, recording or Recording(), None)
        else:
            yield ModelAnswer(name, recording or record(assignment, seed), channel)


def required(assignment: Assignment) -> bytes:
    if not assignment.course:
        return own_answer.source(assignment).encode()
    if assignment.materials.model is None:
        name = assignment.course.model
        raise HingecheckError(f"The model answer, {name}, is not beside the assignment.")
    return assignment.materials.model


def handed_in(assignment: Assignment) -> dict[str, bytes]:
    """The model answer as a student would hand it in."""
    suffix = PurePosixPath(assignment.course.model).suffix if assignment.course else ".py"
    return {PurePosixPath(assignment.solver.file).with_suffix(suffix).name: required(assignment)}


def record(
    assignment: Assignment, seed: int, brackets: dict[Problem, Bracket] | None = None
) -> Recording:
    assert assignment.course
    recording = Recording(terms=_terms(assignment, seed), model=_digest(assignment.materials.model))
    with running(assignment) as process:
        model = ModelAnswer(assignment.course.model, recording, _channel(process))
        parts = [part for part in parts_of(assignment, seed, model) if part.name != SOLVER]
        _require_passed({_place(part): check(part, process, brackets) for part in parts}, model)
        calls = {}
        for part in (part for part in parts if part.exercise):
            sat = list(sittings(part, process, brackets))
            record_terms(sat, model)
            recording.helpers[part.name] = _called(part, sat)
            calls[part.name] = {name for sitting in sat for name in sitting.work.functions}
        for mistake in _mistakes(process):
            mistaken = Mistaken(process, {mistake.of: mistake.variant})
            for part in (part for part in parts if mistake.of in calls.get(part.name, ())):
                if wrong := sketches(sittings(part, mistaken, brackets)):
                    mistake.gives[part.name] = wrong
            recording.mistakes.append(mistake)
    for name, edition in assignment.editions.items():
        recording.editions[name] = record(edition, seed, brackets)
    return recording


def _called(part: Part, sat: Sequence[Sitting]) -> list[str]:
    """The functions that the model answer is built from, as its first problems show."""
    called = set[str]()
    for sitting in sat[:_TRACED]:
        with suppress(Unsuitable):
            counted = workloads(judge_of(part.claim), sitting.solver, sitting.problem)
            called.update(*(work.called for work in counted.values()))
    return sorted(called)


def _place(part: Part) -> str:
    return (part.adapter.judge if part.adapter else judge_of(part.claim)).place


def _require_passed(reports: dict[str, Report], model: ModelAnswer) -> None:
    """The message leaves out the model answer's code, because a student may get to read it."""
    faults, notes = {}, dict[str, None]()
    for place, report in reports.items():
        if failure := next((claim.failure for claim in report.failures), None):
            line = model.line_of(Fault("", "", failure.traceback))
            where = f" at {line}" if failure.traceback else ""
            faults[place] = f"{place}: the model answer fails this part{where}.\n{failure.message}"
            notes |= dict.fromkeys(report.notes)
        elif any(claim.exercise and claim.outcome is Outcome.SKIPPED for claim in report.claims):
            faults[place] = f"{place}: no problem suits this exercise."
    if faults:
        failed = {place: reports[place] for place in faults}
        raise ModelFails("\n".join([*faults.values(), *notes]), failed)


def _mistakes(process: SolverProcess) -> list[Mistake]:
    listed = _channel(process)({"name": MISTAKES}, lambda _: {}).extras.get("value", [])
    return [Mistake(**fields) for fields in wire.decode(listed, lambda *_: None)]


@contextmanager
def running(assignment: Assignment) -> Iterator[SolverProcess]:
    """A course's model answer. It is the instructor's own code, so it is not confined."""
    assert assignment.course
    name, source = assignment.course.model, required(assignment)
    setup = replace(setup_of(assignment, for_the_solver=False), forbidden=())
    limits = replace(assignment.limits_of_a_file, total_seconds=None)
    with ExitStack() as stack:
        folder = stack.enter_context(laid_out([*assignment.materials.handed_out, (name, source)]))
        place = Place(folder, surroundings=assignment.surroundings(folder))
        try:
            process = stack.enter_context(SolverProcess(name, setup, limits, place))
        except HingecheckError as error:
            raise ExerciseError(str(error).replace(f"{folder}/", "")) from None
        yield process


def _channel(process: SolverProcess) -> Channel:
    return lambda call, serve: process.call(call, serve, process.limits.seconds)


def kept(assignment: Assignment, seed: int, recorded: bytes = b"") -> Recording | None:
    """A recording that was made for these very exercises and this seed."""
    model, terms = assignment.materials.model, _terms(assignment, seed)
    for text in (recorded, assignment.materials.recording):
        with suppress(ValidationError):
            whole = Recording.model_validate_json(text)
            for recording in (whole, *whole.editions.values()):
                if recording.terms == terms and (not model or recording.model == _digest(model)):
                    return recording
    return None


def _terms(assignment: Assignment, seed: int) -> str:
    assert assignment.course
    solver = assignment.solver.model_dump(include={"accuracy", "loss", "bias", "objective"})
    terms = [seed, solver, assignment.course.settings, _digest(assignment.materials.exercises[1])]
    return _digest(json.dumps(terms, sort_keys=True, default=str).encode())


def _digest(content: bytes | None) -> str:
    """The same whichever line ends a download has left in it."""
    return hashlib.sha256(b"\n".join((content or b"").splitlines())).hexdigest()[:16]
