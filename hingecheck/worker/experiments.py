"""Run the solver again with one thing changed, to see whether that thing is the cause."""

import builtins
import inspect
import sys
from collections.abc import Callable
from contextlib import ExitStack
from unittest import mock

from hingecheck.worker import vocabulary
from hingecheck.worker.adapter import Adapter
from hingecheck.worker.script import Scripts
from hingecheck.worker.setup import Experiment
from hingecheck.worker.values import Message, Theirs

PATIENCE = 10  # how many times as many steps
_CLARABEL = "solver=cp.CLARABEL in cvxpy's solve()"
_SLSQP = 'method="SLSQP", options={"ftol": 1e-12, "maxiter": 1000} in minimize()'
_CVXOPT = "abstol, reltol and feastol of 1e-10 in cvxopt's solvers.options"


def run(name: Experiment, adapter: Adapter, request: Message) -> Message:
    """The reply, with the settings that the experiment changed."""
    changed: list[str] = []
    namespace = _own_namespaces(adapter)[0]
    with ExitStack() as patches:
        settings = {}
        if name == Experiment.TIGHTER_LIBRARY:
            _tighten_libraries(patches, namespace, changed)
        elif name == Experiment.LONGER_LOOPS:
            _lengthen_loops(patches, adapter, changed, request)
        else:
            change = _more_steps if name == Experiment.MORE_STEPS else _less_tolerance
            settings, constants = change(adapter.settings), change(namespace)
            patches.enter_context(mock.patch.dict(namespace, constants))
            changed += [f"{key}={value:g}" for key, value in (settings | constants).items()]
            if not changed:
                return {"unsupported": "It has no such setting."}
        reply = adapter.fit(request, **settings)
    return reply | {"settings": sorted(set(changed))}


def _more_steps(values: Message) -> Message:
    return {
        key: _stretched(value)
        for key, value in values.items()
        if vocabulary.STEPS.search(key.lower()) and type(value) is int and value > 0
    }


def _less_tolerance(values: Message) -> Message:
    return {
        key: min(value / 100, 1e-5)
        for key, value in values.items()
        if vocabulary.TOLERANCE.search(key.lower()) and isinstance(value, float) and value > 1e-7
    }


def _lengthen_loops(
    patches: ExitStack, adapter: Adapter, changed: list[str], request: Message
) -> None:
    """Stretch each range() that counts steps: one that a problem of another size shares."""
    other_size: set[tuple[object, ...]] = set()
    recording = True

    def longer(*bounds: int) -> range:
        caller, steps = sys._getframe(1), builtins.range(*bounds)
        site = (caller.f_code, caller.f_lineno, bounds)
        if recording:
            other_size.add(site)
        elif site in other_size and sum(seen[:2] == site[:2] for seen in other_size) == 1:
            stop = _stretched(steps.stop)
            changed.append(f"{stop} steps in place of {steps.stop} at line {caller.f_lineno}")
            return builtins.range(steps.start, stop, steps.step)
        return steps

    for namespace in _own_namespaces(adapter):
        patches.enter_context(mock.patch.dict(namespace, {"range": longer}))
    X, y = request["X"], request["y"]
    adapter.fit({**request, "X": [[*row, 0] for row in (*X, X[0])], "y": [*y, y[0]]})
    recording = False


def _own_namespaces(adapter: Adapter) -> list[Message]:
    """The globals of the solver's module, and of the files beside it that it imported."""
    own = getattr(inspect.unwrap(adapter.function), "__globals__", {})
    siblings = [m for m in sys.modules.values() if isinstance(getattr(m, "__loader__", 0), Scripts)]
    return [own, *(vars(module) for module in siblings if vars(module) is not own)]


def _stretched(steps: int) -> int:
    return max(steps * PATIENCE, 2000)


def _tighten_libraries(patches: ExitStack, namespace: Message, changed: list[str]) -> None:
    def replace(owner: Theirs, name: str, setting: str, tighten: Callable[..., Theirs]) -> None:
        original = getattr(owner, name)

        def tightened(*arguments: Theirs, **keywords: Theirs) -> Theirs:
            changed.append(setting)
            return tighten(original, *arguments, **keywords)

        patches.enter_context(mock.patch.object(owner, name, tightened))
        aliases = [key for key, value in namespace.items() if value is original]
        patches.enter_context(mock.patch.dict(namespace, dict.fromkeys(aliases, tightened)))

    def clarabel(solve: Theirs, model: Theirs, *_: Theirs, **__: Theirs) -> Theirs:
        return solve(model, solver="CLARABEL")

    def slsqp(minimize: Theirs, *arguments: Theirs, **keywords: Theirs) -> Theirs:
        tight = {"method": "SLSQP", "tol": None, "options": {"ftol": 1e-12, "maxiter": 1000}}
        return minimize(*arguments, **keywords | (tight if keywords.get("constraints") else {}))

    def cvxopt(qp: Theirs, *arguments: Theirs, **keywords: Theirs) -> Theirs:
        options = dict.fromkeys(("abstol", "reltol", "feastol"), 1e-10)
        return qp(*arguments, **keywords | {"options": options})

    def libsvm(fit: Theirs, model: Theirs, *arguments: Theirs, **keywords: Theirs) -> Theirs:
        if model.tol > 1e-3:
            model.tol = 1e-4
        return fit(model, *arguments, **keywords)

    if module := sys.modules.get("cvxpy"):
        replace(module.Problem, "solve", _CLARABEL, clarabel)
    if module := sys.modules.get("scipy.optimize"):
        replace(module, "minimize", _SLSQP, slsqp)
    if module := sys.modules.get("cvxopt.solvers"):
        replace(module, "qp", _CVXOPT, cvxopt)
    if module := sys.modules.get("sklearn.svm"):
        replace(module.SVC, "fit", "tol=1e-4 in SVC", libsvm)
