"""The student's file as an exercise holds it. Each call crosses to the child, and is kept."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np

from hingecheck.claims.law import Exercise, Violation
from hingecheck.claims.solver import Channel
from hingecheck.exercises.model import Model, Unrecorded
from hingecheck.exercises.shown import brief, code
from hingecheck.solvers.protocol import Reply
from hingecheck.worker import wire
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Message, Theirs

_MOST_SHOWN = 4
_MOST_STAND_IN_CALLS = 5000  # on one problem


@dataclass
class Call:
    function: str  # of the file; or how a function that it returned is written
    reply: Reply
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
        self,
        channel: Channel,
        exercise: Exercise,
        model: Model | None = None,
        stand_ins: Sequence[str] = (),
        instead: Mapping[str, str] | None = None,
    ) -> None:
        self._channel, self._exercise, self._model = channel, exercise, model
        self._stand_ins, self._instead = stand_ins, instead or {}
        self._passed: list[Callable[..., Theirs]] = []  # the exercise's own functions
        self._handles: dict[int, Remote] = {}
        self._trouble: Exception | None = None
        self.calls: list[Call] = []
        self.function = ""  # of the file, which was called last
        self.helped_by: list[str] = []  # a stand-in for each time that one was called
        self.check_inputs: Callable[[Call], None] = lambda _: None
        self.last_updates: dict[int, Theirs] = {}  # by the id of the argument

    @property
    def shown(self) -> str:
        """The last call of each function, in order."""
        last = {call.function: call for call in self.calls if call.reply.symptom != Symptom.MISSING}
        calls = [call for call in self.calls if last.get(call.function) is call]
        return "\n".join(map(str, calls[-_MOST_SHOWN:]))

    @property
    def helpers(self) -> str:
        return " and ".join(dict.fromkeys(self.helped_by))

    @property
    def ran_out_of_help(self) -> bool:
        return len(self.helped_by) > _MOST_STAND_IN_CALLS

    def get(self, written: str, where: Message) -> Theirs:
        reply = self._channel(where, self._serve)
        if reply.fault:
            raise Violation(f"{written}: {reply.fault.message}", reply.fault.symptom, reply=reply)
        return self._decoded(reply.extras.get("value"), written)

    def call(
        self, written: str, where: Message, arguments: Sequence[Theirs], keywords: Message
    ) -> Theirs:
        sent = wire.encode([arguments, keywords], self._refer)
        request = self._addressed(where) | {"arguments": sent, "stand_ins": self._stand_ins}
        reply = self._channel(request, self._serve)
        self.calls.append(call := Call(written, reply))
        call.arguments = {str(n): value for n, value in enumerate(arguments)} | keywords
        with suppress(Exception):  # nothing in a reply is trusted
            told: Theirs = reply.extras["call"]
            call.function = str(told.get("function", written))
            given = told["arguments"].items()
            call.arguments = {str(k): self._decoded(v, k, np.matrix) for k, v in given}
        self.function = self.function if "of" in where else call.function
        if self._trouble:
            raise self._trouble
        if reply.fault:
            raise Violation(reply.fault.message, reply.fault.symptom, reply=reply)
        self._read(call, [*arguments, *keywords.values()])
        return np.float64(call.value) if isinstance(call.value, float) else call.value

    def _addressed(self, where: Message) -> Message:
        name, signature = where["name"], self._exercise.signature
        if "of" in where:
            return where
        if name in self._instead or not (signature and name == signature.function):
            return {"name": self._instead.get(name, name)}
        return {"name": name, "exercise": self._exercise.name}

    def _read(self, call: Call, given: Sequence[Theirs]) -> None:
        extras: Theirs = call.reply.extras
        try:
            call.value = self._decoded(extras["value"], f"result{len(self._handles) + 1}")
            call.updated = {int(at): self._decoded(value, "") for at, value in extras["updated"]}
            self.last_updates = {id(given[at]): value for at, value in call.updated.items()}
        except Exception:
            raise Violation("What it returned cannot be read.", Symptom.SHAPE) from None
        self.check_inputs(call)

    def _decoded(self, data: Theirs, written: str, matrix: type = np.ndarray) -> Theirs:
        """An exercise gets plain arrays, so that its arithmetic is the same for every student."""

        def resolve(tag: str, number: int) -> Theirs:
            if tag == "callback":
                return self._passed[number]
            where = {"of": int(number), "name": ""}
            return self._handles.setdefault(number, Remote(self, written, where))

        return wire.decode(data, resolve, matrix)

    def _refer(self, value: Theirs) -> Message:
        if handles := [number for number, remote in self._handles.items() if remote is value]:
            return {"handle": handles[0]}
        if not callable(value) or isinstance(value, Remote):
            self._refuse(value)
        self._passed.append(value)
        return {"callback": len(self._passed) - 1}

    def _refuse(self, value: Theirs) -> NoReturn:
        self._trouble = TypeError(f"{value!r} is neither data nor a function of the exercise's own")
        raise self._trouble

    def _serve(self, question: Message) -> Message:
        """Nothing but a value goes back, because the cause of an error may be private."""
        name = question["callback"]
        try:
            if name in self._stand_ins:
                return self._stand_in(name, question["arguments"])
            arguments, keywords = self._decoded(question["arguments"], "argument")
            value = self._passed[name](*arguments, **keywords)
            return {"value": wire.encode(value, self._refer), "updated": []}
        except Unrecorded as error:
            self._trouble = error
        except Exception:
            pass
        return {}

    def _stand_in(self, name: str, arguments: Theirs) -> Message:
        assert self._model
        self.helped_by.append(name)
        return {} if self.ran_out_of_help else self._model.answer(name, arguments)
