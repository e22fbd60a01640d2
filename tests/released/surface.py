"""The public surface of the installed hingecheck, as data.

`python -P surface.py > surface.json`, run with a release, records what later ones must keep.
"""

import dataclasses
import enum
import importlib
import inspect
import json
import pkgutil

import typer

import hingecheck
from hingecheck import reference
from hingecheck.checking.diagnosis.causes import CAUSES
from hingecheck.checking.options import Options
from hingecheck.claims import catalogue
from hingecheck.cli import app
from hingecheck.grading.assignment import Assignment
from hingecheck.problems.traits import BY_NAME
from hingecheck.problems.worked import examples

# What the page on adding a claim imports, and the sets of words that options and files may hold.
ALSO_PUBLIC = {
    "claims.claim": ("Claim", "Status"),
    "claims.law": ("Given", "require_optimal", "require", "assume"),
    "claims.solver": ("Solver",),
    "problems.worked": ("worked",),
    "solvers.setup": ("Convention", "Objective"),
    "testing": ("parametrize", "SolverClaim"),
    "verdict.formulation": ("Bias", "KernelName", "Loss"),
    "verdict.problem": ("Answer", "Layout", "Problem"),
    "verdict.rule": ("Accuracy",),
}
NEVER_DOCUMENTED = {"exercise"}  # how the built-in exercises once reached the child


def objects():
    found = {f"hingecheck.{name}": getattr(hingecheck, name) for name in hingecheck.__all__}
    for short, names in ALSO_PUBLIC.items():
        module = importlib.import_module(f"hingecheck.{short}")
        found |= {f"{module.__name__}.{name}": getattr(module, name) for name in names}
    for each in pkgutil.iter_modules(reference.__path__):
        module = importlib.import_module(f"{reference.__name__}.{each.name}")
        found |= {
            f"{module.__name__}.{name}": value
            for name, value in vars(module).items()
            if not name.startswith("_") and getattr(value, "__module__", "") == module.__name__
        }
    return found


def members(kind):
    if issubclass(kind, enum.StrEnum):
        return dict.fromkeys(map(str, kind))
    fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    names = {*fields, *vars(kind), *getattr(kind, "__members__", ())}
    public = {name for name in names if not name.startswith("_")} - NEVER_DOCUMENTED
    return {name: getattr(kind, name, None) for name in public}


def parameters(function):
    """Each as its place in a call, or its name if it has no place, with its default."""
    for place, p in enumerate(inspect.signature(function).parameters.values()):
        at = f"{place} " * (p.kind is p.POSITIONAL_OR_KEYWORD)
        yield f"{at}{p.name}", None if p.default is p.empty else str(p.default)


def python():
    for name, value in objects().items():
        within = members(value).items() if inspect.isclass(value) else ()
        for path, thing in [(name, value), *((f"{name}.{key}", v) for key, v in within)]:
            yield path
            for parameter, default in parameters(thing) if inspect.isfunction(thing) else ():
                yield f"{path}({parameter})"
                yield from [f"{path}({parameter} = {default})"] * (default is not None)


def required():
    """The parameters that have no default. A new one would break every call."""
    return [
        f"{name}({p.name})"
        for name, value in objects().items()
        if inspect.isfunction(value)
        for p in inspect.signature(value).parameters.values()
        if p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    ]


def command_line():
    for name, command in typer.main.get_command(app).commands.items():
        for p in command.params:
            form = " alone" * getattr(p, "is_flag", False) + " repeated" * p.multiple
            yield from (f"{name} {word}{form}" for word in p.opts)


def keys(schema, within):
    for key, value in within.get("properties", {}).items():
        yield key
        tables = [name for name in schema["$defs"] if f"/{name}'" in str(value)]
        yield from (f"{key}.{k}" for name in tables for k in keys(schema, schema["$defs"][name]))


def surface():
    claims, schema = catalogue.claims().values(), Assignment.model_json_schema()
    options = getattr(Options, "model_fields", None) or Options.__dataclass_fields__
    parts = {
        "python": python(),
        "required": required(),
        "command line": command_line(),
        "options": options,
        "assignment": keys(schema, schema),
        "claims": (claim.id for claim in claims),
        "claims about solvers": (claim.id for claim in claims if claim.law),
        "diagnoses": CAUSES,
        "only_when": BY_NAME,
        "worked examples": examples(),
    }
    return {part: sorted(set(facts)) for part, facts in parts.items()}


if __name__ == "__main__":
    print(json.dumps(surface(), indent=1, ensure_ascii=False))
