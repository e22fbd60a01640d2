"""The student's file as an exercise holds it. Each call crosses to the child, and is kept."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from hingecheck.claims.law import Exercise, Violation
from hingecheck.claims.solver import Channel
from hingecheck.exercises.model import Answers, ModelAnswer
from hingecheck.exercises.shown import brief, code
from hingecheck.solvers.protocol import Reply
from hingecheck.worker import wire
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Message, Theirs

_MOST_SHOWN = 4


@dataclass
class Call:
    function: str  # of the file; or how a function that it returned is written
    reply: Reply
    sent: tuple[Sequence[Theirs], Message] = field(default_factory=lambda: ((), {}))
    arguments: Message = field(default_factory=dict)  # by the student's own names for them
    value: Theirs = None
    updated: Mapping[int, Theirs] = field(default_factory=dict)  # by position, those it wrote to

    def __str__(self) -> str:
        given = [code(v) if k.isdigit() else f"{k}={code(v)}" for k, v in self.arguments.items()]
        call = f"{self.function}({', '.join(given)})"
        if len(call) > 90:
            call = "".join([f"{self.function}(\n", *(f"    {each},\n" for each in given), ")"])
        return call if self.reply.fault else f"{call}\n→ {brief(self.value)}"


class Remote:
    """The student's file, a function of it, or a function or an object that one returned."""

    def __init__(self, work: "Work", written: str = "", where: Message | None = None) -> None:
        self.__work, self.__written, self.__where = work, written, where or {}

    def __getattr__(self, name: str) -> Theirs:
        if name.startswith("__"):  # numpy asks for many such
            raise AttributeError(name)
        if not self.__where:
            return Remote(self.__work, name, {"name": name})
        return self.__work.get(f"{self.__written}.{name}", {**self.__where, "name": name})

    def __call__(self, *arguments: Theirs, **keywords: Theirs) -> Theirs:
        return self.__work.call(self.__written, self.__where, arguments, keywords)

    def __repr__(self) -> str:
        return self.__written


class Work:
    """The calls that one exercise makes on one problem."""

    def __init__(
        self, channel: Channel, exercise: Exercise, model: ModelAnswer | None = None
    ) -> None:
        self._channel, self._exercise = channel, exercise
        self._passed: list[Callable[..., Theirs]] = []  # the exercise's own functions
        self._handles: dict[int, Remote] = {}
        self.file, self.model = Remote(self), Answers(model) if model else None
        self.calls: list[Call] = []
        self.function = ""  # the function or method of the file that was called last
        self.functions: set[str] = set()  # and all that were
        self.counts = False  # whether a reply is to say how much work its call did
        self.check_input: Callable[[str, Theirs, Theirs], None] = lambda *_: None
        self.last_updates: dict[int, Theirs] = {}  # by the id of the argument

    @property
    def shown(self) -> str:
        """The last call of each function, in order."""
        last = {call.function: call for call in self.calls if call.reply.symptom != Symptom.MISSING}
        calls = [call for call in self.calls if last.get(call.function) is call]
        return "\n".join(map(str, calls[-_MOST_SHOWN:]))

    def get(self, written: str, where: Message) -> Theirs:
        reply = self._channel(where, self._serve)
        if reply.fault:
            raise Violation(f"{written}: {reply.fault.message}", reply.fault.symptom, reply=reply)
        return self._decoded(reply.extras.get("value"), written)

    def call(
        self, written: str, where: Message, arguments: Sequence[Theirs], keywords: Message
    ) -> Theirs:
        sent = wire.encode([arguments, keywords], self._refer)
        request = self._addressed(where) | {"arguments": sent, "count": self.counts}
        reply = self._channel(request, self._serve)
        self.calls.append(call := Call(written, reply, (arguments, keywords)))
        given = {str(position): value for position, value in enumerate(arguments)} | keywords
        call.arguments = given
        self.function = self.function if "of" in where else written
        with suppress(Exception):  # nothing in a reply is trusted
            told: Theirs = reply.extras["call"]
            self.function = str(told.get("defined_as", self.function))
            call.function = str(told.get("function", written))
            call.arguments = {str(name): given[key] for name, key in told["arguments"].items()}
        self.functions.add(self.function)
        if reply.fault:
            raise Violation(reply.fault.message, reply.fault.symptom, reply=reply)
        self._read(call, [*given.values()])
        return np.float64(call.value) if isinstance(call.value, float) else call.value

    def _addressed(self, where: Message) -> Message:
        name, signature = where["name"], self._exercise.signature
        is_ours = "of" not in where and signature and name == signature.function
        return {**where, "exercise": self._exercise.name} if is_ours else where

    def _read(self, call: Call, given: Sequence[Theirs]) -> None:
        extras: Theirs = call.reply.extras
        try:
            call.value = self._decoded(extras["value"], f"result{len(self._handles) + 1}")
            call.updated = {int(at): self._decoded(value, "") for at, value in extras["updated"]}
            self.last_updates = {id(given[at]): value for at, value in call.updated.items()}
        except Exception:
            raise Violation("What it returned cannot be read.", Symptom.SHAPE) from None
        for at, after in call.updated.items():
            names = (name for name, value in call.arguments.items() if value is given[at])
            self.check_input(next(names, str(at)), given[at], after)

    def _decoded(self, data: Theirs, written: str) -> Theirs:
        """An exercise gets plain arrays, so that its arithmetic is the same for every student."""

        def resolve(tag: str, number: int) -> Theirs:
            if tag == "callback":
                return self._passed[number]
            where = {"of": int(number), "name": ""}
            return self._handles.setdefault(number, Remote(self, written, where))

        return wire.decode(data, resolve, np.ndarray)

    def _refer(self, value: Theirs) -> Message:
        if handles := [number for number, remote in self._handles.items() if remote is value]:
            return {"handle": handles[0]}
        if not callable(value) or isinstance(value, Remote):
            raise TypeError(f"{value!r} is neither data nor a function of the exercise's own")
        self._passed.append(value)
        return {"callback": len(self._passed) - 1}

    def _serve(self, question: Message) -> Message:
        """Nothing but a value goes back, because the cause of an error may be private."""
        with suppress(Exception):
            arguments, keywords = self._decoded(question["arguments"], "argument")
            value = self._passed[question["callback"]](*arguments, **keywords)
            return {"value": wire.encode(value, self._refer), "updated": []}
        return {}
