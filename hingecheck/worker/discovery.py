"""Find the solver among all that a file holds. Looks make a candidate, and a trial decides."""

import functools
import inspect
import operator
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from hingecheck.errors import HingecheckError, Misread, NoSuchName
from hingecheck.worker.adapter import Adapter
from hingecheck.worker.candidates import Candidate, Standing, candidates_among
from hingecheck.worker.script import Scripts
from hingecheck.worker.setup import Setup
from hingecheck.worker.suggestions import ANY_SOLVER
from hingecheck.worker.values import Message, Theirs


def find(
    module: ModuleType, setup: Setup, scripts: Scripts, exercises: list[Theirs]
) -> tuple[Adapter | None, bool]:
    """The solver, and whether anything had to be run to choose it."""
    adapter, tried = _choose(module, setup, scripts, exercises)
    if adapter:
        others = candidates_among(_defined(module), setup, vars(module), exercises)
        adapter.passed_over = [other.name for other in others if other.rivals(adapter)]
    return adapter, tried


def _choose(
    module: ModuleType, setup: Setup, scripts: Scripts, exercises: list[Theirs]
) -> tuple[Adapter | None, bool]:
    if setup.name:
        return _named(module, setup), False
    tried = False
    for group in _groups(module, scripts):
        candidates = _likeliest(list(candidates_among(group, setup, vars(module), exercises)))
        if len(candidates) > 1 or (candidates and not candidates[0].is_sure):
            candidates, tried = _after_trial(candidates, scripts), True
        if candidates:
            return _the_one(candidates, setup.source), tried
    if exercises or setup.exercises:
        return None, False
    error = HingecheckError(f"Found no solver in {setup.source}. {_listing(module)}")
    error.sketch = ANY_SOLVER
    raise error


def _named(module: ModuleType, setup: Setup) -> Adapter:
    try:
        solver = operator.attrgetter(setup.name)(module)
    except AttributeError:
        raise NoSuchName(f"{setup.source} has no {setup.name}. {_listing(module)}") from None
    return Adapter(solver, setup, setup.name, vars(module))


def _groups(module: ModuleType, scripts: Scripts) -> Iterator[Message]:
    """Where the solver may be, from the file's own work to other people's."""
    yield (defined := _defined(module))
    held = {k: v for k, v in vars(module).items() if k not in scripts.PROVIDED and k[0] != "_"}
    yield {name: held[name] for name in ("fit", "solver") if name in held}
    if not scripts.lost_a_definition:
        yield from _imported_from(_file_of(module).parent, held)
    if not (scripts.notes or defined):
        yield _all_there_is(held)


def _imported_from(folder: Path, held: Message) -> Iterator[Message]:
    """An object comes before its class, because it has the settings that its author chose."""
    beside = {name: value for name, value in held.items() if _comes_from(folder, value)}
    yield {name: value for name, value in beside.items() if _is_an_object(value)}
    yield beside


def _defined(module: ModuleType) -> Message:
    """The module's own functions and classes, each under its first name."""
    names: dict[Theirs, str] = {}
    for name, value in vars(module).items():
        own = callable(value) and getattr(value, "__module__", None) == module.__name__
        if (own and hasattr(value, "__name__")) or isinstance(value, functools.partial):
            names.setdefault(value, name)
            if name == "fit":
                names[value] = name
    return {name: value for value, name in names.items()}


def _file_of(module: ModuleType | None) -> Path:
    return Path(getattr(module, "__file__", None) or "")


def _comes_from(folder: Path, value: Theirs) -> bool:
    file = _file_of(inspect.getmodule(value))
    return file.is_relative_to(folder) and "site-packages" not in file.relative_to(folder).parts


def _is_an_object(value: Theirs) -> bool:
    plain = type | ModuleType | int | float | str
    return not isinstance(value, plain) and not inspect.isroutine(value)


def _all_there_is(held: Message) -> Message:
    """A library's solver, if the file holds nothing else. Beside other work, it is a baseline."""
    objects = {name: value for name, value in held.items() if _is_an_object(value)}
    return next((group for group in (objects, held) if len(group) == 1), {})


def _likeliest(candidates: list[Candidate]) -> list[Candidate]:
    """Narrow the candidates by each sign of being the solver that leaves at least one."""
    bases = [base for each in candidates for base in getattr(each.solver, "__mro__", ())[1:]]
    for favoured in (
        lambda each: each.name == "fit",
        lambda each: each.takes_data,
        lambda each: not each.name.startswith("_"),
        lambda each: each.takes_cost,
        lambda each: each.solver not in bases,
    ):
        candidates = list(filter(favoured, candidates)) or candidates
    return candidates


def _after_trial(candidates: list[Candidate], scripts: Scripts) -> list[Candidate]:
    stood: dict[Standing, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        stuck = scripts.announce(candidate.name, 0)
        stood[Standing.CRASHED if stuck else candidate.standing()].append(candidate)
    # A crash may be the solver's bug, so it does not hand the place to a helper that answers.
    rivals = [each for each in stood[Standing.CRASHED] if each.is_sure]
    if stood[Standing.ANSWERED]:
        return stood[Standing.ANSWERED] + rivals
    unread = stood[Standing.UNREAD] or stood[Standing.REFUSED][:1]
    return unread or rivals or stood[Standing.CRASHED]


def _the_one(candidates: list[Candidate], source: str) -> Adapter:
    if len(candidates) > 1:
        names = [candidate.name for candidate in candidates]
        error = Misread(f"{source} has several solvers: {', '.join(names)}.")
        error.suggestions, error.sketch = [{"solver": name} for name in names], ANY_SOLVER
        raise error
    return candidates[0].adapter()


def _listing(module: ModuleType) -> str:
    names = [name for name in _defined(module) if not name.startswith("_")]
    names = names or list(getattr(module, "__all__", ()))
    return f"It defines {', '.join(names[:30]) or 'no function or class'}."
