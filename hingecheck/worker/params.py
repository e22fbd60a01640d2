"""The further arguments that the user gave, some of which may name things in the solver's file."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from hingecheck.worker.setup import Setup
from hingecheck.worker.signatures import Parameters
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Message, Theirs, Unreadable, numeric

KERNEL_SETTINGS = ("gamma", "degree", "coef0")
_EXPRESSION = re.compile(r"([^\W\d]\w*)(?:\.\w+)*(?:\(.*\))?")  # dot, or Kernel.rbf(2)


class Params:
    """A text that names something of the file stays text, unless the solver cannot use it so."""

    def __init__(self, setup: Setup, parameters: Parameters, namespace: Message) -> None:
        kernel = {key: setup.kernel[key] for key in KERNEL_SETTINGS if key in setup.kernel}
        self.given: Message = {key: kernel[key] for key in kernel if key in parameters}
        self.given |= setup.params
        self._texts = {key: text for key, text in self.given.items() if isinstance(text, str)}
        self.objects = dict(_meanings(self._texts, namespace, kernel))
        self._as_objects = False

    def passed_to(self, fit: Callable[[Message], Message]) -> Message:
        if not self._as_objects:
            try:
                return fit(self.given)
            except Exception as error:
                if str(error) == "'str' object is not callable" and self._texts:
                    self._require_objects()
                elif not (self.objects and self._objects_work(fit)):
                    raise
        self._as_objects = True
        return fit(self.given | self.objects)

    def _require_objects(self) -> None:
        if not self.objects:
            key = "kernel" if "kernel" in self._texts else min(self._texts)
            cause = f"calls its {key}, which is a text that names no function of its file."
            raise Unreadable(cause, Symptom.UNREADABLE)

    def _objects_work(self, fit: Callable[[Message], Message]) -> bool:
        with suppress(Exception):
            return bool(fit(self.given | self.objects))
        return False


def _meanings(texts: Message, namespace: Message, kernel: Message) -> Iterator[tuple[str, Theirs]]:
    for key, text in texts.items():
        if (name := _EXPRESSION.fullmatch(text)) and name[1] in namespace:
            with suppress(Exception):
                value = eval(text, namespace)
                if callable(value) or text != name[1]:
                    yield key, _with_settings(value, kernel)


def _with_settings(value: Theirs, kernel: Message) -> Theirs:
    if not inspect.isfunction(value):
        return value
    taken = kernel.keys() & inspect.signature(value).parameters
    return functools.partial(value, **{key: kernel[key] for key in taken}) if taken else value


def is_dot_product(kernel: Theirs) -> bool | None:
    """None if the kernel cannot be called on two points, nor on two batches of them."""
    u, v = np.array([1.0, 2.0]), np.array([3.0, -5.0])
    for points in ((u, v), (u[None], v[None])):
        with suppress(Exception):
            if (value := numeric(kernel(*points))) is not None:
                return bool(np.isclose(value.item(), u @ v))
    return None
