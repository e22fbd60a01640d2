"""Run the model answer, and record what it and its typical mistakes give on a seed's problems."""

import hashlib
import json
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache

from pydantic import ValidationError

from hingecheck.checking.harness import Harness
from hingecheck.checking.log import Log
from hingecheck.checking.plan import plan_for
from hingecheck.checking.run import run
from hingecheck.claims.claim import law_of
from hingecheck.claims.solver import Channel
from hingecheck.course import own_answer
from hingecheck.course.assignment import Assignment
from hingecheck.course.materials import laid_out
from hingecheck.errors import ExerciseError, HingecheckError
from hingecheck.exercises.definition import judge_of
from hingecheck.exercises.model import MISTAKES, Mistake, Model, Recording
from hingecheck.reports.report import Outcome
from hingecheck.solvers.child import Serve
from hingecheck.solvers.process import SolverProcess
from hingecheck.solvers.protocol import Reply
from hingecheck.solvers.target import Place
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.problem import Problem
from hingecheck.worker import wire
from hingecheck.worker.values import Message


@contextmanager
def model_for(assignment: Assignment, seed: int, recorded: bytes = b"") -> Iterator[Model | None]:
    """Its process starts only for a call that is not on record."""
    name, source = file_of(assignment)
    with ExitStack() as stack:
        started = cache(lambda: stack.enter_context(_running(assignment)))

        def channel(call: Message, serve: Serve) -> Reply:
            return _channel(started())(call, serve)

        if not assignment.course:
            yield Model(name, Recording(), channel) if assignment.by_closeness else None
        elif source is None:
            yield Model(name, kept(assignment, seed, recorded) or Recording(), None)
        else:
            yield Model(name, kept(assignment, seed, recorded) or record(assignment, seed), channel)


def file_of(assignment: Assignment) -> tuple[str, bytes | None]:
    """The model answer's name and, unless this is a student's copy, its content."""
    if assignment.course:
        return assignment.course.model, assignment.materials.model
    return "own_answer.py", own_answer.source(assignment).encode()


def required(assignment: Assignment) -> bytes:
    name, source = file_of(assignment)
    if source is None:
        raise HingecheckError(f"The model answer, {name}, is not beside the assignment.")
    return source


def record(
    assignment: Assignment, seed: int, brackets: dict[Problem, Bracket] | None = None
) -> Recording:
    """An exercise that the model answer fails would charge every student, so that is an error."""
    recording = Recording(terms=_terms(assignment, seed), model=_digest(assignment.materials.model))
    with _running(assignment) as process:
        model = Model(file_of(assignment)[0], recording, _channel(process))

        def sit(exercises: Collection[str], trying: Mistake) -> Log:
            catalogue = assignment.catalogue(model, trying)
            claims = (
                c.id for c in catalogue.laws if (e := law_of(c).exercise) and e.name in exercises
            )
            asked = {"claims": tuple(claims), "exercises_only": True}
            options = assignment.options(seed).model_copy(update=asked)
            plan = plan_for(options, process.profile, catalogue)
            return run(plan, Harness(plan, process, brackets=brackets))

        _require_passed(
            sit(assignment.materials.tasks, Mistake(of="", name="none", hint="")), model, process
        )
        for mistake in _mistakes(model):
            sit(model.callers.get(mistake.of, ()), mistake)
            recording.mistakes.append(mistake)
    return recording


def _require_passed(log: Log, model: Model, process: SolverProcess) -> None:
    for finding in log.findings:
        fault = finding.reply.fault if finding.reply else None
        where = f" at {model.line_of(fault)}" if fault and fault.traceback else ""
        raise ExerciseError(
            f"{judge_of(finding.claim).place}: the model answer fails this exercise{where}.\n"
            + "\n".join([finding.violation.message, *process.account.notes])
        )
    for claim in filter(None, {trial.posed_by for trial in log.trials}):
        if log.outcomes(claim).keys() == {Outcome.SKIPPED}:
            raise ExerciseError(f"{judge_of(claim).place}: no problem suits this exercise.")


def _mistakes(model: Model) -> list[Mistake]:
    assert model.channel
    listed = model.channel({"name": MISTAKES}, lambda _: {}).extras.get("value", [])
    return [Mistake(**fields) for fields in wire.decode(listed, lambda *_: None)]


@contextmanager
def _running(assignment: Assignment) -> Iterator[SolverProcess]:
    name, source = file_of(assignment)[0], required(assignment)
    options = assignment.options(0).model_copy(update={"exercises_only": True, "forbidden": ()})
    setup, limits = (
        options.setup(assignment.catalogue()),
        replace(options.limits, total_seconds=None),
    )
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
    for text in (recorded, assignment.materials.recording):
        with suppress(ValidationError):
            if (recording := Recording.model_validate_json(text)).terms == _terms(assignment, seed):
                model = assignment.materials.model
                if model is None or recording.model == _digest(model):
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
