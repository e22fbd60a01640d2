"""Call the file's functions for an exercise, and the functions and objects that they return."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count

from hingecheck.worker import exercises, wire
from hingecheck.worker.setup import Setup
from hingecheck.worker.values import Message, Theirs

SETTINGS: Message = {}  # the assignment's, for its model answer to read
_MOST_HANDLES = 1000


class Undefined(NameError):
    """The file lacks the function."""


class Abandoned(BaseException):
    """The judge has no answer for a function of its own, so the call cannot go on."""


@dataclass(frozen=True)
class _Callback:
    """A function that lives in the judge: one that an exercise passed, or a stand-in."""

    name: int | str
    ask: Callable[..., Theirs]

    def __call__(self, *arguments: Theirs, **keywords: Theirs) -> Theirs:
        return self.ask(self.name, arguments, keywords)


class Calls:
    def __init__(
        self,
        names: Message,
        found: Mapping[str, Theirs],
        setup: Setup,
        ask: Callable[[Message], Message],
    ) -> None:
        self._names, self._found, self._setup, self._ask = names, found, setup, ask
        self._handles: dict[int, Theirs] = {}
        self._numbers = count()

    def answer(self, request: Message, told: Message) -> Message:
        """`told` is filled with the author's own names, which even a crash is shown in."""
        target = self._target(request)
        if "arguments" not in request:
            return {"value": self._encoded(target)}
        arguments, keywords = self._decoded(request["arguments"])
        if exercise := request.get("exercise"):
            signature = self._setup.signatures[exercise]
            told["function"] = target.__name__
            arguments, keywords = exercises.arranged(target, signature, keywords)
        given = _named(target, arguments, keywords)
        before = {name: self._encoded(value) for name, value in given.items()}
        told["arguments"] = before
        with self._standing_in(request["stand_ins"], but=target):
            value = self._encoded(target(*arguments, **keywords))
        return {"value": value, "updated": self._changed(given, before)}

    def _target(self, request: Message) -> Theirs:
        name = request["name"]
        if (handle := request.get("of")) is not None:
            return getattr(self._handles[handle], name) if name else self._handles[handle]
        if exercise := request.get("exercise"):
            name, found = self._setup.exercises.get(exercise) or name, self._found.get(exercise)
        else:
            found = self._names.get(name)
        if found is None:
            raise Undefined(f"The file defines no function {name}.", name=name)
        return found

    @contextmanager
    def _standing_in(self, helpers: Sequence[str], but: Theirs) -> Iterator[None]:
        """While it lasts, the file's calls of these helpers are answered by the judge."""
        own = {name: self._names.get(name) for name in helpers if self._names.get(name) is not but}
        self._names.update({name: _Callback(name, self._call_back) for name in own})
        try:
            yield
        finally:
            self._names.update(own)

    def _call_back(self, name: int | str, arguments: Sequence[Theirs], keywords: Message) -> Theirs:
        reply = self._ask({"callback": name, "arguments": self._encoded([arguments, keywords])})
        if "value" not in reply:
            raise Abandoned(f"{name} cannot be called like that.")
        given = [*arguments, *keywords.values()]
        for position, value in reply["updated"]:
            _overwrite(given[position], self._decoded(value))
        return self._decoded(reply["value"])

    def _changed(self, given: Message, before: Message) -> list[tuple[int, Theirs]]:
        after = enumerate(zip(map(self._encoded, given.values()), before.values(), strict=True))
        return [(position, now) for position, (now, then) in after if repr(now) != repr(then)]

    def _encoded(self, value: Theirs) -> Theirs:
        return wire.encode(value, self._refer)

    def _decoded(self, data: Theirs) -> Theirs:
        return wire.decode(data, self._resolve)

    def _refer(self, value: Theirs) -> Message:
        if isinstance(value, _Callback):
            return {"callback": value.name}
        number = next((n for n, held in self._handles.items() if held is value), None)
        if number is None:
            self._handles[number := next(self._numbers)] = value
            self._handles.pop(number - _MOST_HANDLES, None)
        return {"handle": number}

    def _resolve(self, tag: str, number: int) -> Theirs:
        return self._handles[number] if tag == "handle" else _Callback(number, self._call_back)


def _named(function: Theirs, arguments: Sequence[Theirs], keywords: Message) -> Message:
    """Each argument under its parameter's name or, where that cannot be told, its position."""
    names = [*map(str, range(len(arguments)))]
    with suppress(TypeError, ValueError):
        parameters = inspect.signature(function).parameters.values()
        plain = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
        names = plain if len(plain) >= len(names) else names
    return dict(zip(names, arguments, strict=False)) | keywords


def _overwrite(container: Theirs, content: Theirs) -> None:
    if isinstance(container, dict | set):
        container.clear()
        container.update(content)
    else:
        container[:] = content
