"""Find the claims. Each public module of the specification is a topic."""

import difflib
import importlib
import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from types import ModuleType

from hingecheck.claims.claim import Claim, law_of
from hingecheck.claims.law import Exercise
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


class Catalogue(dict[str, Claim]):
    """Claims by id. A check is given one, so a course or a test can bring claims of its own."""

    @staticmethod
    def of(claims: Iterable[Claim]) -> "Catalogue":
        return Catalogue({claim.id: claim for claim in claims})

    @property
    def laws(self) -> list[Claim]:
        """The claims about solvers, in the order in which they run."""
        return sorted((c for c in self.values() if c.law), key=lambda c: law_of(c).suite.order)

    @property
    def exercises(self) -> dict[str, Exercise]:
        found = (law_of(claim).exercise for claim in self.laws)
        return {exercise.name: exercise for exercise in found if exercise}

    def require_exercises(self, names: Iterable[str]) -> None:
        if unknown := {*names} - self.exercises.keys():
            choices = ", ".join(self.exercises)
            raise HingecheckError(f"There is no exercise {min(unknown)!r}. There are: {choices}.")

    def named(self, claim_id: str) -> Claim:
        wanted = claim_id.strip().lower().replace("_", "-")
        if wanted in self:
            return self[wanted]
        containing = [known for known in self if wanted and wanted in known]
        nearest = dict.fromkeys([*difflib.get_close_matches(wanted, self, 3, 0.5), *containing])
        hint = f" The nearest are: {', '.join(list(nearest)[:5])}." if nearest else ""
        listing = "`hingecheck claims` lists them."
        raise HingecheckError(f"There is no claim {claim_id!r}.{hint} {listing}")

    def about_solvers(self, claim_id: str) -> Claim:
        claim = self.named(claim_id)
        if not claim.law:
            raise HingecheckError(f"{claim.id} is about the mathematics, and not about a solver.")
        return claim


@cache
def claims() -> Catalogue:
    """The specification's."""
    return Catalogue.of(claim for topic in topics() for claim in topic.claims)


def named(claim_id: str) -> Claim:
    return claims().named(claim_id)
