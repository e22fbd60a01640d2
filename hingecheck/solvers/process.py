"""A solver as the judge sees it: started when needed, and again after it dies."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hingecheck.errors import HingecheckError, Misread, NoSuchName, OutOfTime
from hingecheck.solvers import protocol
from hingecheck.solvers.child import Child, Lost, Serve
from hingecheck.solvers.protocol import Fault, Reply
from hingecheck.solvers.target import Command, Place, locate
from hingecheck.verdict.problem import Problem
from hingecheck.worker.conventions import Convention
from hingecheck.worker.setup import (
    PROTOCOL_VERSION,
    Experiment,
    Feature,
    Objective,
    Setup,
)
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Message

START_SECONDS = 60.0  # for the interpreter, and for each import
_MOST_STUCK_STATEMENTS = 5
_MOST_RETURNED = 2_000_000  # numbers, by the function of an exercise
_MOST_INLINE_ENTRIES = 100_000  # larger arrays reach a Python solver in a file


@dataclass(frozen=True)
class Limits:
    seconds: float  # for one call
    megabytes: int
    total_seconds: float | None = None


class OwnKernel(NamedTuple):
    """A solver's own kernel settings."""

    kernel: str = "linear"
    gamma: float | str | None = None
    degree: int = 3
    coef0: float = 0.0
    trusted: bool = False  # whether they mean what ours do


@dataclass(frozen=True)
class Profile:
    """What the child says of the solver when it starts."""

    has_solver: bool = True
    reading: str = "a command that speaks the JSON-lines protocol"
    features: frozenset[str] = frozenset({Feature.COST, Feature.GAMMA, Feature.NU, Feature.EPSILON})
    kernel: OwnKernel = field(default_factory=OwnKernel)
    exercises: Mapping[str, str] = field(default_factory=dict)  # the function found for each
    notes: tuple[str, ...] = ()
    family: Mapping[str, object] = field(default_factory=dict)  # its model, and that one's settings
    guesses: Mapping[str, Any] = field(default_factory=dict)  # that were made in calling it
    # A question to a Python worker, with how many numbers its reply may hold.
    ask: Callable[[Message, int], Message] | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Account:
    """What the report says of how the solver ran."""

    target: object  # the solver as the user named or gave it
    reading: str = ""
    notes: tuple[str, ...] = ()
    calls: int = 0
    forbidden_calls: tuple[str, ...] = ()
    missing_module: str = ""


@dataclass
class Editing:
    """The edit that goes with each call for now, and what has come of those calls."""

    calls: int = 0  # with any edit, in earlier searches too
    mends: list[tuple[Mapping[str, str], int]] = field(default_factory=list)  # and their edits
    edit: Message = field(default_factory=dict)
    steps: int = 0
    longest: int = 0  # the most steps that one call has taken with this edit
    deaths: int = 0
    functions: list[Message] = field(default_factory=list)  # that ran, if the edit asked to look

    def send(self, texts: Mapping[str, str], most_steps: int, look: bool = False) -> None:
        self.edit, self.longest = {"texts": texts, "most_steps": most_steps, "look": look}, 0

    def added_to(self, request: Mapping[str, Any]) -> Message:
        # What an exercise called before, such as the starter's own helper, is not on trial.
        if "of" not in request.get("call", ()):
            self.functions = []
        self.calls += 1
        return {**request, "edit": self.edit}

    def note(self, message: Message) -> None:
        with suppress(LookupError, TypeError, ValueError, OverflowError):
            steps = int(message["edited"]["steps"])
            self.steps, self.longest = self.steps + steps, max(self.longest, steps)
            self.functions += message["edited"].get("functions", [])


