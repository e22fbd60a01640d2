"""Notice calls into the modules that an assignment forbids. Importing one is no offence.

The modules' entry points are wrapped. A profiler would see more, but would slow honest solvers.
"""

import functools
import importlib.abc
import inspect
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType

from hingecheck.confinement.cell import CHILD_PARTS
from hingecheck.worker import vocabulary
from hingecheck.worker.values import Theirs


class _Seal(importlib.abc.MetaPathFinder):
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        package, _dot, part = name.partition(".")
        if (
            package == "hingecheck"
            and part
            and not {part.split(".")[0], f"{part}.py"} & {*CHILD_PARTS}
        ):
            raise ImportError(f"{name} cannot be used in work that is being graded.", name=package)


def seal() -> None:
    """Say why, where the sandbox alone would deny permission to read a file."""
    sys.meta_path.insert(0, _Seal())


def is_sealed_off(error: BaseException | None) -> bool:
    return type(error) is ImportError and error.name == "hingecheck"


@contextmanager
def unwatched() -> Iterator[None]:
    """For calls that we make on our own account, which are no part of the fit."""
    before = {watch: set(watch.called) for watch in sys.meta_path if isinstance(watch, Watch)}
    try:
        yield
    finally:
        for watch, called in before.items():
            watch.called = called


class Watch(importlib.abc.MetaPathFinder):
    def __init__(self, forbidden: Sequence[str]) -> None:
        self._forbidden = forbidden
        self.called: set[str] = set()
        for name, module in list(sys.modules.items()):
            if offence := self._offence(name):
                self._wrap(module, offence)
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not (offence := self._offence(name)):
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.loader and not inspect.isclass(spec.loader):
            execute = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                execute(module)
                self._wrap(module, offence)

            vars(spec.loader)["exec_module"] = exec_module
        return spec

    def _offence(self, module: str) -> str:
        """The forbidden name that covers this module, if one does."""
        if module.startswith("hingecheck.worker"):  # the worker itself
            return ""
        return next((name for name in self._forbidden if f"{module}.".startswith(f"{name}.")), "")

    def _wrap(self, module: ModuleType, offence: str) -> None:
        for name, value in list(vars(module).items()):
            routine = inspect.isroutine(value) and not name.startswith("_")
            if not (routine or inspect.isclass(value)):
                continue
            if getattr(value, "__module__", None) != module.__name__:
                continue
            if routine:
                setattr(module, name, self._watched(value, offence))
                continue
            for method in vocabulary.METHODS:
                if inspect.isfunction(function := vars(value).get(method)):
                    setattr(value, method, self._watched(function, offence))

    def _watched(self, function: Theirs, offence: str) -> Theirs:
        @functools.wraps(function)
        def watched(*arguments: Theirs, **keywords: Theirs) -> Theirs:
            self.called.add(offence)
            return function(*arguments, **keywords)

        return watched
