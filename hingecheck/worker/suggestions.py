"""Ways forward with code that could not be called or read: options to try, and an adapter."""

import inspect
import re
from collections.abc import Iterator

import numpy as np

from hingecheck.worker import vocabulary
from hingecheck.worker.params import is_dot_product
from hingecheck.worker.returned import returned_names
from hingecheck.worker.roles import Role, Roles
from hingecheck.worker.signatures import Interface, Parameters, required
from hingecheck.worker.values import Message

_USUAL_VALUES = {
    vocabulary.TOLERANCE: 1e-5,
    re.compile("passes"): 20,
    vocabulary.RATE: 0.001,
    vocabulary.STEPS: 1000,
    re.compile("verbose|debug|plot|print|show|visual"): False,
    re.compile("seed|random_state|coef0"): 0,
    re.compile("sigma|gamma|degree|batch"): 1,
}


def options_to_try(interface: Interface, roles: Roles, namespace: Message) -> list[Message]:
    """Usual values for the parameters that have none, with each way to a linear kernel."""
    values = {key: _usual_value(key) for key in roles.unset}
    params = {key: value for key, value in values.items() if value is not None}
    names = [key for key in interface.parameters if re.fullmatch(r"k|kern\w*|\w*_kernel", key)]
    kernels = [{key: kernel} for key in names[:1] for kernel in _linear_kernels(namespace)]
    found: list[Message] = [{"params": params | kernel} for kernel in kernels]
    if params and not set(names) & set(roles.unset):
        found.append({"params": params})
    if "gamma" in interface.parameters and "gamma" not in params:
        found.append({"params": params, "kernel": "rbf"})
    return found


def _usual_value(name: str) -> object:
    word = vocabulary.normal(name)
    return next((value for words, value in _USUAL_VALUES.items() if words.search(word)), None)


def _linear_kernels(namespace: Message) -> Iterator[str]:
    """The usual word, and then each expression of the file's that gives the dot product."""
    yield "linear"
    for name, value in list(namespace.items()):
        members = vars(value) if inspect.isclass(value) else {}
        held = {name: value} | {f"{name}.{key}": getattr(value, key, None) for key in members}
        for expression, function in held.items():
            if re.search("lin|dot", expression, re.IGNORECASE) and callable(function):
                yield expression if is_dot_product(function) else f"{expression}()"
    yield from (f"{name}.inner" for name, value in list(namespace.items()) if value is np)


def sketch(interface: Interface, roles: Roles, namespace: Message) -> str:
    """An adapter for this code, in which `...` stands for whatever is not known."""
    known = {key: role for key, role in roles.items() if key not in roles.guessed}

    def arguments(parameters: Parameters) -> str:
        needed = [k for k, p in parameters.items() if required(p) or k in roles]
        values = {key: known.get(key, "...") for key in needed if known.get(key) != Role.WEIGHTS}
        return ", ".join(f"{key}={value}" for key, value in values.items())

    name, called = interface.name, arguments(interface.called)
    if not interface.method:
        names = returned_names(interface.function)
        result = ", ".join(names) if names and all(map(str.isidentifier, names)) else "result"
        lines = [f"{'model' if interface.is_class else result} = {name}({called})"]
    else:
        built = f"{name}({arguments(interface.built)})" if interface.is_class else name
        lines = [f"model = {built}", f"model.{interface.method}({called})"]
    return _adapter("adapted_fit" if "fit" in namespace else "fit", lines)


def _adapter(name: str, lines: list[str]) -> str:
    body = [*lines, "return ..., ...  # w and b, for the score w·x + b"]
    lead = f"To have it checked, finish this adapter, add it to the file, and check FILE:{name}."
    code = [f"def {name}(X, y, C):", *(f"    {line}" for line in body)]
    return "\n".join([lead, *(f"    {line}" for line in code)])


ANY_SOLVER = _adapter("fit", ["...  # train your SVM on X, and on y of −1 and +1"])
