"""The instructor's model answer. It runs in a process of its own, or only its outputs are known."""

import hashlib
import inspect
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NoReturn

import numpy as np
from pydantic import BaseModel

from hingecheck.claims.law import Unsuitable
from hingecheck.claims.solver import Channel
from hingecheck.errors import ExerciseError
from hingecheck.solvers.protocol import Fault
from hingecheck.worker import wire
from hingecheck.worker.values import Message, Theirs

Function = Callable[..., Theirs]
Sketch = tuple[float, float, float]  # tells wrong values apart, and gives none away

MISTAKES = "__mistakes__"


class Mistake(BaseModel):
    of: str  # the function or method that it is a wrong variant of
    name: str
    hint: str
    gives: dict[str, dict[str, Sketch]] = {}  # by exercise and by problem, where it is caught

    @property
    def variant(self) -> str:
        return f"{self.of}:{self.name}"


class Recording(BaseModel):
    """What the model answer and its typical mistakes give on the problems of one seed."""

    version: Literal[1] = 1
    terms: str = ""  # a digest of the seed and of all that sets the exercises
    model: str = ""  # and one of the model answer
    answers: dict[str, Message] = {}  # by a digest of the call
    mistakes: list[Mistake] = []
    parameters: dict[str, list[str]] = {}  # of each function that was called
    helpers: dict[str, list[str]] = {}  # by exercise, the functions that its own answer calls
    editions: dict[str, "Recording"] = {}


def mistake(*functions: Function) -> Callable[[Function], Function]:
    """Mark a wrong variant of these functions or methods. Its docstring is the hint."""

    def mark(wrong: Function) -> Function:
        hint = " ".join((inspect.getdoc(wrong) or "").split())
        for right in functions:
            found = Mistake(of=right.__qualname__, name=wrong.__name__, hint=hint)
            wrong.__globals__[found.variant] = wrong
            wrong.__globals__.setdefault(MISTAKES, []).append(found.model_dump())
        return wrong

    return mark


class Unrecorded(Unsuitable):
    """Only the model answer itself could say, and it is not here."""


class ModelFailed(ExerciseError):
    """The model answer gave no answer to a call."""


class ModelAnswer:
    def __init__(self, file: str, recording: Recording, channel: Channel | None) -> None:
        self.file, self.recording, self.channel = file, recording, channel

    def answer(self, name: str, arguments: Theirs) -> Message:
        """To a call whose arguments are as they cross the wire."""
        # Rounded, because the arguments may differ in their last bits from machine to machine.
        rounded = json.loads(json.dumps(arguments), parse_float=lambda x: f"{float(x) + 0.0:.9g}")
        key = hashlib.sha256(json.dumps([name, rounded]).encode()).hexdigest()[:16]
        if key not in self.recording.answers:
            if not self.channel:
                raise Unrecorded
            reply = self.channel({"name": name, "arguments": arguments}, lambda _: {})
            if fault := reply.fault:
                raise ModelFailed(f"{self.line_of(fault)}: {fault.message}")
            told: Theirs = reply.extras["call"]
            self.recording.parameters[name] = list(told["arguments"])
            self.recording.answers[key] = {k: reply.extras[k] for k in ("value", "updated")}
        return self.recording.answers[key]

    def line_of(self, fault: Fault) -> str:
        """Its place alone, since a student may read this and the code is private."""
        lines = re.findall(rf'{re.escape(Path(self.file).name)}", line (\d+)', fault.traceback)
        return f"{self.file}, line {lines[-1]}" if lines else self.file


class Answers:
    """The model answer as an exercise holds it. Only data crosses to it and back."""

    def __init__(self, model: ModelAnswer) -> None:
        self.__model = model

    def __getattr__(self, name: str) -> Function:
        def call(*arguments: Theirs, **keywords: Theirs) -> Theirs:
            if not (self.__model.channel or self.__model.recording.terms):
                raise ExerciseError(
                    "An exercise needs the model answer's outputs. recording.json holds them for "
                    "the assignment's own seed, so use that seed and the course's latest files."
                )
            answer = self.__model.answer(name, wire.encode([arguments, keywords], refuse))
            return wire.decode(answer["value"], refuse, np.ndarray)

        def refuse(*_: object) -> NoReturn:
            raise ExerciseError(f"model.{name} can take and return only data, and no function.")

        return call
