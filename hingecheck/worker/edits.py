"""Answer one request with some of the author's functions edited, within a count of steps."""

import ast
import gc
import inspect
import linecache
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, lru_cache
from types import CodeType, FunctionType

import numpy as np

from hingecheck.worker.effects import Effects
from hingecheck.worker.steps import Steps
from hingecheck.worker.values import Message, Theirs

Kind = str | tuple[int, ...]  # "int", "float", or the shape of an array
_LONGEST = 400  # lines of a function that is worth searching


class Editor:
    def __init__(self, own: Collection[str]) -> None:
        self._own = own
        self._functions: dict[str, FunctionType] | None = None

    @contextmanager
    def trying(self, edit: Message, told: Message) -> Iterator[None]:
        """`told` gets the steps taken and, if the edit asks, the functions that ran."""
        steps = Steps(self._own, edit["most_steps"], keeps_variables=edit["look"])
        functions = self._found()
        try:
            with ExitStack() as undo:
                for name, text in edit["texts"].items():
                    original = functions[name].__code__
                    undo.callback(setattr, functions[name], "__code__", original)
                    functions[name].__code__ = _compiled(text, name, original.co_filename)
                with self._effects.watched(stopping=bool(edit["texts"])), steps.counting():
                    yield
        finally:
            told["steps"] = steps.taken
            # An edit of code that writes or deletes could do so in the wrong place.
            if edit["look"] and not self._effects.seen:
                ran = [each for each in functions.values() if each.__code__ in steps.lines]
                told["functions"] = [seen for each in ran if (seen := _described(each, steps))]

    @cached_property
    def _effects(self) -> Effects:
        return Effects()

    def _found(self) -> dict[str, FunctionType]:
        """The functions and methods of the file, even those that a decorator has wrapped."""
        if self._functions is None:
            every = (each for each in gc.get_objects() if type(each) is FunctionType)
            own = [each for each in every if each.__code__.co_filename in self._own]
            self._functions = {
                _key(each): each for each in own if "<" not in each.__code__.co_qualname
            }
        return self._functions


def parsed(text: str) -> ast.FunctionDef:
    """The text of a function or a method, with its lines and columns as they are."""
    tree = ast.increment_lineno(ast.parse(_wrapped(text, "_")), -1)
    return next(node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))


def _key(function: FunctionType) -> str:
    """A notebook may define one name many times."""
    code = function.__code__
    return f"{code.co_qualname} {code.co_filename}:{code.co_firstlineno}"


def _wrapped(text: str, owner: str) -> str:
    return f"class {owner}:\n{text}" if text[0].isspace() else f"\n{text}"


@lru_cache(maxsize=4096)
def _compiled(text: str, key: str, file: str) -> CodeType:
    *owners, name = key.split()[0].split(".")
    module = compile(_wrapped(text, owners[-1] if owners else "_"), file, "exec", dont_inherit=True)
    return next(code for code in _within(module) if code.co_name == name)


def _within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _within(constant)


def _described(function: FunctionType, steps: Steps) -> Message | None:
    code = function.__code__
    lines = [line.rstrip("\r\n") + "\n" for line in linecache.getlines(code.co_filename)]
    block = inspect.getblock(lines[code.co_firstlineno - 1 :])
    start = next((n for n, line in enumerate(block) if line.lstrip().startswith("def ")), None)
    if start is None or len(block) > _LONGEST:
        return None
    first, parts = code.co_firstlineno + start, list(_within(code))
    variables = {k: v for part in parts for k, v in steps.variables.get(part, {}).items()}
    variables |= {f"self.{k}": v for k, v in getattr(variables.get("self"), "__dict__", {}).items()}
    return {
        "name": _key(function),
        "cell": code.co_filename.partition(".ipynb, ")[2],
        "line": first,
        "text": "".join(block[start:]),
        "above": lines[: first - 1][-3:],
        "below": lines[code.co_firstlineno - 1 + len(block) :][:3],
        "ran": [line - first + 1 for part in parts for line in steps.lines.get(part, ())],
        "kinds": {k: kind for k, v in variables.items() if k[0] != "." and (kind := _kind(v))},
    }


def _kind(value: Theirs) -> Kind | None:
    if isinstance(value, bool | np.bool_):
        return None
    if isinstance(value, int | np.integer):
        return "int"
    if isinstance(value, float | np.floating):
        return "float"
    shape = (len(value),) if isinstance(value, list) else getattr(value, "shape", None)
    return (tuple(map(int, shape)) or "float") if isinstance(shape, tuple) else None
