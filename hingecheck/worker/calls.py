"""Call the file's functions for an exercise, and the functions and objects that they return."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from types import MethodType

from hingecheck.worker import exercises, wire
from hingecheck.worker.setup import Setup
from hingecheck.worker.values import Message, Theirs
from hingecheck.worker.workload import counted

SETTINGS: Message = {}  # the assignment's, for its model answer to read
_MOST_HANDLES = 1000
_ITSELF = "the object itself"  # in a method's state, says that this is what it returned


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
        with ExitStack() as replaced:
            for helper in request.get("stand_ins", ()):
                replaced.enter_context(self._standing_in(helper))
            target = self._target(request)
            if "arguments" not in request:
                return {"value": self._encoded(target)}
            return self._call(target, request, told)

    def _call(self, target: Theirs, request: Message, told: Message) -> Message:
        arguments, keywords = self._decoded(request["arguments"])
        sent = {str(position): value for position, value in enumerate(arguments)} | keywords
        places: Sequence[str] = [*sent][: len(arguments)]
        names = {name: name for name in keywords}
        if exercise := request.get("exercise"):
            told["function"] = told["defined_as"] = target.__name__
            signature = self._setup.signatures[exercise]
            places, names = exercises.arranged(target, signature, {key: key for key in sent})
        elif name := _method_name(target) if "of" in request else request["name"]:
            told["defined_as"] = name
        if variant := request.get("instead", {}).get(told.get("defined_as")):
            wrong = self._names[variant]
            target = MethodType(wrong, target.__self__) if inspect.ismethod(target) else wrong
        told["stood_in"] = exercises.STOOD_IN  # which is filled during the call
        told["arguments"] = _named(target, places, names)
        before = {key: repr(self._encoded(sent[key])) for key in sent}
        with counted(self._names, told) if request.get("count") else nullcontext():
            value = target(*map(sent.get, places), **{k: sent[key] for k, key in names.items()})
        after = enumerate((key, self._encoded(sent[key])) for key in sent)
        updated = [(at, now) for at, (key, now) in after if before[key] != repr(now)]
        return {"value": self._encoded(value), "updated": updated}

    def _target(self, request: Message) -> Theirs:
        name = request["name"]
        if (handle := request.get("of")) is not None:
            return getattr(self._handles[handle], name) if name else self._handles[handle]
        if exercise := request.get("exercise"):
            name, found = self._setup.exercises.get(exercise) or name, self._found.get(exercise)
        else:
            name, _, method = name.partition(".")
            found = self._names.get(name)
            found = _on_a_state(found, method) if found and method else found
        if found is None:
            raise Undefined(f"The file defines no function {name}.", name=name)
        return found

    @contextmanager
    def _standing_in(self, helper: str) -> Iterator[None]:
        """While it lasts, the file's calls of this function or method are answered by the judge."""
        name, _, method = helper.partition(".")
        callback, own = _Callback(helper, self._call_back), self._names.get(name)
        if method:
            with _replaced(own, method, _as_method(callback, own, method)):
                yield
            return
        self._names[name] = callback
        try:
            yield
        finally:
            self._names[name] = own

    def _call_back(self, name: int | str, arguments: Sequence[Theirs], keywords: Message) -> Theirs:
        reply = self._ask({"callback": name, "arguments": self._encoded([arguments, keywords])})
        if "value" not in reply:
            raise Abandoned(f"{name} cannot be called like that.")
        given = [*arguments, *keywords.values()]
        for position, value in reply["updated"]:
            _overwrite(given[position], self._decoded(value))
        return self._decoded(reply["value"])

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


def _method_name(target: Theirs) -> str:
    """Such as Machine.margins, or "" for a function that was made at run time."""
    if inspect.ismethod(target) and not inspect.isclass(target.__self__):
        return f"{type(target.__self__).__name__}.{target.__name__}"
    name = getattr(target, "__qualname__", "<")
    return "" if "<" in name else str(name)


def _as_method(callback: _Callback, owner: Theirs, method: str) -> Theirs:
    """A stand-in for a method. The object's data goes with each call, and comes back changed."""
    if isinstance(inspect.getattr_static(owner, method, None), staticmethod | classmethod):
        return staticmethod(partial(callback, {}))

    def stand_in(instance: Theirs, *arguments: Theirs, **keywords: Theirs) -> Theirs:
        state = {name: value for name, value in vars(instance).items() if wire.is_data(value)}
        value = callback(state, *arguments, **keywords)
        value = instance if state.pop(_ITSELF, False) else value
        instance.__dict__ |= state
        return value

    stand_in.__name__ = method
    return stand_in


def _on_a_state(owner: Theirs, method: str) -> Theirs:
    """The other end of `_as_method`: the model answer's method, on an object with this data."""

    def call(state: Message, /, *arguments: Theirs, **keywords: Theirs) -> Theirs:
        instance = object.__new__(owner)
        instance.__dict__ = dict(state)
        value = getattr(instance, method)(*arguments, **keywords)
        state |= {name: held for name, held in vars(instance).items() if wire.is_data(held)}
        state[_ITSELF] = value is instance
        return None if value is instance else value

    return call


@contextmanager
def _replaced(owner: Theirs, name: str, value: Theirs) -> Iterator[None]:
    own = vars(owner).get(name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        delattr(owner, name) if own is None else setattr(owner, name, own)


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
