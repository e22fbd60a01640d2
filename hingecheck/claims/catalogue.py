"""Find the claims. Each public module of the specification is a topic."""

import difflib
import importlib
import pkgutil
from dataclasses import dataclass
from functools import cache
from types import ModuleType

from hingecheck.claims.claim import Claim
from hingecheck.errors import HingecheckError

SPECIFICATION = "hingecheck.properties"


@dataclass(frozen=True)
class Topic:
    title: str
    module: ModuleType
    claims: tuple[Claim, ...]


def is_topic(module_name: str) -> bool:
    return not module_name.startswith("_") and module_name != "conftest"


def claims_in(module: ModuleType) -> tuple[Claim, ...]:
    return tuple(value for value in vars(module).values() if isinstance(value, Claim))


@cache
def topics() -> tuple[Topic, ...]:
    """In CHAPTER order. The first line of a module's docstring is its title."""
    package = importlib.import_module(SPECIFICATION)
    names = [found.name for found in pkgutil.iter_modules(package.__path__) if is_topic(found.name)]
    modules = [importlib.import_module(f"{SPECIFICATION}.{name}") for name in names]
    return tuple(
        Topic(str(module.__doc__).splitlines()[0].rstrip("."), module, claims_in(module))
        for module in sorted(modules, key=lambda module: module.CHAPTER)
    )


@cache
def claims() -> dict[str, Claim]:
    return {claim.id: claim for topic in topics() for claim in topic.claims}


def named(claim_id: str) -> Claim:
    wanted = claim_id.strip().lower().replace("_", "-")
    if wanted in claims():
        return claims()[wanted]
    containing = [known for known in claims() if wanted and wanted in known]
    nearest = dict.fromkeys([*difflib.get_close_matches(wanted, claims(), 3, 0.5), *containing])
    hint = f" The nearest are: {', '.join(list(nearest)[:5])}." if nearest else ""
    raise HingecheckError(f"There is no claim {claim_id!r}.{hint} `hingecheck claims` lists them.")