class SolverProcess:
    def __init__(self, solver: object, setup: Setup, limits: Limits, place: Place) -> None:
        self.limits, self._place, self.profile = limits, place, Profile()
        self._target, self.calls = solver, 0
        self.history: list[Problem] = []  # what the present process has solved
        self._answered_as = ""  # where the answers were found
        self._forbidden_calls: set[str] = set()
        self._missing_module, self._has_spoken = "", False
        self._child: Child | None = None
        self._editing: Editing | None = None
        self._edited = Editing()
        self._spent = 0.0
        self._command = solver.words if isinstance(solver, Command) else None
        setup = replace(setup, surroundings=place.surroundings)
        self._setup = setup if self._command else locate(solver, setup, place.cwd)
        if self._command and (setup.params or setup.conventions):
            raise HingecheckError("Parameters and conventions are for Python solvers only.")

    def __enter__(self) -> "SolverProcess":
        try:
            self._started()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def account(self) -> Account:
        reading = "; ".join(filter(None, [self.profile.reading, self._answered_as]))
        forbidden = tuple(sorted(self._forbidden_calls))
        notes, missing = self.profile.notes, self._missing_module
        return Account(self._target, reading, notes, self.calls, forbidden, missing)

    @property
    def seconds(self) -> float:
        """All that it has computed, or slept while an answer was due."""
        return self._spent + (self._child.seconds if self._child else 0)

    @contextmanager
    def editing(self) -> Iterator[Editing]:
        """Calls to edited code are our doing, so they cost the solver nothing."""
        before = self.seconds, self.calls
        self._editing = self._edited = Editing(self._edited.calls, self._edited.mends)
        try:
            yield self._editing
        finally:
            self.stop()
            (self._spent, self.calls), self._editing = before, None

    def open_account(self) -> None:
        """Count calls, forbidden ones included, from here on."""
        self.calls = 0
        self._forbidden_calls.clear()

    def restart(self) -> None:
        self.stop()

    def stop(self) -> None:
        """End the process. The next call gets a fresh one."""
        if self._child:
            self._spent += self._child.seconds
            self._child.close()
        self._child, self.history = None, []

    def fit(
        self,
        problem: Problem,
        seconds: float,
        experiment: Experiment | None = None,
        conventions: tuple[Convention, ...] = (),
    ) -> Reply:
        for earlier in problem.delivery.earlier:
            if (reply := self.fit(earlier, seconds)).fault:
                return reply
        self.calls += 1
        request = protocol.request(problem, self._setup.objective)
        request |= {"experiment": experiment} if experiment else {}
        request |= {"conventions": conventions} if conventions else {}
        if problem.is_sparse:
            return self._ask_sparse(request, seconds, problem)
        if self._command or (X := np.asarray(request["X"])).size <= _MOST_INLINE_ENTRIES:
            return self._ask(request, seconds, problem)
        with self._inbox() as folder:
            np.save(file := folder / "X.npy", X)
            return self._ask(request | {"X": str(file)}, seconds, problem)

    def call(self, call: Message, serve: Serve, seconds: float) -> Reply:
        """One call for an exercise. `serve` answers what the file asks of the judge meanwhile."""
        self.calls += 1
        return self._ask({"call": call, "seed": 0}, seconds, None, serve=serve)

    def ask(self, request: Message, seconds: float, reply_numbers: int = 100_000) -> Message:
        """One exchange with a Python worker on our own account, which is no call of the solver."""
        child = self._started()
        child.send(request, reply_numbers)
        try:
            return child.receive(seconds)
        except Lost as lost:
            self.stop()
            return {"error": str(lost)}

    @contextmanager
    def _inbox(self) -> Iterator[Path]:
        """A folder that the child can read."""
        if cell := self._place.cell:
            yield cell.inbox
        else:
            with tempfile.TemporaryDirectory() as folder:
                yield Path(folder)

    def _ask_sparse(self, request: Message, seconds: float, problem: Problem) -> Reply:
        from scipy import sparse

        X = sparse.csr_matrix(problem.X)
        if not self._command:
            with self._inbox() as folder:
                sparse.save_npz(file := f"{folder}/X.npz", X, compressed=False)
                return self._ask(request | {"X": file}, seconds, problem)
        if not self.history:  # a command names its features with its first answer
            self.fit(_pair().but(form=problem.form, kernel=problem.kernel), seconds)
        if Feature.CSR not in self.profile.features:
            raise HingecheckError("X is too large to fill in, and the command has no feature csr.")
        stored = {part: getattr(X, part).tolist() for part in ("indptr", "indices", "data")}
        return self._ask(request | {"X": {"shape": X.shape, **stored}}, seconds, problem)

    def _ask(
        self,
        request: Mapping[str, object],
        seconds: float,
        problem: Problem | None,
        serve: Serve | None = None,
    ) -> Reply:
        child = self._started()
        self._require_time_left(child)
        if problem:
            self.history.append(problem.plain)
        if editing := self._editing:
            request = editing.added_to(request)
        child.send(_listed(request), protocol.most_numbers(problem) if problem else _MOST_RETURNED)
        wait = partial(child.converse, serve) if serve else partial(self._receive, child)
        try:
            message = wait(seconds)
        except Lost as lost:
            reply = Reply(fault=Fault(lost.symptom, str(lost)), output=child.output())
            self.stop()
            if editing:
                editing.deaths += 1
            if self._command and lost.symptom is Symptom.EXIT and not self._has_spoken:
                self._require_a_sign_of_life(reply)
            return reply
        if editing:
            editing.note(message)
        elif not request.keys() & {"experiment", "conventions"}:  # those calls are our own doing
            self._take_account(message)
        return protocol.reply(message, child.output(), problem, self._setup.objective)

    def _require_a_sign_of_life(self, death: Reply) -> None:
        """A command that cannot even start has not been shown to be a wrong solver."""
        request = protocol.request(_pair(), self._setup.objective)
        child = self._started()
        child.send(_listed(request))
        try:
            child.receive(START_SECONDS)
        except Lost as lost:
            if lost.symptom is Symptom.EXIT:
                said = f"The command did not start. {lost}\n{death.output}"
                raise HingecheckError(said.strip()) from None
        finally:
            self.stop()
        self._has_spoken = True

    def _receive(self, child: Child, seconds: float) -> Message:
        message, self._has_spoken = child.receive(seconds), True
        if self._command and "protocol" in message:  # a command's greeting is optional
            self._greet(message)
            return child.receive(seconds)
        return message

    def _take_account(self, message: Message) -> None:
        self._answered_as = str(message.get("read", self._answered_as))
        self._forbidden_calls.update(protocol.texts(message.get("forbidden")))
        self._missing_module = str(message.get("missing_module") or self._missing_module)

    def _require_time_left(self, child: Child) -> None:
        total = self.limits.total_seconds
        if total and not self._editing and self._spent + child.seconds > total:
            raise OutOfTime(f"The solver used up its {total:g} s for the whole check.")

    def _started(self) -> Child:
        while not self._child:
            self._child = Child(self._command, self.limits.megabytes, self._place)
            if not self._command:
                self._load(self._child)
        return self._child

    def _load(self, child: Child) -> None:
        """Follow the worker through the file. If a statement sticks, start again without it."""
        child.send(self._place.opening(self._setup))
        message: Message = {}
        try:
            while "protocol" not in message:
                self._require_time_left(child)
                importing = message.get("importing", True)
                message = child.receive(START_SECONDS if importing else self.limits.seconds)
                if "error" in message:
                    raise _refusal(message)
        except Lost as lost:
            stuck = self._setup.passed_over
            if "line" not in message or len(stuck) >= _MOST_STUCK_STATEMENTS:
                raise HingecheckError(f"Cannot load the solver. {lost}\n{child.output()}") from None
            where = str(message.get("file")), message["line"]
            self._setup = replace(self._setup, passed_over={**stuck, where: str(lost)})
            self.stop()
            return
        child.output()
        self._greet(message)
        self._missing_module = str(message.get("missing_module") or self._missing_module)
        if chosen := message.get("chosen"):
            # Telling the candidates apart meant calling them, so this process is not fresh.
            self._setup = replace(self._setup, name=str(chosen))
            self.stop()

    def _greet(self, message: Message) -> None:
        if message["protocol"] != PROTOCOL_VERSION:
            raise HingecheckError(
                f"The command speaks protocol {message['protocol']!r}, not {PROTOCOL_VERSION}."
            )
        features = frozenset(protocol.texts(message.get("features")))
        if self._command:
            self.profile = Profile(features=Profile.features | features)
            return
        self.profile = Profile(
            bool(message["has_solver"]),
            str(message["reading"]),
            features,
            OwnKernel(**message["kernel"]),
            dict(message["exercises"]),
            protocol.texts(message["notes"]),
            dict(message["family"]),
            dict(message["guesses"]),
            lambda request, numbers: self.ask(request | {"seed": 0}, START_SECONDS, numbers),
        )
        if objective := self.profile.family.get("objective"):  # an estimator may declare its own
            self._setup = replace(self._setup, objective=Objective(str(objective)))


def _pair() -> Problem:
    return Problem(np.eye(2), np.array([-1, 1]), 1)


def _listed(request: Mapping[str, object]) -> Message:
    return {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in request.items()}


def _refusal(message: Message) -> HingecheckError:
    kinds = {kind.__name__: kind for kind in (NoSuchName, Misread)}
    error = kinds.get(str(message.get("kind")), HingecheckError)(str(message["error"]))
    error.missing_module = str(message.get("missing_module", ""))
    error.suggestions = tuple(message.get("suggestions", ()))
    error.sketch = str(message.get("sketch", ""))
    return error
