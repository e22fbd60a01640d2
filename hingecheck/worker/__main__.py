"""Load the solver, greet the judge, then answer its requests one line at a time."""

import base64
import builtins
import faulthandler
import json
import os
import pickle
import sys
import warnings
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from types import ModuleType

from hingecheck.confinement.cell import Cell
from hingecheck.confinement.probe import Probe
from hingecheck.errors import HingecheckError, Misread, NoSuchName
from hingecheck.worker import discovery, exercises
from hingecheck.worker.adapter import Adapter
from hingecheck.worker.calls import SETTINGS, Calls, Undefined
from hingecheck.worker.edits import Editor
from hingecheck.worker.forbidden import Watch, is_sealed_off, seal
from hingecheck.worker.inputs import seed
from hingecheck.worker.inspection import inspected
from hingecheck.worker.old_numpy import removed_from_numpy
from hingecheck.worker.script import Scripts
from hingecheck.worker.setup import PROTOCOL_VERSION, Setup
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.tracebacks import describe, missing_module, own_traceback
from hingecheck.worker.values import Message, Theirs


class Worker:
    def __init__(
        self, setup: Setup, send: Callable[[Message], None], ask: Callable[[Message], Message]
    ) -> None:
        sys.path += [folder for folder in setup.path if folder not in sys.path]
        self.setup, self.watch = setup, Watch(setup.forbidden)
        self.scripts = Scripts(setup, send)
        self.exercises: dict[str, Theirs] = {}
        self._ask = ask
        self.adapter, self.tried = (self._given(), False) if setup.pickled else self._load()
        self.scripts.finish()
        self._editor = Editor(self.scripts.own)

    def _given(self) -> Adapter | None:
        """The object itself is the solver, unless it is named as the function of an exercise."""
        given = pickle.loads(self.setup.pickled)
        if (name := getattr(given, "__name__", "")) and name in self.setup.exercises.values():
            setattr(module := ModuleType(name), name, given)
            self._offer_exercises(module)
            return None
        return Adapter(given, self.setup)

    def _offer_exercises(self, module: ModuleType) -> None:
        self.exercises = exercises.find(module, self.setup)
        self._calls = Calls(vars(module), self.exercises, self.setup, self._ask)

    def _load(self) -> tuple[Adapter | None, bool]:
        module = self.scripts.load(_settled(self.setup), _wanted(self.setup))
        exec(self.setup.surroundings.epilogue, vars(module))
        self._offer_exercises(module)
        if self.setup.exercises_only or self.setup.name in {*self.setup.exercises.values()} - {""}:
            return None, False
        try:
            found = discovery.find(module, self.setup, self.scripts, [*self.exercises.values()])
            if not (found[0] or self.setup.exercises) and self.scripts.lost_a_definition:
                raise HingecheckError("Found no solver, and a definition did not load.")
        except HingecheckError as error:
            error.args = ("\n".join([str(error), *self.scripts.notes]),)
            error.missing_module = self.scripts.missing_module
            raise
        return found

    @property
    def greeting(self) -> Message:
        adapter = self.adapter
        lacks_a_solver = not (adapter or self.setup.exercises_only)
        return {
            "protocol": PROTOCOL_VERSION,
            "has_solver": adapter is not None,
            "chosen": adapter.name if adapter and self.tried else "",
            "reading": adapter.reading if adapter else "exercises only",
            "features": adapter.features if adapter else [],
            "kernel": adapter.kernel if adapter else {},
            "family": adapter.description.family if adapter else {},
            "guesses": adapter.guesses if adapter else {},
            "exercises": {name: piece.__name__ for name, piece in self.exercises.items()},
            "notes": self.scripts.notes,
            "missing_module": self.scripts.missing_module if lacks_a_solver else "",
        }

    def answer(self, request: Message) -> Message:
        seed(request["seed"])
        self.watch.called.clear()  # what a demo called while the file loaded does not count
        told: Message = {}
        edit, edited = request.get("edit"), Message()
        with warnings.catch_warnings(record=True) as caught:
            try:
                with self._editor.trying(edit, edited) if edit else nullcontext():
                    reply = self._call(request, told)
            except BaseException as error:
                reply = {"error": type(error).__name__} if edit else self._crash(error)
        if edit and self.watch.called:
            reply = {"error": "An edit that calls a forbidden library mends nothing."}
        warned = dict.fromkeys(f"{w.category.__name__}: {w.message}"[:500] for w in caught)
        reply |= {key: value for key, value in (("call", told), ("edited", edited)) if value}
        return reply | {"warnings": list(warned)[:5], "forbidden": sorted(self.watch.called)}

    def _crash(self, error: BaseException) -> Message:
        cause = self.scripts.cause_of(error)
        if forbidden := is_sealed_off(cause.error if cause else error):
            self.watch.called.add("hingecheck")
        if isinstance(error, Undefined) and not cause:
            return {"error": str(error), "symptom": Symptom.MISSING}
        return {
            "error": f"{describe(error)}\n{cause.note}" if cause else describe(error),
            "symptom": Symptom.UNLOADABLE if cause and not forbidden else type(error).__name__,
            "traceback": own_traceback(error),
            "missing_module": cause.missing_module if cause else missing_module(error),
            "removed": removed_from_numpy(error),
        }

    def _call(self, request: Message, told: Message) -> Message:
        if call := request.get("call"):
            return self._calls.answer(call, told)
        assert self.adapter
        if "inspect" in request:
            return inspected(self.adapter, request)
        if name := request.get("experiment"):
            from hingecheck.worker import experiments  # a third of the time to start

            return experiments.run(name, self.adapter, request)
        return self.adapter.fit(request)


def _wanted(setup: Setup) -> list[str]:
    functions = [signature.function for signature in setup.signatures.values()]
    return [setup.name.split(".")[0], *setup.exercises.values(), *functions]


def _settled(setup: Setup) -> str:
    """Set up the surroundings, and say where the source is from there."""
    around = setup.surroundings
    exec(around.prelude, vars(builtins))
    SETTINGS.update(around.settings)
    if not around.folder:
        return setup.source
    source, folder = Path(setup.source).absolute(), Path(around.folder).absolute()
    os.chdir(folder)
    sys.path += [str(source.parent), str(folder)]
    return str(source)


def _confine(cell: Cell | None, largest_file: int) -> None:
    if largest_file and sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    if cell:
        from hingecheck.confinement.enter import enter

        enter(cell)
        seal()


def _refusal(error: BaseException) -> Message:
    if not isinstance(error, HingecheckError):
        message = f"Cannot load the solver.\n{own_traceback(error)}"
        return {"error": message, "missing_module": missing_module(error)}
    kinds = (kind for kind in (NoSuchName, Misread, HingecheckError) if isinstance(error, kind))
    return {
        "error": str(error),
        "kind": next(kinds).__name__,
        "missing_module": missing_module(error),
        "suggestions": error.suggestions,
        "sketch": error.sketch,
    }


def main() -> None:
    # The channel moves to private descriptors: `print` then goes to the log, `input` finds nothing.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    with suppress(OSError):  # if the machine runs out of memory, Linux is to spare the judge
        Path("/proc/self/oom_score_adj").write_text("1000")
    encode, decode, worker_id = json.JSONEncoder().encode, json.loads, os.getpid()

    def send(message: Message) -> None:
        if os.getpid() != worker_id:  # the solver forked, and both copies returned
            os._exit(0)
        with suppress(Exception):
            sys.stdout.flush()
            sys.stderr.flush()
        replies.write(encode(message) + "\n")
        replies.flush()

    def ask(message: Message) -> Message:
        send(message)
        return dict(decode(requests.readline()))

    seed(0)
    try:
        opening = base64.b64decode(decode(requests.readline())["opening"])
        cell, largest_file, job = pickle.loads(opening)
        _confine(cell, largest_file)
        if isinstance(job, Probe):
            return send({"breaches": job.breaches()})
        worker = Worker(job, send, ask)
        send(worker.greeting)
    except BaseException as error:
        return send(_refusal(error))
    for line in requests:
        send(worker.answer(decode(line)))
    return None


if __name__ == "__main__":
    if sys.argv[1:] == ["serve"]:
        from hingecheck.worker.server import fork_on_request

        fork_on_request()
    main()
